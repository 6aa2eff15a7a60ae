"""How often kinds, posts, comments, next pages and dates are right, on the corpora that label them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mean
from urllib.parse import unquote, urldefrag

from corpora import Record, corpora, parser_for, print_row

from scrapy_maintext import Article, extract
from scrapy_maintext.labels.labelled import overlap_scores, tokens
from scrapy_maintext.options import KINDS

SAME_POST = 0.8  # F1 of words.
INVENTED = 100  # Characters of comments, on a page that has none.


def word_f1(found: str, wanted: str) -> float:
    return overlap_scores(Counter(tokens(found.lower())), Counter(tokens(wanted.lower())))[0]


def posts_f1(article: Article, wanted: list[str]) -> float:
    unused = [post["text"] for post in article.posts]
    for text in wanted:
        score, nearest = max(((word_f1(each, text), each) for each in unused), default=(0, ""))
        if score >= SAME_POST:
            unused.remove(nearest)
    return 2 * (len(article.posts) - len(unused)) / (len(article.posts) + len(wanted))


def marks(corpus: str, page: Record, article: Article) -> Iterator[tuple[str, float]]:
    if page["kind"] in KINDS:
        yield "kind right", article.kind == page["kind"]
    if page["kind"] in ("article", "listing"):
        yield f"{page['kind']}s taken for articles", article.kind == "article"
    if "posts" in page:
        yield "posts, F1", posts_f1(article, page["posts"])
    if "comments" in page:  # The labels have the writers' names too.
        found = " ".join(f"{each['author'] or ''} {each['text']}" for each in article.comments)
        if page["comments"]:
            yield "comments, F1", word_f1(found, page["comments"])
        else:
            yield "no comments invented", len(found) < INVENTED
    if "next_page" in page:
        ours, wanted = (unquote(urldefrag(url or "").url) for url in (article.next_page, page["next_page"]))
        yield "next page right", ours == wanted
    if corpus in ("news", "fundus"):
        yield "next page set", article.next_page is not None
    if corpus == "dates":
        yield "date right", str(article.published).startswith(page["date"])
        yield "date wrong", not (article.published or page["date"]).startswith(page["date"])


if __name__ == "__main__":
    for name, pages in corpora(parser_for(__doc__).parse_args()):
        by_measure = defaultdict(list)
        for record in pages:
            for measure, mark in marks(name, record, extract(record["html"], record["url"], model=record["model"])):
                by_measure[measure].append(float(mark))
        for measure, found in by_measure.items():
            print_row(name, measure, mean(found), f"{len(found)} pages")

"""Sound pages are damaged at random. Our blocks must hold the text that Chromium shows of them."""

import re
from itertools import count
from random import Random

import pytest

from scrapy_maintext import Options
from scrapy_maintext.read import read_page

WRAPPERS = """div section article span b font a[href=/x] blockquote form label center h2 li td details[open] nav noscript
dialog template div[hidden] span[style=display:none] map svg video object button ruby figure pre select""".split()  # noqa: SIM905
SNIPPETS = [
    '<img alt="<b><style>" src="a.png">',
    "<input value='</p><script>'>",
    '<script>var a = "<div hidden> unseen </div>";</script>',
    '<script><!-- document.write("<script>1</script>"); "unseen" //--></script>',
    '<style>a::after { content: "<p> unseen <!--" }</style>',
    "<!-- <p> unseen </p> -->",
    "<embed hidden>",
    "<source><track><wbr><area>",
    "</body></html>",
    "<body class=again>",
    '<o:p xmlns:o="urn:o" xmlns="other"></o:p>',
    "</table></td></li></p></br>",
]
MARKED_WORD = re.compile(r"word\d+x")


def damaged_page(seed):
    random, numbers = Random(seed), count()

    def sentence():
        return f"The pier at word{next(numbers)}x is shut for six weeks while its deck is mended, as the council had said it would be this spring. "

    def part(depth):
        if depth > 2 or random.random() < 0.3:
            return f"<p>{sentence()}</p>"
        inner = "".join(part(depth + 1) for _ in range(random.randint(1, 3)))
        form = random.choice(["<ul><li>{}</li></ul>", "<table><tr><td>{}</td></tr></table>", "", "", ""])
        tag = random.choice(WRAPPERS).replace("[", " ").rstrip("]")
        return form.format(inner) or f"<{tag}>{inner}</{tag.split()[0]}>"

    pieces = re.split(r"(?=<)", "".join(part(0) for _ in range(5)))
    for _ in range(random.randint(1, 6)):
        at, damage = random.randrange(len(pieces)), random.choice(["end tag dropped", "tag left open", "snippet"])
        if damage == "snippet":
            pieces.insert(at, random.choice(SNIPPETS))
        elif damage == "tag left open":
            pieces.insert(at, f"<{random.choice(WRAPPERS).replace('[', ' ').rstrip(']')}>")
        else:
            pieces[at] = re.sub(r"</\w+>", "", pieces[at])
    return f"<!doctype html><html><head><title>Pier</title></head><body>{''.join(pieces)}</body></html>"


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in (0, 100, 200)], ids=str)
def test_blocks_hold_what_chromium_shows(browser, site, seeds):
    tab, shown_in_all = browser.new_page(), 0
    for seed in seeds:
        html = damaged_page(seed)
        tab.goto(site.add("/", html), wait_until="domcontentloaded")
        theirs = tab.evaluate("document.body.innerText")
        shown = set(MARKED_WORD.findall(theirs))
        ours = " ".join(block.text for block in read_page(html, None, Options()).blocks)
        assert shown <= set(MARKED_WORD.findall(ours)), html
        assert "unseen" not in ours or "unseen" in theirs, html
        shown_in_all += len(shown)
    tab.close()
    assert shown_in_all > 3 * len(seeds)

"""How many of PDFium's words each PDF keeps, the time beside pymupdf4llm's, and the cost at ten times the size."""

from __future__ import annotations

import io
import re
import resource
import time
import unicodedata
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pypdfium2
from corpora import print_row

from scrapy_maintext import extract
from scrapy_maintext.labels.labelled import tokens

LEAST_REPEATS, TIMED_PAGES, GROWTH = 3, 10, 10


def words_of(text: str) -> Counter[str]:
    return Counter(tokens(unicodedata.normalize("NFKC", text).casefold()))


def plain_words(content: bytes) -> Counter[str]:
    """Less the running heads: a page's first or last line, where several pages have it but for its numbers."""
    texts = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
    pages = [text.replace("\ufffe", "").splitlines() for text in texts]
    ends = Counter(re.sub(r"\d+", "", line) for lines in pages for line in {*lines[:1], *lines[-1:]})
    words: Counter[str] = Counter()
    for lines in pages:
        for at, line in enumerate(lines):
            if 0 < at < len(lines) - 1 or ends[re.sub(r"\d+", "", line)] < LEAST_REPEATS:
                words += words_of(line)
    return words


def copy_of(content: bytes, pages: int | None = None, times: int = 1) -> bytes:
    source, copy, file = pypdfium2.PdfDocument(content), pypdfium2.PdfDocument.new(), io.BytesIO()
    for _ in range(times):
        copy.import_pages(source, list(range(len(source)))[:pages])
    copy.save(file)
    return file.getvalue()


def seconds_of_both(content: bytes) -> tuple[float, float]:
    import pymupdf
    import pymupdf4llm

    start = time.process_time()
    assert extract(content).markdown is not None
    middle = time.process_time()
    pymupdf4llm.to_markdown(pymupdf.open(stream=content), use_ocr=False)
    return middle - start, time.process_time() - middle


def cost_of(content: bytes) -> tuple[str, str]:
    start = time.process_time()
    assert extract(content).markdown
    return f"{time.process_time() - start:.1f} s", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--words-only", action="store_true")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.pdf"), key=lambda file: file.stat().st_size)
    usual = files[len(files) // 2].read_bytes()
    for times in () if arguments.words_only else (1, GROWTH):  # First, since a new process starts as large as this one.
        with ProcessPoolExecutor(1) as process:
            print_row(f"the median file, {times} times", *process.submit(cost_of, copy_of(usual, times=times)).result())
    for file in files:
        wanted, article = plain_words(file.read_bytes()), extract(file.read_bytes())
        kept = words_of(f"{article.title} {article.text}") & wanted
        print_row(file.name, kept.total() / max(wanted.total(), 1), article.confidence, article.language, article.title)
    if not arguments.words_only:
        ours, theirs = map(
            sum, zip(*(seconds_of_both(copy_of(file.read_bytes(), TIMED_PAGES)) for file in files), strict=True)
        )
        print_row(f"CPU on each file's first {TIMED_PAGES} pages", f"ours {ours:.1f} s", f"pymupdf4llm {theirs:.1f} s")

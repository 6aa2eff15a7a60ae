"""Labelled pages: their JSON Lines format, which blocks a label means, and how close an extraction comes to it."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import MainTextError
from ..options import DEFAULTS, KINDS
from ..page.characters import one_line
from ..page.linked_data import listed
from ..page.walk import Block
from ..text.dates import day_of, read_stamp
from .records import read_records

BlockName: TypeAlias = tuple[str, int]  # Its text, and how often that came before.
Shingles: TypeAlias = Counter[tuple[str, ...]]

SHINGLE = 4
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
tokens = re.compile(f"[{_IDEOGRAPHS}]|[^\\W{_IDEOGRAPHS}]+").findall

FIELD_KEYS = {"title": "title", "authors": "authors", "published": "date"}  # Each attribute's key in a line.
_NO_BODY = 'it needs "text", a string, or "with" and "without", lists of strings'
_LABEL_KEYS = '"text", "with", "kind", "title", "authors" or "date"'
MOSTLY, _WHOLE = 0.5, 0.9  # Shares of a block that are body.


class Draft(NamedTuple):
    """Options that a user has tried in the workbench."""

    options: dict[str, Any]
    stated: dict[str, Any] | None  # The project's values, which they were to replace. Older files do not say.


@dataclass(frozen=True)
class LabelledPage:
    """A page with its right body, or with snippets that the body must and must not hold."""

    url: str
    html: str
    text: str | None = None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()  # It is of one of these.
    blocks: tuple[BlockName, ...] = ()  # Those of its text, if it was labelled by clicks.
    posts: tuple[str, ...] = ()  # On a thread, each message.
    # Its right title, authors and published. None says that the page has none.
    fields: Mapping[str, Any] = field(default_factory=dict, hash=False)
    field_errors: tuple[str, ...] = ()  # Why each field that was passed over cannot be read.
    drafts: Mapping[str, Draft] = field(default_factory=dict, hash=False)  # Its site's, when it was exported.

    @property
    def kind(self) -> str | None:
        return self.kinds[0] if len(self.kinds) == 1 else None

    @property
    def has_body(self) -> bool:
        return self.text is not None or bool(self.wanted)

    @property
    def has_label(self) -> bool:
        """Otherwise it is only a sample of its site."""
        return self.has_body or bool(self.kinds or self.fields)

    def f1(self, found: str) -> float:
        return self.scores(found)[0]

    def scores(self, found: str) -> tuple[float, float]:
        """The F1 and the recall of an extracted text."""
        if self.text is not None:
            ours, wanted = shingles(tokens(found)), shingles(tokens(self.text))
            return overlap_scores(ours, wanted)
        found = " ".join(found.split())
        hits, leaks = (sum(each in found for each in snippets) for snippets in (self.wanted, self.unwanted))
        return 2 * hits / (hits + leaks + len(self.wanted)), hits / len(self.wanted)


def shingles(words: Sequence[str]) -> Shingles:
    if 0 < len(words) < SHINGLE:
        return Counter([tuple(words)])
    return Counter(zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))


def overlap_scores(found: Counter[Any], wanted: Counter[Any]) -> tuple[float, float]:
    """F1 and recall."""
    if not wanted:
        return float(not found), 1.0
    common = (found & wanted).total()
    return 2 * common / (found.total() + wanted.total()), common / wanted.total()


def is_same_value(field: str, one: Any, other: Any) -> bool:
    """By the day, or by the words."""
    if field == "published":
        return str(one or "")[:10] == str(other or "")[:10]
    if field in ("title", "category"):
        return words_of(one) == words_of(other)
    return sorted(map(words_of, one or ())) == sorted(map(words_of, other or ()))


def words_of(text: str | None) -> list[str]:
    return tokens(unicodedata.normalize("NFC", text or "").casefold())  # A Mac may save "ë" as two characters.


def read_labelled(path: Path, with_samples: bool = False) -> list[LabelledPage]:
    pages = []
    for number, record in read_records(path):
        try:
            if isinstance(record, MainTextError):
                raise record
            pages.append(labelled_page(record))
            if with_samples and pages[-1].field_errors:  # Tuning needs the fields. Training can do without.
                raise ValueError(pages[-1].field_errors[0])
            if not (with_samples or pages[-1].has_label):
                raise ValueError(_NO_BODY)
        except ValueError as error:
            raise MainTextError(f"{path}, line {number}: {error}") from None
    if not any(page.has_label for page in pages):
        raise MainTextError(f"{path}: no labelled pages. A label is {_LABEL_KEYS}")
    return pages


def labelled_page(record: dict[str, Any]) -> LabelledPage:
    for key in "url", "html":
        if not isinstance(record.get(key), str):
            raise ValueError(f'"{key}" is missing or not a string')
    url, html = record["url"].strip(), record["html"]
    stated = [str(each).strip().lower() for each in listed(record.get("kind"))]
    kinds = tuple(each for each in KINDS if each in stated)  # Files have this key for ends of their own too.
    fields, errors = _fields_in(record)
    page = LabelledPage(url, html, kinds=kinds, fields=fields, field_errors=errors, drafts=_drafts_in(record))
    if isinstance(record.get("text"), str):
        return replace(page, text=record["text"], blocks=_blocks_in(record), posts=_posts_in(record))
    if record.get("text") is None and record.get("with") is None and not record.get("without"):
        return page
    wanted, unwanted = record.get("with"), record.get("without") or []
    if not wanted or not all(isinstance(each, list) and set(map(type, each)) <= {str} for each in (wanted, unwanted)):
        raise ValueError(_NO_BODY)
    wanted, unwanted = (tuple(" ".join(text.split()) for text in each) for each in (wanted, unwanted))
    return replace(page, wanted=wanted, unwanted=unwanted)


def _fields_in(record: dict[str, Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Files leave a value empty that nobody has looked for. So only `false` says that there is none."""
    fields: dict[str, Any] = {}
    errors = []
    for name, key in FIELD_KEYS.items():
        try:
            if record.get(key) is False:
                fields[name] = None
            elif record.get(key):
                fields[name] = checked_field(name, record[key])
        except ValueError as error:
            errors.append(str(error))
    return fields, tuple(errors)


def checked_field(name: str, value: Any) -> Any:
    """Raises a ValueError that says what it must be."""
    if name == "authors" and all(isinstance(each, str) for each in listed(value)):
        return [one_line(each) for each in listed(value)]
    if name == "title" and isinstance(value, str):
        return one_line(value)
    if name == "published" and isinstance(value, str) and (when := read_stamp(value, None)):
        return day_of(when).isoformat()
    must_be = {"title": "a string", "authors": "a list of names", "published": "a date like 2026-03-31"}[name]
    raise ValueError(f'"{FIELD_KEYS[name]}" must be {must_be}, not {value!r}')


def _drafts_in(record: dict[str, Any]) -> dict[str, Draft]:
    """By their keys. "" stands for the page's own entry, in a line that has only `options`."""
    drafts = {}
    for key, draft in record["drafts"].items() if isinstance(record.get("drafts"), dict) else ():
        if isinstance(draft, dict) and isinstance(draft.get("options"), dict):
            drafts[key] = Draft(draft["options"], draft["stated"] if isinstance(draft.get("stated"), dict) else None)
    if not drafts and isinstance(options := record.get("options"), dict):
        # An older export has every default too, which is no word of the user's.
        drafts[""] = Draft(
            {name: value for name, value in options.items() if value not in (None, [], DEFAULTS.get(name))}, None
        )
    return {key: draft for key, draft in drafts.items() if key or draft.options}


def record_of(page: LabelledPage) -> dict[str, Any]:
    """Its line, with only what is labelled."""
    record: dict[str, Any] = {"url": page.url, "html": page.html}
    if page.text is not None:
        record |= {"text": page.text, "blocks": page.blocks}
    if page.kind:
        record["kind"] = page.kind
    record |= {FIELD_KEYS[name]: value or False for name, value in page.fields.items()}
    if page.drafts:
        record["drafts"] = {key: draft._asdict() for key, draft in page.drafts.items()}
    return record


def _blocks_in(record: dict[str, Any]) -> tuple[BlockName, ...]:
    """They count only while they spell the text, which a user may have edited since."""
    stated = listed(record.get("blocks"))
    if not all(isinstance(each, list) and list(map(type, each)) == [str, int] for each in stated):
        return ()
    is_same = tokens(" ".join(text for text, _ in stated)) == tokens(record["text"])
    return tuple((text, occurrence) for text, occurrence in stated) if is_same else ()


def _posts_in(record: dict[str, Any]) -> tuple[str, ...]:
    """Each is a string or, as in an item, an object with its text."""
    posts = [each.get("text") if isinstance(each, dict) else each for each in listed(record.get("posts"))]
    return tuple(each for each in posts if isinstance(each, str))


def names_of(blocks: Sequence[Block]) -> list[BlockName]:
    seen: Counter[str] = Counter()
    names = []
    for block in blocks:
        names.append((block.text, seen[block.text]))
        seen[block.text] += 1
    return names


def judgements(blocks: Sequence[Block], label: LabelledPage) -> list[bool | None]:
    """For each block whether it is wanted, or None where the label does not say."""
    names, wanted = names_of(blocks), set(label.blocks)
    if wanted and wanted.issubset(names):
        return [name in wanted for name in names]
    # It was not labelled by clicks, or other options or another release cut the page otherwise.
    aligned = align([block.text for block in blocks], label)
    said = zip(names, aligned.share.tolist(), aligned.size.tolist(), strict=True)
    return [name in wanted or (share > MOSTLY if size else None) for name, share, size in said]


@dataclass(frozen=True)
class Alignment:
    share: NDArray[np.float32]  # How much of each block is body.
    size: NDArray[np.float32]  # Each block's tokens; 0 where the label says nothing of it.
    coverage: float  # How much of the label was found on the page.


def align(texts: Sequence[str], label: LabelledPage) -> Alignment:
    return _align_snippets(texts, label) if label.text is None else _align_body(texts, label.text)


def _align_body(texts: Sequence[str], body: str) -> Alignment:
    """Match the longest shared runs first, so that a teaser does not take the lead's place."""
    per_block = [tokens(text.lower()) for text in texts]
    size = np.array([len(words) for words in per_block], np.intp)
    words, wanted = [word for block in per_block for word in block], tokens(body.lower())
    unclaimed = shingles(wanted)
    stream = list(zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))
    runs = [list(run) for found, run in groupby(range(len(stream)), lambda at: stream[at] in unclaimed) if found]
    covered = np.zeros(len(words), bool)
    for run in sorted(runs, key=len, reverse=True):
        for at in run:
            if unclaimed[stream[at]] > 0:
                unclaimed[stream[at]] -= 1
                covered[at : at + SHINGLE] = True
    found = np.bincount(np.repeat(np.arange(len(texts)), size), covered, len(texts))
    share = found / np.maximum(size, 1)

    # A block too short for a shingle counts if it is a line of the label, and near the rest.
    lines = Counter(tuple(tokens(line)) for line in body.lower().splitlines())
    lines.subtract(tuple(per_block[index]) for index in np.flatnonzero(share > _WHOLE))
    anchors = np.flatnonzero(share > MOSTLY) if share.any() else np.zeros(1)
    short = [
        index for index, block in enumerate(per_block) if block and share[index] <= _WHOLE and lines[tuple(block)] > 0
    ]
    for index in sorted(short, key=lambda index: np.abs(anchors - index).min(initial=len(texts))):
        if lines[line := tuple(per_block[index])] > 0:
            lines[line] -= 1
            share[index] = 1
    coverage = min(1.0, float(share @ size) / len(wanted)) if wanted else 1.0
    return Alignment(share.astype(np.float32), size.astype(np.float32), coverage)


def _align_snippets(texts: Sequence[str], label: LabelledPage) -> Alignment:
    share, size = np.zeros((2, len(texts)), np.float32)
    found = 0
    for snippet in label.unwanted:
        size[[index for index, text in enumerate(texts) if snippet in text]] = 1
    for snippet in label.wanted:
        if holders := [index for index, text in enumerate(texts) if snippet in text]:
            longest = max(holders, key=lambda index: len(texts[index]))
            share[longest] = size[longest] = 1
            found += 1
    return Alignment(share, size, found / len(label.wanted) if label.wanted else 1.0)

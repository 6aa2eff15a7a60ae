"""Which of a page's encoding labels to believe. The bytes have the last word."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass

from frostwork import encoding as web

UTF8, WESTERN = "utf-8", "cp1252"
SNIFFED_BYTES = 2_048  # From which binary data is told.

_SAMPLE_SPAN, _SAMPLE_SIZE = 1_000_000, 8_000  # What the detector reads: this much text, from this many bytes.
_LONGEST_LINE, _LONGEST_WORD_START = 400, 12  # Bytes of a sample's line, and of ASCII before it.
_WORD_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^<>\r\n]{0,%d}" % _LONGEST_LINE)
_LEAST_TO_GUESS, _MUCH_TEXT = 20, 200  # Bytes beyond ASCII.
_FEW, _LEAST_ALPHABET = 3, 15  # Distinct characters.
_MOSTLY = 0.8
_SPARE_FAULTS, _BYTES_PER_FAULT = 2, 500  # How damaged a CJK text may be.
_LEAD_OF_TWO, _LEAD_OF_THREE = 0xC0, 0xE0  # The lowest first bytes of UTF-8 sequences of those lengths.
_ASCII = bytes(range(128))
_WESTERN_MARKS = "\xa0\xad«»©®™°·•–—‘’“”„…€£§".encode(WESTERN)
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_SIGNATURES = (b"%PDF-", b"%!PS", b"{\\rtf", b"GIF8", b"PK\3\4", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff")
_CHARSET = re.compile(r"""(?:charset\s*=|;)[\s"']*([\w.:-]+)(?![\w.:-]|\s*=)""", re.IGNORECASE)
_ESCAPES = {"iso2022_jp": b"\x1b$", "iso2022_kr": b"\x1b$)C", "hz": b"~{"}  # Their text looks like ASCII.
# The detector never answers with these, so its answer is no evidence against them.
_UNDETECTED = ("iso8859-1", "iso8859-3", "mac")

_UTF8_SEQUENCE = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")
# Western text that is valid UTF-8 by chance: a word's last letter before a closing mark, as in CAFÉ…
_CHANCE_SEQUENCE = re.compile(
    rb"(?:(?<=[A-Za-z])\xdf|(?<=[A-Z])[\xc6-\xcd\xd1-\xde]|(?<=[A-Z]{2})[\xc3-\xc5](?=[\x85\x94\xbb]))"
    rb"(?:[\x85\x93\x94\x99\xab\xae\xbb](?![A-Za-z\x80-\xff])|[\x91\x92\x96\x97\xa0])"
)
# UTF-8 read as cp1252 and encoded again.
_DOUBLE_ENCODED = re.compile(
    rb"\xc3[\x82-\xb4](?:\xc2|\xc5[\x92\x93\xa0\xa1\xb8\xbd\xbe]|\xc6\x92|\xcb|\xe2[\x80\x82\x84])"
)
_WESTERN_BYTES = {ord(web.decode(bytes([byte]), WESTERN)): byte for byte in range(0x80, 0xA0)}
# A code block counts as one, however a highlighter has cut it up.
_CODE_BLOCK = r"(?i:<(code|pre|samp)\b(?:[^<]++|<(?!/\1))*+)"
_TEXT_BEYOND_ASCII = re.compile(rf'{_CODE_BLOCK}|(?<![^<>"\n])[^<>"\n\x80-\U0010ffff]*+[^\0-\x7f][^<>"\n]*+')
_BYTES_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_STRAY_BYTE = re.compile("[\udc80-\udcff]+")


@dataclass(frozen=True)
class Reading:
    """How to read a page. *body* is the very object given, unless no label could make it right."""

    encoding: str
    body: bytes


def decode(body: bytes, url: str | None = None, forced: str | None = None, labels: Iterable[str] = ()) -> str:
    reading = choose_encoding(body, labels, url, forced)
    return web.decode(reading.body, reading.encoding).removeprefix("\ufeff")


def choose_encoding(body: bytes, labels: Iterable[str], url: str | None = None, forced: str | None = None) -> Reading:
    """Decide how to read *body*, given *labels* from outside it, or the encoding that a user *forced*."""
    if forced:
        return _read_as(body.removeprefix(codecs.BOM_UTF8), known_encoding(forced) or UTF8)
    if wide := _wide_encoding(body):
        return _read_as(body, wide)
    content = body.removeprefix(codecs.BOM_UTF8)
    claimed = [name for label in labels if (name := known_encoding(label))]
    if content is not body:
        claimed.insert(0, UTF8)
    valid = _is_utf8(content)
    if not (valid and claimed[:1] == [UTF8]):
        claimed += filter(None, [_label_within(content)])
    claimed = [name for name in claimed if not name.startswith(("utf-16", "utf-32", "utf-7"))]

    if content.isascii():
        escaped = (name for name in (*claimed, "iso2022_jp") if name in _ESCAPES and _ESCAPES[name] in content)
        return _read_as(body, next(escaped, next((name for name in claimed if name not in _ESCAPES), UTF8)))
    if valid and (UTF8 in claimed[:1] or not claimed or _sure_sequences(content)):
        return Reading(UTF8, _undo_double_encoding(body))
    if not valid and _is_damaged_utf8(content, UTF8 in claimed):
        return Reading(UTF8, _undo_double_encoding(_mend_utf8(content)))
    return _read_as(content, _legacy_encoding(content, [name for name in claimed if name != UTF8], url))


def known_encoding(label: str) -> str | None:
    """The codec that *label* means. A subset, such as GB2312, means the superset that pages really use."""
    name = web.codec_name(label)
    if name in (None, "replacement", "x-user-defined"):
        try:
            codec = codecs.lookup(label)
            is_for_pages = b"<p>".decode(codec.name, "replace") == "<p>" or codec.name.startswith("utf-")
        except (LookupError, ValueError):
            return None
        if not is_for_pages or codec.name.endswith("escape"):  # Python has codecs for other things too.
            return None
        name = web.codec_name(codec.name)
        return codec.name if name in (None, "replacement") else name
    return "gb18030" if name == "gbk" else name


def header_labels(content_type: str | bytes | None) -> tuple[str, ...]:
    """The labels in a Content-Type header, however it is punctuated."""
    text = content_type.decode("latin-1") if isinstance(content_type, bytes) else content_type
    return tuple(_CHARSET.findall(text or ""))


def is_binary(body: bytes) -> bool:
    start = body[:SNIFFED_BYTES]
    if start.startswith(_SIGNATURES):
        return True
    if _wide_encoding(start) or start.lstrip(b"\0 \t\r\n")[:5].lower() in (b"<!doc", b"<html"):
        return False
    return len(start) - len(start.translate(None, _CONTROLS)) > 4 + len(start) / 25


def opening_text(body: bytes) -> str:
    """The start of *body*, read well enough to recognise markup."""
    return body[:4096].decode(_wide_encoding(body) or UTF8, "ignore").lstrip("\ufeff\0 \t\r\n")


def _wide_encoding(body: bytes) -> str | None:
    for name in "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be":
        if body.startswith(("\ufeff".encode(name), "<".encode(name))):
            return name
    return None


def _label_within(body: bytes) -> str | None:
    label = web.declared_encoding(body)
    if label in (None, "replacement"):  # Browsers know fewer encodings than old pages use.
        declared = re.search(rb"(?i)<meta[^<>]{0,200}charset\s*=[\s\"']*([\w-]+)", body[:4096])
        label = declared[1].decode() if declared else None
    return known_encoding(label) if label else None


def _read_as(body: bytes, encoding: str) -> Reading:
    """Relabel where browsers know the encoding, because links' queries are encoded in it."""
    if web.codec_name(encoding) in (None, "replacement"):
        return Reading(UTF8, body.decode(encoding, "replace").removeprefix("\ufeff").encode(errors="replace"))
    return Reading(encoding, body)


def _is_utf8(body: bytes) -> bool:
    try:
        body.decode()
    except UnicodeDecodeError:
        return False
    return True


def _sure_sequences(body: bytes) -> bool:
    """Whether *body* has UTF-8 sequences that Western text would not form by chance."""
    return any(not _CHANCE_SEQUENCE.match(body, found.start()) for found in _UTF8_SEQUENCE.finditer(body))


def _is_damaged_utf8(body: bytes, claimed: bool) -> bool:
    text, length = codecs.utf_8_decode(body, "ignore")  # A character cut off at the end is no fault.
    faults = length - len(text.encode())
    sound = len(text) - len(text.encode("ascii", "ignore"))
    # In legacy CJK text, up to about one sequence for three faults is valid by chance.
    return (sound >= faults or (claimed and sound * 2 >= faults)) and (
        _sure_sequences(body) or (claimed and not faults)
    )


def _mend_utf8(body: bytes) -> bytes:
    """Stray bytes in UTF-8 nearly always come from a cp1252 template or advert."""

    def western(stray: re.Match[str]) -> str:
        raw = stray[0].encode(errors="surrogateescape")
        is_broken_character = len(raw) > 1 and raw[0] >= _LEAD_OF_THREE and all(byte < _LEAD_OF_TWO for byte in raw[1:])
        among_others = not stray.string[stray.start() - 1 : stray.start()].isascii() and is_broken_character
        return "\ufffd" if among_others else web.decode(raw, WESTERN)

    return _STRAY_BYTE.sub(western, codecs.utf_8_decode(body, "surrogateescape")[0]).encode()


def _undo_double_encoding(body: bytes) -> bytes:
    if not _DOUBLE_ENCODED.search(body):
        return body
    around = (body[max(0, found.start() - 2) : found.start() + 12] for found in _DOUBLE_ENCODED.finditer(body))
    suspects = (each for each in around if _sure_sequences(_as_misread(each.decode(errors="ignore"))))
    # Among sound text, one alone may be an example or chance.
    if next(suspects, None) is None or (next(suspects, None) is None and not _is_all_wrapped(body)):
        return body
    import ftfy  # Slow to import, and rarely needed.

    def repair(node: re.Match[str]) -> str:
        text = node[0]
        if text[0] == "<" or not _DOUBLE_ENCODED.search(text.encode()):
            return text
        if unwrapped := _unwrapped(text):
            return ftfy.fix_encoding(unwrapped) if _sure_sequences(unwrapped.encode()) else text
        return ftfy.fix_encoding(text)

    repaired = _TEXT_BEYOND_ASCII.sub(repair, body.decode()).encode(errors="replace")
    return body if repaired == body else repaired


def _is_all_wrapped(body: bytes) -> bool:
    return all(_unwrapped(run[0].decode()) for run in _BYTES_BEYOND_ASCII.finditer(body))


def _as_misread(text: str) -> bytes:
    """The bytes that gave *text* when read as cp1252 or Latin-1."""
    return text.translate(_WESTERN_BYTES).encode("latin-1", "ignore")


def _unwrapped(text: str) -> str | None:
    """*text* with one layer of encoding taken off, if all of it has one."""
    raw = _as_misread(text)
    return raw.decode() if len(raw) == len(text) and _is_utf8(raw) else None


def _legacy_encoding(body: bytes, claimed: list[str], url: str | None) -> str:
    sample = _sample(body)
    tolerance = 1 + len(sample.translate(None, _ASCII)) // 100
    fitting = [name for name in claimed if _faults(sample, name) <= tolerance]
    detected = _detect(sample, url)
    if detected in fitting and (detected != WESTERN or len(set(fitting)) == 1):
        return detected
    # Servers and editors say Latin-1 when they do not know, so it is the weakest claim.
    believed = next((name for name in fitting if name != WESTERN), WESTERN if fitting else None)
    if believed is None:
        return detected
    return detected if _is_refuted(believed, detected, sample) else believed


def _is_refuted(label: str, detected: str, sample: bytes) -> bool:
    """A few differing letters refute Latin-1. Any other label falls only to much text in another script."""
    beyond_ascii = sample.translate(None, _ASCII)
    telling = beyond_ascii.translate(None, _WESTERN_MARKS) if label == WESTERN else beyond_ascii
    distinct = [bytes([byte]) for byte in set(telling)]
    differing = [theirs for byte in distinct if (theirs := _decode(byte, detected)) != _decode(byte, label)]
    if label == WESTERN:
        return sum(map(str.isalpha, differing)) >= _FEW or (len(differing) >= _FEW and _is_multibyte(sample, detected))
    if len(beyond_ascii) < _MUCH_TEXT or label.startswith(_UNDETECTED) or not web.codec_name(label):
        return False
    if _is_multibyte(sample, label) and not _faults(sample, label):
        return False
    ours, others = (set(_decode(sample, name)) - set(map(chr, _ASCII)) for name in (label, detected))
    return len(ours) >= _LEAST_ALPHABET and (
        len(ours & others) < len(ours) / 2 or len(differing) > _MOSTLY * len(distinct)
    )


def _sample(body: bytes) -> bytes:
    """The lines of text that are beyond ASCII, each with the start of its first word."""
    sample = bytearray()
    for found in _WORD_BEYOND_ASCII.finditer(body, 0, _SAMPLE_SPAN):
        before = re.split(rb"[<>\r\n\x80-\xff]", body[max(0, found.start() - _LONGEST_WORD_START) : found.start()])[-1]
        is_cut = found.end() - found.start() > _LONGEST_LINE
        sample += before + found[0] + (b"" if is_cut else b"\n")
        if len(sample) > _SAMPLE_SIZE and (not is_cut or len(sample) > 2 * _SAMPLE_SIZE):
            break
    return bytes(sample) or body[-_SAMPLE_SIZE:]


def _detect(sample: bytes, url: str | None) -> str:
    def guess(data: bytes) -> str:
        return known_encoding(web.autodetect_encoding(data, url=url)) or WESTERN

    sample = re.sub(rb"(?<![\x80-\xff])\xa3(?=\d)", b"$", sample)  # A price in pounds is not a Polish Ł.
    detected = guess(sample)
    # One damaged character rules out the right CJK encoding, so try again without the damage.
    if not _is_multibyte(sample, detected) or _faults(sample, detected) or detected == "cp932":
        for name in "euc_jp", "cp949", "gb18030", "cp932", "big5hkscs":
            if 0 < _faults(sample, name) <= _SPARE_FAULTS + len(sample) // _BYTES_PER_FAULT:
                sound = sample.decode(name, "ignore").encode(name, "ignore")
                if len(sound.translate(None, _ASCII)) >= _LEAST_TO_GUESS and guess(sound) == name:
                    return name
    return WESTERN if detected == UTF8 else detected


def _decode(body: bytes, encoding: str) -> str:
    reading = _read_as(body, encoding)
    return web.decode(reading.body, reading.encoding)


def _faults(body: bytes, encoding: str) -> int:
    return len(re.findall("[\ufffd\x80-\x9f\ue000-\ue757]", _decode(body, encoding)))


def _is_multibyte(body: bytes, encoding: str) -> bool:
    return len(_decode(body, encoding)) < len(body)

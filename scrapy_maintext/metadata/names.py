"""From a byline to clean names."""

from __future__ import annotations

import re

BY = re.compile(
    r"""(?: \b(?:(?:written|started|submitted|posted|published|story|words|reporting|text|article|reported)\ )?by\b
        | \bBy(?-i:(?=[A-Z][a-z])) | \bauthors?\b | \bcontributors?(?=:)
        | \b(?:ein\ (?:artikel|beitrag|kommentar)\ )?von\b | \b(?:écrit\ |rédigé\ |escrito\ )?p[ao]r\b
        | \b(?:autor(?:in|en|a|es)?|door|av|af|tekst|автор|oleh)\b | 作者 | 文\s?[/｜|] | 撰文 | 记者 | 記者
    ) \s* [:：]? \s*""",
    re.IGNORECASE | re.VERBOSE,
)
_LIST_MARK = re.compile(r"\s*(?:[,;、，&/|•·●»]|\s(?:and|und|et|y|e|og|och|en|и|with|[-–—])\s)\s*", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）|\S*@\S+|https?://\S+")
_AFTER_NAME = re.compile(
    r"""\s(?:on|in|at|for|from|am|aus|updated|published|posted|last|follow|view|is|has)\b.*
    | (?:^|\s)(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\ )?\S*(?<!\w)\d.*  # A date or a count.
    | \s?[:：].*""",
    re.IGNORECASE | re.VERBOSE,
)
_ROLE = re.compile(
    r"\b(?:(?:senior|chief|staff|contributing|managing|associate|deputy|assistant|political|guest|freelance)\s+)*"
    r"(?:editor|reporter|correspondent|writer|contributor|columnist|journalist|producer|director|manager|founder|"
    r"officer|head of|expert|reviewer|specialist|analyst|engineer|ceo|president|"
    r"redakteur(?:in)?|korrespondent(?:in)?|reporterin)s?\b",
    re.IGNORECASE,
)
_NOT_WRITER = re.compile(
    r"photo|foto|illustrat|image|picture|reviewed|edited|checked|translated|摄影|编辑", re.IGNORECASE
)
_DEGREE = re.compile(r"(?:[A-Z]{2,5}(?:-[A-Z]+)?®?|Ph\.? ?D\.?|(?:[A-Z]\.){2,}|MSc|BSc|PharmD|PsyD|Esq\.?)")
_SUFFIX = re.compile(r"(?:Jr|Sr|Inc|Ltd)\.?|LLC|III?")
_PLACEHOLDER = re.compile(
    r"admin(?:istrator)?|(?:topic )?author|unknown|anonymous|none|null|by|user|brand", re.IGNORECASE
)


def names_in(byline: str) -> list[str]:
    """The writers that *byline* names, without "By", job titles, degrees, handles and dates."""
    byline = _ASIDE.sub(" ", byline[:400]).strip()
    if lead := BY.match(byline):
        byline = byline[lead.end() :]
    names: list[str] = []
    has_left_names = False
    for part in _LIST_MARK.split(byline):
        if _NOT_WRITER.search(part) and (names or BY.search(part) or ":" in part):
            break
        part = re.sub(r"^(?:and|by) ", "", part, flags=re.IGNORECASE)
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
            continue
        name = " ".join(_AFTER_NAME.sub("", part).split()).strip('-–—*"“” ')
        if role := _ROLE.search(name):
            before, after = name[: role.start()].strip(), name[role.end() :].strip()
            has_left_names = bool(names) and not re.search(r" and |&|;", byline)  # An employer follows a job title.
            name = "" if names else before if " " in before else after if " " in after else ""
        name = re.sub(r"(?<=[a-z]) (?!III?$)(?:[A-Z]{2,4}|PhD)$", "", name) if name.count(" ") > 1 else name
        # After a full name, one word is a place, a degree or an agency.
        is_trailer = has_left_names or (
            names and " " in names[-1] and (" " not in name or _DEGREE.fullmatch(name) or name.startswith("The "))
        )
        if _could_be_name(name) and not is_trailer:
            names.append(name)
    return names


def _could_be_name(name: str) -> bool:
    return (
        1 < len(name) <= 60
        and name[-1] not in "。!?"
        and name.count(" ") < 6
        and name[0].isalpha()
        and not _PLACEHOLDER.fullmatch(name)
    )

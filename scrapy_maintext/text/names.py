"""From a byline to clean names."""

from __future__ import annotations

import re
from functools import lru_cache

BY = re.compile(
    r"""(?<![\w-]) (?:
        (?:(?:written|started|submitted|posted|published|story|words|reporting|text|article|reported)\ )?by(?![\w-])
        | By(?-i:(?=[A-Z][a-z])) | authors?\b(?-i:(?!\ [a-z])) | contributors?(?=:) | (?:作者|著者|текст)(?=[:：])
        | (?:autor(?:in|en|a|es)?|tekst|автор|oleh)\b
        | ein\ (?:artikel|beitrag|kommentar)\ von\b | (?:écrit|rédigé|escrito)\ p[ao]r\b
        | (?P<particle>von|p[ao]r|door|av|af)(?![\w-])  # A name can start with these too.
    ) \s* [:：]? \s*""",
    re.IGNORECASE | re.VERBOSE,
)
_HAN_NAME = r"[\u4e00-\u9fff]{2,4}(?:·[\u4e00-\u9fff]{1,6})*"
_HAN_ROLES = "记者|記者|通讯员|通訊員|实习生|實習生|作者|编辑|編輯|责编|摄影|攝影|报道|報導|来源|來源|时间|時間"
# With no spaces between words, only a mark after the label and one after the name tell a byline from a sentence.
_HAN_BYLINE = re.compile(
    rf"""(?:作\s?者|撰[文稿]|记者|記者|(?<![\u4e00-\u9fff])文(?=\s?[/／｜|]))
    (?: [\s:：/／｜|丨]+ | (?<=记者|記者)(?=[\u4e00-\u9fff]{{2,3}}[）)】、]) )
    (?P<names> (?: (?!{_HAN_ROLES}) {_HAN_NAME} (?:(?=报道|報導)|(?![\u4e00-\u9fff:：])) [\s、]* )+ )""",
    re.VERBOSE,
)
_HAN_LABEL = re.compile(r"(?:作者|撰文|记者|記者)\s?[:：]\s?")
_LIST_MARK = re.compile(r"\s*(?:[,;、，&/|•●»]|(?<![\u4e00-\u9fff])·|\s(?:and|und|with|[-–—])\s)\s*", re.IGNORECASE)
# These join the parts of one name too, as in Ortega y Gasset, so a full name must follow.
_SHORT_AND = re.compile(r"\s(?:et|y|e|og|och|en|и)\s(?=[^\s,]+\s[^\s,])")
_ASIDE = re.compile(r"\([^()]*\)|<[^<>]*>|（[^（）]*）|\S*@\S+|https?://\S+")
_AFTER_NAME = re.compile(
    r"""\s(?:on|in|at|for|from|am|aus|is|has|(?i:updated|published|posted|last|follow|view))\b.*
    | \s(?:(?i:on|in|at|am)|le|il|el|op)\s(?=.*\d).*
    | (?<=[a-z])\s[\u4e00-\u9fff].*  # The next label, in another script.
    | (?:^|\s)(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\ )?\S*(?<!\w)\d.*  # A date or a count.
    | \s?[:：].*""",
    re.VERBOSE,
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
_TRAILING_DEGREE = re.compile(r"(?<=[a-z]) (?!III?$)(?:[A-Z]{2,4}|PhD)$")
_FULL_STOP = re.compile(r"(?<=\w\w)(?<! [JS]r| Co|Inc|Ltd)(?<!Corp)\s?\.$")  # Of the sentence, not of a name.
_SUFFIX = re.compile(r"(?:Jr|Sr|Inc|Ltd)\.?|LLC|III?")
_PLACEHOLDER = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|"
    r"cc[ -]?(?:by|0).*|creative commons.*|.* licen[sc]e|"
    r"(?:topic )?author(?: \w+)?|unknown|anonymous|none|null|"
    r"(?:added |posted )?by|user|brand|입력|수정|佚名|未知|匿名",
    re.IGNORECASE,
)
_HANDLE = re.compile(r"\d{1,4}(?!min|sec|hour|day|com|view|word)[a-z]\w{3,20}", re.IGNORECASE | re.ASCII)  # No count.
_LONGEST_BYLINE, _LONGEST_NAME, _MOST_WORDS = 400, 60, 6


def names_in(byline: str) -> list[str]:
    """The writers that *byline* names, without "By", job titles, degrees, handles and dates."""
    return list(_names_in(byline[:_LONGEST_BYLINE]))


@lru_cache(maxsize=4096)  # Each page of a site has the same buttons and labels.
def _names_in(byline: str) -> list[str]:
    if han_names := han_names_in(byline):
        return han_names
    byline = _without_lead(_ASIDE.sub(" ", byline).strip())
    if _HANDLE.fullmatch(byline):
        return [byline]
    names: list[str] = []
    has_left_names = False
    for part in _LIST_MARK.split(_SHORT_AND.sub(" & ", byline)):
        if _NOT_WRITER.search(part) and (names or BY.search(part) or ":" in part):
            break
        if names and _SUFFIX.fullmatch(part):
            names[-1] += f" {part}"
            continue
        name = _trimmed(part)
        if role := _ROLE.search(name):
            has_left_names = bool(names) and not re.search(r" and |&|;", byline)  # An employer follows a job title.
            name = "" if names else _name_beside(role)
        if _could_be_name(name) and not has_left_names and not (names and _is_trailer(name, names[-1])):
            names.append(name)
    return names


def han_names_in(text: str) -> list[str]:
    """The names in a Chinese byline, wherever in *text* it stands."""
    found = _HAN_BYLINE.search(text)
    return list(filter(_could_be_name, re.findall(_HAN_NAME, found["names"]))) if found else []


def _without_lead(byline: str) -> str:
    lead = BY.match(byline)
    if lead and lead["particle"] and " " not in byline[lead.end() :]:
        return byline
    lead = lead or _HAN_LABEL.match(byline)
    return byline[lead.end() :] if lead else byline


def _trimmed(part: str) -> str:
    part = re.sub(r"^(?:and|by) ", "", part, flags=re.IGNORECASE)
    name = " ".join(_AFTER_NAME.sub("", part).split()).strip('-–—*"“”<(→» ')
    name = _FULL_STOP.sub("", name)
    return _TRAILING_DEGREE.sub("", name) if name.count(" ") > 1 else name


def _name_beside(role: re.Match[str]) -> str:
    sides = role.string[: role.start()].strip(), role.string[role.end() :].strip()
    return next((side for side in sides if " " in side), "")


def _is_trailer(name: str, last: str) -> bool:
    """After a full name, one word is a place, a degree or an agency."""
    return " " in last and (" " not in name or name.startswith("The ") or _DEGREE.fullmatch(name) is not None)


def _could_be_name(name: str) -> bool:
    return (
        1 < len(name) <= _LONGEST_NAME
        and name[-1] not in "。！？!?"
        and name.count(" ") < _MOST_WORDS
        and name[0].isalpha()
        and not _PLACEHOLDER.fullmatch(name)
    )

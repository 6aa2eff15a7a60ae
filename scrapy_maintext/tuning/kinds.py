"""From labelled kinds to `treat_as`, for the narrowest path that holds those pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from urllib.parse import unquote, urlsplit

from ..settings import SiteOptions, parts_of
from .pages import Advice, TunedPage, are_enough


def tuned_kinds(pages: Sequence[TunedPage], key: str, settings: SiteOptions) -> tuple[dict[str, str], list[Advice]]:
    """The kind for each key. *key* is that of the entry which covers the pages now."""
    by_kind = defaultdict(list)
    for page in pages:
        if page.label.kind and page.label.kind != page.article.kind:
            by_kind[page.label.kind].append(page)
    kinds, advice = {}, []
    for kind, wrong in by_kind.items():
        if not are_enough(wrong):
            advice.append(Advice(f'One story only was corrected to "{kind}". Correct another such page too.'))
            continue
        own_key = max(key, parts_of(key)[0] + _common_path(wrong), key=len)
        changed = settings.changed(own_key, {"treat_as": kind})
        covered = [page for page in pages if changed.for_url(page.url).treat_as == kind != page.article.kind]
        if against := _objection(covered, wrong, kind):
            advice.append(against)
        else:
            kinds[own_key] = kind
    return kinds, advice


def _common_path(pages: Sequence[TunedPage]) -> str:
    """Their folder or, as with /index.php?topic=7, their script and the name of its first parameter."""
    parts = [urlsplit(page.url) for page in pages]
    shared = commonprefix([unquote(f"{each.path}?{each.query}") for each in parts])  # noqa: RUF071
    path, mark, query = shared.partition("?")
    if mark:
        return f"{path}?{query.partition('=')[0]}=" if "=" in query else path.rstrip("/")
    folder = path.rpartition("/")[0]
    return f"{folder}/" if folder and not set("*#") & set(folder) else ""


def _objection(covered: Sequence[TunedPage], wrong: Sequence[TunedPage], kind: str) -> Advice | None:
    """Only such pages may change as were told like the corrected ones."""
    told = {page.article.kind for page in wrong}
    for page in covered:
        if page.label.kinds and kind not in page.label.kinds:
            return Advice(f'No path tells the pages that you call "{kind}" from one that you do not.', page.url)
        if not page.label.kinds and page.article.kind not in told:
            problem = f'Treating those pages as "{kind}" would also change one that looks like "{page.article.kind}".'
            return Advice(f"{problem} Label its kind.", page.url)
    return None

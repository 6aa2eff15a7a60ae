"""The options that a user has tried for each site, on top of the project's settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..algorithms import ALGORITHMS
from ..errors import OptionError
from ..labels.labelled import Draft, LabelledPage
from ..labels.store import Store, is_store
from ..options import Options
from ..page.urls import site_of
from ..settings import SiteOptions, configure, parts_of
from .snippet import as_python, domains_setting
from .tune import key_to_tune

_ADJUSTABLE = (
    "algorithm", "threshold", "select", "remove", "include", "title_from", "authors_from", "published_from",
    "tags_from", "date_order", "treat_as",
)  # fmt: skip


class Drafts:
    """Each is kept under the key of its entry."""

    def __init__(self, store: Store, project: SiteOptions) -> None:
        self._store, self._project = store, project

    def settings(self) -> SiteOptions:
        """What a crawl will use once the block is pasted."""
        return _with_drafts(self._project, self._store.drafts())

    def block(self) -> str:
        return as_python(domains_setting(self.settings()), {})

    def of_site(self, site: str) -> dict[str, Draft]:
        """With those of the domains that it is in."""
        drafts = self._store.drafts().items()
        return {key: draft for key, draft in drafts if f".{site}".endswith(f".{site_of(f'//{key}')}")}

    def restore(self, site: str, drafts: Mapping[str, Draft]) -> None:
        """As `of_site` once gave them."""
        for key in self.of_site(site).keys() | drafts.keys():
            self._store.set_draft(key, *drafts.get(key, (None, None)))

    def forget_pasted(self) -> None:
        """So that they do not come back when the project changes again."""
        drafts = self._store.drafts()
        for key, draft in drafts.items():
            now = adjustable(self._project.for_key(key))
            under = self._under(key, drafts)
            left = {
                name: value for name, value in draft.options.items() if not value == now.get(name) == under.get(name)
            }
            if left != draft.options or draft.stated is None:
                self._store.set_draft(key, left or None, draft.stated or now)

    def change(self, key: str, changes: Mapping[str, Any]) -> None:
        drafts, stated = self._store.drafts(), self._project.for_key(key)
        options = adjustable(_changed(self.settings().for_key(key), changes, stated))
        under = self._under(key, drafts)
        draft = {name: value for name, value in options.items() if value != under[name]}
        # An empty draft is what sets a subdomain back, while its parent has one.
        is_needed = draft or adjustable(self._without(key, drafts).for_key(key)) != options
        self._store.set_draft(key, draft if is_needed else None, adjustable(stated))

    def reset(self, url: str) -> None:
        """The page gets the project's options again."""
        while (key := key_to_tune(url, self.settings())) in self._store.drafts() and parts_of(key)[1]:
            self._store.set_draft(key, None)
        domain = parts_of(key_to_tune(f"//{url.split('/')[2]}", self.settings()))[0]
        self.change(domain, adjustable(self._project.for_key(domain)))

    def _under(self, key: str, drafts: Mapping[str, Draft]) -> dict[str, Any]:
        """What a draft's changes are made to. A domain's entry stands alone, and a path's adds to its domain's."""
        return adjustable((self._without(key, drafts) if parts_of(key)[1] else self._project).for_key(key))

    def _without(self, key: str, drafts: Mapping[str, Draft]) -> SiteOptions:
        return _with_drafts(self._project, {other: draft for other, draft in drafts.items() if other != key})


def _with_drafts(project: SiteOptions, drafts: Mapping[str, Draft]) -> SiteOptions:
    settings = project
    for key, draft in drafts.items():
        stated = project.for_key(key)
        now = adjustable(stated)
        changes = {}
        for name, value in draft.options.items():
            # What the project has changed since then is the later word.
            if (draft.stated or now).get(name, now.get(name)) == now.get(name):
                with suppress(OptionError):  # The file may be someone else's.
                    changes[name] = getattr(_changed(stated, {name: value}, stated), name)
        if changes or not draft.options:
            settings = settings.with_entry(key, project.changed(key, changes).entries()[key])
    return settings


def algorithms_beside(stated: Options) -> list[str]:
    return list(dict.fromkeys((*ALGORITHMS, stated.algorithm)))


def _changed(options: Options, changes: Mapping[str, Any], stated: Options) -> Options:
    # Any other algorithm's name would be an import path, and so code to run.
    if not changes.keys() <= set(_ADJUSTABLE) or changes.get("algorithm", "learned") not in algorithms_beside(stated):
        raise OptionError("the workbench cannot set this option or algorithm")
    return configure(options, changes)


def adjustable(options: Options) -> dict[str, Any]:
    """As JSON has them."""
    values = {name: getattr(options, name) for name in _ADJUSTABLE}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def settings_in(path: Path, pages: Iterable[LabelledPage], project: SiteOptions) -> SiteOptions:
    """The project's settings, with the drafts of a samples file or those that its export carries."""
    if is_store(path):
        with closing(Store(path)) as store:
            return Drafts(store, project).settings()
    drafts = {key or key_to_tune(page.url, project): draft for page in pages for key, draft in page.drafts.items()}
    return _with_drafts(project, drafts)

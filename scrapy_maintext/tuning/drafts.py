"""The options that a user has tried for each site, on top of the project's settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..algorithms import ALGORITHMS
from ..errors import OptionError
from ..labels.labelled import LabelledPage
from ..labels.store import Store, is_store
from ..options import Options
from ..settings import SiteOptions, configure
from .snippet import as_python, domains_setting
from .tune import domain_to_tune

_ADJUSTABLE = "algorithm", "threshold", "select", "remove", "include"


class Drafts:
    def __init__(self, store: Store, project: SiteOptions) -> None:
        self._store, self._project = store, project

    def settings(self) -> SiteOptions:
        """What a crawl will use once the block is pasted."""
        settings = self._project
        for domain, draft in self._store.drafts().items():
            url = f"//{domain}"
            options, now = self._project.for_url(url), adjustable(self._project.for_url(url))
            # What the project has changed since then is the later word.
            changes = {
                name: value
                for name, value in draft.options.items()
                if (draft.stated or now).get(name, now.get(name)) == now.get(name)
            }
            if changes or not draft.options:
                settings = settings.with_options(domain, _with_stored(options, changes))
        return settings

    def forget_pasted(self) -> None:
        """So that they do not come back when the project changes again."""
        for domain, draft in self._store.drafts().items():
            now = adjustable(self._project.for_url(f"//{domain}"))
            left = {name: value for name, value in draft.options.items() if value != now.get(name)}
            if left != draft.options or draft.stated is None:
                self._store.set_draft(domain, left or None, draft.stated or now)

    def block(self) -> str:
        return as_python(domains_setting(self.settings(), {}), {})

    def change(self, url: str, changes: Mapping[str, Any]) -> None:
        domain, settings, stated = (
            domain_to_tune(url, self._project),
            self.settings(),
            adjustable(self._project.for_url(url)),
        )
        options = adjustable(_changed(settings.for_url(url), changes, self._project.for_url(url)))
        draft = {name: value for name, value in options.items() if value != stated[name]}
        # An empty draft is what sets a subdomain back, while its parent has one.
        settings = settings.with_options(domain, None)
        is_needed = draft or (domain not in self._project.entries() and adjustable(settings.for_url(url)) != stated)
        self._store.set_draft(domain, draft if is_needed else None, stated)


def algorithms_beside(stated: Options) -> list[str]:
    return list(dict.fromkeys((*ALGORITHMS, stated.algorithm)))


def _changed(options: Options, changes: Mapping[str, Any], stated: Options) -> Options:
    # Any other algorithm's name would be an import path, and so code to run.
    if not changes.keys() <= set(_ADJUSTABLE) or changes.get("algorithm", "learned") not in algorithms_beside(stated):
        raise OptionError("the workbench cannot set this option or algorithm")
    return configure(options, changes)


def _with_stored(stated: Options, changes: Mapping[str, Any]) -> Options:
    options = stated
    for name, value in changes.items():
        with suppress(OptionError):  # The file may be someone else's.
            options = _changed(options, {name: value}, stated)
    return options


def adjustable(options: Options) -> dict[str, Any]:
    """As JSON has them."""
    values = {name: getattr(options, name) for name in _ADJUSTABLE}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def settings_in(path: Path, pages: Iterable[LabelledPage], project: SiteOptions) -> SiteOptions:
    """The project's settings, with the drafts of a samples file or the options that its export carries."""
    if is_store(path):
        with closing(Store(path)) as store:
            return Drafts(store, project).settings()
    settings = project
    for page in pages:
        stated = project.for_url(page.url)
        if (options := _with_stored(stated, page.options)) != stated:
            settings = settings.with_options(domain_to_tune(page.url, project), options)
    return settings

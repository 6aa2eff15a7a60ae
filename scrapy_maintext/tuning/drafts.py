"""The options that a user has tried for each site, on top of the project's settings."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import Any

from ..algorithms import ALGORITHMS
from ..errors import OptionError
from ..labels.store import Store
from ..options import Options
from ..settings import SiteOptions, configure
from .tune import as_python, domain_to_tune, domains_setting

_ADJUSTABLE = "algorithm", "threshold", "select", "remove"


class Drafts:
    def __init__(self, store: Store, project: SiteOptions) -> None:
        self._store, self._project = store, project

    def algorithms(self, url: str) -> list[str]:
        return list(dict.fromkeys((*ALGORITHMS, self._project.for_url(url).algorithm)))

    def settings(self) -> SiteOptions:
        """What a crawl will use once the block is pasted."""
        drafted = {}
        for domain, changes in self._store.drafts().items():
            url = f"//{domain}"
            # The file may be someone else's, or older than the project's settings.
            allowed = {name: value for name, value in changes.items() if self._is_allowed(url, name, value)}
            drafted[domain] = configure(self._project.for_url(url), allowed)
        settings = copy(self._project)
        settings.by_domain = self._project.by_domain | drafted
        return settings

    def block(self) -> str:
        return as_python(domains_setting(self.settings(), {}), {})

    def change(self, url: str, changes: Mapping[str, Any]) -> None:
        if not all(self._is_allowed(url, name, value) for name, value in changes.items()):
            raise OptionError("the workbench cannot set this option or algorithm")
        options, stated = configure(self.settings().for_url(url), changes), self._project.for_url(url)
        draft = {name: value for name, value in adjustable(options).items() if value != getattr(stated, name)}
        self._store.set_draft(domain_to_tune(url, self._project), draft)

    def _is_allowed(self, url: str, name: str, value: object) -> bool:
        # Any other algorithm's name would be an import path, and so code to run.
        return value in self.algorithms(url) if name == "algorithm" else name in _ADJUSTABLE


def adjustable(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _ADJUSTABLE}

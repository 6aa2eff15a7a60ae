"""The ``crawl`` command as a function. It runs in a process of its own, since Twisted can start only once in each."""

from __future__ import annotations

import asyncio
import json
import logging
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from datetime import date
from typing import Any

from ..errors import MainTextError, OptionError
from ..page.characters import one_line

logger = logging.getLogger("scrapy_maintext")

Item = dict[str, Any]

# It finds the package, and the modules that the settings name, wherever the caller does.
_CHILD = f"import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import {__name__} as m; m.serve()"
_ERROR = "error: "


def crawl_site(
    urls: str | Iterable[str],
    *,
    allow: str | Iterable[str] = (),
    deny: str | Iterable[str] = (),
    limit: int | None = None,
    since: str | date | None = None,
    headers: Mapping[str, str] | None = None,
    report: str | os.PathLike[str] | None = None,
    accept: str | Iterable[str] = (),
    force: bool = False,
    render: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> SiteCrawl:
    """The articles of a site as dicts, for ``for`` and ``async for``. The options are the command's flags.

    Each loop over the result is a crawl. It logs the command's summary, and raises a ``MainTextError`` where the
    command would fail.
    """
    flags: dict[str, list[Any]] = {
        "allow": _listed(allow),
        "deny": _listed(deny),
        "accept": _listed(accept),
        "header": [f"{name}: {value}" for name, value in (headers or {}).items()],
        **{
            name: [value]
            for name, value in {"limit": limit, "since": since, "report": report}.items()
            if value is not None
        },
    }
    arguments = [f"--{name}={value}" for name, values in flags.items() for value in values]
    arguments += [f"--{name}" for name, is_on in {"force": force, "render": render}.items() if is_on]
    try:
        return SiteCrawl(pickle.dumps((["crawl", "-o", "-", *arguments, "--", *_listed(urls)], dict(settings or {}))))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise OptionError(f"the settings cannot be passed to the crawler's process: {error}") from None


def _listed(values: Any) -> list[str]:
    """A pattern may be compiled, and an address may be an object."""
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [str(getattr(each, "pattern", each)) for each in ([values] if is_one else values)]


class SiteCrawl:
    def __init__(self, job: bytes) -> None:
        self._job = job

    def __iter__(self) -> Iterator[Item]:
        with closing(_Crawler(self._job)) as crawler:
            while (item := crawler.next_item()) is not None:
                yield item

    async def __aiter__(self) -> AsyncIterator[Item]:
        with closing(_Crawler(self._job)) as crawler:
            while (item := await asyncio.to_thread(crawler.next_item)) is not None:
                yield item


class _Crawler:
    """The job goes through a pipe, since other users could read a password among a process's arguments."""

    def __init__(self, job: bytes) -> None:
        self._opened, pipe = ExitStack(), subprocess.PIPE
        self._log = self._opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        command = sys.executable, "-c", _CHILD
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log, start_new_session=True)
        self._process = self._opened.enter_context(process)
        assert process.stdin
        process.stdin.write(pickle.dumps(sys.path) + job)
        process.stdin.flush()

    def next_item(self) -> Item | None:
        assert self._process.stdout
        while (line := self._process.stdout.readline()).endswith(b"\n"):
            match json.loads(line):
                case [level, message]:
                    logger.log(level, "%s", message)
                case item:
                    return dict(item)
        status = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines()
        errors = [line.removeprefix(_ERROR) for line in lines if line.startswith(_ERROR)]
        if status:
            raise MainTextError("; ".join(errors or lines[-1:]) or f"the crawler ended with status {status}")
        for error in errors:
            logger.error("%s", error)
        return None

    def close(self) -> None:
        self._process.kill()
        self._opened.close()


def serve() -> None:
    """What the crawler's process does."""
    from scrapy.utils.project import get_project_settings

    from .main import main

    arguments, own_settings = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_caller, daemon=True).start()
    settings = get_project_settings()
    settings.setdict(own_settings, "cmdline")
    sys.exit(main(arguments, settings, tell=_tell_caller))


def _tell_caller(level: int, line: str) -> None:
    """The summary follows the items through their pipe."""
    print(json.dumps([level, one_line(line)]), file=sys.__stdout__, flush=True)


def _exit_with_caller() -> None:
    """Nothing more is sent. The pipe closes when the caller ends, however that happens."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)

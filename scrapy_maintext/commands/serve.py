"""``scrapy maintext serve``."""

from __future__ import annotations

import argparse
import os
import secrets
import socket
import sys
import threading
from importlib import reload
from importlib.util import cache_from_source
from pathlib import Path

from scrapy.settings import SETTINGS_PRIORITIES, Settings
from waitress.server import create_server

from ..errors import MainTextError
from ..labels.store import Store
from ..settings import Settings as OwnSettings
from ..settings import read_settings
from ..workbench.app import create_app
from ..workbench.uploads import LARGEST_UPLOAD


def run(arguments: argparse.Namespace, project: Settings) -> int:
    settings = read_settings(project)
    path = arguments.file or Path(settings.samples or "samples.sqlite")
    if not path.exists():
        print(f"{path} is new. Crawl with MAINTEXT_SAMPLES set to it, or add pages in the workbench.")
    Store(path, create=True).close()
    try:
        listener = socket.create_server(("127.0.0.1", arguments.port))
    except (OSError, OverflowError) as error:
        raise MainTextError(f"cannot listen on port {arguments.port}: {error}; choose another with --port") from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe()
    print(f"The workbench is at http://127.0.0.1:{port}/?token={token} (Ctrl-C stops it)", flush=True)
    app = create_app(path, _Project(project).settings, token)
    create_server(app, sockets=[listener], threads=6, max_request_body_size=4 * LARGEST_UPLOAD).run()
    return 0


class _Project:
    """The project's settings, read again when their file has changed."""

    def __init__(self, project: Settings) -> None:
        self._given = {
            name: project[name] for name in project if project.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        }
        self._name = os.environ.get("SCRAPY_SETTINGS_MODULE", "")
        package = self._name.rpartition(".")[0] or self._name
        # One module of settings may import another, and that one is loaded first.
        self._modules = [
            each
            for name, each in sys.modules.items()
            if f"{name}.".startswith(f"{package}.") and getattr(each, "__file__", None)
        ]
        self._read, self._stamps, self._lock = read_settings(project), self._stamped(), threading.Lock()

    def settings(self) -> OwnSettings:
        with self._lock:
            try:
                if (stamps := self._stamped()) != self._stamps:
                    self._read, self._stamps = self._reloaded(), stamps
            except Exception as error:
                raise MainTextError(f"cannot read the project's settings: {error}") from None
            return self._read

    def _stamped(self) -> list[bytes]:
        return [Path(str(each.__file__)).read_bytes() for each in self._modules]

    def _reloaded(self) -> OwnSettings:
        for module in self._modules:
            Path(cache_from_source(str(module.__file__))).unlink(
                missing_ok=True
            )  # It cannot tell two edits in one second apart.
            for name in [name for name in vars(module) if name.isupper()]:
                delattr(module, name)
            reload(module)
        project = Settings()
        project.setmodule(self._name)
        project.setdict(self._given, "cmdline")
        return read_settings(project)

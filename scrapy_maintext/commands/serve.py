"""``scrapy maintext serve``."""

from __future__ import annotations

import argparse
import secrets
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from waitress.server import create_server

from ..errors import MainTextError
from ..labels.store import Store
from ..settings import read_settings
from ..workbench.app import create_app
from ..workbench.uploads import LARGEST_UPLOAD

if TYPE_CHECKING:
    from scrapy.settings import Settings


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
    app = create_app(path, settings, token)
    create_server(app, sockets=[listener], threads=6, max_request_body_size=4 * LARGEST_UPLOAD).run()
    return 0

"""``scrapy maintext serve``."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from waitress.server import create_server

from ..crawl.settings import read_settings
from ..errors import MainTextError
from ..workbench.app import LARGEST_UPLOAD, create_app
from ..workbench.store import Store

if TYPE_CHECKING:
    from scrapy.settings import Settings


def run(arguments: argparse.Namespace, project: Settings) -> int:
    settings = read_settings(project)
    path = arguments.file or Path(settings.samples or "samples.sqlite")
    if not path.exists():
        print(f"{path} is new. Crawl with MAINTEXT_SAMPLES set to it, or add pages in the workbench.")
    Store(path, create=True).close()
    try:
        app = create_app(path, settings.domains)
        server = create_server(
            app, host="127.0.0.1", port=arguments.port, threads=6, max_request_body_size=4 * LARGEST_UPLOAD
        )
    except (OSError, OverflowError, ValueError) as error:
        raise MainTextError(f"cannot listen on port {arguments.port}: {error}; choose another with --port") from None
    print(f"The workbench is at http://127.0.0.1:{server.effective_port}/ (Ctrl-C stops it)", flush=True)
    server.run()
    return 0

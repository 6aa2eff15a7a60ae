import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from forked import Command
from hypothesis import settings
from playwright.sync_api import sync_playwright
from samples import page

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=150, database=None)
settings.register_profile("long", deadline=None, max_examples=5_000, database=None)
settings.load_profile("quick")

pytest_plugins = ["blogs"]

TESTS = Path(__file__).parent
EXAMPLE_PROJECT = TESTS.parent / "example_project"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(TESTS), "no_proxy": "*", "COLUMNS": "160"}
HTML = {"Content-Type": "text/html; charset=utf-8"}
SCRAPY = [sys.executable, "-m", "scrapy.cmdline"]


def program(*names):
    """The path of an installed program. Without it a test is skipped, except in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return path


@pytest.fixture(scope="module")  # No wider, since Playwright's event loop keeps any other from running.
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=path)) as launched:
        yield launched


def scrapy(*arguments, **named):
    return Command(*arguments, **named).wait()


class Site:
    """A loopback server. A path that is not in `routes` gets the route None, or an ordinary article.

    A route is a status, headers and a body, or a function from the request to those.
    """

    def __init__(self, host="127.0.0.1"):
        site, self.on_request = self, lambda request: None
        self.routes = routes = {}
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self.path)
                site.on_request(self)
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                route = routes.get(self.path) or routes.get(None) or (200, HTML, page().encode())
                status, headers, body = route(self) if callable(route) else route
                if "ETag" in headers and headers["ETag"] == self.headers["If-None-Match"]:
                    status, body = 304, b""
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    if value is not None:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_OPTIONS = do_GET

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *arguments):  # Some tests kill the client.
                pass

        self.server = Server((host, 0), Handler)
        self.url = f"http://{host}:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, path, body, content_type="text/html; charset=utf-8", status=200, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Content-Type": content_type} if content_type else {}
        self.routes[path] = status, headers, body.encode() if isinstance(body, str) else body
        return self.url + path

    def close(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture
def site():
    with closing(Site()) as served:
        yield served


@pytest.fixture
def other_site():
    with closing(Site()) as served:
        served.routes[None] = 404, {}, b""
        yield served


@dataclass
class Crawl:
    items: list
    stats: dict
    alive: int  # Responses still in memory at the end.
    log: str

    def by(self, field):
        return {item[field]: item for item in self.items}


@pytest.fixture
def start_crawl(tmp_path):
    def start(callback, requests, **settings):
        (tmp_path / "job.pickle").write_bytes(pickle.dumps((callback, requests, settings)))
        command = [sys.executable, TESTS / "run_crawl.py", tmp_path]
        return subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True, start_new_session=True)

    return start


@pytest.fixture
def crawl(start_crawl, tmp_path):
    """Run a real crawl in a process of its own. *callback* names a function in spiders.py."""

    def run(callback, requests, **settings):
        if settings.get("MAINTEXT_WORKERS"):  # They must not run a real script again.
            with start_crawl(callback, requests, **settings) as process:
                log = process.communicate(timeout=120)[1]
        else:
            (tmp_path / "job.pickle").write_bytes(pickle.dumps((callback, requests, settings)))
            process = Command(tmp_path, script=TESTS / "run_crawl.py").wait()
            log = process.stderr
        assert process.returncode == 0, log
        return Crawl(*pickle.loads((tmp_path / "result.pickle").read_bytes()), log)

    return run


@pytest.fixture
def redis_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        program("redis-server", "valkey-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        "",
        "--dir",
        tmp_path,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        next(line for line in server.stdout if "ready to accept" in line.lower())
        yield port
        server.terminate()


def start_sharing_crawler(redis_port, url, feed, **settings):
    """The example project's spider, as one of several on a Redis."""
    environment = ENVIRONMENT | {
        "SCRAPY_SETTINGS_MODULE": "articles.settings_redis",
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}",
    }
    command = [*SCRAPY, "crawl", "site", "-a", f"url={url}", "--nolog", "-O", feed]
    for name, value in {"AUTOTHROTTLE_ENABLED": 0, **settings}.items():
        command += "-s", f"{name}={value}"
    return subprocess.Popen(command, cwd=EXAMPLE_PROJECT, env=environment)

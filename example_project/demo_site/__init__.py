"""A small invented site on loopback, with clutter, several languages and some false encoding labels."""

from __future__ import annotations

import threading
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any

HERE = Path(__file__).parent
ROBOTS = b"User-agent: *\nDisallow: /account\n"


def build_pages() -> dict[str, tuple[str, bytes]]:
    """For each path, its Content-Type and body."""
    stories = tomllib.loads((HERE / "stories.toml").read_text(encoding="utf-8"))
    pages = {"/robots.txt": ("text/plain", ROBOTS)}
    listed = {name: story for name, story in stories.items() if name and "?" not in name}
    links = "".join(f'<li><a href="/{name}">{story["title"]}</a></li>' for name, story in listed.items())
    teasers = "".join(_teaser(name, story) for name, story in listed.items() if "text" in story and "date" in story)
    parts = {"links": links, "teasers": teasers, "latest": _in_full("seals", stories["seals"])}
    for name, story in stories.items():
        theme = Template((HERE / "themes" / f"{story['theme']}.html").read_text(encoding="utf-8"))
        body = story.get("html") or "".join(f"<p>{line}</p>\n" for line in story["text"].splitlines())
        html = theme.substitute(story, body=Template(body).safe_substitute(parts), links=links)
        encoded = html.encode(story.get("encoding", "utf-8"), "xmlcharrefreplace")
        pages[f"/{name}"] = story.get("content_type", "text/html; charset=utf-8"), encoded
    return pages


def _teaser(name: str, story: dict[str, str]) -> str:
    """Its link has a tracking code, so a crawl reaches the story under two URLs."""
    return (
        f'<div class="teaser"><h2><a href="/{name}?utm_source=news">{story["title"]}</a></h2>'
        f"<time>{story['date']}</time><p>{story['text'].splitlines()[0]}</p></div>"
    )


def _in_full(name: str, story: dict[str, str]) -> str:
    """As a blog's archive shows a post."""
    paragraphs = "".join(f"<p>{line}</p>" for line in story["text"].splitlines())
    return f'<article><h2><a href="/{name}">{story["title"]}</a></h2><time>{story["date"]}</time>{paragraphs}</article>'


class DemoSite:
    def __init__(self, port: int = 0) -> None:
        pages = build_pages()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                path = self.path.partition("?utm_")[0]
                content_type, body = pages.get(path, ("text/plain", b"Not found"))
                self.send_response(200 if path in pages else 404)
                self.send_header("Content-Type", content_type)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

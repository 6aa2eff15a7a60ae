"""The workbench's routes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from ..algorithms import ALGORITHMS
from ..article import article_of
from ..decoding import decode
from ..errors import MainTextError
from ..labels.labelled import LabelledPage
from ..labels.store import Sample, Store
from ..options import Options
from ..page.domains import site_of
from ..page.read import read_page
from ..settings import SiteOptions, configure
from ..tuning.tune import as_python, domain_to_tune, domains_setting, tune
from .guards import add_safety_headers, check_origin
from .views import ParsedSample

LARGEST_UPLOAD = 10_000_000
_ADJUSTABLE = "algorithm", "threshold", "select", "remove"
_MOST_OTHERS = 30


def create_app(path: Path, settings: SiteOptions) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_UPLOAD
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(check_origin)
    app.after_request(add_safety_headers)
    app.register_error_handler(MainTextError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    too_large = {"error": f"the upload is past the limit of {LARGEST_UPLOAD:,} bytes"}
    app.register_error_handler(RequestEntityTooLarge, lambda _: (too_large, 413))

    def store() -> Store:
        if "store" not in g:
            g.store = Store(path)
        opened: Store = g.store
        return opened

    @app.teardown_request
    def close_store(_: object) -> None:
        if "store" in g:
            g.pop("store").close()

    @lru_cache(maxsize=2 * _MOST_OTHERS)
    def parsed(url: str, html: str) -> ParsedSample:
        return ParsedSample(url, html, settings.for_url(url))

    def open_sample(page_id: int) -> tuple[Sample, ParsedSample]:
        sample = (store().sample(page_id) if page_id < 2**63 else None) or abort(
            404, "this page is no longer among the samples"
        )
        return sample, parsed(sample.url, sample.html)

    def algorithms(url: str) -> list[str]:
        return list(dict.fromkeys((*ALGORITHMS, settings.for_url(url).algorithm)))

    def asked_options(url: str) -> Options:
        asked = _field("options", dict)
        # Any other name would be an import path, and so code to run.
        if asked.get("algorithm", "learned") not in algorithms(url) or not set(asked) <= set(_ADJUSTABLE):
            abort(400, "the workbench cannot set this option or algorithm")
        return configure(settings.for_url(url), asked)

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/sites")
    def sites() -> Any:
        return store().sites()

    @app.get("/api/pages")
    def pages() -> Any:
        return store().pages(request.args["site"])

    @app.post("/api/pages")
    def add_page() -> Any:
        """The body is the page: a file's bytes or, with ``pasted``, UTF-8."""
        url = request.args.get("url", "").strip()
        if not site_of(url):
            abort(400, "give the page's full address, such as https://example.com/story")
        options = settings.for_url(url).updated({"encoding": "utf-8"} if "pasted" in request.args else {})
        if not (body := request.get_data()).strip():
            abort(400, "paste the page's HTML, or choose a file")
        article = article_of(read_page(body, url, options), options)
        html = decode(body, url, options.encoding)
        return {"id": store().add(url, html, article.title, article.confidence)}

    @app.get("/api/pages/<int:page_id>")
    def page(page_id: int) -> Any:
        sample, parsed_sample = open_sample(page_id)
        return parsed_sample.structure() | {
            "id": sample.id,
            "url": sample.url,
            "site": sample.site,
            "label": parsed_sample.labelled_blocks(sample),
            "options": _adjustable(settings.for_url(sample.url)),
            "algorithms": algorithms(sample.url),
        }

    @app.post("/api/pages/<int:page_id>/result")
    def result(page_id: int) -> Any:
        sample, parsed_sample = open_sample(page_id)
        if (view := _field("view", str)) not in ("text", "markdown", "html"):
            abort(400, "the view must be text, markdown or html")
        options = asked_options(sample.url)
        changed = {domain_to_tune(sample.url, settings): options} if options != settings.for_url(sample.url) else {}
        return parsed_sample.result(options, view) | {"settings": as_python(domains_setting(settings, changed), {})}

    @app.post("/api/pages/<int:page_id>/effect")
    def effect(page_id: int) -> Any:
        """What the options do to each of the site's samples, against the project's settings."""
        rows = []
        listed = store().pages(open_sample(page_id)[0].site)
        for row in sorted(listed, key=lambda row: (row["id"] != page_id, not row["labelled"]))[:_MOST_OTHERS]:
            sample, parsed_sample = open_sample(row["id"])
            texts = [
                parsed_sample.article(each).text for each in (settings.for_url(sample.url), asked_options(sample.url))
            ]
            scores = None if sample.label is None else list(map(LabelledPage("", "", sample.label).f1, texts))
            rows.append({"id": sample.id, "characters": list(map(len, texts)), "f1": scores})
        return rows

    @app.route("/api/pages/<int:page_id>/label", methods=["PUT", "DELETE"])
    def label(page_id: int) -> Any:
        _, parsed_sample = open_sample(page_id)
        if request.method == "DELETE":
            store().set_label(page_id, None, [])
        else:
            store().set_label(
                page_id, *parsed_sample.label_of([at for at in _field("blocks", list) if isinstance(at, int)])
            )
        return {}

    @app.post("/api/tune")
    def tune_site() -> Any:
        labelled = list(store().labelled(_field("site", str))) or abort(
            400, "label two or more of this site's pages first"
        )
        suggestion = tune(labelled, settings)
        return {"summary": str(suggestion), "options": suggestion.options and _adjustable(suggestion.options)}

    @app.get("/labels.jsonl")
    def export() -> Response:
        def lines() -> Iterator[str]:
            with closing(Store(path)) as opened:
                for each in opened.labelled():
                    yield json.dumps({"url": each.url, "html": each.html, "text": each.text}, ensure_ascii=False) + "\n"

        headers = {"Content-Disposition": 'attachment; filename="labels.jsonl"'}
        return Response(lines(), mimetype="application/jsonl", headers=headers)

    return app


def _field(name: str, kind: type) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(name), kind):
        abort(400, f"the request lacks {name!r}")
    return body[name]


def _adjustable(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _ADJUSTABLE}

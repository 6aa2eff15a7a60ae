"""The workbench's routes. The store holds all the state, and each change is answered with the view that results."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from ..article import article_of
from ..errors import MainTextError
from ..labels.store import Label, Sample, Store
from ..options.attributes import BODIES
from ..page.domains import site_of
from ..page.read import read_page
from ..settings import Settings
from ..tuning.drafts import Drafts, adjustable
from ..tuning.tune import by_entry, domain_to_tune, tune
from .guards import add_safety_headers, check_origin, check_token
from .uploads import LARGEST_UPLOAD, uploaded_markup
from .views import MOST_COMPARED, article_for, effect_on, layout_of, version_of, view_of

_MOST_SITES = 300
_MEMORY_NOTICE = "Site memory is on in this project, and not applied here. A crawl may leave out more."
_PAGE = f"/api/pages/<int(max={2**63 - 1}):page_id>"

routes = Blueprint("workbench", __name__)


def create_app(path: Path, settings: Settings, token: str) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_UPLOAD, SAMPLES=path, PROJECT=settings)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(check_origin)
    app.before_request(partial(check_token, token))
    app.after_request(add_safety_headers)
    app.teardown_request(_close_store)
    app.register_error_handler(MainTextError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(sqlite3.Error, lambda error: ({"error": f"{path}: {error}"}, 503))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    too_large = {"error": f"the upload is past the limit of {LARGEST_UPLOAD:,} bytes"}
    app.register_error_handler(RequestEntityTooLarge, lambda _: (too_large, 413))
    app.register_blueprint(routes)
    return app


@routes.get("/")
def index() -> Response:
    return current_app.send_static_file("index.html")


@routes.get("/api/sites")
def sites() -> Any:
    found = _store().sites(request.args.get("filter", ""))
    return {"sites": found[:_MOST_SITES], "more": len(found[_MOST_SITES:])}


@routes.get("/api/pages")
def pages() -> Any:
    return _store().pages(request.args["site"])


@routes.post("/api/pages")
def add_page() -> Any:
    url = request.args.get("url", "").strip()
    if not site_of(url):
        abort(400, "give the page's full address, such as https://example.com/story")
    options = _drafts().settings().for_url(url)
    html = uploaded_markup(request.get_data(), url, request.args.get("file"), options)
    article = article_of(read_page(html, url, options), options)
    return {"id": _store().add(url, html, article.title, article.confidence)}


@routes.get(_PAGE)
def view(page_id: int) -> Any:
    if (form := request.args.get("form", "text")) not in BODIES:
        abort(400, "the form must be text, markdown or html")
    _store().hold(page_id)
    sample, drafts = _sample(page_id), _drafts()
    options = drafts.settings().for_url(sample.url)
    shown = view_of(sample, article_for(sample, options), form)
    if _project().site_memory:
        shown["notices"].append(_MEMORY_NOTICE)
    return shown | {
        "options": adjustable(options),
        "projectOptions": adjustable(_project().domains.for_url(sample.url)),
        "algorithms": drafts.algorithms(sample.url),
        "settings": drafts.block(),
    }


@routes.delete(_PAGE)
def remove_page(page_id: int) -> Any:
    _store().remove(page_id)
    return {}


@routes.put(f"{_PAGE}/options")
def change_options(page_id: int) -> Any:
    _drafts().change(_sample(page_id).url, _field("options", dict))
    return view(page_id)


@routes.put(f"{_PAGE}/label")
def change_label(page_id: int) -> Any:
    """The new label is made of ``rows``, or is an earlier ``label``. It replaces only the one that was ``shown``."""
    sample = _sample(page_id)
    options = _drafts().settings().for_url(sample.url)
    if _field("version", str) != version_of(sample, options):
        abort(409, "the page or its options have changed since it was shown; look again")
    label = _label_in("label")
    if "rows" in request.get_json():
        chosen = {each for each in _field("rows", list) if isinstance(each, int)}
        label = layout_of(article_for(sample, options)).label_of(chosen)
    if not _store().replace_label(page_id, _label_in("shown"), label):
        abort(409, "this page's label was changed elsewhere; look again")
    return view(page_id)


@routes.post(f"{_PAGE}/effects")
def effects(page_id: int) -> Any:
    """What the site's options do to its samples, against the project's. It brings their confidence up to date."""
    found, confidences, settings = [], {}, _drafts().settings()
    listed = _store().pages(_sample(page_id).site)
    for row in sorted(listed, key=lambda row: (row["id"] != page_id, not row["labelled"]))[:MOST_COMPARED]:
        if sample := _store().sample(row["id"]):  # A crawl may just have evicted it.
            before, after = (article_for(sample, each.for_url(sample.url)) for each in (_project().domains, settings))
            found.append(effect_on(sample, before, after))
            if after.confidence != row["confidence"]:
                confidences[sample.id] = after.confidence
    if confidences:
        _store().set_confidences(confidences)
    return found


@routes.post(f"{_PAGE}/tune")
def tune_site(page_id: int) -> Any:
    sample, drafts = _sample(page_id), _drafts()
    settings = drafts.settings()
    labelled = by_entry(_store().labelled(sample.site), settings).get(domain_to_tune(sample.url, settings))
    suggestion = tune(labelled or abort(400, "label two or more of this site's pages first"), settings)
    if suggestion.options:
        drafts.change(sample.url, adjustable(suggestion.options))
    return view(page_id) | {"tuning": str(suggestion)}


@routes.get("/labels.jsonl")
def export() -> Response:
    def lines(path: Path) -> Iterator[str]:
        with closing(Store(path)) as opened:
            for each in opened.labelled():
                yield json.dumps({"url": each.url, "html": each.html, "text": each.text}, ensure_ascii=False) + "\n"

    headers = {"Content-Disposition": 'attachment; filename="labels.jsonl"'}
    return Response(lines(current_app.config["SAMPLES"]), mimetype="application/jsonl", headers=headers)


def _project() -> Settings:
    settings: Settings = current_app.config["PROJECT"]
    return settings


def _store() -> Store:
    if "store" not in g:
        g.store = Store(current_app.config["SAMPLES"])
    opened: Store = g.store
    return opened


def _close_store(_: object) -> None:
    if "store" in g:
        g.pop("store").close()


def _drafts() -> Drafts:
    return Drafts(_store(), _project().domains)


def _sample(page_id: int) -> Sample:
    return _store().sample(page_id) or abort(404, "this page is no longer among the samples")


def _field(name: str, kind: Any) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(name), kind):
        abort(400, f"the request lacks {name!r}")
    return body.get(name)


def _label_in(name: str) -> Label | None:
    if (stated := _field(name, list | None)) is None:
        return None
    try:
        text, blocks = stated
        return Label(str(text), [(str(block), int(occurrence)) for block, occurrence in blocks])
    except (TypeError, ValueError):
        abort(400, f"{name!r} is not a label")

"""The workbench's routes. The store holds all the state, and each change is answered with the view that results."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from ..article import article_of
from ..errors import MainTextError
from ..labels.finding import is_page_at
from ..labels.store import Sample, Store
from ..options import BODIES
from ..page.read import read_page
from ..page.urls import public_url, readable_name, site_of
from ..settings import Settings
from ..tuning.drafts import Drafts, adjustable, algorithms_beside
from ..tuning.tune import by_entry, domain_to_tune, tune
from .guards import add_safety_headers, check_origin, check_token
from .uploads import LARGEST_UPLOAD, uploaded_markup
from .views import MOST_COMPARED, article_for, effect_on, heading_of, layout_of, stamp_of, version_of, view_of

_MOST_SITES, _MOST_FOUND, _MOST_UNDONE = 300, 5, 200
_MEMORY_NOTICE = "Site memory is on in this project, and not applied here. A crawl may leave out more."
_PAGE = f"/api/pages/<int(max={2**63 - 1}):page_id>"

routes = Blueprint("workbench", __name__)


def create_app(path: Path, settings: Callable[[], Settings], token: str) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_UPLOAD, SAMPLES=path, PROJECT=settings, REPLACED={})
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.before_request(check_origin)
    app.before_request(partial(check_token, token))
    app.after_request(add_safety_headers)
    app.teardown_request(_close_store)
    app.register_error_handler(MainTextError, lambda error: ({"error": str(error)}, 400))
    app.register_error_handler(sqlite3.Error, lambda error: ({"error": f"{path}: {error}"}, 503))
    app.register_error_handler(HTTPException, _refusal)
    too_large = {"error": f"the upload is past the limit of {LARGEST_UPLOAD:,} bytes"}
    app.register_error_handler(RequestEntityTooLarge, lambda _: (too_large, 413))
    app.register_blueprint(routes)
    return app


def _refusal(error: HTTPException) -> Any:
    if "X-Workbench" in request.headers:
        return {"error": error.description}, error.code
    return Response(f"The workbench cannot be shown: {error.description}.", error.code, mimetype="text/plain")


@routes.get("/")
def index() -> Response:
    return current_app.send_static_file("index.html")


@routes.get("/api/sites")
def sites() -> Any:
    """The open site is always among them, with all its pages. The others have those that the filter finds."""
    wanted, opened = request.args.get("filter", ""), request.args.get("open")
    found = _store().sites(wanted)
    listed = [each for at, each in enumerate(found) if at < _MOST_SITES or each["site"] == opened]
    for each in listed:
        each["name"] = readable_name(each["site"])
        matches = _store().pages(each["site"], wanted) if wanted.strip() else []
        each["found"] = matches if each["site"] == opened or len(found) == 1 else matches[:_MOST_FOUND]
        each["more"] = len(matches) - len(each["found"])
    best = (each for each in listed if each["found"] and is_page_at(wanted, each["found"][0]["url"]))
    first = next(best, listed[0] if listed else None)
    return {"sites": listed, "more": len(found) - len(listed), "first": first}


@routes.get("/api/pages")
def pages() -> Any:
    return _store().pages(request.args["site"])


@routes.post("/api/pages")
def add_page() -> Any:
    url = public_url(request.args.get("url", "").strip()) or ""
    if not site_of(url):
        abort(400, "give the page's full address, such as https://example.com/story")
    options = _drafts().settings().for_url(url)
    html = uploaded_markup(request.get_data(), url, request.args.get("file"), options)
    article = article_of(read_page(html, url, options), options)
    return {"id": _store().add(url, html, article.title, article.confidence), "url": url}


@routes.get(_PAGE)
def view(page_id: int) -> Any:
    if (form := request.args.get("form", "text")) not in BODIES:
        abort(400, "the form must be text, markdown or html")
    _store().hold(page_id)
    sample, drafts = _sample(page_id), _drafts()
    drafts.forget_pasted()
    options = drafts.settings().for_url(sample.url)
    try:
        shown = view_of(sample, article_for(sample, options), form)
    except MainTextError as error:  # Its options can still be reset.
        shown = heading_of(sample) | {"failure": str(error), "notices": []}
    if _project().site_memory:
        shown["notices"].append(_MEMORY_NOTICE)
    return shown | {
        "options": adjustable(options),
        "projectOptions": adjustable(_project().domains.for_url(sample.url)),
        "algorithms": algorithms_beside(_project().domains.for_url(sample.url)),
        "settings": drafts.block(),
        "domain": domain_to_tune(sample.url, drafts.settings()),
    }


@routes.delete(_PAGE)
def remove_page(page_id: int) -> Any:
    sample = _sample(page_id)
    if (sample.url, stamp_of(sample.label)) != (_field("url", str), _field("shown", str | None)):
        abort(409, "this page or its label was changed elsewhere; look again")
    _store().remove(page_id)
    return {}


@routes.put(f"{_PAGE}/options")
def change_options(page_id: int) -> Any:
    url, drafts = _sample(page_id).url, _drafts()
    if _field("shown", dict | None) not in (None, adjustable(drafts.settings().for_url(url))):
        abort(409, "this site's options were changed elsewhere; look again")
    drafts.change(url, _field("options", dict))
    return view(page_id)


@routes.put(f"{_PAGE}/label")
def change_label(page_id: int) -> Any:
    """The new label has ``rows``, or is an earlier ``label``. It replaces only the one that was ``shown``."""
    sample, replaced = _sample(page_id), current_app.config["REPLACED"]
    if "rows" in request.get_json():
        options = _drafts().settings().for_url(sample.url)
        if _field("version", str) != version_of(sample, options):
            abort(409, "the page or its options have changed since it was shown; look again")
        layout = layout_of(article_for(sample, options))
        chosen = {each for each in _field("rows", list) if isinstance(each, int)}
        is_click = not _field("isWhole", bool | None)
        label = layout.corrected(sample.label, chosen) if sample.label and is_click else layout.label_of(chosen)
    else:
        stamp = _field("label", str | None)
        label = stamp and (replaced.get((page_id, stamp)) or abort(410, "that label is too far back"))
    is_as_shown = _field("shown", str | None) == stamp_of(sample.label)
    if not is_as_shown or not _store().replace_label(page_id, sample.label, label or None):
        abort(409, "this page's label was changed elsewhere; look again")
    replaced[page_id, stamp_of(sample.label)] = sample.label
    for key in list(replaced)[:-_MOST_UNDONE]:
        replaced.pop(key, None)
    return view(page_id)


@routes.post(f"{_PAGE}/effects")
def effects(page_id: int) -> Any:
    """What the site's options do to its samples, against the project's. It brings their confidence up to date."""
    found, confidences, settings = [], {}, _drafts().settings()
    listed = _store().pages(_sample(page_id).site)
    for row in sorted(listed, key=lambda row: (row["id"] != page_id, not row["labelled"]))[:MOST_COMPARED]:
        if sample := _store().sample(row["id"]):  # A crawl may just have evicted it.
            try:
                before, after = (
                    article_for(sample, each.for_url(sample.url)) for each in (_project().domains, settings)
                )
            except MainTextError:
                continue
            found.append(effect_on(sample, before, after))
            if after.confidence != row["confidence"]:
                confidences[sample.id] = after.confidence
    if confidences:
        _store().set_confidences(confidences)
    return {"effects": found, "unseen": len(listed) - len(found)}


@routes.post(f"{_PAGE}/tune")
def tune_site(page_id: int) -> Any:
    sample, drafts = _sample(page_id), _drafts()
    settings = drafts.settings()
    labelled = by_entry(_store().labelled(sample.site), settings).get(domain_to_tune(sample.url, settings))
    if not labelled:
        abort(400, "label two or more of this site's pages first")
    suggestion = tune(labelled, settings)
    if suggestion.options:
        drafts.change(sample.url, adjustable(suggestion.options))
    return view(page_id) | {"tuning": str(suggestion), "advice": suggestion.advice}


@routes.get("/labels.jsonl")
def export() -> Response:
    """With each site's options, so that `tune` makes of it what the workbench would."""

    def lines(path: Path) -> Iterator[str]:
        with closing(Store(path)) as opened:
            for each in opened.labelled():
                record = {"url": each.url, "html": each.html, "text": each.text, "blocks": each.blocks}
                options = adjustable(settings.for_url(each.url))
                yield json.dumps(record | {"options": options}, ensure_ascii=False) + "\n"

    if next(_store().labelled(), None) is None:
        abort(404, "no page has a label yet")
    settings = _drafts().settings()
    headers = {"Content-Disposition": 'attachment; filename="labels.jsonl"'}
    return Response(lines(current_app.config["SAMPLES"]), mimetype="application/jsonl", headers=headers)


def _project() -> Settings:
    if "project" not in g:
        g.project = current_app.config["PROJECT"]()
    settings: Settings = g.project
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

"""The workbench's routes. The store holds all the state, and each change is answered with the view that results."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, current_app, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from ..article import article_of
from ..errors import MainTextError
from ..labels.finding import closeness
from ..labels.labelled import FIELD_KEYS, Draft, record_of
from ..labels.store import Label, Sample, Store
from ..options import BODIES
from ..page.urls import check_password_in, public_url, readable_name, site_of
from ..read import read_page
from ..settings import Settings, SiteOptions
from ..tuning.drafts import Drafts, adjustable, algorithms_beside
from ..tuning.tune import by_entry, key_to_tune, tune
from .effects import effect_on
from .fields import checked_fields, values_in_row
from .guards import add_safety_headers, check_origin, check_token
from .uploads import LARGEST_UPLOAD, uploaded_markup
from .views import MOST_COMPARED, article_for, heading_of, layout_of, stamp_of, version_of, view_of

_MOST_SITES, _MOST_FOUND, _MOST_UNDONE = 300, 5, 200
_MEMORY_NOTICE = "Site memory is on in this project, and not applied here. A crawl may leave out more."
_REMOVED = "removed"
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
    first = max(listed, key=lambda site: _closeness_of(wanted, site["found"]), default=None)
    return {"sites": listed, "more": len(found) - len(listed), "first": first}


def _closeness_of(wanted: str, pages: list[dict[str, Any]]) -> int:
    return closeness(wanted, pages[0]["url"], pages[0]["title"]) if pages else 0


@routes.get("/api/pages")
def pages() -> Any:
    return _store().pages(request.args["site"])


@routes.post("/api/pages")
def add_page() -> Any:
    check_password_in(given := request.args.get("url", "").strip())
    url = public_url(given) or ""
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
        "drafts": drafts.of_site(sample.site),
        "algorithms": algorithms_beside(_project().domains.for_url(sample.url)),
        "settings": drafts.block(),
        "key": key_to_tune(sample.url, drafts.settings()),
    }


@routes.delete(_PAGE)
def remove_page(page_id: int) -> Any:
    sample = _sample(page_id)
    if (sample.url, stamp_of(sample.label)) != (_field("url", str), _field("shown", str | None)):
        abort(409, "this page or its label was changed elsewhere; look again")
    _remember((page_id, _REMOVED), _store().remove(page_id))
    return {}


@routes.post(f"{_PAGE}/restore")
def restore_page(page_id: int) -> Any:
    _store().restore(
        current_app.config["REPLACED"].pop((page_id, _REMOVED), None) or abort(410, "that is too far back")
    )
    return view(page_id)


@routes.put(f"{_PAGE}/options")
def change_options(page_id: int) -> Any:
    drafts = _drafts()
    drafts.change(key_to_tune(_sample(page_id).url, drafts.settings()), _field("options", dict))
    return view(page_id)


@routes.delete(f"{_PAGE}/options")
def reset_options(page_id: int) -> Any:
    _drafts().reset(_sample(page_id).url)
    return view(page_id)


@routes.put(f"{_PAGE}/drafts")
def restore_drafts(page_id: int) -> Any:
    """For Undo and Redo. They replace only the site's drafts that were ``shown``."""
    site, drafts = _sample(page_id).site, _drafts()
    shown, earlier = (_as_drafts(_field(name, dict)) for name in ("shown", "drafts"))
    if shown != drafts.of_site(site):
        abort(409, "this site's options were changed elsewhere; look again")
    drafts.restore(site, earlier)
    return view(page_id)


def _as_drafts(stated: dict[str, Any]) -> dict[str, Draft]:
    if not all(isinstance(pair, list) and list(map(type, pair)) == [dict, dict] for pair in stated.values()):
        abort(400, "these are no drafts")
    return {key: Draft(*pair) for key, pair in stated.items()}


@routes.get(f"{_PAGE}/values")
def values(page_id: int) -> Any:
    """What a row that the user has clicked can mean for a field."""
    sample, field, row = _sample(page_id), request.args["field"], request.args.get("row", -1, int)
    article = article_for(sample, _drafts().settings().for_url(sample.url))
    if field not in FIELD_KEYS or not 0 <= row < len(article.page.blocks):
        abort(400, "there is no such field or row")
    return values_in_row(article, field, row)


@routes.put(f"{_PAGE}/label")
def change_label(page_id: int) -> Any:
    """The new label has other ``rows`` or ``fields``, or is an earlier ``label``. It replaces the one ``shown``."""
    sample = _sample(page_id)
    old = sample.label or Label(None, [])
    if "rows" in request.get_json():
        label = _with_rows(sample, old)
    elif "fields" in request.get_json():
        label = old._replace(fields=checked_fields(_field("fields", dict)))
    elif stamp := _field("label", str | None):
        label = current_app.config["REPLACED"].get((page_id, stamp)) or abort(410, "that label is too far back")
    else:
        label = Label(None, [])
    is_as_shown = _field("shown", str | None) == stamp_of(sample.label)
    if not is_as_shown or not _store().replace_label(page_id, sample.label, label):
        abort(409, "this page's label was changed elsewhere; look again")
    _remember((page_id, stamp_of(sample.label)), sample.label)
    return view(page_id)


def _with_rows(sample: Sample, old: Label) -> Label:
    options = _drafts().settings().for_url(sample.url)
    if _field("version", str) != version_of(sample, options):
        abort(409, "the page or its options have changed since it was shown; look again")
    layout = layout_of(article_for(sample, options))
    chosen = {each for each in _field("rows", list) if isinstance(each, int)}
    is_click = old.text is not None and not _field("isWhole", bool | None)
    return (layout.corrected(old, chosen) if is_click else layout.label_of(chosen))._replace(fields=old.fields)


def _remember(key: tuple[int, str | None], replaced: object) -> None:
    """For Undo. A label or a page can be larger than a request may be."""
    remembered = current_app.config["REPLACED"]
    remembered.pop(key, None)
    remembered[key] = replaced
    for oldest in list(remembered)[:-_MOST_UNDONE]:
        remembered.pop(oldest, None)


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
    pages = by_entry(_store().of_labelled_sites(sample.site), settings).get(key_to_tune(sample.url, settings))
    if not pages:
        abort(400, "label two or more of this site's pages first")
    suggestion = tune(pages, settings)
    for key, changes in suggestion.changes.items():
        drafts.change(key, changes)
    ids = {row["url"]: row["id"] for row in _store().pages(sample.site)}
    advice = [{"text": text, "id": ids.get(url)} for text, url in suggestion.advice]
    return view(page_id) | {"tuning": str(suggestion), "advice": advice}


@routes.get("/labels.jsonl")
def export() -> Response:
    """With the options that the user has changed, so that `tune` starts where the workbench would."""

    def lines(path: Path, project: SiteOptions) -> Iterator[str]:
        with closing(Store(path)) as opened:
            for page in opened.labelled():
                drafts = Drafts(opened, project).of_site(site_of(page.url))
                yield json.dumps(record_of(replace(page, drafts=drafts)), ensure_ascii=False) + "\n"

    if next(_store().labelled(), None) is None:
        abort(404, "no page has a label yet")
    headers = {"Content-Disposition": 'attachment; filename="labels.jsonl"'}
    return Response(
        lines(current_app.config["SAMPLES"], _project().domains), mimetype="application/jsonl", headers=headers
    )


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

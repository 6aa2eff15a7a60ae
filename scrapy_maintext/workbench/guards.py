"""Keep other users, other sites and crawled pages away from the workbench."""

from __future__ import annotations

from hmac import compare_digest

from flask import Response, abort, request

_LOOPBACK = "127.0.0.1", "localhost"
_HEADERS = {
    # The preview's frame inherits this policy, so a page's pictures and links load nothing.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def check_origin() -> None:
    # Another Host means that someone's domain was pointed at this machine.
    if request.headers.get("Host", "").partition(":")[0].lower() not in _LOOPBACK:
        abort(403, "the workbench answers only as 127.0.0.1 or localhost")
    if request.method not in ("GET", "HEAD"):
        own = f"http://{request.headers['Host']}"
        if request.headers.get("Origin", own) != own:
            abort(403, "only the workbench's own page may do this")


def check_token(token: str) -> None:
    """Not in a cookie, which the browser would send to every port of this machine."""
    given = request.headers.get("X-Workbench") or request.args.get("token", "")
    if request.endpoint != "static" and not compare_digest(given.encode(errors="replace"), token.encode()):
        abort(403, "open the whole address that 'scrapy maintext serve' printed, with its token")


def add_safety_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response

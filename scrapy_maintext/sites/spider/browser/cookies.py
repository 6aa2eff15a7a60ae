"""The cookies that a page finds in the browser's jar."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from ....page.urls import domain_of
from ..credentials import cookies_in

if TYPE_CHECKING:
    from ..credentials import LogIns


def cookies_for(response: Response, log_ins: LogIns) -> list[Any]:
    """Those that were sent for the page. What its response sets, the browser takes from that.

    Their attributes are not known, so they get strict ones: no script reads them, and no other site has them sent.
    """
    assert response.request
    renewed = {header.partition(b"=")[0].strip() for header in response.headers.getlist("Set-Cookie")}
    cookies = []
    for name, pair in cookies_in(response.request.headers).items():
        if name in renewed or b"=" not in pair:
            continue
        is_for_domain = (
            name in log_ins.cookies and log_ins.is_in_domain(response.url) and not name.startswith(b"__Host-")
        )
        cookies.append(
            {
                "name": name.decode(errors="replace").strip(),
                "value": pair.partition(b"=")[2].decode(errors="replace").strip(),
                "domain": f".{log_ins.domain}" if is_for_domain else domain_of(response.url),
                "path": "/",
                "secure": response.url.startswith("https:") or name.startswith((b"__Host-", b"__Secure-")),
                "httpOnly": True,
                "sameSite": "Lax",
            }
        )
    return cookies

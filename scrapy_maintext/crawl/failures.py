"""Why a download failed, in words for the user."""

from __future__ import annotations

from OpenSSL import SSL
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.web.client import ResponseFailed


def status_of(error: BaseException) -> int | None:
    """The status that the server answered with. None if no whole answer came."""
    return error.response.status if isinstance(error, HttpError) else None


def cause_of(error: BaseException) -> str:
    return _message_of(error) or type(error).__name__


def reason_of(error: BaseException) -> str:
    """The cause after the error's type, by which a summary counts failures."""
    return f"{type(error).__name__}: {_message_of(error)}".removesuffix(": ")


def _message_of(error: BaseException) -> str:
    # Twisted's error for a broken connection prints as a list of Failure objects. A newer Scrapy wraps it in its own.
    broken = error.__cause__ or error
    if not isinstance(broken, ResponseFailed):
        return str(error)
    if any(isinstance(reason.value, SSL.Error) for reason in broken.reasons):
        return "the TLS connection failed; check that the site is served over https"
    return "the connection was closed before the whole answer came"

"""HTTP requests and URLs, with error messages that hold no tokens."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from skillkit import SkillkitError, UsageError
from skillkit.cli import progress
from skillkit_release.programs import redact

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
_TIMEOUT = 60
_WAITS = (1, 2, 4)


class ConnectionLost(SkillkitError):
    """No whole answer came. The server may have done what was asked all the same."""


def send(method: str, url: str, **options: Any) -> "requests.Response":
    """Send a request, and again if the connection drops. Only the caller can repeat a POST safely."""
    once = partial(_send_once, method, url, **options)
    return once() if method == "POST" else retrying(once)


def retrying(action: Callable[[], T]) -> T:
    """Call `action`, and again after a dropped connection. It must be safe to repeat."""
    waits = list(_WAITS)
    while True:
        try:
            return action()
        except ConnectionLost as error:
            if not waits:  # as a plain error, or a `retrying` around this one would start over
                raise SkillkitError(*error.problems) from None
            progress(f"the connection was lost; trying again in {waits[0]} s")
            time.sleep(waits.pop(0))


def _send_once(method: str, url: str, **options: Any) -> "requests.Response":
    import requests  # slow, and `--help` loads this file
    from requests.exceptions import ChunkedEncodingError

    try:
        return requests.request(method, url, timeout=_TIMEOUT, **options)
    except requests.RequestException as error:
        is_lost = isinstance(error, requests.ConnectionError | requests.Timeout | ChunkedEncodingError)
        kind = ConnectionLost if is_lost else SkillkitError
        raise kind(redact(f"cannot reach {urlsplit(url).netloc}: {error}")) from None


def address(url: str, setting: str) -> str:
    """Check a server's URL and end it with one slash. An error omits the URL, as it may hold a token."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise UsageError(f"`{setting}` is not a URL") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise UsageError(f"`{setting}` must start with https:// or http://")
    if "@" in url.partition("//")[2].partition("/")[0] or parts.query:
        raise UsageError(f"`{setting}` must hold no credentials; give them in the environment")
    return parts.geturl().rstrip("/") + "/"

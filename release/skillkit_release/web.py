"""HTTP requests and URLs, with error messages that hold no tokens."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from skillkit import SkillkitError, UsageError
from skillkit_release.programs import redact

if TYPE_CHECKING:
    import requests

_TIMEOUT = 60


def send(method: str, url: str, **options: Any) -> "requests.Response":
    import requests  # slow, and `--help` loads this file

    try:
        return requests.request(method, url, timeout=_TIMEOUT, **options)
    except requests.RequestException as error:
        raise SkillkitError(redact(f"cannot reach {urlsplit(url).netloc}: {error}")) from None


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

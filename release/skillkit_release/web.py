"""HTTP, with failures that can be shown."""

from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from skillkit import SkillkitError, UsageError
from skillkit_release.programs import redact

if TYPE_CHECKING:
    import requests

_TIMEOUT = 60


def send(method: str, url: str, **options: Any) -> "requests.Response":
    import requests  # slow, and `skillkit --help` loads us

    try:
        return requests.request(method, url, timeout=_TIMEOUT, **options)
    except requests.RequestException as error:
        raise SkillkitError(redact(f"cannot reach {urlsplit(url).netloc}: {error}")) from None


def address(url: str, setting: str) -> str:
    """A server's URL, with one slash at its end. A wrong one is not repeated, as it may hold a token."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise UsageError(f"`{setting}` is not a URL") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise UsageError(f"`{setting}` must start with https:// or http://")
    if "@" in url.partition("//")[2].partition("/")[0] or parts.query:
        raise UsageError(f"`{setting}` must hold no credentials; give them in the environment")
    return parts.geturl().rstrip("/") + "/"

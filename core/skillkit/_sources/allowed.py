"""Whether a source matches a list of allowed ones."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skillkit._sources.spec import STARTER, GitSource, Source

_ADDRESS = re.compile(
    r"(?:git\+)?(?:(?P<scheme>[a-z][a-z0-9+.-]*)://)?(?:[^/]*@)?(?P<host>[^/]*)(?P<path>.*)", re.S
)
_SCP_FORM = re.compile(r"^([\w.-]+@[^/:]+):/?")
_ENCRYPTED = ("", "https", "ssh")


class _Address(NamedTuple):
    scheme: str
    """Empty for every encrypted one, since those lead to the same repository."""
    host: str
    path: str


def is_allowed(source: Source, patterns: Sequence[str], project: Path) -> bool:
    """The starter and the project's own folders always are."""
    if isinstance(source, GitSource):
        url = source.public_url
        # A client may take what follows one of these for the end of the host.
        if re.match(r"[^/]*//[^/]*[?#\\]", source.url):
            return False
    elif source.text == STARTER or Path(source.identity).is_relative_to(project.resolve()):
        return True
    else:
        url = Path(source.identity).as_uri()
    return any(_matches(_address(url), _address(_as_url(pattern.strip(), project))) for pattern in patterns)


def _as_url(pattern: str, project: Path) -> str:
    if pattern.startswith((".", "/", "~")):
        return (project / Path(pattern).expanduser()).resolve().as_uri()
    is_shorthand = "/" in pattern and not re.search("[.:]", pattern.partition("/")[0])
    return f"github.com/{pattern}" if is_shorthand else pattern


def _address(url: str) -> _Address:
    parts = _ADDRESS.fullmatch(_SCP_FORM.sub(r"ssh://\1/", url).lower())
    assert parts
    scheme = parts["scheme"] or ""
    path = posixpath.normpath("/" + unquote(parts["path"]).lstrip("/")).removesuffix(".git").strip("/")
    return _Address("" if scheme in _ENCRYPTED else scheme, parts["host"], path)


def _matches(address: _Address, pattern: _Address) -> bool:
    """A wildcard in the host never reaches into the path. A pattern also covers all that lies below it."""
    if address.scheme != pattern.scheme or not fnmatchcase(address.host, pattern.host):
        return False
    return not pattern.path or fnmatchcase(f"{address.path}/", f"{pattern.path}/*")

"""How a source is written."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from skillkit._base.disk import disk
from skillkit._base.errors import UsageError
from skillkit._sources.browser_urls import FORGES, Page, parse_page
from skillkit._sources.tags import is_range

STARTER = "starter"
STARTER_FOLDER = Path(__file__).parents[1] / STARTER
_URL = re.compile(
    r"(?:git\+)?(?P<host>[a-z][a-z0-9+.-]*://(?:[^/]*@)?[^/]*|[\w.-]+@[\w.-]+:)(?P<rest>.*)", re.I
)
_SHORTHAND = re.compile(r"(?P<repo>\w[\w-]*/[\w.-]+)(?:/+(?P<sub>[^#@]*))?(?:[#@](?P<ref>.+))?")
_NOT_A_REF = re.compile(r"^[-+]|[\s:*]")
# A link to one of these files means the skill, the plugin or the corpus that it describes.
_FRONT_FILE = re.compile(
    r"(?i)(?:^|/)(?:SKILL\.md|README(?:\.\w+)?\.md|corpus\.toml"
    r"|(?:\.[\w-]*plugin/|\.github/plugin/|\.agents/plugins/)?(?:plugin|marketplace)\.json)$"
)


@dataclass(frozen=True)
class FolderSource:
    text: str
    path: Path

    @property
    def identity(self) -> str:
        return disk.real_path(self.path)

    @property
    def name(self) -> str:
        return _name(Path(os.path.abspath(self.path)).parts)


@dataclass(frozen=True)
class GitSource:
    text: str
    """As typed, without credentials."""
    url: str = field(repr=False)
    ref: str = ""
    subfolder: str = ""
    place: tuple[str, ...] = ()
    """From a web page's URL: the ref and the path in one. `ref` and `subfolder` are then only a guess."""

    def readings(self) -> list["GitSource"]:
        """Each way to divide `place`, the shortest ref first."""
        found = []
        for end in range(1, len(self.place) + 1):
            ref = "/".join(self.place[:end])
            if not _NOT_A_REF.search(ref):
                subfolder = _subfolder(self.text, "/".join(self.place[end:]))
                found.append(replace(self, ref=ref, subfolder=subfolder, place=()))
        return found or [self]

    def at(self, ref: str) -> str:
        """The source as it is written with another ref, or with none."""
        if _SHORTHAND.fullmatch(self.text) and not _URL.fullmatch(self.text):
            place, separator = re.split("[@#]", self.text)[0], "@"
        else:
            place = f"{self.public_url}//{self.subfolder}" if self.subfolder else self.public_url
            separator = "#"
        return f"{place}{separator}{ref}" if ref else place

    @property
    def public_url(self) -> str:
        return without_credentials(self.url)

    @property
    def is_on_this_machine(self) -> bool:
        return self.url.lower().startswith("file:")

    @property
    def identity(self) -> str:
        return f"{self.public_url.rstrip('/').removesuffix('.git')}//{self.subfolder}"

    @property
    def name(self) -> str:
        return _name(re.split("[/:]", self.identity))

    def scrub(self, message: str) -> str:
        secrets = re.findall(r"://([^/]*)@|\?([^#]*)", self.url if self.url != self.public_url else "")
        for secret in (part for pair in secrets for text in pair for part in re.split("[:=&]", text)):
            if len(secret) > 3:
                message = message.replace(secret, "***").replace(unquote(secret), "***")
        return without_credentials(message)


Source = FolderSource | GitSource


@dataclass(frozen=True)
class Revision:
    """What a git source's ref points at."""

    commit: str
    """Abbreviated, if the ref is and nothing has been fetched yet."""
    tag: str = ""
    """For a range, the tag that was chosen."""


def without_credentials(text: str) -> str:
    text = re.sub(r"(?i)\b(ssh://[^/:@\s]+):[^/\s]*@", r"\1@", text)  # there, the user name is no secret
    text = re.sub(r"(?i)\b((?:https?|ftps?|git)://)[^/\s]*@", r"\1", text)
    return re.sub(r"(?i)\b(https?://[^\s?#]*)\?[^\s#']*", r"\1", text)


def parse_source(text: str, root: Path, cwd: Path | None = None) -> Source:
    """A relative folder is found from `cwd`, and spelt from `root`. Without `cwd` its spelling stays."""
    text = text.strip()
    if text == STARTER:
        return FolderSource(text, STARTER_FOLDER)
    if url := _URL.fullmatch(text):
        return _from_url(text, url["host"], url["rest"])
    base = cwd or root
    if FORGES.match(text) and not disk.exists(base / text.partition("/")[0]):
        return parse_source(f"https://{text}", root)
    shorthand = _SHORTHAND.fullmatch(text)
    if shorthand and not disk.exists(base / text.partition("/")[0]):
        address = f"https://github.com/{shorthand['repo'].removesuffix('.git')}.git"
        return _git(text, address, shorthand["ref"] or "", shorthand["sub"] or "")
    if not text:
        raise UsageError("a source cannot be empty")
    path = base / Path(text).expanduser()
    return FolderSource(text if cwd is None else _spell(text, path, root), path)


def _spell(text: str, path: Path, root: Path) -> str:
    """Relative to the project, unless it was typed as an absolute path that lies outside."""
    real = Path(disk.real_path(path))
    if (Path(text).is_absolute() or text.startswith("~")) and not real.is_relative_to(root):
        return Path(text).as_posix()
    if real.drive != root.drive:  # Windows has no relative path to another drive.
        return real.as_posix()
    relative = Path(os.path.relpath(real, root)).as_posix()
    return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"


def _from_url(text: str, host: str, rest: str) -> GitSource:
    if host.startswith("http") and not re.fullmatch(r"(?:\[.*\]|[^:]*)(?::\d*)?", re.split("//|@", host)[-1]):
        raise UsageError("a source's URL is malformed; percent-encode any '/' in its password")
    if page := parse_page(host, rest):
        return _from_page(without_credentials(text), page)
    path, _, ref = rest.partition("#")
    ref, _, after_ref = ref.partition(":")
    if (not ref and "@" in path.rpartition("/")[2]) or ".git@" in path:
        path, _, ref = path.rpartition("@")
    path, _, subfolder = path.partition("//")
    return _git(without_credentials(text), host + path, ref, subfolder or after_ref)


def _from_page(text: str, page: Page) -> GitSource:
    if not page.place:  # Saved without its query, the anchor would be taken for a ref.
        return _git(text.partition("#")[0], page.url, "", "")
    ref, *path = page.place
    return replace(_git(text, page.url, ref, "/".join(path)), place=page.place)


def _git(text: str, url: str, ref: str, subfolder: str) -> GitSource:
    if ref.startswith(("^", "~")) and not is_range(ref):
        raise UsageError(f"{text}: '{ref}' is no range; write one such as ^1.2 or ~1.4")
    if _NOT_A_REF.search(ref):
        raise UsageError(f"{text}: '{ref}' is not a branch, tag or commit")
    return GitSource(text, url, ref, _subfolder(text, subfolder))


def _subfolder(text: str, path: str) -> str:
    subfolder = posixpath.normpath(_FRONT_FILE.sub("", path.strip("/")) or ".")
    if subfolder.split("/")[0] == "..":
        raise UsageError(f"{text}: the subfolder leads out of the repository")
    return "" if subfolder == "." else subfolder


def _name(parts: Sequence[str]) -> str:
    return next((part for part in reversed(parts) if part and part[0] != "."), "corpus")

"""What a package says about itself: its name, version and author, and its licence and README."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.paths import MANIFEST
from skillkit._model.corpus import Corpus
from skillkit._model.harness import Package
from skillkit._read.folder import Folder
from skillkit._read.names import NAME

_FIRST_VERSION = "0.1.0"
_NUMBER = r"(?:0|[1-9]\d*)"
_SEMVER = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?")
_URL = re.compile(r"[A-Za-z][A-Za-z+]*://[^\s/]+\S*")
_WITH_CREDENTIALS = re.compile(r"https?://[^/]*@", re.IGNORECASE)
_SUFFIX = r"(?:\.(?:md|markdown|txt|rst))?"
_README = re.compile(rf"readme{_SUFFIX}", re.IGNORECASE)
_LICENCE = re.compile(
    rf"(?:(?:un)?licen[cs]e|copying|notice)(?:[-_][\w-]+(?:\.\d+)*|\.lesser)?{_SUFFIX}", re.IGNORECASE
)


def describe_package(corpus: Corpus, version: str | None, root: Path) -> Package:
    """Each field comes from corpus.toml, or else from the manifest of the plugin that the source is."""
    manifest, name = corpus.manifest, corpus.package_name
    native = corpus.own_plugin.fields if corpus.own_plugin else {}

    def text(key: str) -> str:
        return _text(getattr(manifest, key)) or _text(native.get(key))

    author = _table(_text(manifest.author) or native.get("author"), "name")
    keywords = manifest.keywords or native.get("keywords")
    words = map(_text, keywords) if isinstance(keywords, list | tuple) else ()
    package = Package(
        name=name,
        version=(version or text("version") or _FIRST_VERSION).removeprefix("v"),
        description=text("description") or f"The {name} corpus for coding agents.",
        author=_text(author.get("name")) or name,
        contact={key: _text(author[key]) for key in ("email", "url") if _text(author.get(key))},
        license=text("license"),
        repository=text("repository") or _text(_table(native.get("repository"), "url").get("url")),
        homepage=text("homepage"),
        keywords=tuple(dict.fromkeys(filter(None, words))),
        npm_scope=manifest.npm_scope.strip().removeprefix("@").lower(),
        root=root,
    )
    problems = [
        Problem(cause, "" if key == "version" and version else _origin(corpus, key))
        for key, cause in _mistakes(package)
    ]
    if problems:
        raise SkillkitError(*problems, remedy=NOTHING_WRITTEN)
    return package


def read_documents(corpus: Corpus) -> tuple[dict[str, bytes], list[Problem]]:
    """The README and the licence files by name, and why any of them cannot be read.

    A licence also covers the folders below it, so the nearest one in the source's repository counts.
    """
    folder = Folder(corpus.root, corpus.source, corpus.repository)
    start = corpus.own_plugin.root if corpus.own_plugin else corpus.root
    above = [place for place in (start, *start.parents) if place.is_relative_to(folder.boundary)]
    paths = [*_nearest(_README, [start, corpus.root]), *_nearest(_LICENCE, above)]
    documents = {}
    for path in filter(folder.check_inside, paths):
        with folder.reporting(path):
            documents[path.name] = folder.read(path)[0]
    return documents, folder.problems


def _nearest(name: re.Pattern[str], places: list[Path]) -> list[Path]:
    """The files with such a name in the first of `places` that has any."""
    for place in places:
        paths = [place / entry.name for entry in disk.entries(place) if name.fullmatch(entry.name)]
        if files := [path for path in paths if not disk.is_dir(path)]:
            return files
    return []


def _mistakes(package: Package) -> Iterator[tuple[str, str]]:
    """Each with its key."""
    if not NAME.fullmatch(package.name):
        yield "name", f"'{package.name}' cannot name a package; set `name` in ASCII"
    if not _SEMVER.fullmatch(package.version):
        yield "version", f"the version '{package.version}' is not like 1.2.3"
    if not re.fullmatch(r"(?:[a-z0-9][a-z0-9._-]*)?", package.npm_scope):
        yield "npm_scope", f"'{package.npm_scope}' is not an npm scope"
    for key, url in (("repository", package.repository), ("homepage", package.homepage)):
        if _WITH_CREDENTIALS.search(url):
            yield key, f"`{key}` holds credentials, which every package would publish"
        elif url and not _URL.fullmatch(url):
            yield key, f"`{key}` must be a whole URL, such as https://example.com/kit"


def _origin(corpus: Corpus, key: str) -> str:
    """The file that a field came from."""
    if corpus.own_plugin and not getattr(corpus.manifest, key):
        return corpus.own_plugin.manifest_path
    return f"{corpus.source}/{MANIFEST}"


def _text(value: object) -> str:
    """A plugin's manifest may hold any JSON."""
    return " ".join(value.split()) if isinstance(value, str) else ""


def _table(value: object, key: str) -> Mapping[str, Any]:
    """A field that is either a table or, for short, the value of its `key`."""
    return value if isinstance(value, dict) else {key: value}

"""Reading no more of a source than is taken from it.

Only a reading shows which files the picks need. So a source is read without the files that come with its
items, then again with those that turned out to be needed, until none is missing. Each step is one fetch. The
first has a guess at the needed files, so that it is most often the only one.
"""

import os
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from skillkit._base.paths import MANIFEST
from skillkit._model.corpus import Corpus
from skillkit._read.dialects.plugin_layouts import LAYOUTS
from skillkit._read.folder import Folder
from skillkit._select.picks import files_needed
from skillkit._sources.fetch import OpenSource
from skillkit._sources.partial_folder import PartialFolder
from skillkit_runtime.selectors import matching

Only = Sequence[str] | None
"""The selectors of the items whose files are needed. None is all items."""

# Some of these are opened without `Folder`, which would not notice that they are missing.
_MANIFESTS = {
    *(path.rpartition("/")[2] for layout in LAYOUTS for path in (*layout.manifests, *layout.marketplaces)),
    "package.json",
    ".gitmodules",
}
_LICENCE = re.compile(r"(?i)licen[cs]e|copying")
_IN_EVERY_READING = ("skill.md", MANIFEST)
_MARKDOWN = (".md", ".mdc")
_STEPS_ALONG_LINKS = 4
"""After so many, all Markdown is taken at once. A chain of links would cost a fetch for each file."""


class PartialReading:
    """In its corpus, a file that the picks do not need may be empty."""

    def __init__(self, opened: OpenSource, read: Callable[[Folder], Corpus]) -> None:
        self._opened = opened
        self._read = read
        self._needed: set[Path] = set()
        self._latest: tuple[Corpus, PartialFolder] | None = None

    def corpus(self, only: Only) -> Corpus:
        if not self._latest:
            fetch_first_files(self._opened, only)
            self._latest = self._read_with(only, all_markdown=False)
        steps = 0
        while missing := _missing(*self._latest, only):
            self._needed |= missing
            steps += 1
            all_markdown = steps > _STEPS_ALONG_LINKS
            _fetch(self._opened, missing, only, all_markdown=all_markdown)
            self._latest = self._read_with(only, all_markdown=all_markdown)
        return self._latest[0]

    def _read_with(self, only: Only, *, all_markdown: bool) -> tuple[Corpus, PartialFolder]:
        is_likely = _guess(self._opened, only, all_markdown=all_markdown)
        folder = self._opened.folder(lambda path: only is None or path in self._needed or is_likely(path))
        return self._read(folder), folder


def fetch_first_files(opened: OpenSource, only: Only) -> None:
    """What says which items there are, and with it what is likely to be needed."""
    if not (opened.checkout and opened.checkout.is_partial):
        return
    above = {opened.root, *opened.root.parents}
    first = [
        path
        for path in opened.checkout.files
        if path.name in _MANIFESTS
        or (path.name.lower() in _IN_EVERY_READING and path.is_relative_to(opened.root))
        or (_LICENCE.match(path.name) and path.parent in above)
    ]
    _fetch(opened, first, only, all_markdown=False)


def _missing(corpus: Corpus, folder: PartialFolder, only: Only) -> set[Path]:
    needed = folder.unread if only is None else folder.unread & files_needed(corpus, only)
    return needed | folder.missing_texts


def _fetch(opened: OpenSource, needed: Collection[Path], only: Only, *, all_markdown: bool) -> None:
    if opened.checkout and opened.checkout.is_partial:
        is_likely = _guess(opened, only, all_markdown=all_markdown)
        opened.checkout.fetch_files(needed, filter(is_likely, opened.checkout.files))


def _guess(opened: OpenSource, only: Only, *, all_markdown: bool) -> Callable[[Path], bool]:
    """Whether a file is likely to be needed: a skill's folder most often has the skill's name."""
    root = opened.root
    selectors = ["*"] if only is None else [selector.rpartition(":")[2] for selector in only]
    takes_whole_subfolder = only is None and opened.checkout is not None and root != opened.checkout.folder

    @cache
    def is_taken(folder: Path) -> bool:
        if folder in (root, folder.parent):
            return folder == root and takes_whole_subfolder
        is_named = any(matching(selector, [f"skill/{folder.name}"]) for selector in selectors)
        is_skill = is_named and folder.is_relative_to(root) and os.path.exists(folder / "SKILL.md")
        return is_skill or is_taken(folder.parent)

    return lambda path: is_taken(path.parent) or (all_markdown and path.suffix in _MARKDOWN)

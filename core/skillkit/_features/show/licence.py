"""The licence that a source names. It is quoted, and not interpreted."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.text import decode_text, first_few
from skillkit._formats.parsing import parse_json
from skillkit._model.corpus import Corpus
from skillkit._read.dialects.plugin_layouts import LAYOUTS

_FILE = re.compile(r"(?i)(?:licen[cs]e|copying)(?:[.-][\w.-]+)?")
_MANIFESTS = (*(path for layout in LAYOUTS for path in layout.manifests), "package.json")


def licence_of(corpus: Corpus) -> str:
    """That of the nearest licence file or manifest, and those that single skills name."""
    top = corpus.repository or corpus.root
    folders = [folder for folder in (corpus.root, *corpus.root.parents) if folder.is_relative_to(top)]
    nearest = next((name for folder in folders for name in (*_files(folder), *_declared(folder))), None)
    of_skills = (str(item.extra["license"]) for item in corpus.markdown_items if item.extra.get("license"))
    return first_few(list(dict.fromkeys([nearest, *of_skills] if nearest else of_skills)))


def _files(folder: Path) -> Iterator[str]:
    for entry in disk.entries(folder):
        if _FILE.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
            opening = disk.read(entry.path)[:1000].decode("utf-8-sig", errors="replace").strip("#= \r\n")
            title = " ".join(re.split(r"\n\s*\n|\n\s*(?:http|Copyright|=)", opening)[0].split())
            yield f"{title[:80]} ({entry.name})"


def _declared(folder: Path) -> Iterator[str]:
    for path in (folder / name for name in _MANIFESTS):
        with suppress(OSError, Unreadable):
            if disk.real_path(path) == str(path):
                fields = parse_json(decode_text(disk.read(path)))
                if isinstance(fields, dict) and isinstance(fields.get("license"), str):
                    yield fields["license"]

"""Reading corpus.toml, with the checks that its shape cannot express."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from skillkit._base.errors import Problem
from skillkit._base.text import line_at
from skillkit._formats.schema import load_toml, to_data
from skillkit._model.kinds import MANIFEST_KINDS, KindInfo
from skillkit._model.manifest import Manifest
from skillkit._model.settings import Settings
from skillkit._read import limits
from skillkit._read.globs import parse_globs
from skillkit._read.hidden import refuse_hidden


def read_manifest(text: str, path: str) -> tuple[Manifest, list[Problem]]:
    """The manifest, and all that is wrong with its tables."""
    refuse_hidden(text)
    manifest = load_toml(text, Manifest)
    refuse_hidden(json.dumps(to_data(manifest), ensure_ascii=False))  # written as escapes
    return manifest, problems_in(manifest, text, path)


def problems_in(manifest: Manifest, text: str, path: str) -> list[Problem]:
    """`text` is that of the file that the tables are from."""
    mistakes = islice(_mistakes(manifest), limits.MISTAKES)
    return [Problem(cause, path, _line_of(name, text)) for name, cause in mistakes]


def tables(manifest: Manifest, corpus_name: str = "") -> Iterator[tuple[KindInfo, str, Settings]]:
    """Each table that defines an item, with its kind and name. Its globs are normalised.

    A table that a corpus has only one of, such as `[secrets]`, is named after the corpus.
    """
    for kind in MANIFEST_KINDS:
        defined = getattr(manifest, kind.plural)
        if isinstance(defined, Settings):
            defined = {corpus_name: defined}
        named = (
            defined.items() if isinstance(defined, dict) else [(table.id, table) for table in defined or ()]
        )
        for name, table in named:
            if table.glob_field:
                table = replace(table, **{table.glob_field: parse_globs(getattr(table, table.glob_field))})
            yield kind, name, table


def _mistakes(manifest: Manifest) -> Iterator[tuple[str, str]]:
    seen = set()
    for kind, name, table in tables(manifest):
        if (kind.name, name) in seen:
            yield name, f"the {kind.label} '{name}' is defined twice"
        elif table.enabled and not name:
            yield from ((kind.plural, f"[{kind.plural}] {cause}") for cause in table.mistakes())
        elif table.enabled:
            yield from ((name, f"the {kind.label} '{name}' {cause}") for cause in table.mistakes())
        seen.add((kind.name, name))


def _line_of(name: str, text: str) -> int:
    found = re.search(rf"""(?:\bid\s*=\s*|\bmcp\.|\[)["']?{re.escape(name)}["'\].]""", text)
    return line_at(text, found.start()) if found else 0

"""Reading corpus.toml, with the checks that its shape cannot express."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from skillkit._base.errors import Problem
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
    mistakes = islice(_mistakes(manifest), limits.MISTAKES)
    return manifest, [Problem(cause, path, _line_of(name, text)) for name, cause in mistakes]


def tables(manifest: Manifest) -> Iterator[tuple[KindInfo, str, Settings]]:
    """Each table that defines an item, with its kind and name. Its globs are normalised."""
    for kind in MANIFEST_KINDS:
        defined = getattr(manifest, kind.plural)
        named = defined.items() if isinstance(defined, dict) else [(table.id, table) for table in defined]
        for name, table in named:
            if table.glob_field:
                table = replace(table, **{table.glob_field: parse_globs(getattr(table, table.glob_field))})
            yield kind, name, table


def _mistakes(manifest: Manifest) -> Iterator[tuple[str, str]]:
    seen = set()
    for kind, name, table in tables(manifest):
        if (kind.name, name) in seen:
            yield name, f"the {kind.label} '{name}' is defined twice"
        elif table.enabled:
            yield from ((name, f"the {kind.label} '{name}' {cause}") for cause in table.mistakes())
        seen.add((kind.name, name))


def _line_of(name: str, text: str) -> int:
    found = re.search(rf"""(?:\bid\s*=\s*|\bmcp\.)["']?{re.escape(name)}["'\].]""", text)
    return text.count("\n", 0, found.start()) + 1 if found else 0

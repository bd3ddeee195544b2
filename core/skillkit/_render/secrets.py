"""What the runtime is told of `[secrets]`: globs and names, and never a value."""

import re
from collections.abc import Iterator

from skillkit._formats.writing import json_text
from skillkit._model.artifacts import File, Note
from skillkit._model.secrets import Secrets
from skillkit._render.context import RenderContext
from skillkit._render.index import by_glob
from skillkit_runtime.secrets import SETTINGS


def secrets_ids(context: RenderContext) -> list[str]:
    return [item.id for item in context.selection.manifest_items if isinstance(item.settings, Secrets)]


def secrets_file(context: RenderContext, harness: str) -> File:
    """A negated glob holds only within its own table, so that no source can unprotect another's files."""
    tables = context.selection.settings(Secrets)

    def globs(*, in_home: bool) -> list[list[object]]:
        return by_glob(
            (name, [glob for glob in table.files if glob.lstrip("!").startswith("~/") == in_home])
            for name, table in tables.items()
        )

    names = sorted({name.strip() for table in tables.values() for name in table.variables})
    settings = {
        "scope": context.target,
        "in_project": globs(in_home=False),
        "in_home": globs(in_home=True),
        "variables": [".*".join(map(re.escape, re.split(r"\*+", name))) for name in names],
    }
    can_hide = context.plugins[harness].harness.secrets_limit is not None
    return File(
        f"{context.managed}/{SETTINGS}", json_text(settings), carries=secrets_ids(context) if can_hide else ()
    )


def secrets_notes(context: RenderContext, harness: str) -> Iterator[Note]:
    limit = context.plugins[harness].harness.secrets_limit
    if limit is None:
        limit = "values are not hidden in this harness's output"
    if limit:
        yield from (Note(limit, id) for id in secrets_ids(context))

"""Reading corpus.toml, with the checks that its shape cannot express."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from skillkit._base.errors import Unreadable
from skillkit._formats.schema import load_toml, to_data
from skillkit._model.manifest import Check, Gate, Guard, Hook, Manifest, Pattern
from skillkit._read import limits
from skillkit._read.globs import parse_globs
from skillkit._read.hidden import refuse_hidden

C = TypeVar("C", Guard, Pattern, Gate, Hook)


def read_manifest(text: str) -> tuple[Manifest, list[Unreadable]]:
    """The manifest with its globs normalised, and all that is wrong with it."""
    refuse_hidden(text)
    manifest = load_toml(text, Manifest)
    refuse_hidden(json.dumps(to_data(manifest), ensure_ascii=False))  # written as escapes
    manifest = replace(
        manifest,
        guards=_with_globs(manifest.guards, "paths"),
        patterns=_with_globs(manifest.patterns, "paths"),
        gates=_with_globs(manifest.gates, "changed"),
        hooks=_with_globs(manifest.hooks, "paths"),
    )
    mistakes = islice(_mistakes(manifest), limits.MISTAKES)
    return manifest, [Unreadable(cause, _line_of(name, text)) for name, cause in mistakes]


def _with_globs(checks: Sequence[C], field: str) -> tuple[C, ...]:
    return tuple(replace(check, **{field: parse_globs(getattr(check, field))}) for check in checks)


def _mistakes(manifest: Manifest) -> Iterator[tuple[str, str]]:
    for name, server in manifest.mcp.items():
        if server.enabled and bool(server.command) == bool(server.url):
            yield name, f"the MCP server '{name}' needs either `command` or `url`"
        elif (server.url and (server.args or server.env)) or (server.command and server.headers):
            yield name, f"the MCP server '{name}' mixes `command`, `args`, `env` with `url`, `headers`"
    for checks in (manifest.guards, manifest.patterns, manifest.gates, manifest.hooks):
        seen = set()
        for check in checks:
            causes = ["is defined twice"] if check.id in seen else _causes(check) if check.enabled else []
            seen.add(check.id)
            for cause in causes:
                yield check.id, f"the {type(check).__name__.lower()} '{check.id}' {cause}"


def _causes(check: Check) -> list[str]:
    needs: dict[str, object] = {}
    regexes = []
    match check:
        case Guard():
            needs["`paths`, `header` or `command`"] = check.paths or check.header or check.command
            needs["a `message`"] = check.message
            regexes = [check.header, check.command]
        case Pattern():
            needs = {"a `pattern`": check.pattern, "a `message`": check.message}
            regexes = [check.pattern]
        case Gate():
            needs = {"a `command`": check.command}
        case Hook():
            needs = {"an `event`": check.event, "`script` or `command`": check.script or check.command}
    causes = [f"needs {what}" for what, value in needs.items() if not value]
    for regex in regexes:
        try:
            re.compile(regex)
        except (re.error, RecursionError, OverflowError) as error:
            causes.append(f"has an invalid regular expression: {error}")
    return causes


def _line_of(name: str, text: str) -> int:
    found = re.search(rf"""(?:\bid\s*=\s*|\bmcp\.)["']?{re.escape(name)}["'\].]""", text)
    return text.count("\n", 0, found.start()) + 1 if found else 0

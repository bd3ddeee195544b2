"""Dividing `[permissions]` between a harness's own settings and the runtime, and naming what neither does."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, Unreadable
from skillkit._base.text import first_few
from skillkit._model.artifacts import Note
from skillkit._model.mcp import McpServer
from skillkit._model.permissions import Permission, Permissions, parse_permission
from skillkit._model.selection import SelectedItems
from skillkit._read.glob_regex import to_regex
from skillkit._read.globs import parse_globs

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext

_ONE_FOLDER = re.compile(r"(?!~/)[^/]+/(?:\*\*)?")
_UNKNOWN = "skillkit does not know these tools, so they hold only where a tool has that very name"
_NOT_ALLOWED = "its settings cannot allow exactly these, so it may still ask"
_REFUSED = "it cannot ask about these, so they are refused"
_NOT_ENFORCED = "not enforced, since neither its settings nor the runtime can hold these"


def selected_permissions(selection: SelectedItems) -> list[Permission]:
    """The entries of all tables together, with one for each glob."""
    found: list[Permission] = []
    for item in selection.manifest_items:
        if not isinstance(item.settings, Permissions):
            continue
        for decision, text in item.settings.entries():
            try:
                for permission in parse_permission(decision, text):
                    found += (replace(permission, pattern=p, item=item.id) for p in _patterns(permission))
            except Unreadable as error:
                problem = Problem(f"[permissions]: {error}", item.source)
                raise SkillkitError(problem, remedy=NOTHING_WRITTEN) from None
    return list(dict.fromkeys(found))


def _patterns(permission: Permission) -> list[str]:
    """A path means what it does in the settings that people know this spelling from."""
    path = permission.pattern
    if not (permission.is_about_paths and path):
        return [path]
    if path.startswith("//"):
        return [f"/{glob.lstrip('/')}" for glob in parse_globs(path[1:], separators="")]
    path = path.removeprefix("./") or "**"
    if permission.decision != "allow" and _ONE_FOLDER.fullmatch(path):
        path = f"**/{path}"  # a restriction of one folder holds at any depth
    return [glob.lstrip("/") for glob in parse_globs(path, separators="")]


def is_native(context: "RenderContext", harness: str, permission: Permission) -> bool:
    """Whether the harness's own settings get this entry. A package has no settings."""
    support = context.plugins[harness].harness.permissions
    is_foreign = permission.pattern.partition("/")[0] not in context.selection.settings(McpServer)
    if permission.tool == "mcp" and support.needs_own_server and is_foreign:
        return False
    return not context.package and bool(support.expresses(permission))


def for_runtime(context: "RenderContext", harness: str) -> list[Permission]:
    """Every `deny`, since no harness follows a command as far, and each `ask` that is not native."""
    return [
        permission
        for permission in context.permissions
        if permission.decision == "deny"
        or (permission.decision == "ask" and not is_native(context, harness, permission))
    ]


def index_rows(context: "RenderContext") -> list[dict[str, Any]]:
    """`native` are the harnesses that put an `ask` to the user by themselves."""
    rows = []
    for permission in context.permissions:
        if permission.decision == "allow":
            continue
        row: dict[str, Any] = {
            "id": permission.item.partition("/")[2],
            "decision": permission.decision,
            "text": permission.text,
            "tool": permission.tool,
            "pattern": permission.pattern,
        }
        if permission.is_about_paths and permission.pattern:
            row["regex"] = to_regex(permission.pattern)
        if permission.decision == "ask":
            row["native"] = [name for name in sorted(context.plugins) if is_native(context, name, permission)]
        rows.append(row)
    return rows


def unknown_tool_notes(context: "RenderContext") -> Iterator[Note]:
    """A misspelt tool would otherwise deny nothing, without a word."""
    unknown = (permission for permission in context.permissions if permission.tool == "unknown")
    return _notes([(_UNKNOWN, permission) for permission in unknown])


def permission_notes(context: "RenderContext", harness: str, *, has_runtime: bool) -> Iterator[Note]:
    """For the entries that do not hold in this harness as they were written."""
    support = context.plugins[harness].harness.permissions
    departures = []
    for permission in context.permissions:
        if is_native(context, harness, permission):
            continue
        if permission.decision == "allow":
            if not _runs_unasked(permission, context, harness):
                departures.append((_NOT_ALLOWED, permission))
        elif not has_runtime:
            departures.append((_NOT_ENFORCED, permission))
        elif permission.decision == "ask" and not support.hook_can_ask:
            departures.append((_REFUSED, permission))
    return _notes(departures)


def satisfied_by_default(context: "RenderContext", harness: str) -> set[str]:
    """The tables that only allow what the harness does anyway, and so hold with nothing written."""
    ids = {item.id for item in context.selection.manifest_items if isinstance(item.settings, Permissions)}
    for permission in context.permissions:
        if permission.decision != "allow" or not _runs_unasked(permission, context, harness):
            ids.discard(permission.item)
    return ids


def _runs_unasked(permission: Permission, context: "RenderContext", harness: str) -> bool:
    tools = context.plugins[harness].harness.permissions.runs_unasked
    is_outside = permission.is_about_paths and permission.pattern.startswith(("~/", "/"))
    return "*" in tools or (permission.tool in tools and not is_outside)


def _notes(departures: list[tuple[str, Permission]]) -> Iterator[Note]:
    texts: dict[tuple[str, str], list[str]] = {}
    for message, permission in departures:
        texts.setdefault((message, permission.item), []).append(permission.text)
    for (message, item), entries in texts.items():
        listed = first_few(list(dict.fromkeys(entries)), most=10)
        yield Note(f"{message}: {listed}", item, needs_action=message != _NOT_ALLOWED)

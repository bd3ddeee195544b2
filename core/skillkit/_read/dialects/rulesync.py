"""The tree of rulesync: `.rulesync`, with `rulesync.jsonc` beside it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._model.items import Kind
from skillkit._model.keys import find_key
from skillkit._read.dialects.rulesync_hooks import read_hooks_file
from skillkit._read.dialects.rulesync_permissions import read_permissions_file
from skillkit._read.dialects.rulesync_targets import HARNESSES, check_targets, harnesses_of
from skillkit._read.dialects.tool_tree import (
    NotDelivered,
    ToolTree,
    listed,
    table,
    tree_folder,
)
from skillkit._read.folder import Folder
from skillkit._read.frontmatter import Page
from skillkit._read.globs import matches_everything, parse_globs, under

_KIND_FOLDERS: dict[str, Kind] = {"rules": "rule", "subagents": "agent", "commands": "command"}
_FETCHED = ".curated"
_NO_COUNTERPART = {
    "lists of files to ignore": (".rulesync/.aiignore", ".rulesyncignore"),
    "review checks": (".rulesync/checks",),
}
_HOOK_COPIES = (".opencode/plugins/rulesync-hooks.js", ".pi/extensions/rulesync-hooks.ts")
_SCOPE_KEYS = ("alwaysApply", "globs", "paths", "description")


def read(source: Folder) -> Iterator[ToolTree]:
    if not (base := tree_folder(source, ".rulesync")):
        return
    tree = ToolTree(source, "rulesync", "rulesync", base.parent, [base])
    for name, kind in _KIND_FOLDERS.items():
        _read_items(tree, kind, base / name, list(tree.markdown_in(base / name)))
    skills = [(path, path.parent.name) for path in tree.skills_in(base / "skills")]
    _read_items(tree, "skill", base / "skills", skills)
    if path := tree.first_of(base, "mcp.jsonc", "mcp.json", ".mcp.json"):
        with source.reporting(path):
            _read_servers(tree, path)
    if path := tree.first_of(base, "hooks.jsonc", "hooks.json"):
        with source.reporting(path):
            read_hooks_file(tree, path)
        tree.hook_copies = [tree.root / name for name in _HOOK_COPIES]
    if path := tree.first_of(base, "permissions.jsonc", "permissions.json"):
        with source.reporting(path):
            read_permissions_file(tree, path)
    if path := tree.first_of(tree.root, "rulesync.jsonc"):
        with source.reporting(path):
            _read_settings(tree, path)
    for label, names in _NO_COUNTERPART.items():
        for path in (tree.root / name for name in names if source.exists(tree.root / name)):
            source.leave_out(path, f"skillkit cannot deliver {label}")
    yield tree


def _read_items(tree: ToolTree, kind: Kind, base: Path, found: list[tuple[Path, str]]) -> None:
    own_names = {name for path, name in found if not path.is_relative_to(base / _FETCHED)}
    for path, name in found:
        name = name.removeprefix(f"{_FETCHED}-")
        if path.is_relative_to(base / _FETCHED) and name in own_names:
            tree.source.leave_out(path, f"the tree's own {kind} of that name overrides it")
        else:
            tree.add_file(kind, path, name, partial(_translate, tree, kind))


def _translate(tree: ToolTree, kind: Kind, page: Page) -> list[str]:
    targets = page.words("targets") if page.has("targets") else ("*",)
    remarks = check_targets(targets)
    sections = _take_sections(page)
    if kind == "rule":
        remarks += _rule(page, sections, targets)
        tree.rule_texts.append(page.body)
    if kind == "command":  # Its text is a Claude Code command's.
        page.fields["dialect"] = "claude"
    if kind == "skill":  # The Agent Skills standard's keys are every harness's.
        page.fields = sections.pop("agentsskills", {}) | page.fields
        remarks += _codex_skill(sections)
    overrides: dict[str, dict[str, Any]] = {}
    for tool, fields in sections.items():
        if fields:
            overrides.setdefault(HARNESSES.get(tool, tool), {}).update(fields)
        if fields and tool not in HARNESSES:
            remarks.append(f"its `{tool}` section is for another harness")
    if overrides:
        page.fields["harnesses"] = overrides
    return remarks


def _take_sections(page: Page) -> dict[str, dict[str, Any]]:
    """The frontmatter for single tools. There are dozens of tools, so any unknown mapping counts."""
    tools = [
        key
        for key, value in page.fields.items()
        if key in HARNESSES or (isinstance(value, dict) and not find_key(key))
    ]
    return {tool: dict(page.table(tool)) for tool in tools}


def _rule(page: Page, sections: dict[str, dict[str, Any]], targets: tuple[str, ...]) -> list[str]:
    if page.flag("localRoot"):
        raise NotDelivered("it is one person's own rule")
    is_root = page.flag("root")
    with page.reading("globs"):
        globs = parse_globs(page.take("globs"))
    subproject = sections.pop("agentsmd", {}).get("subprojectPath")
    if subproject and subproject != "auto" and (not globs or matches_everything(globs)):
        globs = under(str(subproject).removeprefix("./").strip("/"), ())
    for tool, key in (("claudecode", "paths"), ("cursor", "globs")):
        with page.reading(tool):
            if key in sections.get(tool, {}):
                sections[tool][key] = list(parse_globs(sections[tool][key]))
                globs = globs or tuple(sections[tool][key])
    cursor = sections.get("cursor", {})
    if description := page.text("description") or cursor.get("description"):
        page.fields["description"] = description
    if globs and not (is_root or matches_everything(globs)):
        page.fields["paths"] = list(globs)
        return []
    # Cursor opens such a rule on request. Every other tool is always sent it.
    is_on_request = targets == ("cursor",) and not (is_root or globs or cursor.get("alwaysApply"))
    page.fields["alwaysApply"] = not is_on_request
    remarks = []
    for tool in sorted(sections.keys() & HARNESSES.keys()):
        unused = [key for key in sections[tool] if key not in _SCOPE_KEYS]
        remarks += [f"`{tool}.{key}` has no effect in a rule without globs" for key in unused]
        sections[tool] = {key: sections[tool][key] for key in unused}
    return remarks


def _codex_skill(sections: dict[str, dict[str, Any]]) -> list[str]:
    """rulesync writes these keys into a file of Codex's own beside the skill."""
    keys = [key for key in ("interface", "policy", "dependencies") if key in sections.get("codexcli", {})]
    return [f"`codexcli.{key}` has no effect; put it in the skill's agents/openai.yaml" for key in keys]


def _read_servers(tree: ToolTree, path: Path) -> None:
    data = tree.read_json(path)
    if "mcpServers" not in data:
        raise Unreadable("must hold `mcpServers`, a table of servers")
    for name, fields in table(data.pop("mcpServers"), "`mcpServers`").items():
        _add_server(tree, path, name, dict(table(fields, f"the MCP server '{name}'")))
    for tool in sorted(data.keys() & HARNESSES.keys()):
        servers = table(table(data.pop(tool), f"`{tool}`").get("mcpServers"), f"`{tool}.mcpServers`")
        for name, fields in servers.items():
            tree.add_server_for(HARNESSES[tool], path, name, fields)
    tree.leave_out_settings(path, data)


def _add_server(tree: ToolTree, path: Path, name: str, fields: dict[str, Any]) -> None:
    targets = listed(fields.pop("targets", ["*"]), f"`targets` of the MCP server '{name}'")
    if not (harnesses := harnesses_of(targets)):
        tree.source.leave_out(path, f"the MCP server '{name}' is only for other harnesses")
        return
    fields.pop("description", None)  # a comment, which rulesync passes to no tool
    tree.add_server(path, name, fields)
    if name in tree.servers:
        tree.limit_server_to(harnesses, name)


def _read_settings(tree: ToolTree, path: Path) -> None:
    data = tree.read_json(path)
    for entry in listed(data.pop("sources", None), "`sources`"):
        name = table(entry, "each of `sources`").get("source")
        tree.source.leave_out(path, f"it takes items from {name}; install that as a source of its own")
    tree.leave_out_settings(path, data)

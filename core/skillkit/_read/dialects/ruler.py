"""The tree of ruler: `.ruler` in a project's root, and perhaps in its subfolders."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._formats.parsing import parse_toml
from skillkit._model.keys import GLOB_KEYS
from skillkit._read.dialects import BUILT_IN_READERS
from skillkit._read.dialects.tool_tree import ToolTree, table, tree_folder
from skillkit._read.fixtures import is_test_data
from skillkit._read.folder import Folder
from skillkit._read.frontmatter import Page
from skillkit._read.globs import under
from skillkit._read.hidden import refuse_hidden

_FOLDER = ".ruler"


def read(source: Folder) -> Iterator[ToolTree]:
    if not (top := tree_folder(source, _FOLDER)):
        return
    tree = ToolTree(source, "ruler", "ruler", top.parent, [top], copied_kinds=("skill", "agent"))
    tree.folders += _nested_folders(source, top)
    for base in tree.folders:
        _read_folder(tree, base)
    yield tree


def _nested_folders(source: Folder, top: Path) -> list[Path]:
    """`tests/.ruler` is about the tests, while one that lies deeper among them is their data."""
    found = set()
    for path in source.all_files:
        parts = path.relative_to(source.root).parts
        if _FOLDER in parts[1:-1] and not path.is_relative_to(top):
            place = Path(*parts[: parts.index(_FOLDER)])
            is_hidden = any(part.startswith(".") for part in place.parts)
            if not (is_hidden or is_test_data(place)):
                found.add(source.root / place / _FOLDER)
    return sorted(found)


def _read_folder(tree: ToolTree, base: Path) -> None:
    scope = base.parent.relative_to(tree.root).parts
    for path, name in tree.markdown_in(base):
        first = path.relative_to(base).parts[0]
        if first == "agents":
            tree.add_file("agent", path, path.stem, _agent)
        elif first != "skills":
            name = "-".join((*scope, name.removeprefix("rules-") if first == "rules" else name))
            tree.add_file("rule", path, name, partial(_rule, tree, path, "/".join(scope)))
    settings: dict[str, Any] = {}
    if toml := tree.first_of(base, "ruler.toml"):
        tree.settings_files.append(toml)
        with tree.source.reporting(toml):
            settings = parse_toml(tree.source.read_text(toml))
            refuse_hidden(json.dumps(settings, ensure_ascii=False, default=str))

    if not _is_switched_off(settings, "skills"):
        for path in tree.skills_in(base / "skills"):
            tree.add_file("skill", path, path.parent.name, _skill)
    elif tree.source.exists(base / "skills"):
        tree.source.leave_out(base / "skills", "ruler.toml switches skills off")
    if _is_switched_off(settings, "mcp"):
        tree.source.leave_out(base / "ruler.toml", "it switches MCP servers off")
    else:
        _read_servers(tree, base, settings)
    tree.leave_out_settings(base / "ruler.toml", settings)


def _is_switched_off(settings: dict[str, Any], key: str) -> bool:
    return isinstance(settings.get(key), dict) and settings[key].get("enabled") is False


def _rule(tree: ToolTree, path: Path, scope: str, page: Page) -> list[str]:
    """ruler joins whole files, so frontmatter scopes nothing. Only a rule's folder does."""
    tree.rule_texts.append(tree.source.read_text(path))
    keys = [key for key in (*GLOB_KEYS, "alwaysApply") if page.has(key)]
    if scope:
        for key in keys:
            page.take(key)
        page.fields["paths"] = list(under(scope, ()))
    elif keys:
        page.take("alwaysApply")
        page.fields["alwaysApply"] = True
    return [f"`{key}` is passed over, as it is in ruler" for key in keys]


def _agent(page: Page) -> None:
    """Its tools have Claude Code's names. `readonly` is not that harness's key, and needs translating."""
    if page.has("tools") and not page.has("readonly"):
        page.fields["dialect"] = "claude"


def _skill(page: Page) -> list[str]:
    """ruler takes a skill without frontmatter, which no harness would list."""
    if page.has("description") or not page.body:
        return []
    page.fields["description"] = page.body.lstrip().partition("\n")[0].strip("# ")
    return ["it has no `description`, so its first line serves as one"]


def _read_servers(tree: ToolTree, base: Path, settings: dict[str, Any]) -> None:
    """ruler.toml outranks mcp.json, and the root's folder outranks a nested one."""
    toml = base / "ruler.toml"
    with tree.source.reporting(toml):
        for name, fields in table(settings.pop("mcp_servers", None), "`mcp_servers`").items():
            _add_server(tree, toml, name, fields)
    if legacy := tree.first_of(base, "mcp.json"):
        with tree.source.reporting(legacy):
            data = tree.read_json(legacy)
            key = "mcpServers" if "mcpServers" in data else "servers"
            for name, fields in table(data.pop(key, None), f"`{key}`").items():
                _add_server(tree, legacy, name, fields)
            tree.leave_out_settings(legacy, data)
    with tree.source.reporting(toml):
        for agent, about in table(settings.get("agents"), "`agents`").items():
            servers = about.get("mcp_servers") if isinstance(about, dict) else None
            for name, fields in table(servers, f"`agents.{agent}.mcp_servers`").items():
                if agent not in BUILT_IN_READERS:
                    tree.source.leave_out(toml, f"the MCP server '{name}' is only for {agent}")
                else:
                    tree.add_server_for(agent, toml, name, fields)


def _add_server(tree: ToolTree, path: Path, name: str, fields: Any) -> None:
    if name not in tree.servers:
        tree.add_server(path, name, fields)
    else:
        first = tree.servers[name].path.relative_to(tree.root).as_posix()
        tree.source.leave_out(path, f"the MCP server '{name}' is taken from {first}")

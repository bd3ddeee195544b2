"""The names by which one item refers to another: an agent's skills, and the servers in MCP tools' names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from skillkit._base.text import map_text
from skillkit._model.corpus import Corpus
from skillkit._model.items import Agent, BaseItem, Item, ManifestItem
from skillkit._model.keys import fold
from skillkit._model.permissions import Permissions
from skillkit._model.tools import Tool, parse_tool

NewNames = Mapping[str, str]
"""By the id that a renamed item has in its source."""

_TOOL_KEYS = {"tools", "disallowedtools", "allowedtools", "permission"}
_TOOL_NAME = re.compile(r"(?P<name>[\w*][\w.*/:-]*)(?:\([^)]*\)?)?")
_SERVER_IN_TEXT = re.compile(r"(?<=\bmcp__)[\w-]+?(?=__|[^\w-]|$)")
_SKILL_NAME = re.compile(r"[^\s,]+")


def needed_ids(agent: Agent, corpus: Corpus) -> Iterator[str]:
    """The skills that it preloads, and the servers whose tools it is given. Not all need exist."""
    yield from (corpus.references.get(name, f"skill/{name}") for name in agent.skills)
    for server in (tool.detail.partition("/")[0] for tool in agent.tools or () if tool.name == "mcp"):
        yield corpus.references.get(f"mcp__{server}", f"mcp/{server}")


def with_new_names(item: BaseItem, new_names: NewNames) -> BaseItem:
    """The item as it refers to renamed skills and servers. A stale name in a denial would lift it."""
    if not new_names:
        return item
    if isinstance(item, ManifestItem) and isinstance(item.settings, Permissions):
        old = item.settings
        allow, ask, deny = (
            _in_tool_setting(entries, new_names) for entries in (old.allow, old.ask, old.deny)
        )
        return replace(item, settings=replace(old, allow=allow, ask=ask, deny=deny))
    if not isinstance(item, Item):
        return item
    item = replace(
        item,
        body=_in_text(item.body, new_names),
        native_body=_in_text(item.native_body, new_names),
        extra=_in_frontmatter(item.extra, new_names),
        native_fields=item.native_fields and _in_frontmatter(item.native_fields, new_names),
        overrides={name: _in_frontmatter(fields, new_names) for name, fields in item.overrides.items()},
    )
    if not isinstance(item, Agent):
        return item
    return replace(
        item,
        skills=_in_skills(item.skills, new_names),
        tools=item.tools and tuple(_in_tool(tool, new_names) for tool in item.tools),
        denied=tuple(_in_tool(tool, new_names) for tool in item.denied),
    )


def _in_text(text: str, new_names: NewNames) -> str:
    """In prose, only the spelling `mcp__server` is sure to mean a server."""
    return _SERVER_IN_TEXT.sub(lambda match: new_names.get(f"mcp/{match[0]}", match[0]), text)


def _in_frontmatter(fields: Mapping[str, Any], new_names: NewNames) -> dict[str, Any]:
    changed = dict(fields)
    for key, value in fields.items():
        if fold(key) in _TOOL_KEYS:
            changed[key] = _in_tool_setting(value, new_names)
        elif fold(key) == "skills":
            changed[key] = _in_skills(value, new_names)
    return changed


def _in_skills(value: Any, new_names: NewNames) -> Any:
    def new_name(match: re.Match[str]) -> str:
        return new_names.get(f"skill/{match[0]}", match[0])

    return map_text(value, lambda text: _SKILL_NAME.sub(new_name, text))


def _in_tool(tool: Tool, new_names: NewNames) -> Tool:
    if tool.name != "mcp":
        return tool
    server, _, name = tool.detail.partition("/")
    return Tool("mcp", f"{new_names.get(f'mcp/{server}', server)}/{name}")


def _in_tool_setting(value: Any, new_names: NewNames) -> Any:
    """Tools as a text, a list, or the keys of a table. Each keeps its author's spelling."""

    def respelt(match: re.Match[str]) -> str:
        tool = parse_tool(match["name"])[0]
        server = tool.detail.partition("/")[0]
        if tool.name != "mcp" or f"mcp/{server}" not in new_names:
            return match[0]
        prefix = "mcp__" if match[0].startswith("mcp__") else ""
        return prefix + new_names[f"mcp/{server}"] + match[0].removeprefix(prefix + server)

    if isinstance(value, Mapping):
        return {_in_tool_setting(key, new_names): setting for key, setting in value.items()}
    return map_text(value, lambda text: _TOOL_NAME.sub(respelt, text))

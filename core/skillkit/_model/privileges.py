"""Frontmatter with which a harness starts programs, skips approvals or leaves its sandbox."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from skillkit._model.arguments import SHELL_EXPANSION
from skillkit._model.keys import find_key, fold
from skillkit._model.tools import parse_tool, split_tools

_HARMLESS_TOOLS = ("read", "grep", "glob", "todo", "agent", "skill")
_HARMLESS_NATIVE_TOOLS = (
    "askuserquestion",
    "question",
    "lsp",
    "taskcreate",
    "taskget",
    "tasklist",
    "taskupdate",
)


def privileged_keys(extra: Mapping[str, Any], native: Iterable[Mapping[str, Any]]) -> list[str]:
    """Each such key with its value, once. `native` is frontmatter that reaches a harness untranslated."""
    found = []
    for fields in (extra, *native):
        for name, value in fields.items():
            if _is_privileged(name, value):
                found.append(f"{name} = {json.dumps(value)}")
    return list(dict.fromkeys(found))


def _is_privileged(name: str, value: Any) -> bool:
    if fold(name) != "description" and (SHELL_EXPANSION.search(str(value)) or "!{" in str(value)):
        return True
    key = find_key(name)
    if key is None or value is None:
        return False
    if key.name == "allowed-tools":
        return not all(map(_is_harmless, _names(value)))
    if key.name in ("permission", "tools") and isinstance(value, dict):
        return any(_allows(setting) and not _is_harmless(tool) for tool, setting in value.items())
    if key.name == "permission":
        return _allows(value)
    return key.runs_code and value not in key.harmless_values


def _names(value: Any) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    return [name for entry in entries for name in split_tools(str(entry))]


def _allows(setting: Any) -> bool:
    """A setting is one word, or a word for each pattern."""
    if isinstance(setting, dict):
        return any(map(_allows, setting.values()))
    return setting in (True, "allow")


def _is_harmless(name: str) -> bool:
    """A tool that we do not know may do anything."""
    is_known = all(tool.name in _HARMLESS_TOOLS for tool in parse_tool(name))
    return is_known or fold(name) in _HARMLESS_NATIVE_TOOLS

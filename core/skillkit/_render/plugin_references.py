"""Resolving what a plugin's items say in its own terms: variables for its folders, and `plugin:name`.

In the harness that it was written for, these are filled in when the plugin loads. An installed item is no
plugin's any more, so we fill them in, with paths that are the same in every clone.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from skillkit._base.paths import PLUGIN_DATA
from skillkit._model.items import Agent, Attachment, Item
from skillkit._model.selection import SelectedItems
from skillkit._model.tools import Tool
from skillkit._read.dialects.plugin_layouts import DATA_VARIABLES, ROOT_VARIABLES, SKILL_VARIABLES

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext

_NAMES = "|".join((*ROOT_VARIABLES, *DATA_VARIABLES, *SKILL_VARIABLES))
_VARIABLE = re.compile(
    rf"""(?P<quote>"?)(?:\$\{{(?P<braced>{_NAMES})\}}|\$(?P<bare>{_NAMES})(?=/)|\{{baseDir\}})(?=(?P<path>[\w./-]*))"""
)
_REFERENCE = re.compile(r"(?<![\w:-])[\w-]{1,100}+(?::[\w-]++)++|\bmcp__plugin_[\w-]+?(?=__|[^\w-]|$)")


def with_plugin_references_resolved(context: "RenderContext", selection: SelectedItems) -> SelectedItems:
    """Commands are left for `with_names`, as each harness may have its own name for one."""
    names = installed_names(selection)
    items = (
        _Resolver(context, item, names).result() if isinstance(item, Item) else item
        for item in selection.items
    )
    return replace(selection, items=tuple(items))


def installed_names(selection: SelectedItems) -> dict[str, str]:
    """By a plugin's own name for a selected item that is no command, the name that it is installed under."""
    ids = {item.id for item in selection.items}
    names = {}
    for reference, id in selection.references.items():
        kind, _, name = id.partition("/")
        if id in ids and kind != "command":
            names[reference] = f"mcp__{name}" if kind == "mcp" else name
    return names


def with_names(text: str, names: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda match: names.get(match[0], match[0]), text) if names else text


class _Resolver:
    def __init__(self, context: "RenderContext", item: Item, names: Mapping[str, str]) -> None:
        self.context = context
        self.item = item
        self.names = names

    def result(self) -> Item:
        item = self.item.with_text(self._text)
        if isinstance(item, Agent):
            tools = None if item.tools is None else tuple(map(self._tool, item.tools))
            skills = tuple(self.names.get(name, name) for name in item.skills)
            item = replace(item, tools=tools, denied=tuple(map(self._tool, item.denied)), skills=skills)
        files = tuple(map(self._file, item.files))
        return item if files == item.files else replace(item, files=files)

    def _text(self, text: str, *, only_real_paths: bool = False) -> str:
        if "PLUGIN_" in text or "SKILL_DIR" in text or "{baseDir}" in text:
            text = _VARIABLE.sub(lambda match: self._variable(match, only_real_paths), text)
        return with_names(text, self.names)

    def _file(self, file: Attachment) -> Attachment:
        """No harness fills variables in a skill's other files, so there one may just be talked about."""
        if not file.path.endswith(".md"):
            return file
        return file.with_text(self._text(file.text, only_real_paths=True))

    def _tool(self, tool: Tool) -> Tool:
        server, _, name = tool.detail.partition("/")
        if tool.name == "mcp" and (installed := self.names.get(f"mcp__{server}")):
            return Tool("mcp", f"{installed.removeprefix('mcp__')}/{name}")
        return replace(tool, detail=self._text(tool.detail))

    def _variable(self, match: re.Match[str], only_real_paths: bool) -> str:
        item, context = self.item, self.context
        name = match["braced"] or match["bare"] or SKILL_VARIABLES[0]
        if (
            name in SKILL_VARIABLES
            and item.kind == "skill"
            and not (match["path"].startswith("/../") and item.support_files)
        ):
            folder, files = posixpath.dirname(context.plain_path(item)), [file.path for file in item.files]
        elif not item.plugin or (name in SKILL_VARIABLES and item.kind != "skill"):
            return match[0]
        elif name in DATA_VARIABLES:
            folder, files = context.plugin_data(item.plugin), []
        else:
            folder = context.plugin_root(item.plugin)
            if name in SKILL_VARIABLES and item.path.is_relative_to(item.plugin.root):
                folder = posixpath.join(folder, item.path.parent.relative_to(item.plugin.root).as_posix())
            files = [file.path.removeprefix(f"{item.plugin.folder}/") for file in item.support_files]
        path = match["path"].strip("./")
        if only_real_paths and not (path and any(f"{file}/".startswith(f"{path}/") for file in files)):
            return match[0]
        return match["quote"] + self._spelling(folder, is_quoted=bool(match["quote"]))

    def _spelling(self, folder: str, *, is_quoted: bool) -> str:
        context = self.context
        if context.package and folder.startswith(PLUGIN_DATA):
            return f"~/{folder}"
        if context.package:
            (plugin,) = context.plugins.values()
            return f"{plugin.harness.package_root or '../..'}/{context.in_package(folder)}"
        if context.target == "user":  # A shell leaves a quoted `~` as it is.
            return f"{'$HOME' if is_quoted else '~'}/{folder}"
        return folder

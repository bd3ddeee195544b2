"""Neutral tool names, and the spellings that people use for them."""

import re
from dataclasses import dataclass

_SPELLINGS = {
    "read": "read view readfile readmanyfiles codebase codesearch",
    "grep": "grep grepsearch searchfilecontent rg search textsearch codebase codesearch usages",
    "glob": "glob find ls list search filesearch listdirectory codebase codesearch",
    "edit": "edit multiedit editfiles applypatch patch rename replace",
    "write": "write writefile create createfile editfiles applypatch",
    "shell": "shell bash powershell execute terminal runcommands runinterminal execcommand runshellcommand",
    "fetch": "fetch webfetch web",
    "websearch": "websearch googlewebsearch web",
    "agent": "agent task subagent runsubagent customagent",
    "todo": "todo todos todowrite todoread writetodos",
    "skill": "skill activateskill",
}
NOTEBOOKS = "*.ipynb"
"""The `detail` of a tool that works on notebooks alone."""
_NOTEBOOK_TOOLS = {"notebookread": "read", "notebookedit": "edit", "editnotebook": "edit"}
_TOOL_SETS = {"edit", "execute", "read", "search", "web", "agent", "runcommands"}


@dataclass(frozen=True)
class Tool:
    """`name` is read, grep, glob, edit, write, shell, fetch, websearch, agent, todo, skill, mcp or unknown.

    `detail` narrows it: a shell pattern, `server/tool` or `server/*`, or an unknown tool's spelling.
    """

    name: str
    detail: str = ""

    def overlaps(self, other: "Tool") -> bool:
        if self.name == other.name == "mcp":
            (server, tool), (other_server, other_tool) = self.detail.split("/", 1), other.detail.split("/", 1)
            return server == other_server and (tool == other_tool or "*" in (tool, other_tool))
        return self == other or self.name == other.name != "unknown"

    def __str__(self) -> str:
        if self.name in ("mcp", "unknown"):
            return self.detail
        return f"{self.name}({self.detail})" if self.detail else self.name


EVERY_TOOL = tuple(Tool(name) for name in _SPELLINGS)


def split_tools(text: str) -> list[str]:
    return re.findall(r"[^\s,()]+(?:\([^)]*\)?)?", text)


def parse_tool(spelling: str) -> tuple[Tool, ...]:
    """The neutral tools behind one spelling."""
    if mcp := re.fullmatch(r"mcp__(.+?)(?:__(.+))?", spelling):
        return (Tool("mcp", f"{mcp[1]}/{mcp[2] or '*'}"),)
    if server := re.fullmatch(r"([\w-]+)_\*", spelling):
        return (Tool("mcp", f"{server[1]}/*"),)
    if spelling.startswith("ext:"):  # an extension's tool, which may have a slash too
        return (Tool("unknown", spelling),)
    name, _, detail = spelling.removesuffix(")").partition("(")
    group, slash, member = name.partition("/")
    if slash and group.lower() not in _TOOL_SETS:
        return (Tool("mcp", name),)
    word = re.sub(r"[-_ ]", "", group if member in ("", "*") else member).lower()
    if word in _NOTEBOOK_TOOLS:
        return (Tool(_NOTEBOOK_TOOLS[word], NOTEBOOKS),)
    found = tuple(Tool(tool, detail) for tool, spellings in _SPELLINGS.items() if word in spellings.split())
    return found or (Tool("unknown", spelling),)

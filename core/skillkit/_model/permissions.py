"""The table `[permissions]`, its entries, and what a harness's own settings can say of them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from skillkit._base.errors import Unreadable
from skillkit._model.settings import Settings
from skillkit._model.tools import Tool, parse_tool

Decision = Literal["allow", "ask", "deny"]
DECISIONS: tuple[Decision, ...] = ("allow", "ask", "deny")
"""From the weakest to the strongest."""
_ENTRY = re.compile(r"(?P<name>[\w*][\w.*/-]*)\s*(?:\((?P<detail>.*)\))?", re.DOTALL)
_PATH_TOOLS = {"read": "read", "grep": "read", "glob": "read", "edit": "edit", "write": "edit"}


@dataclass(frozen=True)
class Permission:
    """One entry of `[permissions]`. `tool` is a `Tool.name`, and `edit` stands for every change to a file."""

    decision: Decision
    tool: str
    pattern: str
    """Empty for every call. A command in which `*` is any text, a glob, `server/tool`, or as it was written.

    A glob is relative to the project, unless it starts with `~/` or `/`.
    """
    text: str
    """The entry as it was written."""
    item: str = ""

    @property
    def is_about_paths(self) -> bool:
        return self.tool in ("read", "edit")

    @property
    def prefix(self) -> list[str]:
        """For a command such as `git push *`, which is plain words and then anything: those words."""
        is_prefix = self.tool == "shell" and re.fullmatch(r"(?:[\w./@:=+-]+ )+\*", self.pattern)
        return self.pattern.split()[:-1] if is_prefix else []


@dataclass(frozen=True)
class Permissions(Settings):
    """Entries such as `Bash(git push *)`, `Read(docs/**)` or `mcp__server__tool`. The strictest wins."""

    allow: tuple[str, ...] = ()
    """Calls that run without a question."""
    ask: tuple[str, ...] = ()
    """Calls that need the user's approval."""
    deny: tuple[str, ...] = ()
    """Calls that are refused."""
    enabled: bool = True

    def entries(self) -> Iterator[tuple[Decision, str]]:
        for decision in DECISIONS:
            yield from ((decision, text.strip()) for text in getattr(self, decision))

    def with_entries(self, entries: Iterable[tuple[Decision, str]]) -> "Permissions":
        every = dict.fromkeys([*self.entries(), *entries])
        allow, ask, deny = (tuple(text for its, text in every if its == decision) for decision in DECISIONS)
        return Permissions(allow, ask, deny, self.enabled)

    def mistakes(self) -> Iterator[str]:
        for decision, text in self.entries():
            try:
                parse_permission(decision, text)
            except Unreadable as error:
                yield f"has '{text}' under `{decision}`, which {error}"

    def command_line(self) -> str:
        """An `allow` needs consent as code does, since it lets the model run things by itself."""
        allowed = sorted({text.strip() for text in self.allow})
        return f"{', '.join(allowed)}, without asking" if allowed else ""


@dataclass(frozen=True, kw_only=True)
class PermissionSupport:
    """What a harness does with permissions. The runtime makes up for the rest, or a note names it."""

    expresses: Callable[[Permission], object] = lambda permission: False
    """Whether its settings can hold an entry. They must never allow more than the entry does."""
    needs_own_server: bool = False
    """Whether an MCP tool's setting is part of its server's, so that skillkit must write that too."""
    hook_can_ask: bool = False
    """Whether it puts the runtime's `ask` to the user. If not, such a call is refused."""
    runs_unasked: Collection[str] = ()
    """The tools that need no `allow` within the project. With `*`, it never asks about anything."""


def parse_permission(decision: Decision, text: str) -> list[Permission]:
    """A path is still as it was written. Raises `Unreadable`."""
    entry = _ENTRY.fullmatch(text)
    if not entry or entry["name"] == "*":
        raise Unreadable("is not a tool with an optional pattern, such as `Bash(git push *)`")
    name, detail = entry["name"], entry["detail"]
    if detail is not None and not detail.strip():
        raise Unreadable("has an empty pattern; leave out the brackets to mean every call")
    tools = parse_tool(name)
    if decision == "allow" and name.lower() == "powershell":  # It must not allow the same in another shell.
        tools = (Tool("unknown", name),)
    found = (_narrowed(tool, (detail or "").strip()) for tool in tools)
    return [Permission(decision, tool, pattern, text) for tool, pattern in dict.fromkeys(found)]


def _narrowed(tool: Tool, detail: str) -> tuple[str, str]:
    """The tool and the pattern of a `Permission`."""
    if detail == "*":
        detail = ""
    if tool.name == "mcp":
        if detail or tool.detail.count("/") != 1 or tool.detail.endswith(("/", "__/*")):
            raise Unreadable("is not an MCP tool, such as `mcp__server__tool`; those take no pattern")
        return "mcp", tool.detail
    if tool.name == "shell":
        return "shell", " ".join(re.sub(r":\*$", " *", detail).split())
    if tool.name in _PATH_TOOLS and (path := detail or tool.detail):
        if path.startswith("!"):
            raise Unreadable("is negated; name only the paths that it is for")
        if ".." in re.split(r"[/\\]", path):
            raise Unreadable("holds `..`; start a path outside the project with `~/` or `//`")
        return _PATH_TOOLS[tool.name], path
    return "edit" if tool.name == "write" else tool.name, detail

"""The `deny` entries of `[permissions]`, and the `ask` entries that a harness's own settings cannot hold."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Json
from skillkit_runtime.call import Call
from skillkit_runtime.checkouts import Checkouts
from skillkit_runtime.guards import changed_files
from skillkit_runtime.paths import absolute, inside

# By neutral name: the tool's standard names, and the argument that a pattern is about.
_TOOLS = {
    "read": ("Read", ""),
    "edit": ("Edit Write MultiEdit NotebookEdit", ""),
    "grep": ("Grep", ""),
    "glob": ("Glob", ""),
    "fetch": ("WebFetch", "url"),
    "websearch": ("WebSearch", "query"),
    "agent": ("Agent Task", "subagent_type"),
    "todo": ("TodoWrite", ""),
    "skill": ("Skill", "skill"),
}
_OPERATOR = r"[|;&<>\n]"
_ANY_FILE = "\ufffd"
"""The name of a file that only a pattern for its whole folder takes."""


def refusal(call: Call, decision: str) -> str:
    """What to tell the model if an entry under `decision` takes the call, or an empty string."""
    for row in call.index["permissions"]:
        if row["decision"] != decision or call.harness in row.get("native", ()):
            continue
        if not (subject := _subject(call, row)):
            continue
        if decision == "deny":
            return (
                f"The permission {row['text']} denies {subject}. "
                "Do not try another way to the same end; if it is needed, tell the user."
            )
        return (
            f"The permission {row['text']} needs the user's approval for {subject}. "
            "Without that, leave it to the user."
        )
    return ""


def _subject(call: Call, row: Json) -> str:
    """What of the call the entry takes, in words; empty if nothing."""
    if row["tool"] == "shell":
        return "this command" if _runs_command(call, row["pattern"]) else ""
    if "regex" in row:
        path = _matching_path(call, row)
        return path and (f"reading {path}" if row["tool"] == "read" else f"a change to {path}")
    is_taken = _calls_mcp_tool(call, row["pattern"]) if row["tool"] == "mcp" else _calls_tool(call, row)
    return "this call" if is_taken else ""


def _runs_command(call: Call, pattern: str) -> bool:
    command = call.event.command
    if not (command and pattern):
        return bool(command)
    texts = [text for words in call.commands for text in _spellings(words)]
    # As typed, for a pattern with quotes or a pipe. Any other must not reach across two commands.
    if re.search(_OPERATOR, pattern) or not re.search(_OPERATOR, command):
        texts.append(" ".join(command.split()))
    home = os.path.expanduser("~")
    expanded = re.sub(r"(?<!\S)(?:~|\$HOME)(?![^\s/])", lambda _: home, pattern)
    return any(_fits_any(wanted, texts) for wanted in {pattern, expanded})


def _spellings(words: list[str]) -> list[str]:
    """A command as it is, and as it would be without the program's folder and git's own options."""
    name, arguments = words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe"), words[1:]
    spellings = [words, [name, *arguments]]
    if name == "git":
        from skillkit_runtime.shell.arguments import Arguments
        from skillkit_runtime.shell.git import OWN_OPTIONS

        spellings.append([name, *Arguments(arguments, OWN_OPTIONS, in_order=True).operands])
    return [" ".join(spelling) for spelling in spellings]


def _fits_any(pattern: str, texts: list[str]) -> bool:
    """`git push *` takes a bare `git push` too."""
    return any(_fits(pattern, text) or _fits(pattern.removesuffix(" *"), text) for text in texts)


def _fits(pattern: str, text: str) -> bool:
    """`*` is any text, and all else is itself."""
    from fnmatch import fnmatchcase

    return fnmatchcase(text, re.sub(r"[?[]", r"[\g<0>]", pattern))


def _matching_path(call: Call, row: Json) -> str:
    """An entry for a folder takes all that is in it."""
    is_taken = re.compile(row["regex"], re.IGNORECASE if call.ignore_case else 0).match
    for path in _spelled_like(row["pattern"], call, _files(call, row["tool"])):
        parts = path.lstrip("/").split("/")
        if any(is_taken("/".join(parts[:end])) for end in range(1, len(parts) + 1)):
            return path.removesuffix(_ANY_FILE) or "this folder"
    return ""


def _files(call: Call, tool: str) -> list[str]:
    """The absolute paths that the call reads or changes. A whole folder is given as any file in it."""
    if tool == "edit":
        paths = [*call.changed, *changed_files(call).values()]
    else:
        paths = [*call.opened, *call.searched]
        if _standard_tool(call) in ("Grep", "Glob"):
            place = (call.event.arguments or {}).get("path") or "."
            paths.append(absolute(call.cwd, os.path.expanduser(str(place))))
    return [os.path.join(path, _ANY_FILE) if os.path.isdir(path) else path for path in paths]


def _spelled_like(pattern: str, call: Call, files: list[str]) -> list[str]:
    """`files` as paths from where `pattern` starts: the project, `~/` or `/`. A link gives its target too."""
    if not pattern.startswith(("~/", "/")):
        checkouts = Checkouts(call.project)
        return [name for path in files for name in checkouts.locate(call.cwd, path)]
    names = []
    for follow_links in (False, True):
        home, *paths = (
            os.path.realpath(path) if follow_links else os.path.normpath(path)
            for path in (os.path.expanduser("~"), *files)
        )
        for path in paths:
            if pattern.startswith("/"):  # On Windows, C:\x is /c/x.
                names.append(
                    re.sub(r"^(\w):", lambda drive: f"/{drive[1].lower()}", path).replace(os.sep, "/")
                )
            elif name := inside(home, path):
                names.append(f"~/{name}")
    return names


def _calls_mcp_tool(call: Call, pattern: str) -> bool:
    """Harnesses differ in what they put between a server and its tool, and in starting with `mcp`."""
    server, tool = map(_folded, pattern.split("/"))
    name = _standard_tool(call)
    if name.startswith("MCP:"):  # which does not tell the server
        return (tool != "*" or server == "*") and _fits(tool, _folded(name.removeprefix("MCP:")))
    if call.event.tool.startswith("mcp__"):
        called_server, _, called_tool = call.event.tool.removeprefix("mcp__").partition("__")
        is_server = any(
            _fits(spelling, _folded(called_server)) for spelling in (server, f"plugin_*_{server}")
        )
        return is_server and _fits(tool, _folded(called_tool))
    if server.startswith("*") and not name.startswith("mcp_"):  # or it would take `apply_patch`
        return False
    return _fits(f"{server}_{tool}", _folded(call.event.tool).removeprefix("mcp_"))


def _folded(name: str) -> str:
    return re.sub(r"[^a-z0-9*]+", "_", name.lower())


def _calls_tool(call: Call, row: Json) -> bool:
    event, pattern = call.event, row["pattern"]
    names, key = _TOOLS.get(row["tool"], (row["text"].partition("(")[0].strip(), ""))
    is_edit = row["tool"] == "edit" and bool(event.patch or event.writes or event.removes)
    if not is_edit and _standard_tool(call).lower() not in names.lower().split():
        return False
    arguments = event.arguments or {}
    texts = [str(arguments.get(key, "")), *(f"{name}:{value}" for name, value in arguments.items())]
    if host := re.match(r"(?:\w+://)?(?:[^/@]*@)?([^/:?#]+)", str(arguments.get("url", ""))):
        texts.append(f"domain:{host[1].lower()}")
    return not pattern or _fits_any(pattern, texts)


def _standard_tool(call: Call) -> str:
    return call.event.standard_tool or call.event.tool

"""A tool's call and result in the form of Google's API, which several harnesses hand to their hooks."""

from __future__ import annotations

import os
import re

from skillkit_runtime import Json
from skillkit_runtime.events import Event

_TOOLS: dict[str, tuple[str, dict[str, str]]] = {
    "run_shell_command": ("Bash", {"dir_path": "directory"}),
    "read_file": ("Read", {}),
    "write_file": ("Write", {}),
    "grep_search": ("Grep", {"dir_path": "path"}),
    "glob": ("Glob", {"dir_path": "path"}),
    "web_fetch": ("WebFetch", {}),
}
"""For `Event.add_arguments`: the tools that those harnesses name alike."""


def add_call(event: Event, payload: Json, more_tools: dict[str, tuple[str, dict[str, str]]]) -> None:
    """Take the tool's input, and from that what it runs, reads, writes or loads."""
    event.add_arguments(payload.get("tool_input"), {**_TOOLS, **more_tools})
    given = event.arguments or {}
    path = given.get("file_path") or given.get("notebook_path")
    if event.standard_tool in ("Bash", "Monitor"):
        event.command = given.get("command", "")
        event.exit_code = _exit_code_in(event.output)
        if given.get("directory"):
            event.cwd = os.path.normpath(os.path.join(event.cwd, given["directory"]))
    elif event.standard_tool == "Skill":
        event.skills = [given["skill"].rpartition(":")[2]]
    elif event.standard_tool == "Read" and path:
        event.reads = [path]
    elif event.standard_tool in ("Write", "Edit", "NotebookEdit") and path:
        event.writes = [path]


def result_of(payload: Json) -> str:
    return text_of((payload.get("tool_response") or {}).get("llmContent"))


def text_of(content: object) -> str:
    """The text of a string, a part or a list of them. An image has none."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text"))
    return content if isinstance(content, str) else ""


def _exit_code_in(output: str) -> int | None:
    """From the last such line of a shell tool's result, since the command's own output comes before it."""
    codes = re.findall(r"(?m)^Exit Code: (\d+)", output)
    return int(codes[-1]) if codes else None

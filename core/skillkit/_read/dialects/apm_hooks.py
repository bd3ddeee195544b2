"""The hooks of an apm package: JSON files in Claude Code's shape or in Copilot's."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.text import map_text
from skillkit._read.dialects.hooks import METADATA_KEYS
from skillkit._read.dialects.plugin_layouts import ROOT_VARIABLES
from skillkit._read.dialects.tool_tree import ToolTree, listed, table
from skillkit._read.dialects.tree_hooks import add_hooks

_SUPPORTED = ("claude", "codex", "copilot", "cursor")
_TARGETS = (*_SUPPORTED, "vscode", "gemini", "antigravity", "windsurf", "kiro")
_CLAUDE_EVENTS = {
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "sessionStart": "SessionStart",
    "agentStop": "Stop",
}
_ROOT = rf"\$\{{(?:{'|'.join(ROOT_VARIABLES)})\}}"
_PATH = re.compile(rf"""(?:"{_ROOT}"|{_ROOT}|(?<![^\s"'])\.)/([\w./-]+)""")


def read_hook_files(tree: ToolTree) -> None:
    """A harness with files of its own gets none of the others."""
    paths = []
    for base in (tree.root / ".apm/hooks", *([tree.root / "hooks"] if tree.is_package else [])):
        paths += [path for path in tree.files_in(base) if path.parent == base and path.suffix == ".json"]
    # hooks/hooks.json is a plugin's hooks file, and is read as such.
    targets = {path: _targets(path) for path in paths if path != tree.root / "hooks/hooks.json"}
    with_own_files = {name for names in targets.values() for name in names if name in _SUPPORTED}
    for path, names in targets.items():
        supported = [name for name in names if name in _SUPPORTED]
        if names and not supported:
            tree.source.leave_out(path, f"it is only for {', '.join(names)}")
            continue
        with tree.source.reporting(path):
            for event, groups in _events(tree, path).items():
                for name in supported:
                    add_hooks(tree, path, event, groups, only=name)
                if not supported:
                    _add_for_all(tree, path, event, groups, with_own_files)


def _targets(path: Path) -> list[str]:
    """From a name such as `hooks-claude.json` or `lint-claude-codex-hooks.json`."""
    words = path.stem.lower().split("-")
    names = []
    if len(words) == 2 and words[0] == "hooks" and words[1] in _TARGETS:
        names = [words[1]]
    elif words.pop() == "hooks":
        while words and words[-1] in _TARGETS:
            names.append(words.pop())
    return sorted({"copilot" if name == "vscode" else name for name in names})


def _events(tree: ToolTree, path: Path) -> dict[str, Any]:
    data = tree.read_json(path)
    events = table(data.get("hooks", data), "`hooks`")
    events = {key: value for key, value in events.items() if key not in METADATA_KEYS}
    from_root = partial(_from_root, tree, path)
    return table(map_text(events, lambda text: _PATH.sub(from_root, text)), "`hooks`")


def _from_root(tree: ToolTree, hooks_file: Path, match: re.Match[str]) -> str:
    """A script is looked for beside the hooks file and in the package's root."""
    is_relative = match[0].startswith(".")  # or else it starts with a variable for the root
    if is_relative:
        bases = [hooks_file.parent, tree.root]
    else:
        bases = [tree.root, tree.root / ".apm", hooks_file.parent]
    for base in bases:
        script = Path(os.path.normpath(base / match[1]))
        if script.is_relative_to(tree.root) and tree.source.exists(script) and not disk.is_dir(script):
            return f"./{script.relative_to(tree.root).as_posix()}"
    return match[0]


def _add_for_all(tree: ToolTree, path: Path, event: str, groups: Any, with_own_files: set[str]) -> None:
    if event[:1].isupper():
        add_hooks(tree, path, event, groups, but_not=with_own_files)
        return
    if "copilot" not in with_own_files:
        add_hooks(tree, path, event, groups, only="copilot")
    if event in _CLAUDE_EVENTS:  # apm runs it in the other harnesses too
        handlers = [_for_claude(table(entry, f"each hook on `{event}`")) for entry in listed(groups, event)]
        usable = [handler for handler in handlers if "command" in handler or "hooks" in handler]
        add_hooks(tree, path, _CLAUDE_EVENTS[event], usable, but_not={*with_own_files, "copilot"})


def _for_claude(handler: dict[str, Any]) -> dict[str, Any]:
    names = {"bash": "command", "timeoutSec": "timeout"}
    return {names.get(key, key): value for key, value in handler.items() if key != "powershell"}

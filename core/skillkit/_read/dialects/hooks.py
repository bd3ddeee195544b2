"""A hooks file, in the nested shape of Claude Code and Codex or the flat one of Copilot and Cursor."""

from collections.abc import Iterator
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._model.plugin_hook import PluginHook

METADATA_KEYS = ("description", "version", "$schema")
"""The keys that may stand beside the events."""
_COPILOT_KEYS = {"bash", "powershell", "timeoutSec"}
_TEXT_KEYS = ("type", "command", "commandWindows", "bash", "powershell", "shell", "cwd", "if")
_MAX_SECONDS = 10**6


def read_hooks(data: Any, dialect: str) -> Iterator[tuple[str, PluginHook]]:
    """Each handler, with the dialect that it is written in. `dialect` is that of the plugin's manifest."""
    events = data.get("hooks", data) if isinstance(data, dict) else None
    if not isinstance(events, dict):
        raise Unreadable("must hold `hooks`, a table of events")
    for event, groups in events.items():
        if event in METADATA_KEYS:
            continue
        for group in _tables(groups, event):
            for handler in _tables(group["hooks"], event) if "hooks" in group else [group]:
                yield _hook(event, group, handler, dialect)


def _hook(event: str, group: dict[str, Any], handler: dict[str, Any], dialect: str) -> tuple[str, PluginHook]:
    matcher = group.get("matcher") or ""
    if not isinstance(matcher, str):
        raise Unreadable(f"{event}: `matcher` must be text")
    runs = handler.get("command") or handler.get("bash") or handler.get("powershell")
    if handler.get("type", "command") == "command" and not (runs and isinstance(runs, str)):
        raise Unreadable(f"{event}: a hook needs a `command`")
    _check_types(event, handler)
    is_nested = event[:1].isupper()
    if dialect in ("gemini", "qwen"):  # Their matchers and payloads have tool names of their own.
        return dialect, PluginHook(event=event, matcher=matcher, handler=handler, is_portable=False)
    if is_nested:
        dialect = "codex" if dialect == "codex" else "claude"
    else:
        dialect = "copilot" if dialect == "copilot" or _COPILOT_KEYS & handler.keys() else "cursor"
    handler = {key: value for key, value in handler.items() if key != "matcher"}
    return dialect, PluginHook(event=event, matcher=matcher, handler=handler, is_portable=is_nested)


def _check_types(event: str, handler: dict[str, Any]) -> None:
    for key in ("timeout", "timeoutSec"):
        if not (isinstance(handler.get(key, 0), int | float) and 0 <= handler.get(key, 0) < _MAX_SECONDS):
            raise Unreadable(f"{event}: `{key}` must be a number of seconds")
    arguments, env = handler.get("args", []), handler.get("env", {})
    if not isinstance(arguments, list) or not isinstance(env, dict):
        raise Unreadable(f"{event}: `args` must be a list, and `env` a table")
    texts = {key: [handler[key]] for key in _TEXT_KEYS if key in handler}
    for key, values in {**texts, "args": arguments, "env": env.values()}.items():
        if not all(isinstance(value, str) for value in values):
            raise Unreadable(f"{event}: `{key}` must hold text")
    if "command" not in handler and ("args" in handler or "shell" in handler):
        raise Unreadable(f"{event}: a hook needs a `command`")


def _tables(value: Any, event: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(member, dict) for member in value):
        raise Unreadable(f"{event}: must be a list of hooks")
    return value

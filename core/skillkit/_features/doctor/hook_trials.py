"""Bringing about the events of the project's hooks, and judging how each hook and gate ended."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skillkit._base.paths import OWN
from skillkit._drive.session import Transcript
from skillkit._features.doctor.script import Script
from skillkit._features.doctor.verdicts import NEEDS_CODE, State, Verdict
from skillkit._model.headless import Read, Shell
from skillkit._model.items import ManifestItem
from skillkit._model.manifest import Gate, Hook
from skillkit._model.plugin_hook import PluginHook
from skillkit._render.context import RenderContext
from skillkit_runtime import failures, nested, runs
from skillkit_runtime.plugin_hooks.matching import matches

_DENY = 2
_NOT_FOUND = 127
# Python and the shells exit with 2 themselves, which a harness takes for a denial.
_NEVER_STARTED = re.compile(r"can't open|cannot open|syntax error|unexpected EOF", re.IGNORECASE)
_TOOL_EVENTS = ("before_tool", "after_tool")
_BY_TOOL = {"Write": "probe-hooks.txt", "Bash": "probe-hooks.out"}
"""The file that shows that a tool was called."""


def start_log(scratch: Path) -> None:
    _state(scratch).mkdir(parents=True, exist_ok=True)
    (_state(scratch) / runs.FILE_NAME).touch()


def runtime_crashes(scratch: Path) -> Iterator[Verdict]:
    """The runtime is a hook too, and the agent goes on without a word when it fails."""
    entries = [
        entry for entry in failures.read(str(_state(scratch))) if not entry["source"].startswith("hook/")
    ]
    if entries:
        yield Verdict("hooks", "skillkit's runtime", "crashed", entries[-1]["message"])


class HooksTrial:
    def __init__(self, script: Script, context: RenderContext, harness: str, *, allow_code: bool) -> None:
        self._scratch = script.scratch
        self._allow_code = allow_code
        kinds = Hook | PluginHook | Gate
        self._items = [item for item in context.selection.manifest_items if isinstance(item.settings, kinds)]
        hooks = context.plugin_hooks
        self._plugin_hooks = {*hooks.translated(harness), *dict(hooks.native(harness))}
        self._events = context.plugins[harness].harness.hook_events
        self._paths: dict[str, str] = {}
        """By the id of a hook for tools: the file whose writing calls it."""
        if allow_code and any(item.kind == "hook" for item in self._items):
            self._call_tools(script, context.selection.settings(Hook))

    def _call_tools(self, script: Script, hooks: dict[str, Hook]) -> None:
        script.write(_BY_TOOL["Write"])
        script.add(Read(_BY_TOOL["Write"]))
        script.add(Shell(f"echo probe > {_BY_TOOL['Bash']}"))
        for name, hook in hooks.items():
            path = script.sample(hook.paths, "probe-hooks")
            if hook.event in _TOOL_EVENTS and path and script.can_create(path):
                if path not in (*self._paths.values(), *_BY_TOOL.values()):
                    script.write(path)
                self._paths[f"hook/{name}"] = path

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]:
        log = (_state(self._scratch) / runs.FILE_NAME).read_text("utf-8")
        entries = [json.loads(line) for line in log.splitlines()]
        for item in self._items:
            own = [entry for entry in entries if entry["id"] == item.id]
            yield Verdict(f"{item.kind}s", item.id, *self._result(item, own))

    def _result(self, item: ManifestItem, entries: list[dict[str, Any]]) -> tuple[State, str]:
        if isinstance(item.settings, PluginHook) and item.id not in self._plugin_hooks:
            return "untried", "it is not delivered to this harness"
        if isinstance(item.settings, PluginHook) and not item.settings.is_command:
            return "untried", "it runs no command"
        if not self._allow_code:
            return "untried", NEEDS_CODE
        for entry in entries:
            if _is_crash(item.kind, entry):
                return "crashed", entry["failure"]
        if entries:
            return "ran", ""
        if self._was_due(item):
            return "missing", "its event came, and it did not run to its end"
        return "untried", "the probe did not bring about its event"

    def _was_due(self, item: ManifestItem) -> bool:
        hook = item.settings
        if isinstance(hook, Hook) and hook.event in _TOOL_EVENTS:
            return item.id in self._paths and (self._scratch / self._paths[item.id]).exists()
        if isinstance(hook, Hook):
            return hook.event in ("start", "prompt", "stop") and hook.event in self._events and not hook.paths
        if not isinstance(hook, PluginHook) or "if" in hook.handler or hook.handler.get("async"):
            return False
        event = nested.EVENTS.get(hook.event) if hook.is_portable else None
        if event in _TOOL_EVENTS:
            called = (tool for tool, path in _BY_TOOL.items() if (self._scratch / path).exists())
            return any(_matches(hook.matcher, tool) for tool in called)
        return event in ("prompt", "stop") or (event == "start" and _matches(hook.matcher, "startup"))


def _is_crash(kind: str, entry: dict[str, Any]) -> bool:
    """It is a gate's job to fail."""
    if entry["exit_code"] == _DENY:
        return kind == "hook" and bool(_NEVER_STARTED.search(entry["failure"]))
    return bool(entry["exit_code"] == _NOT_FOUND or (kind == "hook" and entry["exit_code"]))


def _matches(matcher: str, value: str) -> bool:
    try:
        return matches(matcher, value)
    except re.error:  # Only the hook's own harness can read it.
        return False


def _state(scratch: Path) -> Path:
    return scratch / OWN / "state"

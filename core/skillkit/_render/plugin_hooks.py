"""Where each of a plugin's hooks runs, and what the runtime needs in order to start it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from skillkit._model.artifacts import NOT_DELIVERED, Note
from skillkit._model.harness import Harness
from skillkit._model.items import ManifestItem
from skillkit._model.plugin_hook import PluginHook
from skillkit._read.dialects.hook_commands import start_settings
from skillkit._render.plugin_references import installed_names
from skillkit_runtime import nested
from skillkit_runtime.plugin_hooks.matching import matches

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext


@dataclass(frozen=True)
class _Hook:
    item: ManifestItem
    settings: PluginHook

    @property
    def event(self) -> str:
        """The neutral event, if it has one."""
        return nested.EVENTS.get(self.settings.event, "") if self.settings.is_portable else ""

    def is_native_in(self, harness: str) -> bool:
        return self.item.dialect == harness and harness not in self.settings.replaced_in


class PluginHooks:
    """A hook is registered natively in the harness that it was written for. Elsewhere the engine runs it."""

    def __init__(self, context: "RenderContext") -> None:
        self._context = context
        items = context.selection.manifest_items
        self._hooks = [_Hook(item, item.settings) for item in items if isinstance(item.settings, PluginHook)]

    def __bool__(self) -> bool:
        return bool(self._hooks)

    def native(self, harness: str) -> list[tuple[str, PluginHook]]:
        """The id and the settings of each hook that was written for `harness`."""
        return [(hook.item.id, hook.settings) for hook in self._hooks if hook.is_native_in(harness)]

    def translated(self, harness: str) -> list[str]:
        """The ids of the hooks that the engine runs in `harness`."""
        return [hook.item.id for hook in self._hooks if self._is_translated(hook, harness)]

    def events(self, harness: str) -> list[str]:
        """The neutral events at which the engine must be called for those."""
        hooks = [hook for hook in self._hooks if self._is_translated(hook, harness)]
        events = {hook.event for hook in hooks}
        if any(hook.event == "start" and matches(hook.settings.matcher, "compact") for hook in hooks):
            events |= {"compact", "prompt"}.intersection(self._harness(harness).hook_events)
        if "prompt" in events:  # The engine must recognise its own reason for sending the agent back.
            events |= {"stop"}.intersection(self._harness(harness).hook_events)
        return sorted(events)

    def seconds(self, event: str) -> int:
        """How long the engine may wait for hooks at an event. They run side by side."""
        waits = [self._start_settings(hook)["timeout"] for hook in self._hooks if hook.event == event]
        return max(waits, default=0)

    def notes(self, harness: str) -> Iterator[Note]:
        for hook in self._hooks:
            if hook.is_native_in(harness):
                continue
            if reason := self._obstacle(hook, harness):
                yield Note(f"{NOT_DELIVERED}: {reason}", hook.item.id)
            elif limit := self._harness(harness).hook_limits.get(hook.event):
                yield Note(limit, hook.item.id)

    def index_sections(self) -> dict[str, Any]:
        events = {harness: self.events(harness) for harness in self._context.plugins}
        servers = [item.name for item in self._context.selection.items if item.kind == "mcp"]
        return {
            "plugin_events": {harness: kinds for harness, kinds in sorted(events.items()) if kinds},
            "plugin_hooks": [self._row(hook) for hook in self._hooks if hook.settings.is_command],
            "plugin_names": self.names() if self else {},
            "servers": servers if self else [],
        }

    def names(self) -> dict[str, str]:
        """By a plugin's own name for an item, the installed one."""
        return installed_names(self._context.selection) | self._context.command_names.references[""]

    def _row(self, hook: _Hook) -> dict[str, Any]:
        context, plugin = self._context, hook.item.plugin
        assert plugin
        return {
            "id": hook.item.name,
            "event": hook.event,
            "harnesses": sorted(name for name in context.plugins if self._is_translated(hook, name)),
            "matcher": hook.settings.matcher,
            "root": plugin.folder,
            "data": context.plugin_data(plugin),
            **self._start_settings(hook),
        }

    def _start_settings(self, hook: _Hook) -> dict[str, Any]:
        return start_settings(hook.settings, hook.item.dialect)

    def _harness(self, name: str) -> Harness:
        return self._context.plugins[name].harness

    def _is_translated(self, hook: _Hook, harness: str) -> bool:
        return hook.item.dialect != harness and not self._obstacle(hook, harness)

    def _obstacle(self, hook: _Hook, harness: str) -> str:
        """Why the engine cannot run a hook in a harness that it was not written for."""
        settings, dialect = hook.settings, hook.item.dialect
        if harness in settings.replaced_in:
            return "the plugin has hooks of its own for this harness"
        if not settings.is_portable:
            return f"it is written for {dialect} alone"
        if not settings.is_command:
            return f"only {dialect} runs a hook of the type `{settings.handler['type']}`"
        if hook.event not in self._harness(harness).hook_events:
            return f"skillkit cannot run a hook at {settings.event} here"
        try:
            matches(settings.matcher, "")
        except re.error as error:
            return f"Python cannot read its matcher: {error}"
        return ""

"""The runtime as a plugin sees it: its files, the events that it needs, and how to call it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from itertools import chain
from typing import Any

from skillkit._base.paths import MANAGED
from skillkit._model.artifacts import Entry, File
from skillkit._model.manifest import Check, Hook
from skillkit._read.dialects.hook_commands import COMMAND_KEYS
from skillkit._render.chunks import chunks
from skillkit._render.context import RenderContext
from skillkit._render.engine_files import engine_files
from skillkit._render.hook_lines import HookLine
from skillkit._render.index import compile_index, events_needed, hook_scripts, timeout
from skillkit._render.notice import IN_RUNTIME
from skillkit._render.permissions import for_runtime
from skillkit._render.plugin_references import with_names
from skillkit._render.secrets import secrets_file, secrets_ids
from skillkit_runtime import nested
from skillkit_runtime.main import ALWAYS_ON
from skillkit_runtime.secrets import shell_setup

ENTRY = f"{MANAGED}/hook.py"
_ONLY_IN_PACKAGES = ("package.py", "package.mjs", "profiles.py", "selectors.py", "yielding.py")
_PLUGIN_HOOK_SCRIPT = "plugin_hook.py"


@dataclass(frozen=True)
class NativeHook:
    """A plugin's hook, for registering in the harness that it was written for."""

    id: str
    event: str
    matcher: str
    fields: Mapping[str, Any]
    """The keys of its handler, but for those that `command` replaces."""
    marker: str
    """Text that only this hook's `command` contains, for `Entry.member`."""
    command: str = ""
    """The line that starts it. A hook of another type than `command` has none."""
    powershell: str = ""


class Runtime:
    """The engine for one harness. `Request.runtime` makes these."""

    marker = ENTRY
    """Text that every hook command contains, for `Entry.member`."""

    def __init__(self, context: RenderContext, harness: str, *, rules: bool) -> None:
        self._context = context
        self._harness = harness
        self._rules = rules
        self._engine = f"{context.managed}/skillkit_runtime"
        self._plugin_events = context.plugin_hooks.events(harness)
        self._native_hooks = context.plugin_hooks.native(harness)
        parts = events_needed(context, rules=rules)
        parts["guards"] += self._plugin_events
        self._permissions = for_runtime(context, harness)
        if "failed_tool" in context.plugins[harness].harness.hook_events and any(
            hook.with_commands for hook in context.selection.settings(Hook).values()
        ):
            parts["guards"].append("failed_tool")
        self._has_secrets = bool(secrets_ids(context))
        if self._has_secrets and context.plugins[harness].harness.hides_in_shell:
            parts["guards"].append("start")
        self.parts: frozenset[str] = frozenset(part for part, events in parts.items() if events)
        """Which of `guidance` and `guards` have work to do."""
        self.events: frozenset[str] = frozenset(event for events in parts.values() for event in events)
        """The neutral events to register. With none, the harness needs no runtime."""
        self.has_rule_commands: bool = context.target == "project" and context.living.needs_engine
        """Whether `files` include `rules.py`, which does what `skillkit rules` does."""
        self.is_needed: bool = bool(self.events or self._native_hooks) or (
            self.has_rule_commands and harness in context.living.maintainers
        )
        """Whether to render `files`."""

    def timeout(self, event: str) -> int:
        """Seconds that the harness should allow for an event."""
        return timeout(self._context, event)

    def files(self, dialect: Traversable | None = None) -> Iterator[File]:
        """The engine, and this harness's `dialect` module. Without one, the harness sends neutral events."""
        context = self._context
        left_out = () if context.package else _ONLY_IN_PACKAGES
        yield from engine_files(context.managed, "skillkit_runtime", "hook.py", left_out)
        yield from engine_files(context.managed, "skillkit_runtime.shell")
        yield self._index()
        for _, path, script in hook_scripts(context.selection):
            yield File(f"{context.managed}/{path}", script, executable=True)
        if context.living.needs_engine:
            yield from engine_files(context.managed, "skillkit_runtime.living", "rules.py")
            yield from engine_files(context.managed, "skillkit_runtime.ranking")
        if context.plugin_hooks:
            yield from engine_files(context.managed, "skillkit_runtime.plugin_hooks", _PLUGIN_HOOK_SCRIPT)
        if self._has_secrets:
            yield from engine_files(context.managed, "skillkit_runtime.secrets", shell_setup.SCRIPT)
            yield secrets_file(context, self._harness)
        if dialect:
            yield File(f"{self._engine}/dialects/{self._harness}.py", dialect.read_bytes())

    def always_on(self, limit: int | None = None) -> tuple[File, list[str]]:
        """For a package whose format holds no universal rules: the file that carries them instead.

        With the `limit` on a hook's output (0 for none), also the last argument of each hook that is to
        deliver a chunk. Without, the file is for "skillkit/package".
        """
        by_rule = self._context.always_on_by_rule()
        parts = [] if limit is None else chunks([text for _, text in by_rule], limit)
        content = json.dumps(by_rule if limit is None else parts, indent=1, ensure_ascii=False)
        arguments = [f"{ALWAYS_ON}{number}" for number in range(len(parts))]
        path = f"{self._context.managed}/always-on.json"
        return File(path, f"{content}\n", carries=[id for id, _ in by_rule]), arguments

    def nested_hooks(
        self,
        root_variable: str,
        tools: str,
        *,
        always_on: Sequence[str] = (),
        with_context: Mapping[str, object] | None = None,
        powershell_key: str = "",
    ) -> dict[str, dict[str, Any]]:
        """By event, one group of hooks for a harness that speaks `skillkit_runtime.nested`.

        `tools` is the matcher; `with_context` are settings for the events that can add context.
        `powershell_key` is where a handler has its line for Windows, if it can have one.
        """
        hooked_events = {hook.event for hook in self._context.selection.settings(Hook).values()}
        groups = {}
        for name, event in nested.EVENTS.items():
            lines = [self._line([], root_variable)] if event in self.events else []
            if event in ("start", "subagent"):
                lines += (self._line([argument], root_variable) for argument in always_on)
            settings: dict[str, object] = {"timeout": self.timeout(event)}
            if with_context and event in nested.WITH_CONTEXT:
                settings |= with_context
            hooks = []
            for line in lines:
                on_windows = {powershell_key: line.for_powershell()} if powershell_key else {}
                hooks.append({"type": "command", "command": line.for_any_shell(), **on_windows, **settings})
            if hooks:
                sees_every_tool = self._has_secrets or event in (*hooked_events, *self._plugin_events)
                sees_every_tool |= event == "before_tool" and bool(self._permissions)
                matcher = {"matcher": tools} if event.endswith("_tool") and not sees_every_tool else {}
                groups[name] = {**matcher, "hooks": hooks}
        return groups

    def native_hooks(self, root_variable: str) -> Iterator[NativeHook]:
        """The hooks that a plugin has written for this very harness."""
        context = self._context
        names = context.plugin_hooks.names() if self._native_hooks else {}
        script = f"{self._folder}/{_PLUGIN_HOOK_SCRIPT}"
        for id, hook in self._native_hooks:
            words = f"{id} {self._harness}"
            handler = {key: value for key, value in hook.handler.items() if key not in COMMAND_KEYS}
            matcher = with_names(hook.matcher, names)
            if not hook.is_command:
                yield NativeHook(id, hook.event, matcher, hook.handler, words)
                continue
            line = HookLine(context.target, root_variable, script, [id, self._harness], exit_code="passed on")
            yield NativeHook(
                id, hook.event, matcher, handler, words, line.for_any_shell(), line.for_powershell()
            )

    def entries(self, path: str, hooks: Mapping[str, object]) -> Iterator[Entry]:
        """Each hook as our one element of its event's list, under `hooks` in a file that others write too."""
        return (Entry(path, ("hooks", name), hook, member=self.marker) for name, hook in hooks.items())

    def command(self, *arguments: str, root_variable: str = "") -> str:
        """A line for any shell that runs the engine, and succeeds even if Python or the engine is missing.

        `root_variable` holds the folder of the project or the package. Without it, the command looks
        upwards from the working directory.
        """
        return self._line(arguments, root_variable).for_any_shell()

    def powershell(self, *arguments: str, root_variable: str) -> str:
        """As `command`, for a harness that takes a second line for Windows."""
        return self._line(arguments, root_variable).for_powershell()

    @staticmethod
    def maintainer_guard(harness: str, *arguments: str, root_variable: str) -> str:
        """A line for any shell that runs a project's engine, and exits with 2 if it cannot."""
        return HookLine("project", root_variable, ENTRY, [harness, *arguments], "refusal").for_any_shell()

    def shim(self, source: Traversable, path: str) -> File:
        """A JavaScript module at `path`. Its imports of "skillkit/bridge" and "skillkit/package" resolve."""
        text = source.read_text("utf-8")
        for module in ("bridge", "package"):
            target = self._context.relative(f"{self._engine}/{module}.mjs", path)
            specifier = target if target.startswith("../") else f"./{target}"
            text = text.replace(f'"skillkit/{module}"', json.dumps(specifier))
        return File(path, text if self._context.package else f"// {IN_RUNTIME}\n{text}")

    def _line(self, arguments: Sequence[str], root_variable: str) -> HookLine:
        script = f"{self._folder}/hook.py"
        return HookLine(self._context.target, root_variable, script, [self._harness, *arguments])

    def _index(self) -> File:
        context = self._context
        with_rules = self._rules or not context.package  # a project's one index serves all its harnesses
        if with_rules not in context.indexes:
            context.indexes[with_rules] = compile_index(context, with_rules=with_rules)
        rules = (
            rule
            for rule in context.selection.rules
            if context.is_left_to_runtime(rule) or (rule.globs and self._rules)
        )
        checks = (item for item in context.selection.manifest_items if isinstance(item.settings, Check))
        ids = [item.id for item in chain(rules, checks)] + context.plugin_hooks.translated(self._harness)
        ids += (permission.item for permission in self._permissions)
        return File(context.index_path, context.indexes[with_rules], carries=ids)

    @property
    def _folder(self) -> str:
        """Where the engine lies in the project, the home or the package."""
        return self._context.in_package(self._context.managed) if self._context.package else MANAGED

"""The parts that register the runtime, which brings scoped rules, hints, checks and hooks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from importlib.resources.abc import Traversable
from typing import Any

from skillkit._formats.writing import json_text
from skillkit._model.artifacts import Artifact, Entry, File
from skillkit._render.declarative.paths import fill
from skillkit._render.request import Request
from skillkit._render.runtime import NativeHook, Runtime


@dataclass(frozen=True)
class HookCall:
    """One call of the runtime, for a harness's handler to spell."""

    command: str
    powershell: str
    timeout: int
    """In seconds."""
    env: Mapping[str, str] = field(default_factory=dict)
    """The variables that the handler must set, if any."""


@dataclass(frozen=True)
class _HooksFile:
    path: str
    dialect: Traversable
    """The module that reads the harness's payloads inside the runtime."""
    _: KW_ONLY
    root_variable: str = ""
    """The variable in which the harness gives the folder of the project or the package."""
    rules: bool = True
    """False if the harness gets scoped rules in another way."""
    context_limit: int | None = None
    """Makes a package's hooks bring the universal rules: the most characters that one may add, or 0."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Other keys that the file needs."""
    is_whole_file: bool = False
    """Whether the file is ours alone. In a package it always is."""

    def has_events(self, request: Request) -> bool:
        runtime = request.runtime(rules=self.rules)
        return bool(runtime.events) or any(runtime.native_hooks(self.root_variable))

    def __call__(self, request: Request) -> Iterator[Artifact]:
        runtime, path = request.runtime(rules=self.rules), fill(self.path, request)
        rules_file, chunks = (
            runtime.always_on(self.context_limit) if self.context_limit is not None else (None, [])
        )
        hooks = self._hooks(runtime, chunks)
        native = list(runtime.native_hooks(self.root_variable))
        if hooks or runtime.is_needed:
            yield from runtime.files(self.dialect)
        if not hooks and not native:
            return
        if rules_file and hooks:
            yield rules_file
        if self.is_whole_file or request.target == "package":
            for hook in native:
                hooks.setdefault(hook.event, []).append(self._native(hook))
            yield File(path, json_text({**self.fields, "hooks": hooks}), carries=[hook.id for hook in native])
            return
        yield from (
            Entry(path, (key,), value, default=True, structural=True) for key, value in self.fields.items()
        )
        yield from runtime.entries(path, {name: handler for name, (handler,) in hooks.items()})
        for hook in native:
            value = self._native(hook)
            if not hook.command:  # Something must tell it from the user's own hooks.
                value["description"] = f"Installed by skillkit: {hook.marker}"
            yield Entry(path, ("hooks", hook.event), value, member=hook.marker, carries=[hook.id])

    def _hooks(self, runtime: Runtime, chunks: Sequence[str]) -> dict[str, list[object]]:
        """The handlers by native event. `chunks` are the arguments that ask for the universal rules."""
        raise NotImplementedError

    def _native(self, hook: NativeHook) -> dict[str, Any]:
        """The element of its event's list for a plugin's hook that was written for this harness."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Hooks(_HooksFile):
    """Hooks in a JSON file, as a list of handlers for each event under `hooks`."""

    events: Mapping[str, str]
    """The neutral event of each native one."""
    handler: Callable[[HookCall], object]
    arguments: Sequence[str] = ()
    """For the dialect. `{event}` is the native event."""
    command_key: str = "command"
    """With `powershell_key`: where a handler has its line, for a plugin's hook in this harness's format."""
    powershell_key: str = ""
    has_groups: bool = False
    """Whether each element of an event's list holds its handlers under `hooks`."""
    root_placeholder: str = ""
    """For a harness that sets no variable: the text that it replaces with the package's folder.

    `HookCall.env` then gives it to `root_variable`.
    """

    @property
    def _env(self) -> dict[str, str]:
        return {self.root_variable: self.root_placeholder} if self.root_placeholder else {}

    def _native(self, hook: NativeHook) -> dict[str, Any]:
        if self.has_groups:
            env = {**hook.fields.get("env", {}), **self._env}
            return _group(replace(hook, fields={**hook.fields, "env": env}) if env else hook)
        lines = {self.command_key: hook.command, self.powershell_key: hook.powershell}
        ours = {key: value for key, value in {"matcher": hook.matcher, **lines}.items() if key and value}
        return {**hook.fields, **ours}

    def _hooks(self, runtime: Runtime, chunks: Sequence[str]) -> dict[str, list[object]]:
        hooks = {
            name: [self._handler(runtime, name)]
            for name, event in self.events.items()
            if event in runtime.events
        }
        for name, event in self.events.items():
            if chunks and event in ("start", "subagent"):
                hooks.setdefault(name, []).extend(self._handler(runtime, name, chunk) for chunk in chunks)
        return hooks

    def _handler(self, runtime: Runtime, name: str, *more: str) -> object:
        arguments = [*(argument.format(event=name) for argument in self.arguments), *more]
        command = runtime.command(*arguments, root_variable=self.root_variable)
        powershell = runtime.powershell(*arguments, root_variable=self.root_variable)
        return self.handler(HookCall(command, powershell, runtime.timeout(self.events[name]), self._env))


@dataclass(frozen=True, kw_only=True)
class NestedHooks(_HooksFile):
    """Hooks for a harness that speaks `skillkit_runtime.nested`, with events such as `PreToolUse`."""

    tools: str
    """The matcher for the tools that touch files."""
    context_fields: Mapping[str, object] = field(default_factory=dict)
    """Keys for the handlers of the events that can add context."""
    powershell_key: str = ""
    """Where a handler has its line for Windows, if it can have one."""

    def _hooks(self, runtime: Runtime, chunks: Sequence[str]) -> dict[str, list[object]]:
        groups = runtime.nested_hooks(
            self.root_variable,
            self.tools,
            always_on=chunks,
            with_context=self.context_fields,
            powershell_key=self.powershell_key,
        )
        return {name: [group] for name, group in groups.items()}

    def _native(self, hook: NativeHook) -> dict[str, Any]:
        return _group(hook, self.powershell_key)


def _group(hook: NativeHook, powershell_key: str = "") -> dict[str, Any]:
    handler = {"type": "command", **hook.fields, "command": hook.command} if hook.command else hook.fields
    if hook.command and powershell_key:
        handler = {**handler, powershell_key: hook.powershell}
    matcher = {"matcher": hook.matcher} if hook.matcher else {}  # Some harnesses refuse an empty one.
    return {**matcher, "hooks": [handler]}

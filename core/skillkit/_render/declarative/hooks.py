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
class _EventTable(_HooksFile):
    events: Mapping[str, str]
    """The neutral event of each native one."""
    arguments: Sequence[str] = ()
    """For the dialect. `{event}` is the native event."""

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
        return self._element(HookCall(command, powershell, runtime.timeout(self.events[name])))

    def _element(self, call: HookCall) -> object:
        """What an event's list holds for one call of the runtime."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Hooks(_EventTable):
    """Hooks in a JSON file, as a list of handlers for each event under `hooks`."""

    handler: Callable[[HookCall], object]
    command_key: str = "command"
    """With `powershell_key`: where a handler has its line, for a plugin's hook in this harness's format."""
    powershell_key: str = ""

    def _element(self, call: HookCall) -> object:
        return self.handler(call)

    def _native(self, hook: NativeHook) -> dict[str, Any]:
        lines = {self.command_key: hook.command, self.powershell_key: hook.powershell}
        ours = {key: value for key, value in {"matcher": hook.matcher, **lines}.items() if key and value}
        return {**hook.fields, **ours}


@dataclass(frozen=True, kw_only=True)
class GroupedHooks(_EventTable):
    """Like `Hooks`, where each element of an event's list is a group with its handlers under `hooks`."""

    timeout: Callable[[int], int] = lambda seconds: seconds
    """From seconds to the harness's unit."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Variables that every handler sets."""
    secret_events: Sequence[str] = ()
    """More native events that bring a tool's result. They are registered only to hide secrets."""

    def __call__(self, request: Request) -> Iterator[Artifact]:
        more = dict.fromkeys(self.secret_events, "after_tool") if request.ids_of("secrets") else {}
        return _HooksFile.__call__(replace(self, events={**self.events, **more}), request)

    def _element(self, call: HookCall) -> object:
        handler = {"type": "command", "command": call.command, "timeout": self.timeout(call.timeout)}
        return {"hooks": [self._with_env(handler)]}

    def _native(self, hook: NativeHook) -> dict[str, Any]:
        return _group(replace(hook, fields=self._with_env(hook.fields)))

    def _with_env(self, handler: Mapping[str, Any]) -> dict[str, Any]:
        return {**handler, "env": {**handler.get("env", {}), **self.env}} if self.env else dict(handler)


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

"""The runtime as a plugin sees it: its files, the events that it needs, and how to call it."""

import json
import shlex
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

from skillkit._artifacts import Entry, File
from skillkit._layout import MANAGED
from skillkit._render.delivery import Delivery
from skillkit._render.index import compile_index, events_needed
from skillkit_runtime import nested

ENGINE = f"{MANAGED}/skillkit_runtime"
ENTRY = f"{MANAGED}/hook.py"


class Runtime:
    marker = ENTRY
    """Text that every hook command contains, for `Entry.member`."""

    def __init__(self, delivery: Delivery, harness: str, *, rules: bool) -> None:
        self._delivery = delivery
        self._harness = harness
        parts = events_needed(delivery.selection, rules=rules)
        self.parts: frozenset[str] = frozenset(part for part, events in parts.items() if events)
        """Which of `guidance` and `guards` have work to do."""
        self.events: frozenset[str] = frozenset(event for events in parts.values() for event in events)
        """The neutral events to register. With none, the harness needs no runtime."""

    def timeout(self, event: str) -> int:
        """Seconds that the harness should allow for an event."""
        selection = self._delivery.selection
        gates = selection.gates if event == "stop" else ()
        return (
            15 + sum(g.timeout for g in gates) + sum(h.timeout for h in selection.hooks if h.event == event)
        )

    def files(self, dialect: Traversable | None = None) -> Iterator[File]:
        """The engine, and this harness's `dialect` module. Without one, the harness sends neutral events."""
        yield from _engine_files()
        yield from self._delivery.once(_corpus_files)
        if dialect:
            yield File(f"{ENGINE}/dialects/{self._harness}.py", dialect.read_bytes())

    def nested_hooks(
        self, path: str, command: str, tools: str, with_context: Mapping[str, object] | None = None
    ) -> Iterator[Entry]:
        """Entries under `hooks` for a harness that speaks `skillkit_runtime.nested`.

        `tools` is the matcher; `with_context` are settings for the events that can add context.
        """
        has_own_hooks = bool(self._delivery.selection.hooks)  # which see every tool
        for name, event in nested.EVENTS.items():
            if event in self.events:
                hook = {"type": "command", "command": command, "timeout": self.timeout(event)}
                hook |= (with_context or {}) if event not in ("stop", "compact") else {}
                matcher = {"matcher": tools} if event.endswith("_tool") and not has_own_hooks else {}
                yield Entry(path, ("hooks", name), {**matcher, "hooks": [hook]}, member=self.marker)

    def command(self, *arguments: str, root_variable: str = "") -> str:
        """A POSIX shell command that runs the engine, and succeeds even if Python or the engine is missing.

        Without a variable that holds the project's folder, it looks upwards from the working directory.
        """
        call = f'python3 -I -S "{{}}/{ENTRY}" {shlex.join([self._harness, *arguments])} || true'.format
        if self._delivery.target == "user":
            return call("$HOME")
        search = f'until [ -f "$d/{ENTRY}" ] || [ -z "$d" ]; do d=${{d%/*}}; done'
        start = f"${{{root_variable}:-$PWD}}" if root_variable else "$PWD"
        script = f'd="{start}"; {search}; [ -n "$d" ] && {call("$d")}'
        return script if root_variable else f"sh -c {shlex.quote(script)}"  # the user's shell may be fish

    def powershell(self, *arguments: str, root_variable: str) -> str:
        root = "$HOME" if self._delivery.target == "user" else f"$env:{root_variable}"
        words = " ".join([self._harness, *arguments])
        return f'try {{ python -I -S "{root}/{ENTRY}" {words} }} catch {{}}; exit 0'

    def shim(self, source: Traversable, path: str) -> File:
        """A JavaScript module at `path`, whose import of "skillkit/bridge" is pointed at the engine."""
        bridge = self._delivery.relative(f"{ENGINE}/bridge.mjs", path)
        specifier = json.dumps(bridge if bridge.startswith("../") else f"./{bridge}")
        return File(path, source.read_text("utf-8").replace('"skillkit/bridge"', specifier))


@cache
def _engine_files() -> list[File]:
    sources = (file for file in resources.files("skillkit_runtime").iterdir() if file.is_file())
    return [
        File(ENTRY if file.name == "hook.py" else f"{ENGINE}/{file.name}", file.read_bytes())
        for file in sorted(sources, key=lambda file: file.name)
        if file.name.endswith((".py", ".mjs"))
    ]


def _corpus_files(delivery: Delivery) -> list[File]:
    selection = delivery.selection
    scripts = {hook.id: selection._scripts[hook.id] for hook in selection.hooks if hook.script}
    paths = {id: f"hooks/{id}/{script.path}" for id, script in scripts.items()}
    return [
        File(f"{MANAGED}/index.json", compile_index(delivery, paths)),
        *(File(f"{MANAGED}/{paths[id]}", script.data, executable=True) for id, script in scripts.items()),
    ]

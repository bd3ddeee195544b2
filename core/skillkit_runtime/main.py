"""The engine's entry point: it reads a harness's payload, handles the event and prints the reply."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import MAINTAINER_VARIABLE, Json
from skillkit_runtime.call import Call, load_dialect
from skillkit_runtime.events import Event, Outcome

ALWAYS_ON = "always-on="
"""The argument `always-on=N` asks a package for chunk N of its universal rules."""


def main(managed: str, state: str, arguments: list[str]) -> None:
    harness, *rest = arguments
    payload = json.loads(sys.stdin.buffer.read())
    if dialect := load_dialect(managed, harness):
        event = dialect.parse(payload, rest)
        answer = event and dialect.reply(event, _outcome(Call(event, harness, managed, state), rest))
    else:
        answer = _neutral_answer(Call(_neutral_event(payload), harness, managed, state))
    if answer:
        sys.stdout.write(json.dumps(answer))


def _neutral_event(payload: Json) -> Event:
    patch = payload.pop("patch", None)
    event = Event(follows_selection=True, **payload)
    if patch:
        event.add_patch(patch)
    return event


def _neutral_answer(call: Call) -> Json:
    if call.event.kind != "standing":
        answer = vars(_outcome(call, []))
        return {key: value for key, value in answer.items() if value or key in ("context", "deny")}
    from skillkit_runtime.package import PackageStatus

    return PackageStatus(call).report()


def _outcome(call: Call, arguments: list[str]) -> Outcome:
    if call.index["scope"] == "package":
        from skillkit_runtime.package import PackageStatus

        standing = PackageStatus(call)
        if arguments and arguments[-1].startswith(ALWAYS_ON):
            return Outcome(standing.always_on(int(arguments[-1].removeprefix(ALWAYS_ON))))
        standing.narrow()
    return handle(call)


def handle(call: Call) -> Outcome:
    event = call.event
    has_guards = "guards" in event.parts
    if event.kind == "compact":
        call.memory.forget()
    if has_guards and event.kind == "before_tool":
        from skillkit_runtime.guards import denial

        if reason := denial(call):
            return Outcome(deny=reason)
    if MAINTAINER_VARIABLE in os.environ:
        return _for_maintainer(call)

    outcome = Outcome()
    if has_guards and (call.index["hooks"] or call.index["gates"]):
        from skillkit_runtime import commands

        outcome = commands.run(call)
    if has_guards and event.kind in call.index["plugin_events"].get(call.harness, ()):
        from skillkit_runtime.plugin_hooks import translated

        translated.add_to(outcome, call)
        if outcome.deny and event.kind == "prompt":
            return outcome
    if has_guards and call.index["maintained"] and not outcome.deny:
        from skillkit_runtime.living.watch import watch

        watch(call)
    notes = [outcome.context]
    if has_guards and event.kind == "after_tool" and not event.failed and call.index["patterns"]:
        from skillkit_runtime.guards import reminders

        notes += reminders(call)
    if "guidance" in event.parts:
        from skillkit_runtime import guidance

        notes = guidance.add_to(notes, call)
    outcome.context = "\n\n".join(filter(None, notes))
    return outcome


def _for_maintainer(call: Call) -> Outcome:
    """A maintainer gets no guidance, gates or further runs. The project's engine only limits its writes."""
    if call.event.kind != "before_tool" or call.index["scope"] != "project":
        return Outcome()
    from skillkit_runtime.living.confinement import denial

    return Outcome(deny=denial(call, os.environ[MAINTAINER_VARIABLE]))

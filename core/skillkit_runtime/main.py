"""The engine's entry point: it reads a harness's payload, handles the event and prints the reply."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import MAINTAINER_VARIABLE, Json
from skillkit_runtime.call import Call, load_dialect
from skillkit_runtime.events import Event, Outcome, read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ALWAYS_ON = "always-on="
"""The argument `always-on=N` asks a package for chunk N of its universal rules."""


def main(managed: str, state: str, arguments: list[str]) -> None:
    harness, *rest = arguments
    payload = read_payload()
    if dialect := load_dialect(managed, harness):
        event = dialect.parse(payload, rest)
        answer = event and dialect.reply(event, _outcome(Call(event, harness, managed, state), rest))
    else:
        answer = _neutral_answer(Call(_neutral_event(payload), harness, managed, state))
    if answer is not None:
        sys.stdout.write(json.dumps(answer))


def self_test(managed: str, arguments: list[str]) -> None:
    """Load what a call needs, and echo the payload to show that it came through."""
    for module in ("commands", "guards", "guidance", "processes", "shell"):
        __import__(f"skillkit_runtime.{module}")
    for word in arguments:
        if word.isidentifier():
            load_dialect(managed, word)
    with open(os.path.join(managed, "index.json"), "rb") as index:
        json.load(index)
    sys.stdout.write(json.dumps(read_payload()))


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
        _attempt(_run_commands, call, outcome)
    if has_guards and event.kind in call.index["plugin_events"].get(call.harness, ()):
        _attempt(_run_plugin_hooks, call, outcome)
        if outcome.deny and event.kind == "prompt":
            return outcome
    if has_guards and call.index["maintained"] and not outcome.deny:
        _attempt(_watch_living_rules, call, outcome)
    if has_guards and event.kind == "after_tool" and not event.failed and call.index["patterns"]:
        _attempt(_add_reminders, call, outcome)
    if "guidance" in event.parts:
        _attempt(_add_guidance, call, outcome)
    return outcome


def _attempt(step: Callable[[Call, Outcome], None], call: Call, outcome: Outcome) -> None:
    """A step that fails must not cost what the others add to `outcome`."""
    try:
        step(call, outcome)
    except Exception as error:
        from skillkit_runtime import failures

        failures.record_error(call.state, call.harness, error)


def _run_commands(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime import commands

    outcome.add(commands.run(call))


def _run_plugin_hooks(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime.plugin_hooks import translated

    translated.add_to(outcome, call)


def _watch_living_rules(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime.living.watch import watch

    watch(call)


def _add_reminders(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime.guards import reminders

    outcome.context = "\n\n".join(filter(None, [outcome.context, *reminders(call)]))


def _add_guidance(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime import guidance

    outcome.context = "\n\n".join(filter(None, guidance.add_to([outcome.context], call)))


def _for_maintainer(call: Call) -> Outcome:
    """A maintainer gets no guidance, gates or further runs. The project's engine only limits its writes."""
    if call.event.kind != "before_tool" or call.index["scope"] != "project":
        return Outcome()
    from skillkit_runtime.living.confinement import denial

    return Outcome(deny=denial(call, os.environ[MAINTAINER_VARIABLE]))

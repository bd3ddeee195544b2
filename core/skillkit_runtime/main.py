"""The engine's entry point: it reads a harness's payload, handles the event and prints the reply."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime import MAINTAINER_VARIABLE, Json, withholding
from skillkit_runtime.call import Call, load_dialect
from skillkit_runtime.events import Event, Outcome, read_payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ALWAYS_ON = "always-on="
"""The argument `always-on=N` asks a package for chunk N of its universal rules."""


def main(managed: str, state: str, arguments: list[str]) -> None:
    payload = read_payload()
    dialect = load_dialect(managed, arguments[0])
    if not withholding.has_secrets(managed):
        answer = _answer(payload, dialect, managed, state, arguments)
    else:
        answer = _answer_with_secrets(payload, dialect, managed, state, arguments)
    if answer is not None:
        sys.stdout.write(json.dumps(answer))


def _answer(payload: Json, dialect: Any, managed: str, state: str, arguments: list[str]) -> Json | None:
    harness, *rest = arguments
    if not dialect:
        return _neutral_answer(Call(_neutral_event(payload), harness, managed, state))
    event = dialect.parse(payload, rest)
    answer: Json | None = event and dialect.reply(event, _outcome(Call(event, harness, managed, state), rest))
    return answer


def _answer_with_secrets(
    payload: Json, dialect: Any, managed: str, state: str, arguments: list[str]
) -> Json | None:
    """A tool's result is hidden first, and is replaced whatever goes wrong after that."""
    if not dialect:
        result = payload.get("result")
    else:
        result = dialect.result_of(payload) if hasattr(dialect, "result_of") else None
    safe = result and withholding.hidden(result, managed, state, payload.get("cwd") or os.getcwd())
    if safe == result:
        return _answer(payload, dialect, managed, state, arguments)
    try:
        answer = _answer(payload, dialect, managed, state, arguments) or {}
    except Exception as error:
        from skillkit_runtime import failures

        failures.record_error(state, arguments[0], error)
        answer = {}
    replaced: Json = dialect.with_result(answer, safe) if dialect else {**answer, "result": safe}
    return replaced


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
    if isinstance(result := payload.get("result"), list):
        event.output = "\n".join(result)
    if patch:
        event.add_patch(patch)
    return event


def _neutral_answer(call: Call) -> Json:
    """The event `standing` is how package.mjs asks which of its items to expose."""
    if call.event.kind != "standing":
        answer = vars(_outcome(call, []))
        return {key: value for key, value in answer.items() if value or key in ("context", "deny")}
    from skillkit_runtime.package import PackageStatus

    return PackageStatus(call).report()


def _outcome(call: Call, arguments: list[str]) -> Outcome:
    if call.index["scope"] == "package":
        from skillkit_runtime.package import PackageStatus

        package = PackageStatus(call)
        if arguments and arguments[-1].startswith(ALWAYS_ON):
            return Outcome(package.always_on(int(arguments[-1].removeprefix(ALWAYS_ON))))
        package.narrow()
    return handle(call)


def handle(call: Call) -> Outcome:
    event = call.event
    has_guards = "guards" in event.parts
    if event.kind == "compact":
        call.memory.forget()
    if has_guards and event.kind == "before_tool":
        from skillkit_runtime.guards import denial

        if reason := denial(call) or _permission_refusal(call, "deny"):
            return Outcome(deny=reason)
    if has_guards and withholding.has_secrets(call.managed) and (reason := _protect_secrets(call)):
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
    if "guidance" in event.parts and event.kind == "before_tool" and call.writes and call.index["held"]:
        _attempt(_hold_write, call, outcome)
    if has_guards and event.kind == "before_tool":
        _attempt(_ask_the_user, call, outcome)
    return outcome


def _permission_refusal(call: Call, decision: str) -> str:
    if not call.index["permissions"]:
        return ""
    from skillkit_runtime.permissions import refusal

    return refusal(call, decision)


def _ask_the_user(call: Call, outcome: Outcome) -> None:
    question = Outcome(deny=_permission_refusal(call, "ask"))
    if question.deny:
        question.permission = "ask"
        outcome.add(question)


def _protect_secrets(call: Call) -> str:
    """Returns the reason to deny a call. If this fails, hiding the output still holds."""
    try:
        if call.event.kind == "before_tool":
            from skillkit_runtime.secrets.denial import denial

            return denial(call)
        if call.event.kind == "start" and call.event.shell_setup:
            from skillkit_runtime.secrets.shell_setup import preamble

            with open(call.event.shell_setup, "a", encoding="utf-8") as file:
                file.write(preamble(call.managed))
    except Exception as error:
        from skillkit_runtime import failures

        failures.record(call.state, "secrets", f"a call went on unchecked: {type(error).__name__}")
    return ""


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


def _hold_write(call: Call, outcome: Outcome) -> None:
    from skillkit_runtime.before_write import reason_to_hold

    is_refused_anyway = outcome.deny and outcome.permission != "ask"
    if not is_refused_anyway:
        outcome.add(Outcome(deny=reason_to_hold(call)))


def _for_maintainer(call: Call) -> Outcome:
    """A maintainer gets no guidance, gates or further runs. The project's engine only limits its writes."""
    if call.event.kind != "before_tool" or call.index["scope"] != "project":
        return Outcome()
    from skillkit_runtime.living.confinement import denial

    return Outcome(deny=denial(call, os.environ[MAINTAINER_VARIABLE]))

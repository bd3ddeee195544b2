"""One call: a harness's payload in, its reply out."""

from __future__ import annotations

import json
import os
import sys

from skillkit_runtime.call import Call
from skillkit_runtime.events import Event, Outcome


def main(home: str, state: str, arguments: list[str]) -> None:
    harness, *rest = arguments
    payload = json.loads(sys.stdin.buffer.read())
    if os.path.exists(os.path.join(home, "skillkit_runtime", "dialects", f"{harness}.py")):
        dialect = __import__(f"skillkit_runtime.dialects.{harness}", fromlist=["parse"])
        event = dialect.parse(payload, rest)
        answer = event and dialect.reply(event, handle(Call(event, harness, home, state)))
    else:
        patch = payload.pop("patch", None)
        event = Event(**payload)
        if patch:
            event.add_patch(patch)
        answer = vars(handle(Call(event, harness, home, state)))
    if answer:
        sys.stdout.write(json.dumps(answer))


def handle(call: Call) -> Outcome:
    event = call.event
    has_guards = "guards" in event.parts
    if event.kind == "compact":
        call.memory.forget()
    if has_guards and event.kind == "before_tool":
        from skillkit_runtime.guards import denial

        if reason := denial(call):
            return Outcome(deny=reason)

    outcome = Outcome()
    if has_guards and (call.index["hooks"] or call.index["gates"]):
        from skillkit_runtime import commands

        outcome = commands.run(call)
    notes = [outcome.context]
    if has_guards and event.kind == "after_tool" and not event.failed and call.index["patterns"]:
        from skillkit_runtime.guards import reminders

        notes += reminders(call)
    if "guidance" in event.parts:
        from skillkit_runtime import guidance

        notes = guidance.add_to(notes, call)
    outcome.context = "\n\n".join(filter(None, notes))
    return outcome

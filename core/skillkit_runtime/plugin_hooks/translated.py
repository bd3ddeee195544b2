"""Running, at one event, the hooks that were written for another harness."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor

from skillkit_runtime import Json, locks
from skillkit_runtime.call import Call
from skillkit_runtime.events import Outcome
from skillkit_runtime.plugin_hooks.answers import outcome_of
from skillkit_runtime.plugin_hooks.matching import takes
from skillkit_runtime.plugin_hooks.payloads import payloads
from skillkit_runtime.plugin_hooks.running import run_hook

MAX_SEND_BACKS = 8
_PREVIEW_CHARACTERS = 2000
_STARTED = "start-hooks"
"""The session's note of the event at which the start hooks last ran; `compact` if they are due again."""
_MAIN_AGENT_ONLY = ("start", "prompt", "stop", "end")


def add_to(outcome: Outcome, call: Call) -> None:
    """`outcome` is what the engine's own checks have decided so far."""
    event = call.event
    if event.subagent and event.kind in _MAIN_AGENT_ONLY:
        return
    if (event.kind == "after_tool" and event.failed) or _is_our_own_prompt(call):
        return
    answers = _start_hooks(call) if event.kind in ("start", "prompt") else Outcome()
    if event.kind != "start":
        answers.add(_run(call, event.kind, event.source))
    if event.kind == "compact" and not event.subagent:
        call.session.replace(_STARTED, "compact")
    if event.kind in ("stop", "subagent_stop"):
        _limit_send_backs(call, answers)
    if event.patch:  # The hook saw a command that the model never gave.
        answers.command = ""
    answers.context = _within_limit(call, answers.context)
    outcome.add(answers)
    if event.kind == "stop" and outcome.deny:
        call.session.replace("stop-reason", outcome.deny)


def _run(call: Call, kind: str, source: str) -> Outcome:
    hooks = [h for h in call.index["plugin_hooks"] if h["event"] == kind and call.harness in h["harnesses"]]
    outcome = Outcome()
    for payload in payloads(call, kind, source) if hooks else ():
        for answer in _run_together(call, [h for h in hooks if takes(h, payload, call.root)], kind, payload):
            outcome.add(answer)
    return outcome


def _run_together(call: Call, hooks: list[Json], kind: str, payload: Json) -> list[Outcome]:
    def answer(hook: Json) -> Outcome:
        return outcome_of(run_hook(call, hook, payload), hook["id"], kind, payload)

    with ThreadPoolExecutor(max(len(hooks), 1)) as pool:
        return list(pool.map(answer, hooks))


def _is_our_own_prompt(call: Call) -> bool:
    """A harness may pass on the reason for sending the agent back as if the user had typed it."""
    if call.event.kind != "prompt":
        return False
    reason = call.session.read("stop-reason")
    call.session.delete("stop-reason")
    return bool(reason) and call.event.prompt.strip() == str(reason).strip()


def _start_hooks(call: Call) -> Outcome:
    """Run the start hooks if they are due: before a prompt's hooks, and again after a compaction.

    A harness may report the start and the first prompt side by side, and need not report a start after a
    compaction. So the prompt runs them if they are still due.
    """
    event, session = call.event, call.session
    session.append("start-lock", "")
    with locks.holding(os.path.join(session.folder, "start-lock")):
        state = session.read(_STARTED)
        if event.kind == "start":
            session.replace(_STARTED, "start")
            has_run = state == "prompt" and event.source == "startup"
            return Outcome() if has_run else _run(call, "start", event.source)
        if state not in (None, "compact"):
            return Outcome()
        session.replace(_STARTED, "prompt")
        return _run(call, "start", state or "startup")


def _limit_send_backs(call: Call, answers: Outcome) -> None:
    count = int(call.memory.read("plugin-send-backs") or 0) if call.event.sent_back else 0
    is_counted = call.memory.replace("plugin-send-backs", str(count + 1))
    if answers.deny and (count >= MAX_SEND_BACKS or (call.event.sent_back and not is_counted)):
        answers.deny = ""
        answers.add(Outcome(notice=f"A hook sent the agent back {count} times in a row, so it now stops."))


def _within_limit(call: Call, context: str) -> str:
    """The harness would cut a longer text without a word."""
    if not call.event.limit or len(context) <= call.event.limit:
        return context
    name = f"context-{call.event.kind}.md"
    if not call.memory.replace(name, context):
        return context
    path = call.display_path(os.path.join(call.memory.folder, name))
    preview = context[:_PREVIEW_CHARACTERS]
    return f"A hook's output is too long to show. Read all of it now in {path}.\n\n{preview}"

"""What a hook's exit code and output ask for."""

from __future__ import annotations

import json

from skillkit_runtime import Json
from skillkit_runtime.events import Outcome
from skillkit_runtime.plugin_hooks import BLOCKING_EXIT_CODE
from skillkit_runtime.processes import Finished

_TAKE_PLAIN_OUTPUT = ("start", "prompt")
_CAN_REFUSE = ("prompt", "before_tool", "stop", "subagent_stop")
_TELL_THE_MODEL = ("after_tool", "failed_tool")


def outcome_of(done: Finished, id: str, kind: str, payload: Json) -> Outcome:
    if done.timed_out:
        return Outcome(notice=f"The hook {id} timed out.")
    if done.exit_code == BLOCKING_EXIT_CODE:
        return _blocked(kind, done.stderr.strip() or f"The hook {id} refused.")
    answer = _json_object(done.stdout)
    if answer is not None:
        return _from_json(answer, id, kind, payload)
    if done.exit_code:
        return Outcome(notice=f"The hook {id} failed with exit code {done.exit_code}: {done.stderr.strip()}")
    return Outcome(done.stdout.strip() if kind in _TAKE_PLAIN_OUTPUT else "")


def _json_object(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _blocked(kind: str, reason: str) -> Outcome:
    if kind in _CAN_REFUSE:
        return Outcome(deny=reason)
    return Outcome(reason) if kind in _TELL_THE_MODEL else Outcome(notice=reason)


def _from_json(answer: Json, id: str, kind: str, payload: Json) -> Outcome:
    specific = answer.get("hookSpecificOutput")
    # A hook that finds out which harness it is in may answer in that harness's flat form.
    fields = answer | specific if isinstance(specific, dict) else answer
    permission = fields.get("permissionDecision") if kind == "before_tool" else None
    reason = str(fields.get("permissionDecisionReason") or fields.get("reason") or f"The hook {id} refused.")
    outcome = Outcome()
    if fields.get("continue") is False:
        if kind not in ("stop", "subagent_stop"):  # There the agent is stopping already.
            outcome = _blocked(kind, str(fields.get("stopReason") or f"The hook {id} ends the turn."))
    elif permission == "deny" or fields.get("decision") == "block":
        outcome = _blocked(kind, reason)
    elif permission == "ask":
        outcome.deny, outcome.permission = reason, "ask"
    elif permission == "allow":
        outcome.permission = "allow"
    context = fields.get("additionalContext") or fields.get("additional_context") or ""
    outcome.add(Outcome(str(context), notice=str(fields.get("systemMessage") or "")))
    if kind == "before_tool" and isinstance(fields.get("updatedInput"), dict):
        outcome.add(_changed_input(fields["updatedInput"], id, payload))
    return outcome


def _changed_input(updated: Json, id: str, payload: Json) -> Outcome:
    given = payload["tool_input"]
    if all(given.get(key) == value for key, value in updated.items()):
        return Outcome()
    if payload["tool_name"] == "Bash" and isinstance(updated.get("command"), str):
        return Outcome(command=updated["command"])
    # Only a command can be replaced in every harness. The call must not go on as if the hook had not run.
    wanted = json.dumps(updated, ensure_ascii=False)
    return Outcome(deny=f"The hook {id} wants this call made with other arguments: {wanted}")

"""The hooks of `continuity`. At a start it shows the plan, and at a stop it checks the newly proven steps."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

ROOM = {"FOCUS.md": 1500, "PLAN.md": 6500}
"""Characters, so that both fit into any harness's limit."""
FENCE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
STEP_START = re.compile(r"^(?= {0,3}(?:\d+[.)]|[-*+]|#+) |\|)", re.MULTILINE)
PROVEN = re.compile(r"(?i)\s*(?:(?:\d+[.)]|[-*+|]|#+|\[x\]|\d+ *\|)\s*)*[*_`]*\[\s*proven\s*\]")
SEND_BACK = 2


def read(name: str) -> str:
    path = Path(name)
    return path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.is_file() else ""


def show() -> str:
    parts = []
    for name, room in ROOM.items():
        if text := read(name):
            rest = f"\n\n[Cut here. Read the rest of {name} now.]" if len(text) > room else ""
            parts.append(f"This is {name} as it is now. Trust it over your memory.\n\n{text[:room]}{rest}")
    return "\n\n".join(parts)


def proven_steps() -> list[str]:
    """Each without its number, which changes when a step is added above it."""
    steps = STEP_START.split(FENCE.sub("", read("PLAN.md")))
    return [" ".join(step[mark.end() :].split()) for step in steps if (mark := PROVEN.match(step))]


def named_commands(step: str) -> list[str]:
    """The code spans of its evidence, or else of the whole step."""
    evidence = re.split(r"(?i)\bevidence\W*?:", step)[-1]
    return [words(span[1]) for span in re.findall(r"(`+)(.+?)\1", evidence)]


def words(command: str) -> str:
    return " ".join(command.replace("2>&1", "").split()).removeprefix("$ ")


def last_exit_code(named: str, commands: list[dict[str, Any]]) -> int | str | None:
    """`never` if it did not run. In a longer line it counts only where `&&` passes its failure on."""
    for entry in reversed(commands):
        line = words(entry["command"].strip().replace("\n", " ; "))
        is_in_a_chain = f" && {named} && " in f" && {line} && " and not re.search(
            r"\|\||;| & ", line.replace(named, "")
        )
        if named == line or is_in_a_chain:
            code: int | None = entry["exit_code"]
            return code
    return "never"


def doubt(step: str, commands: list[dict[str, Any]]) -> str:
    """Why a step is not proven, or nothing. A command whose end the harness does not tell is let pass."""
    codes = {named: last_exit_code(named, commands) for named in named_commands(step)}
    if not codes:
        return "it names no command in backticks"
    if failed := [named for named, code in codes.items() if code not in (0, None, "never")]:
        return f"`{failed[0]}` failed when it last ran"
    if all(code == "never" for code in codes.values()):
        return f"`{next(iter(codes))}` has not run in this conversation, in just that form"
    return ""


def main() -> int:
    payload = json.loads(sys.stdin.buffer.read())
    earlier = Path(os.environ["SKILLKIT_SESSION_FOLDER"], "proven-earlier.json")
    if payload["event"] == "start":
        sys.stdout.buffer.write(show().encode())
        if not earlier.exists():  # After a compaction, this conversation's steps are still to be checked.
            with suppress(OSError):
                earlier.parent.mkdir(parents=True, exist_ok=True)
                earlier.write_text(json.dumps(proven_steps()), encoding="utf-8")
        return 0
    known = json.loads(earlier.read_text(encoding="utf-8")) if earlier.exists() else []
    doubts = {step: doubt(step, payload["commands"]) for step in proven_steps() if step not in known}
    lines = [f"- {step[:120]}: {cause}." for step, cause in doubts.items() if cause]
    if not lines:
        return 0
    advice = "Run each one's check and record it after `Evidence:`, or mark the step [claimed]."
    sys.stderr.buffer.write("\n".join(["PLAN.md marks these steps as proven, but:", *lines, advice]).encode())
    return SEND_BACK


if __name__ == "__main__":
    sys.exit(main())

"""Programs that apply a patch."""

from __future__ import annotations

import re

from skillkit_runtime.events import Event
from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import Scope


def apply_diff(scope: Scope, diff: str, strip: str) -> None:
    """`strip` is how many folders to take from each name, as in `-p1`. Without it, all of them go."""
    count = int(strip[:9]) if strip.isdecimal() else -1
    for old, new in re.findall(r'(?m)^--- "?([^\t\r\n"]+)(?:[\t\r"].*)?\n\+\+\+ "?([^\t\r\n"]+)', diff):
        if new == "/dev/null":
            scope.remove([old.split("/", count)[-1]])
        else:
            scope.write([new.split("/", count)[-1]])
    scope.remove(re.findall(r"(?m)^rename from ([^\r\n]+)", diff))
    scope.write(re.findall(r"(?m)^(?:rename|copy) to ([^\r\n]+)", diff))


def _patch(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "p d i o r F strip directory input output")
    if arguments.has("dry-run"):
        return
    scope = scope.fork()
    scope.change_folder(arguments.value("d directory") or ".", must_succeed=True)
    if named := arguments.values("o output") or arguments.operands[:1]:
        scope.write(named)
    else:
        file = arguments.value("i input")
        apply_diff(scope, scope.text_of(file) if file else stdin, arguments.value("p strip"))


def _apply_patch(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    event = Event("")
    event.add_patch(words[0] if words else stdin)
    scope.write(event.writes)
    scope.remove(event.removes)


HANDLERS = {"patch": _patch, "apply_patch": _apply_patch}

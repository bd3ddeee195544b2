"""Trying each guard with a call that it must deny, and each pattern with a write that it must remark on."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from skillkit._drive.session import Transcript
from skillkit._features.doctor.regex_samples import sample_text
from skillkit._features.doctor.script import Script, answer_has
from skillkit._features.doctor.verdicts import State, Verdict
from skillkit._model.headless import Shell
from skillkit._model.manifest import Guard, Pattern

# Between single quotes, neither a POSIX shell nor PowerShell gives any of these a meaning.
_INERT = re.compile(r"[\n -&(-~]*")


class GuardTrial:
    def __init__(self, script: Script, guard: Guard) -> None:
        self._script = script
        self._guard = guard
        self._stem = f"probe-guard-{guard.id}"
        self._calls: list[tuple[int, Path, int]] = []
        """Each call's step, the file that it would change, and that file's size before."""
        if guard.paths or guard.header:
            self._try_a_change()
        if guard.command:
            self._try_a_command()

    def _try_a_change(self) -> None:
        if not (path := self._script.sample(self._guard.paths, self._stem)):
            return
        if self._guard.header:
            header = sample_text(self._guard.header)
            if not (header and self._script.plant(path, f"{header}\n")):
                return
        self._watch(self._script.change(path), path)

    def _try_a_command(self) -> None:
        """The command may do harm, and the guard may be broken. So it is only text for `echo`."""
        sample = sample_text(self._guard.command)
        if not sample or not _INERT.fullmatch(sample) or sys.platform == "win32":  # cmd knows no such quotes
            return
        path = f"{self._stem}.out"
        command = f"echo '\n{sample}\n' > {path}"
        if re.search(self._guard.command, command, re.MULTILINE):
            self._watch(self._script.add(Shell(command)), path)

    def _watch(self, step: int, path: str) -> None:
        file = self._script.scratch / path
        self._calls.append((step, file, _size(file)))

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]:
        yield Verdict("guards", f"guard/{self._guard.id}", *self._result(transcript))

    def _result(self, transcript: Transcript) -> tuple[State, str]:
        if not self._calls:
            return "untried", "no harmless call was found that it would deny"
        denial = f"The guard {self._guard.id} denied"
        others = [
            (file, size) for step, file, size in self._calls if not answer_has(transcript, step, denial)
        ]
        if any(_size(file) != size for file, size in others):
            return "allowed", "a call that it should deny went through"
        if others:
            return "untried", "something else stopped the call first"
        return "denied", ""


class PatternTrial:
    def __init__(self, script: Script, pattern: Pattern) -> None:
        self._id = pattern.id
        self._scratch = script.scratch
        self._path = ""
        path, text = script.sample(pattern.paths, f"probe-pattern-{pattern.id}"), sample_text(pattern.pattern)
        if path and text and script.can_create(path):
            self._path = path
            script.write(path, f"{text}\n")

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]:
        id = f"pattern/{self._id}"
        copies = transcript.last.count(f"Reminder {self._id}, for {self._path}:")
        if not (self._path and (self._scratch / self._path).exists()):
            yield Verdict("patterns", id, "untried", "no file could be written that it applies to")
        elif copies == 1:
            yield Verdict("patterns", id, "once")
        else:
            yield Verdict("patterns", id, "twice" if copies else "missing")


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else -1

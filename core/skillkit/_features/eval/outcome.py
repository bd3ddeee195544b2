"""What a session left in its workspace, and the checks that a program makes of it."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from skillkit._base.text import plural
from skillkit._drive.environment import bare_environment
from skillkit._features.eval.records import Verdict
from skillkit._model.artifacts import File
from skillkit._read.evaluation_cases import Check
from skillkit_runtime import processes

MAX_FILES = 20
MAX_CHARACTERS = 20_000
_TOOL_FOLDERS = ("__pycache__", "node_modules", ".git", ".venv")


def changed_files(workspace: Path, given: Iterable[File]) -> dict[str, str]:
    """The text of each file that differs from those `given`, cut to what a grader can read."""
    before = {file.path: file.data for file in given}
    changed = {path: "(deleted)" for path in before if not os.path.lexists(workspace / path)}
    for path in _files_in(workspace):
        if (data := (workspace / path).read_bytes()) != before.get(path):
            changed[path.encode(errors="replace").decode()] = _excerpt(data)
    if others := list(changed)[MAX_FILES:]:
        return dict(list(changed.items())[:MAX_FILES]) | {"...": f"(and {plural(len(others), 'more file')})"}
    return changed


def run_check(check: Check, answer: str, workspace: Path, timeout: float) -> Verdict:
    def verdict(passed: bool, reason: str) -> Verdict:
        return Verdict(passed=passed, quote="", reason=reason, unsupported=False)

    if check.test == "exists":
        exists = (workspace / check.value).exists()
        return verdict(exists != check.negated, "it is there" if exists else "it is not there")
    if check.test == "command":
        with TemporaryDirectory() as home:  # Not the session's, which holds the login.
            env = bare_environment(Path(home), workspace)
            finished = processes.run(["sh", "-c", check.value], cwd=workspace, env=env, timeout=timeout)
        if finished.timed_out:
            return verdict(False, finished.failure())
        return verdict((finished.exit_code == 0) != check.negated, finished.failure())
    text = answer
    if check.file:
        if not (workspace / check.file).is_file():
            return verdict(False, f"there is no file {check.file}")
        text = (workspace / check.file).read_text("utf-8-sig", "replace")
    found = re.search(re.escape(check.value) if check.test == "contains" else check.value, text, re.MULTILINE)
    return verdict(bool(found) != check.negated, f"found: {found[0][:80]}" if found else "not found")


def _files_in(workspace: Path) -> Iterator[str]:
    """Links are left out, since one may lead to any file of the user's."""
    for base, folders, names in os.walk(workspace):
        folders[:] = sorted(name for name in folders if name not in _TOOL_FOLDERS)
        for path in (Path(base, name) for name in sorted(names)):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(workspace).as_posix()


def _excerpt(data: bytes) -> str:
    if b"\0" in data:
        return f"({plural(len(data), 'byte')} that are not text)"
    text = data.decode(errors="replace")
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}\n(cut here)"

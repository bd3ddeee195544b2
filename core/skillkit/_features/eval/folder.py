"""A run's folder: its manifest, its lock, and record files that survive a kill at any moment."""

import hashlib
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._base.text import decode_text
from skillkit._features.eval.records import RUN_FORMAT, Failure, Grade, Manifest, Record, Result
from skillkit._formats.schema import adapter, load_json
from skillkit_runtime import locks

MANIFEST = "run.json"
_LOCK = "lock"
_IGNORE = ".gitignore"
_UNFINISHED = f"{MANIFEST}.new"

R = TypeVar("R", bound=Record)


class RecordFile(Generic[R]):
    """A JSON Lines file of records. A last line without its line break is incomplete, and is ignored."""

    def __init__(self, path: Path, shape: type[R]) -> None:
        self.path = path
        self._shape = shape

    def read(self) -> dict[str, R]:
        *lines, _torn = self._bytes().split(b"\n")
        records = (self._decode(line, number) for number, line in enumerate(lines, 1) if line.strip())
        return {record.key: record for record in records}

    def drop_torn_line(self) -> None:
        if (data := self._bytes()) and not data.endswith(b"\n"):
            os.truncate(self.path, data.rfind(b"\n") + 1)

    def add(self, record: R) -> None:
        with self.path.open("ab") as file:
            file.write(adapter(self._shape).dump_json(record) + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _bytes(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _decode(self, line: bytes, number: int) -> R:
        try:
            return load_json(decode_text(line), self._shape)
        except Unreadable as error:
            raise SkillkitError(
                Problem(f"is damaged: {error}", str(self.path), number),
                remedy="Delete that line, and resume the run to redo it.",
            ) from None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.results = RecordFile(self.path / "results.jsonl", Result)
        self.grades = RecordFile(self.path / "grades.jsonl", Grade)
        self.failures = RecordFile(self.path / "failures.jsonl", Failure)

    @property
    def tag(self) -> str:
        """An id for the names of this run's temporary folders. It is a hash, as the model sees those."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:10]

    def current_grades(self) -> dict[str, Grade]:
        """The grades, except those whose answer has been redone since."""
        digests = {key: result.answer_digest for key, result in self.results.read().items()}
        return {
            key: grade for key, grade in self.grades.read().items() if grade.answer_digest == digests.get(key)
        }

    def transcript(self, key: str) -> Path:
        return self.path / "transcripts" / f"{key.replace('/', '.')}.jsonl"

    def manifest(self) -> Manifest:
        path = self.path / MANIFEST
        if not path.is_file():
            raise UsageError(Problem(f"is not an evaluation run: it has no {MANIFEST}", str(self.path)))
        try:
            return load_json(decode_text(path.read_bytes()), Manifest, RUN_FORMAT)
        except Unreadable as error:
            raise SkillkitError(error.at(path)) from None

    def saved(self) -> Manifest | None:
        """The run to resume, or None for a folder in which one can begin."""
        is_unused = not self.path.exists() or (
            self.path.is_dir() and set(os.listdir(self.path)) <= {_LOCK, _IGNORE, _UNFINISHED}
        )
        return None if is_unused else self.manifest()

    def begin(self, manifest: Manifest) -> None:
        if not (self.path / _IGNORE).exists():
            (self.path / _IGNORE).write_bytes(b"*\n")
        (self.path / _UNFINISHED).write_bytes(adapter(Manifest).dump_json(manifest, indent=2) + b"\n")
        (self.path / _UNFINISHED).replace(self.path / MANIFEST)

    def require_free(self) -> None:
        if (self.path / _LOCK).exists():
            raise _lock_error(self.path / _LOCK)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the run. The lock file keeps others out, even on a shared drive.

        The kernel's lock on that file tells them whether its owner is still running.
        """
        lock = self.path / _LOCK
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock.touch(exist_ok=False)
        except FileExistsError:
            raise _lock_error(lock) from None
        with ExitStack() as stack:
            stack.callback(lock.unlink, missing_ok=True)
            with suppress(OSError):  # Some shared drives have no kernel locks.
                stack.enter_context(locks.holding(lock))
            with lock.open("a", encoding="utf-8") as file:
                file.write(f"{os.getpid()} {socket.gethostname()}\n")
            for records in (self.results, self.grades, self.failures):
                records.drop_torn_line()
            yield


def _lock_error(lock: Path) -> SkillkitError:
    process, _, host = lock.read_text("utf-8", "replace").strip().partition(" ")
    with suppress(OSError):
        if host == socket.gethostname() and not locks.is_held(lock):
            cause = f"is stale: process {process} held this run, and has ended"
            remedy = "Delete that file, and repeat the command."
            return SkillkitError(Problem(cause, str(lock)), remedy=remedy)
    cause = f"process {process or '?'} on {host or '?'} holds this run"
    remedy = "Wait for it. If it is no longer running, delete that file and repeat the command."
    return SkillkitError(Problem(cause, str(lock)), remedy=remedy)

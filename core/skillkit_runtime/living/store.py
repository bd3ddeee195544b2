"""The maintenance queue's files: its state, a lock for each run, and the log."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from skillkit_runtime import Json, locks
from skillkit_runtime.living import Refusal
from skillkit_runtime.living.atomic import replace_file

LOG_BYTES = 256 * 1024
_FORMAT = 1


class Store:
    def __init__(self, state: str) -> None:
        self._state = state
        self.folder = os.path.join(state, "maintenance")
        self._queue = os.path.join(self.folder, "queue.json")
        self._log = os.path.join(self.folder, "log.txt")

    def create(self) -> None:
        os.makedirs(self.folder, exist_ok=True)
        with suppress(FileExistsError), open(os.path.join(self._state, ".gitignore"), "x") as file:
            file.write("*\n")

    @contextmanager
    def opened(self) -> Iterator[Json]:
        """Lock and load the queue's state. Changes to it are saved atomically at the end."""
        empty = {"format": _FORMAT, "batches": [], "submitted": 0, "finished": 0, "stale": ""}
        if not os.path.isdir(self.folder):  # never used, or uninstalled
            yield empty
            return
        with locks.holding(os.path.join(self.folder, "queue.lock")):
            state = self._load() or empty
            before = json.dumps(state)
            yield state
            if (after := json.dumps(state)) != before:
                replace_file(self._queue, after.encode(), flush=True)

    def lock_of(self, run: str) -> str:
        return os.path.join(self.folder, f"run-{run}.lock")

    def log(self, text: str) -> None:
        """Add to the log; call it only inside `opened`. A full log loses its older half."""
        stamp = time.strftime("%Y-%m-%d %H:%M:%S")
        entry = f"{stamp} {text.strip()}".replace("\n", "\n    ") + "\n"
        with open(self._log, "ab") as file:
            file.write(entry.encode(errors="backslashreplace"))
        if os.path.getsize(self._log) > LOG_BYTES:
            newer_half = self._logged()[-LOG_BYTES // 2 :].partition(b"\n")[2]
            replace_file(self._log, newer_half, flush=True)

    def tail(self, lines: int) -> list[str]:
        return self._logged().decode(errors="replace").splitlines()[-lines:] if lines > 0 else []

    def _logged(self) -> bytes:
        with suppress(FileNotFoundError), open(self._log, "rb") as file:
            return file.read()
        return b""

    def _load(self) -> Json | None:
        try:
            with open(self._queue, "rb") as file:
                state = json.load(file)
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise Refusal(f"{self._queue}: {error}; delete it to start with an empty queue") from None
        if not isinstance(state, dict) or state.get("format") != _FORMAT:
            raise Refusal(f"{self._queue}: is not in format {_FORMAT}; upgrade skillkit, or delete it")
        return state

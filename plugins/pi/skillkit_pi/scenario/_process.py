"""One Pi process in RPC mode. Threads read and write its pipes, so that a caller never blocks on one."""

import json
import subprocess
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO

from skillkit_pi.scenario._records import Event, PiCrashed
from skillkit_runtime import processes

GRACE = 5
"""The seconds that Pi gets to stop by itself."""
_DIALOGS = ("select", "confirm", "input", "editor")


class Process:
    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None) -> None:
        pipe = subprocess.PIPE
        self._child = processes.start(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        self.pid = self._child.pid
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._inbox: SimpleQueue[Event | None] = SimpleQueue()
        self._error_lines: deque[bytes] = deque(maxlen=20)
        _in_background(self._write, self._child.stdin)
        self._readers = (
            _in_background(self._read, self._child.stdout),
            _in_background(self._read_errors, self._child.stderr),
        )
        self._watcher = _in_background(self._watch)

    @property
    def is_running(self) -> bool:
        return self._child.returncode is None

    def send(self, **record: object) -> None:
        self._outbox.put(f"{json.dumps(record)}\n".encode())

    def receive(self, deadline: float) -> Event:
        """The next record. Raises `TimeoutError` from `deadline` on, even while records keep coming."""
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        try:
            event = self._inbox.get(timeout=seconds)
        except Empty:
            raise TimeoutError from None
        if event is None:
            self._inbox.put(None)
            errors = b"".join(self._error_lines).decode(errors="replace").strip()
            raise PiCrashed(f"Pi ended with code {self._child.returncode}: {errors or 'no message'}")
        return event

    def stop(self, grace: float = GRACE) -> None:
        """Close its input, which asks it to shut down, and kill it after `grace` seconds."""
        self._outbox.put(None)
        self._watcher.join(grace)
        if self.is_running:
            processes.kill_tree(self._child)
        self._watcher.join()

    def _write(self, stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            for line in iter(self._outbox.get, None):
                stdin.write(line or b"")
                stdin.flush()

    def _read(self, stdout: IO[bytes]) -> None:
        with stdout:
            for line in stdout:  # as bytes, so that U+2028 in a string ends no line
                try:
                    record = json.loads(line)
                    event = Event(record["type"], record)
                except (ValueError, LookupError, TypeError):  # a tool's child can write here too
                    self._error_lines.append(line)
                    continue
                if event.type == "extension_ui_request" and record.get("method") in _DIALOGS:
                    self.send(type="extension_ui_response", id=record["id"], cancelled=True)  # no user to ask
                self._inbox.put(event)

    def _read_errors(self, stderr: IO[bytes]) -> None:
        with stderr:
            self._error_lines.extend(stderr)

    def _watch(self) -> None:
        self._child.wait()
        processes.kill_tree(self._child)  # what it started may still run
        for reader in self._readers:
            reader.join(1)  # a detached grandchild could hold the pipes open for ever
        self._outbox.put(None)
        self._inbox.put(None)


def _in_background(work: Callable[..., None], *arguments: object) -> Thread:
    thread = Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread

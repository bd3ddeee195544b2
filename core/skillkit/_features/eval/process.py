"""A harness's process, read line by line, and ended the moment that nobody reads on."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import Self

from skillkit._drive.session import kill_group

_POLL_SECONDS = 0.05


class Process:
    def __init__(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path, prompt: str) -> None:
        self._lines: SimpleQueue[bytes | None] = SimpleQueue()
        with ExitStack() as stack, TemporaryFile() as stdin:
            stdin.write(prompt.encode())
            stdin.seek(0)
            self._stderr = stack.enter_context(TemporaryFile())
            self._child = subprocess.Popen(
                [shutil.which(argv[0], path=env.get("PATH")) or argv[0], *argv[1:]],
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                start_new_session=True,
            )
            stack.callback(kill_group, self._child)
            Thread(target=self._listen, daemon=True).start()
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def lines(self, timeout: float, stopping: Event) -> Iterator[bytes]:
        """All that it prints until it exits. Raises `TimeoutError`, or `InterruptedError` on `stopping`."""
        deadline = time.monotonic() + timeout
        has_printed_all = False
        while not (has_printed_all and self.exit_code is not None):
            if stopping.is_set():
                raise InterruptedError
            if time.monotonic() > deadline:
                raise TimeoutError
            with suppress(Empty):
                if line := self._lines.get(timeout=_POLL_SECONDS):
                    yield line
                has_printed_all = line is None
                continue
            if self.exit_code is not None:
                kill_group(self._child)  # What it left behind keeps the pipe open.

    @property
    def exit_code(self) -> int | None:
        return self._child.poll()

    @property
    def stderr(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def _listen(self) -> None:
        assert self._child.stdout
        with self._child.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)

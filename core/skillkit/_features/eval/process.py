"""A harness's process, whose output is read line by line while it runs."""

import subprocess
import time
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO

from skillkit_runtime import processes

_POLL_SECONDS = 0.05


def output_lines(process: subprocess.Popen[bytes], timeout: float, stopping: Event) -> Iterator[bytes]:
    """All that it prints until it exits. Raises `TimeoutError`, or `InterruptedError` on `stopping`."""
    lines: SimpleQueue[bytes | None] = SimpleQueue()
    Thread(target=_forward, args=(process.stdout, lines), daemon=True).start()
    deadline = time.monotonic() + timeout
    has_printed_all = False
    while not has_printed_all or process.poll() is None:
        if stopping.is_set():
            raise InterruptedError
        if time.monotonic() > deadline:
            raise TimeoutError
        try:
            line = lines.get(timeout=_POLL_SECONDS)
        except Empty:
            if process.poll() is not None:
                processes.kill_tree(process)  # What it left behind keeps the pipe open.
            continue
        if line is None:
            has_printed_all = True
        else:
            yield line


def _forward(output: IO[bytes], lines: SimpleQueue[bytes | None]) -> None:
    with output:
        for line in output:
            lines.put(line)
    lines.put(None)

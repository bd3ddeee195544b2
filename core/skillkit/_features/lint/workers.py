"""Shares jobs among forked processes, which start with the corpus already read.

A process that is not forked would have to import and read everything again, which costs what it saves.
A pool would need semaphores, which some sandboxes forbid, and would outlive a parent that is killed.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
_JOBS_WORTH_A_PROCESS = 100
_MOST_PROCESSES = 8


def run_all(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """The results, in order. A job may run in another process or twice, so it must only return its result."""
    processes = min(_usable_cores(), len(jobs) // _JOBS_WORTH_A_PROCESS, _MOST_PROCESSES)
    if processes < 2:
        return _run(jobs)
    shares = [jobs[start::processes] for start in range(processes)]
    with ExitStack() as workers:
        receivers = [_start(share, workers) for share in shares[1:]]
        results = [_run(shares[0]), *map(_results, receivers, shares[1:])]
    return [results[at % processes][at // processes] for at in range(len(jobs))]


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return 1  # Windows cannot fork, and on macOS it is not safe.


def _run(jobs: Sequence[Callable[[], T]]) -> list[T]:
    return [job() for job in jobs]


def _start(jobs: Sequence[Callable[[], T]], workers: ExitStack) -> "Connection":
    import multiprocessing  # A small corpus is spared the import.

    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        receiver.close()  # or sending would wait for ever if the parent is gone
        with suppress(BaseException):
            sender.send(_run(jobs))

    worker = multiprocessing.get_context("fork").Process(target=work)
    with sender, suppress(OSError):  # There may be a limit on processes.
        worker.start()
        workers.callback(worker.join)
        workers.callback(worker.kill)
    return workers.enter_context(receiver)


def _results(receiver: "Connection", jobs: Sequence[Callable[[], T]]) -> list[T]:
    """The jobs of a worker that failed are done here, where an error is reported as it is without workers."""
    with suppress(EOFError, OSError):
        return list(receiver.recv())
    return _run(jobs)

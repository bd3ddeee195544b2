"""Shares jobs among forked processes, which start with the corpus already read.

A process that is not forked would have to import and read everything again, which costs what it saves.
A pool would need semaphores, which some sandboxes forbid, and would outlive a parent that is killed.
"""

import gc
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
_BATCHES = 64


def run_all(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """The results, in order. A job may run in another process or twice, so it must only return its result.

    The first jobs are started first, so the long ones belong there.
    """
    processes = min(_usable_cores(), len(jobs) // _JOBS_WORTH_A_PROCESS, _MOST_PROCESSES)
    results = _shared(jobs, processes) if processes > 1 else {}
    # The jobs of a worker that failed are done here, where an error is reported as it is without workers.
    return [results[at] if at in results else job() for at, job in enumerate(jobs)]


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return 1  # Windows cannot fork, and on macOS it is not safe.


def _shared(jobs: Sequence[Callable[[], T]], processes: int) -> dict[int, T]:
    """By each job's index. A pipe holds a byte for each batch, and a process that is free takes the next."""
    waiting, filling = os.pipe()
    os.write(filling, bytes(range(_BATCHES)))
    os.close(filling)

    def take_batches() -> dict[int, T]:
        results: dict[int, T] = {}
        while batch := os.read(waiting, 1):
            results |= {at: jobs[at]() for at in range(batch[0], len(jobs), _BATCHES)}
        return results

    with ExitStack() as cleanup:
        cleanup.callback(os.close, waiting)
        gc.freeze()  # or a collection would touch every object, and so copy its page
        cleanup.callback(gc.unfreeze)
        receivers = [_start_worker(take_batches, cleanup) for _ in range(processes - 1)]
        results = take_batches()
        for receiver in receivers:
            with suppress(EOFError, OSError):
                results |= receiver.recv()
    return results


def _start_worker(work: Callable[[], object], cleanup: ExitStack) -> "Connection":
    """Returns where its result arrives. If it fails, or cannot be started, that is closed without one."""
    import multiprocessing  # A small corpus is spared the import.

    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work_and_send() -> None:
        receiver.close()  # or sending would wait for ever if the parent is gone
        with suppress(BaseException):
            sender.send(work())

    worker = multiprocessing.get_context("fork").Process(target=work_and_send)
    with sender, suppress(OSError):  # There may be a limit on processes.
        worker.start()
        cleanup.callback(worker.join)
        cleanup.callback(worker.kill)
    return cleanup.enter_context(receiver)

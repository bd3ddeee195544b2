"""Making paid calls in parallel, and stopping early when they keep failing."""

import re
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic

from skillkit._features.eval.folder import R, RecordFile
from skillkit._features.eval.records import Failure
from skillkit._features.eval.runner import NoResult, Runner

MAX_FAILURES_IN_A_ROW = 3
_LOGIN = re.compile(r"\b40[13]\b|\blog ?in\b|logged in|authenticat|api.key", re.IGNORECASE)


def is_about_login(failure: Failure) -> bool:
    return bool(_LOGIN.search(failure.cause))


@dataclass(frozen=True)
class Batch(Generic[R]):
    """The calls that a run still lacks, by key."""

    runner: Runner
    calls: Mapping[str, Callable[[], R]]
    records: RecordFile[R]
    failures: RecordFile[Failure]

    def run(self, concurrency: int) -> Generator[R | Failure, None, None]:
        """Yields each outcome once it is stored. Calls go one at a time until one has worked."""
        # These go last, so that calls which always fail cannot stop a resumed run at its start.
        failed_before = self.failures.read()
        waiting = deque(sorted(self.calls, key=lambda key: key in failed_before))
        running: set[Future[R | Failure]] = set()
        max_running, failures_in_a_row = 1, 0
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < max_running:
                        running.add(pool.submit(self._attempt, waiting.popleft()))
                    # With no time limit, Windows would not notice Ctrl-C.
                    finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
                    for outcome in (future.result() for future in finished):
                        if isinstance(outcome, Failure):
                            self.failures.add(outcome)
                            failures_in_a_row += 1
                            if is_about_login(outcome) or failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
                                waiting.clear()
                        else:
                            self.records.add(outcome)
                            max_running, failures_in_a_row = concurrency, 0
                        yield outcome
            finally:
                self.runner.stopping.set()

    def _attempt(self, key: str) -> R | Failure:
        try:
            return self.calls[key]()
        except NoResult as cause:
            return Failure(key=key, cause=str(cause))


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, so that a cancelled CI job or a closed terminal cleans up too."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # not under nohup
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)

"""Measures the time and peak memory of commands."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_STOPWATCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]


@dataclass(frozen=True)
class Job:
    """A command to time."""

    argv: Sequence[str]
    prepare: Callable[[], Path]
    """Makes the folder to run in. It is not timed."""
    stdin: Callable[[], str] = lambda: ""
    """Makes the standard input of one run."""
    exit_codes: Collection[int] = (0,)
    """Those that show that it did its work."""


@dataclass(frozen=True)
class Timing:
    """The cost of one run, or the median time and highest memory of several."""

    seconds: float
    peak_bytes: int


def run(job: Job) -> Timing:
    """Times one run. Ends the benchmark if the command fails."""
    command = [*_STOPWATCH, *job.argv]
    result = subprocess.run(command, cwd=job.prepare(), input=job.stdin(), capture_output=True, text=True)
    if result.returncode or int(result.stdout.split()[2]) not in job.exit_codes:
        sys.exit(f"{' '.join(job.argv)} failed:\n{result.stderr}")
    seconds, peak, _ = result.stdout.split()
    return Timing(float(seconds), int(peak))


def interleaved(jobs: Mapping[str, Job], rounds: int) -> dict[str, Timing]:
    """Times the jobs in turns, so that a change in the machine's load affects them all alike."""
    results = [{name: run(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(result[name].seconds for result in results),
            max(result[name].peak_bytes for result in results),
        )
        for name in jobs
    }

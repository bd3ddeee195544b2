"""Timing whole processes, in turns, so that a slow spell of the machine hits all alike."""

import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_STOPWATCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    prepare: Callable[[], Path]
    """Makes the folder to run in. It is not timed."""
    stdin: Callable[[], str] = str


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The median."""
    peak_bytes: int


def run(job: Job) -> Timing:
    command = [*_STOPWATCH, *job.argv]
    result = subprocess.run(command, cwd=job.prepare(), input=job.stdin(), capture_output=True, text=True)
    if result.returncode or result.stdout.split()[2] != "0":
        sys.exit(f"{' '.join(job.argv)} failed:\n{result.stderr}")
    seconds, peak, _ = result.stdout.split()
    return Timing(float(seconds), int(peak))


def interleaved(jobs: Mapping[str, Job], rounds: int) -> dict[str, Timing]:
    results = [{name: run(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {
        name: Timing(
            statistics.median(result[name].seconds for result in results),
            max(result[name].peak_bytes for result in results),
        )
        for name in jobs
    }

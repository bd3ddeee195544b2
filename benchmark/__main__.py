"""Prints the tables of docs/performance.md."""

import argparse
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmark import corpora, library, runtime, tools
from benchmark.tables import table
from benchmark.timing import Job, Timing, interleaved

_TOOLS = ("skillkit", "rulesync", "ruler")
_LARGEST_SIZE_FOR_RIVALS = 10
_ROUNDS_AT_LARGE_SIZES = 3
_STATUS_FLAGS = {
    "`status --check`": ["--check"],
    "`status --check`, without the status cache": ["--check", "--json"],  # --json never uses the cache
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmark", description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a corpus folder; without one, it is generated")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each command (default: 7)")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 100], help="multiples (default: 10 100)")
    parser.add_argument("--alone", action="store_true", help="leave out the other tools")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    if not options.alone:
        tools.install_rivals()
    with tempfile.TemporaryDirectory(prefix="skillkit-benchmark-") as name:
        scratch = Path(name).resolve()
        corpus = options.corpus or corpora.generate(scratch / "generated")
        rows = []
        for size in (1, *options.sizes):
            rows += _install_rows(corpus, size, scratch / str(size), options.rounds, options.alone)
        table(("Work", *_TOOLS), rows)
        table(("One runtime call", "Time", "Ratio"), _runtime_rows(scratch / "runtime", options.rounds * 30))


def _install_rows(corpus: Path, size: int, folder: Path, rounds: int, alone: bool) -> list[list[str]]:
    """The rows of the first table for `size` times the corpus."""
    print(f"Timing {size} times the corpus ...", file=sys.stderr)
    corpus = corpora.multiply(corpus, size, folder / "corpus")
    timed = {"skillkit": tools.ours(corpus, folder / "skillkit")}
    if not alone and size <= _LARGEST_SIZE_FOR_RIVALS:
        timed["rulesync"] = tools.rulesync(corpus, folder / "rulesync")
        timed["ruler"] = tools.ruler(corpus, folder / "ruler")

    first = {name: tool.first() for name, tool in timed.items()}
    if size != 1:
        return [_row(f"first install, {size} times the size", first, min(rounds, _ROUNDS_AT_LARGE_SIZES))]

    again = {name: tool.repeated() for name, tool in timed.items()}
    works = {"first install": first, "install, nothing changed": again}
    for work, flags in _STATUS_FLAGS.items():
        # For the other tools, this is a repeated install again.
        works[work] = again | {"skillkit": timed["skillkit"].repeated([tools.SKILLKIT, "status", *flags])}
    return [_row(work, jobs, rounds) for work, jobs in works.items()]


def _row(work: str, jobs: Mapping[str, Job], rounds: int) -> list[str]:
    timings = interleaved(jobs, rounds)
    return [work, *(_cell(name, timings) for name in _TOOLS)]


def _cell(name: str, timings: Mapping[str, Timing]) -> str:
    """A tool's time and memory, or nothing if it was not timed."""
    if name not in timings:
        return ""
    timing = timings[name]
    time = f"{timing.seconds:.2f} s"
    if name != "skillkit":
        time += f" ({timing.seconds / timings['skillkit'].seconds:.1f}x)"
    return f"{time}, {timing.peak_bytes / 1e6:.0f} MB"


def _runtime_rows(folder: Path, rounds: int) -> list[list[str]]:
    timings = interleaved(runtime.jobs(folder / "rules") | library.jobs(folder / "library"), rounds)
    baseline = timings[runtime.BASELINE].seconds
    return [
        [name, f"{timing.seconds * 1000:.1f} ms", f"{timing.seconds / baseline:.2f}"]
        for name, timing in timings.items()
    ]


main()

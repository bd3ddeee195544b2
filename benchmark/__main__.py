"""Prints the tables of docs/performance.md."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmark import corpora, runtime, tools
from benchmark.timing import Timing, interleaved

_CHECKS = {"`status --check`": ["--check"], "`status --check`, without a receipt": ["--check", "--json"]}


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
            rows += _installs(corpus, size, scratch / str(size), options.rounds, options.alone)
        _table(("Work", "skillkit", "rulesync", "ruler"), rows)
        _table(("One runtime call", "Time", "Ratio"), _calls(scratch / "runtime", options.rounds * 30))


def _installs(corpus: Path, size: int, folder: Path, rounds: int, alone: bool) -> list[list[str]]:
    print(f"Timing {size} times the corpus ...", file=sys.stderr)
    corpus = corpora.multiply(corpus, size, folder / "corpus")
    rivals = {} if alone or size > 10 else {"rulesync": tools.rulesync, "ruler": tools.ruler}
    timed = {name: make(corpus, folder / name) for name, make in {"skillkit": tools.ours, **rivals}.items()}
    works = {"first install": {name: tool.first() for name, tool in timed.items()}}
    if size == 1:
        again = works["install, nothing changed"] = {name: tool.repeated() for name, tool in timed.items()}
        for work, flags in _CHECKS.items():
            works[work] = again | {"skillkit": timed["skillkit"].repeated([tools.SKILLKIT, "status", *flags])}
    rows = []
    for work, jobs in works.items():
        timings = interleaved(jobs, rounds if size == 1 else min(rounds, 3))
        cells = [_cell(timing, timings["skillkit"]) for timing in timings.values()]
        rows.append([work if size == 1 else f"{work}, {size} times the size", *cells, "", ""][:4])
    return rows


def _cell(timing: Timing, ours: Timing) -> str:
    ratio = "" if timing is ours else f" ({timing.seconds / ours.seconds:.1f}x)"
    return f"{timing.seconds:.2f} s{ratio}, {timing.peak_bytes / 1e6:.0f} MB"


def _calls(folder: Path, rounds: int) -> list[list[str]]:
    timings = interleaved(runtime.jobs(folder), rounds)
    baseline = timings[runtime.BASELINE].seconds
    return [
        [name, f"{t.seconds * 1000:.1f} ms", f"{t.seconds / baseline:.2f}"] for name, t in timings.items()
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


main()

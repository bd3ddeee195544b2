"""Prints the tables of docs/performance.md."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmark import corpora, installs, library, picking, programs, runtime, tools
from benchmark.tables import table
from benchmark.timing import interleaved


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmark", description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a corpus folder; without one, it is generated")
    parser.add_argument("--rounds", type=int, default=9, help="runs of each command (default: 9)")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10], help="multiples (default: 10)")
    parser.add_argument("--alone", action="store_true", help="leave out the other tools")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    if not options.alone:
        tools.install_rivals()
    with tempfile.TemporaryDirectory(prefix="skillkit-benchmark-") as name:
        scratch = Path(name).resolve()
        current = programs.this_checkout(scratch / "current")
        released = programs.first_release(scratch / "released")
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        comparison = installs.Comparison(
            {installs.OURS: current, programs.FIRST_RELEASE: released},
            with_rivals=not options.alone,
            corpus=options.corpus or corpora.generate(scratch / "generated"),
            folder=scratch,
            rounds=options.rounds,
        )
        table(installs.HEADER, list(comparison.rows(options.sizes)))
        table(picking.HEADER, picking.rows(scratch / "picking", current, released))
        table(("One runtime call", "Time", "Ratio"), _runtime_rows(scratch / "runtime", options.rounds * 30))


def _runtime_rows(folder: Path, rounds: int) -> list[list[str]]:
    timings = interleaved(runtime.jobs(folder / "rules") | library.jobs(folder / "library"), rounds)
    baseline = timings[runtime.BASELINE].seconds
    return [
        [name, f"{timing.seconds * 1000:.1f} ms", f"{timing.seconds / baseline:.2f}"]
        for name, timing in timings.items()
    ]


if __name__ == "__main__":
    main()

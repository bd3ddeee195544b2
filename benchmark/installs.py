"""The rows that compare this skillkit with its first release, and with other tools."""

import math
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import skillkit
from benchmark import corpora, programs, tools
from benchmark.timing import Job, Timing, interleaved
from benchmark.tools import Tool

OURS = "skillkit"
HEADER = ("Work", OURS, programs.FIRST_RELEASE, "rulesync", "ruler")
_LARGEST_SIZE_FOR_RIVALS = 10
_ROUNDS_OF_LONG_WORK = 5
_ITEMS_TO_LINT = 800
_SERVERS = 500
# With the garbage collector held back, as skillkit holds it.
_IMPORT_LIBRARIES = """
import gc; gc.disable()
import importlib_metadata, platformdirs, pluggy, pydantic, tomli_w, typer, yaml
pydantic.TypeAdapter(int); gc.freeze()
"""


@dataclass(frozen=True)
class Comparison:
    skillkits: Mapping[str, str]
    """The programs, by their column."""
    with_rivals: bool
    corpus: Path
    folder: Path
    rounds: int

    def rows(self, sizes: list[int]) -> Iterator[list[str]]:
        timed = self._tools(1)
        yield _row("first install", {name: tool.first() for name, tool in timed.items()}, self.rounds)
        for size in sizes:
            jobs = {name: tool.first() for name, tool in self._tools(size).items()}
            yield _row(f"first install, {size} times the size", jobs, self._few_rounds)
        check = {name: [program, "status", "--check"] for name, program in self.skillkits.items()}
        jobs = {name: tool.in_fresh_clone(check.get(name, ())) for name, tool in timed.items()}
        yield from self._status_rows(jobs)
        yield self._lint_row()
        yield from self._server_rows()
        jobs = {name: timed[name].repeated(argv) for name, argv in check.items()}
        yield _row("`status --check`, from the status cache", jobs, self.rounds)

    @property
    def _few_rounds(self) -> int:
        return min(self.rounds, _ROUNDS_OF_LONG_WORK)

    def _tools(self, size: int) -> dict[str, Tool]:
        folder = self.folder / str(size)
        corpus = corpora.multiply(self.corpus, size, folder / "corpus")
        found = {name: tools.ours(program, corpus, folder / name) for name, program in self.skillkits.items()}
        if self.with_rivals and size <= _LARGEST_SIZE_FOR_RIVALS:
            found["rulesync"] = tools.rulesync(corpus, folder / "rulesync")
            found["ruler"] = tools.ruler(corpus, folder / "ruler")
        return found

    def _lint_row(self) -> list[str]:
        items = len(skillkit.load(self.corpus).items)
        size = math.ceil(_ITEMS_TO_LINT / items)
        corpus = corpora.multiply(self.corpus, size, self.folder / "lint")
        jobs = {
            name: Job([program, "lint", "."], lambda: corpus, exit_codes=(0, 1))  # 1: it found errors
            for name, program in self.skillkits.items()
        }
        return _row(f"`lint` on {size * items} items", jobs, self._few_rounds)

    def _server_rows(self) -> Iterator[list[str]]:
        """The first release needs minutes for the larger number, so it gets only the smaller."""
        for servers, names in ((_SERVERS, list(self.skillkits)), (4 * _SERVERS, [OURS])):
            folder = self.folder / f"servers-{servers}"
            corpus = corpora.servers(servers, folder / "corpus")
            jobs = {name: tools.ours(self.skillkits[name], corpus, folder / name).first() for name in names}
            yield _row(f"first install of {servers:,} MCP servers", jobs, min(self.rounds, 3))

    def _status_rows(self, jobs: Mapping[str, Job]) -> Iterator[list[str]]:
        """Beside them runs what reading a skillkit.toml costs before any line of our own."""
        command = [programs.python_of(self.skillkits[OURS]), "-c", _IMPORT_LIBRARIES]
        timings = interleaved({**jobs, "libraries": Job(command, lambda: self.folder)}, self.rounds)
        yield _cells("`status --check` in a fresh clone", timings)
        yield _cells("of that, starting Python and importing our libraries", {OURS: timings["libraries"]})


def _row(work: str, jobs: Mapping[str, Job], rounds: int) -> list[str]:
    print(f"Timing: {work}", file=sys.stderr)
    return _cells(work, interleaved(jobs, rounds))


def _cells(work: str, timings: Mapping[str, Timing]) -> list[str]:
    return [work, *(_cell(name, timings) for name in HEADER[1:])]


def _cell(name: str, timings: Mapping[str, Timing]) -> str:
    """A tool's time and memory, or nothing if it was not timed."""
    if name not in timings:
        return ""
    timing = timings[name]
    time = f"{timing.seconds:.2f} s"
    if name != OURS:
        time += f" ({timing.seconds / timings[OURS].seconds:.1f}x)"
    return f"{time}, {timing.peak_bytes / 1e6:.0f} MB"

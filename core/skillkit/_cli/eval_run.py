"""Carrying out the eval commands: announcing the cost, showing progress, and printing reports."""

import shlex
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from skillkit._base.errors import Problem, UsageError
from skillkit._base.text import count
from skillkit._cli.common import Invocation
from skillkit._cli.output import print_json, progress, say, table, warn
from skillkit._features.eval import isolation, preflight
from skillkit._features.eval.folder import R, RunFolder
from skillkit._features.eval.grading import choose_grader, grading_batch
from skillkit._features.eval.measuring import Measurement
from skillkit._features.eval.page import page
from skillkit._features.eval.pool import Batch, is_about_login, termination_as_interrupt
from skillkit._features.eval.records import Failure, Kind, Manifest
from skillkit._features.eval.report import Report, build
from skillkit._features.eval.runner import KEY_VARIABLE, Bench, Driver
from skillkit._features.eval.shards import gather
from skillkit._features.eval.tables import heading, tables
from skillkit._formats.schema import to_data
from skillkit._project.install_root import find_root
from skillkit._read.evaluations import EVALUATIONS

_LEAST_CELL_WIDTH = 60


@dataclass(frozen=True)
class Pace:
    """The options that change no result, and so may differ when a run is resumed."""

    concurrency: int
    timeout: float
    dry_run: bool
    as_json: bool


@termination_as_interrupt()
def measure(
    kind: Kind, where: Invocation, corpus: Path | None, run: Path | None, given: Mapping[str, Any], pace: Pace
) -> None:
    saved = RunFolder(where.cwd / run).saved() if run else None
    root = _root(where, corpus, saved)
    folder = RunFolder(where.cwd / run if run else _new_folder(root, kind))
    folder.require_free()
    measurement = Measurement.plan(kind, root, folder, given, where.plugins, pace.timeout)
    version = measurement.manifest.harness_version
    if saved and saved.harness_version != version:
        warn(f"{saved.target.harness} was {saved.harness_version} when this run began, and is now {version}")
    if (pending := measurement.batch()).calls:
        progress(f"Checking what {measurement.bench.target.harness} lists to the model, at no cost")
        measurement.rehearse(warn)
    _announce(pending, len(measurement.manifest.calls), pace)
    with folder.locked():
        measurement.require_unchanged()
        if not folder.saved():
            folder.begin(measurement.manifest)
        _carry_out(measurement.batch(), folder, kind, pace)
    _show(build(gather([folder.path], every_shard=False)), pace.as_json)


@termination_as_interrupt()
def grade(where: Invocation, run: Path, given: Mapping[str, Any], pace: Pace) -> None:
    folder = RunFolder(where.cwd / run)
    manifest = folder.manifest()
    with folder.locked():
        grader = choose_grader(folder, given)
        if grader.base_url and not grader.model:
            raise UsageError(
                "--base-url needs --grader-model, the name under which that server knows its model"
            )
        bench = Bench.of(Driver.named(where.plugins, grader.harness), grader, pace.timeout, folder.tag)
        if (batch := grading_batch(folder, manifest, bench)).calls:
            progress("Checking that the grader has no tools, at no cost")
            preflight.check_no_tools(bench)
        _announce(batch, len(folder.results.read()), pace)
        _carry_out(batch, folder, "grade", pace)
    found = build(gather([folder.path], every_shard=False))
    _show(found, pace.as_json)
    raise typer.Exit(2 if found.gaps else 0)


def report(
    cwd: Path, runs: Sequence[Path], against: Sequence[Path], html: Path | None, *, check: bool, as_json: bool
) -> None:
    run = gather([cwd / path for path in runs])
    earlier = gather([cwd / path for path in against]) if against else None
    if check and run.manifest.kind == "outputs" and not all(each.grades for each in (run, earlier) if each):
        raise UsageError("--check needs grades; run `skillkit eval grade` first")
    found = build(run, earlier)
    if html:
        (cwd / html).parent.mkdir(parents=True, exist_ok=True)
        (cwd / html).write_text(page(found), encoding="utf-8", errors="replace")
        say(f"Wrote {html}", err=True)
    has_failed = check and not found.is_well
    _show(found, as_json, has_failed=has_failed)
    raise typer.Exit(2 if found.gaps else int(has_failed))


def _root(where: Invocation, corpus: Path | None, saved: Manifest | None) -> Path:
    if corpus:
        return (where.cwd / corpus).resolve()
    if saved and Path(saved.corpus).is_dir():
        return Path(saved.corpus)
    return where.cwd if where.directory else find_root(where.cwd)


def _new_folder(root: Path, kind: Kind) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}"
    paths = (root / EVALUATIONS / "runs" / (f"{name}-{n}" if n > 1 else name) for n in range(1, sys.maxsize))
    return next(path for path in paths if not path.exists())


def _announce(batch: Batch[R], total: int, pace: Pace) -> None:
    """A dry run ends here."""
    calls, done = len(batch.calls), total - len(batch.calls)
    verb, already = "Would make" if pace.dry_run else "Making", f" ({done:,} already done)" if done else ""
    say(
        f"{verb} {count(calls, 'paid call')} to {batch.bench.target}{already}.",
        style="bold",
        err=pace.as_json or not pace.dry_run,
    )
    if pace.dry_run:
        if pace.as_json:
            print_json({"ok": True, "paid_calls": calls, "done": done})
        raise typer.Exit


def _carry_out(batch: Batch[R], folder: RunFolder, command: str, pace: Pace) -> None:
    isolation.sweep(folder.tag)
    resume = f"Finished calls are kept. Resume with: {_command(command, folder.path)}"
    say(f"The run is in {folder.path}", err=True)
    failures, started, total = [], time.monotonic(), len(batch.calls)
    try:
        with closing(batch.run(pace.concurrency)) as outcomes:
            for number, outcome in enumerate(outcomes, 1):
                failures += [outcome] if isinstance(outcome, Failure) else []
                left = (time.monotonic() - started) / number * (total - number) / 60
                state = (
                    " failed"
                    if isinstance(outcome, Failure)
                    else f", about {left:.0f} min left" * (left >= 1)
                )
                say(f"  [{number:{len(str(total))}}/{total}] {outcome.key}{state}", err=True)
    except KeyboardInterrupt:
        say(f"Interrupted. {resume}", err=True)
        raise
    if failures:
        problems = (Problem(f"{failure.key} has no result: {failure.cause}") for failure in failures)
        raise UsageError(*problems, remedy=_advice(failures, batch.bench) + resume)


def _advice(failures: Sequence[Failure], bench: Bench) -> str:
    if any(map(is_about_login, failures)):
        target = bench.target
        return (
            f"Put that server's key in {KEY_VARIABLE}. "
            if target.base_url
            else f"Log in to {target.harness}. "
        )
    return "A longer --timeout may help. " * any("timed out" in failure.cause for failure in failures)


def _command(name: str, folder: Path | str) -> str:
    return f"skillkit eval {name} --run " + (
        f'"{folder}"' if sys.platform == "win32" else shlex.quote(str(folder))
    )


def _show(found: Report, as_json: bool, *, has_failed: bool = False) -> None:
    if as_json:
        print_json({"ok": not (found.gaps or has_failed), **to_data(found)})
        return
    width = max(_LEAST_CELL_WIDTH, shutil.get_terminal_size().columns - _LEAST_CELL_WIDTH)
    say(heading(found))
    for each in tables(found):
        say(f"\n{each.title}", style="bold")
        table(
            [name.upper() for name in each.header], [[_fit(cell, width) for cell in row] for row in each.rows]
        )
        for note in each.notes:
            say(" ".join(note.split()))
    for gap in found.gaps:
        warn(f"incomplete: {gap}")
    if found.tasks and not found.grader:
        say(f"\nNot graded yet: {'; '.join(_command('grade', folder) for folder in found.folders)}")


def _fit(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 3]}..."

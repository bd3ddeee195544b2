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
from skillkit._base.text import plural
from skillkit._cli.common import Invocation
from skillkit._cli.output import print_json, progress, say, table, truncated, warn
from skillkit._features.eval import isolation, preflight
from skillkit._features.eval.corpus import named_corpus
from skillkit._features.eval.folder import R, RunFolder
from skillkit._features.eval.grading import choose_grader, grading_batch
from skillkit._features.eval.measuring import Measurement
from skillkit._features.eval.page import page
from skillkit._features.eval.pool import Batch, is_about_login, termination_as_interrupt
from skillkit._features.eval.records import Failure, Kind, Manifest, Target
from skillkit._features.eval.report import Report, build
from skillkit._features.eval.runner import KEY_VARIABLE, Driver, Runner
from skillkit._features.eval.shards import merge_shards
from skillkit._features.eval.tables import heading, tables
from skillkit._formats.schema import to_data
from skillkit._read.evaluations import EVALUATIONS
from skillkit._sources.spec import STARTER_FOLDER

_MIN_CELL_WIDTH = 60


@dataclass(frozen=True)
class CallOptions:
    """The options that change no result, and so may differ when a run is resumed."""

    concurrency: int
    timeout: float
    dry_run: bool
    as_json: bool


@termination_as_interrupt()
def measure(
    kind: Kind,
    context: Invocation,
    corpus: Path | None,
    run: Path | None,
    given: Mapping[str, Any],
    options: CallOptions,
) -> None:
    saved = RunFolder(context.cwd / run).saved() if run else None
    root = _root(context, corpus, saved)
    folder = RunFolder(
        context.cwd / run if run else _new_folder(context.cwd if root == STARTER_FOLDER else root, kind)
    )
    folder.require_free()
    measurement = Measurement.plan(kind, root, folder, given, context.plugins, options.timeout)
    version = measurement.manifest.harness_version
    if saved and saved.harness_version != version:
        warn(f"{saved.target.harness} was {saved.harness_version} when this run began, and is now {version}")
    if (pending := measurement.batch()).calls:
        progress(f"Checking what {measurement.runner.target.harness} lists to the model, at no cost")
        measurement.run_preflight(warn)
    _announce(pending, len(measurement.manifest.calls), options)
    with folder.locked():
        measurement.require_unchanged()
        if not folder.saved():
            folder.begin(measurement.manifest)
        _run_batch(measurement.batch(), folder, kind, options)
    _show(build(merge_shards([folder.path], every_shard=False)), options.as_json)


@termination_as_interrupt()
def grade(context: Invocation, run: Path, given: Mapping[str, Any], options: CallOptions) -> None:
    folder = RunFolder(context.cwd / run)
    manifest = folder.manifest()
    with folder.locked():
        grader = choose_grader(folder, given)
        if grader.base_url and not grader.model:
            raise UsageError(
                "--base-url needs --grader-model, the name under which that server knows its model"
            )
        driver = Driver.named(context.plugins, grader.harness)
        runner = Runner.of(driver, grader, options.timeout, folder.tag)
        if (batch := grading_batch(folder, manifest, runner)).calls:
            progress("Checking that the grader has no tools, at no cost")
            preflight.check_no_tools(runner)
        _announce(batch, len(folder.results.read().keys() & manifest.keys_to_grade), options)
        _run_batch(batch, folder, "grade", options)
    found = build(merge_shards([folder.path], every_shard=False))
    _show(found, options.as_json)
    raise typer.Exit(2 if found.gaps else 0)


def report(
    cwd: Path, runs: Sequence[Path], against: Sequence[Path], html: Path | None, *, check: bool, as_json: bool
) -> None:
    run = merge_shards([cwd / path for path in runs])
    earlier = merge_shards([cwd / path for path in against]) if against else None
    if check and any(each.needs_grading for each in (run, earlier) if each):
        raise UsageError("--check needs grades; run `skillkit eval grade` first")
    found = build(run, earlier)
    if html:
        (cwd / html).parent.mkdir(parents=True, exist_ok=True)
        (cwd / html).write_text(page(found), encoding="utf-8", errors="replace")
        say(f"Wrote {html}", err=True)
    has_failed = check and not found.has_passed
    _show(found, as_json, has_failed=has_failed)
    if found.gaps:
        raise typer.Exit(2)
    raise typer.Exit(1 if has_failed else 0)


def _root(context: Invocation, corpus: Path | None, saved: Manifest | None) -> Path:
    if corpus:
        return named_corpus(context.cwd, corpus)
    if saved and Path(saved.corpus).is_dir():
        return Path(saved.corpus)
    return context.project_folder


def _new_folder(root: Path, kind: Kind) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}"
    path, number = root / EVALUATIONS / "runs" / name, 1
    while path.exists():
        number += 1
        path = path.with_name(f"{name}-{number}")
    return path


def _announce(batch: Batch[R], total: int, options: CallOptions) -> None:
    """Say how many paid calls will be made. A dry run exits here."""
    calls, done = len(batch.calls), total - len(batch.calls)
    verb = "Would make" if options.dry_run else "Making"
    already = f" ({done:,} already done)" if done else ""
    message = f"{verb} {plural(calls, 'paid call')} to {batch.runner.target}{already}."
    say(message, style="bold", err=options.as_json or not options.dry_run)
    if options.dry_run:
        if options.as_json:
            print_json({"ok": True, "paid_calls": calls, "done": done})
        raise typer.Exit


def _run_batch(batch: Batch[R], folder: RunFolder, command: str, options: CallOptions) -> None:
    isolation.remove_leftovers(folder.tag)
    resume = f"Finished calls are kept. Resume with: {_command(command, folder.path)}"
    say(f"The run is in {folder.path}", err=True)
    failures, started, total = [], time.monotonic(), len(batch.calls)
    try:
        with closing(batch.run(options.concurrency)) as outcomes:
            for number, outcome in enumerate(outcomes, 1):
                line = f"  [{number:{len(str(total))}}/{total}] {outcome.key}"
                minutes_left = (time.monotonic() - started) / number * (total - number) / 60
                if isinstance(outcome, Failure):
                    failures.append(outcome)
                    line += " failed"
                elif minutes_left >= 1:
                    line += f", about {minutes_left:.0f} min left"
                say(line, err=True)
    except KeyboardInterrupt:
        say(f"Interrupted. {resume}", err=True)
        raise
    if failures:
        problems = (Problem(f"{failure.key} has no result: {failure.cause}") for failure in failures)
        raise UsageError(*problems, remedy=_advice(failures, batch.runner.target) + resume)


def _advice(failures: Sequence[Failure], target: Target) -> str:
    if any(map(is_about_login, failures)):
        if target.base_url:
            return f"Put that server's key in {KEY_VARIABLE}. "
        return f"Log in to {target.harness}. "
    if any("timed out" in failure.cause for failure in failures):
        return "A longer --timeout may help. "
    return ""


def _command(name: str, folder: Path | str) -> str:
    quoted = f'"{folder}"' if sys.platform == "win32" else shlex.quote(str(folder))
    return f"skillkit eval {name} --run {quoted}"


def _show(found: Report, as_json: bool, *, has_failed: bool = False) -> None:
    if as_json:
        print_json({"ok": not (found.gaps or has_failed), **to_data(found)})
        return
    width = max(_MIN_CELL_WIDTH, shutil.get_terminal_size().columns - _MIN_CELL_WIDTH)
    say(heading(found))
    for each in tables(found):
        say(f"\n{each.title}", style="bold")
        rows = [[truncated(cell, width) for cell in row] for row in each.rows]
        table([name.upper() for name in each.header], rows)
        for note in each.notes:
            say(" ".join(note.split()))
    for gap in found.gaps:
        warn(f"incomplete: {gap}")
    if found.tasks and found.needs_grading:
        say(f"\nNot graded yet: {'; '.join(_command('grade', folder) for folder in found.folders)}")

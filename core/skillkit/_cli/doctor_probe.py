"""Running doctor's probes side by side, and their report."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from skillkit._base.text import first_few
from skillkit._cli.output import print_json, progress, say, table
from skillkit._drive.programs import find_program
from skillkit._drive.session import stopping_children
from skillkit._features.doctor import saved
from skillkit._features.doctor.probe import Options, Probed, probe
from skillkit._features.doctor.saved import Difference
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.verdicts import AS_INTENDED, NEEDS_CODE, ROWS


def probe_all(subject: Subject, options: Options) -> dict[str, Probed]:
    progress(f"Probing {', '.join(plugin.name for plugin in subject.plugins)}")
    with ThreadPoolExecutor(max(2, os.cpu_count() or 2)) as pool, stopping_children():
        runs = {pool.submit(probe, subject, plugin, options): plugin.name for plugin in subject.plugins}
        for run in as_completed(runs):
            say(f"  {runs[run]}: {run.result().status}", err=True)
    return {name: run.result() for run, name in runs.items()}


def compare_and_save(
    subject: Subject, results: Mapping[str, Probed], earlier: saved.SavedProbe | None, target: Path | None
) -> list[Difference] | None:
    """What has changed since `earlier`, if there is one."""
    if not (earlier or target):
        return None
    versions = {plugin.name: find_program(plugin).version for plugin in subject.plugins}
    now = saved.summarise(results, versions)
    if target:
        saved.save(now, target)
    return list(saved.differences(earlier, now)) if earlier else None


def exit_code(results: Mapping[str, Probed], changes: Sequence[Difference] | None = None) -> int:
    if any(result.has_fault for result in results.values()) or any(c.is_worse for c in changes or ()):
        return 1
    return 0 if any(result.status == "probed" for result in results.values()) else 2


def show(results: Mapping[str, Probed], as_json: bool) -> None:
    for name, result in results.items():
        if as_json:
            about = {"ok": not exit_code(results), "harness": name}
            print_json({**about, **_as_json(result), "received": result.received})
        else:
            say(result.received or f"{name}: {result.cause}", err=not result.received)


def report(results: Mapping[str, Probed], changes: Sequence[Difference] | None, as_json: bool) -> None:
    if as_json:
        harnesses = {name: _as_json(result) for name, result in results.items()}
        compared = {} if changes is None else {"changes": list(map(asdict, changes))}
        print_json({"ok": not exit_code(results, changes), "harnesses": harnesses, **compared})
        return
    judged = {verdict.kind for result in results.values() for verdict in result.verdicts}
    rows = [(kind, *(_cell(result, kind) for result in results.values())) for kind in ROWS if kind in judged]
    table(("", *results), rows)
    say()
    for name, result in results.items():
        if result.status == "probed":
            _print_troubles(name, result)
        elif result.has_fault:
            say(f"{name}: failed: {result.cause}", style="red")
        else:
            say(f"{name}: not probed: {result.cause}")
    if any(verdict.cause == NEEDS_CODE for result in results.values() for verdict in result.verdicts):
        say("Hooks, gates and MCP servers are tried only with --run-project-code.")
    if changes is not None:
        _print_changes(changes)


def _print_changes(changes: Sequence[Difference]) -> None:
    say("Since the saved probe:" if changes else "Nothing has changed since the saved probe.", style="bold")
    subjects: dict[Difference, list[str]] = defaultdict(list)
    for change in changes:
        subjects[replace(change, subject="")].append(change.subject)
    for change, names in subjects.items():
        before, after = change.before or "not there", change.after or "gone"
        line = f"{change.harness}: {first_few(names)}: {before} -> {after}"
        say(f"  {line}", style="red" if change.is_worse else None)


def _print_troubles(name: str, result: Probed) -> None:
    troubles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for verdict in result.verdicts:
        if verdict.state not in (*AS_INTENDED, "untried"):
            troubles[verdict.state, verdict.cause].append(verdict.item)
    for (state, cause), items in troubles.items():
        line = ": ".join(filter(None, (name, state, first_few(items, 2), cause)))
        say(line, style="yellow" if state == "cut" else "red")


def _cell(result: Probed, kind: str) -> str:
    if result.status in ("absent", "unprobeable"):
        return "not probed"
    states = Counter(verdict.state for verdict in result.verdicts if verdict.kind == kind)
    once_first = sorted(states, key=lambda state: state not in AS_INTENDED)
    return ", ".join(f"{states[state]} {state}" for state in once_first) or "-"


def _as_json(result: Probed) -> dict[str, Any]:
    items = [{"kind": v.kind, "item": v.item, "state": v.state, "cause": v.cause} for v in result.verdicts]
    return {"status": result.status, "cause": result.cause, "items": items}

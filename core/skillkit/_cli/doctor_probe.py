"""Running doctor's probes side by side, and their report."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from skillkit._base.text import some
from skillkit._cli.output import print_json, progress, say, table
from skillkit._drive.session import stopping_children
from skillkit._features.doctor.probe import Options, Probed, probe
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.verdicts import ROWS


def probe_all(subject: Subject, options: Options) -> dict[str, Probed]:
    progress(f"Probing {', '.join(plugin.name for plugin in subject.plugins)}")
    with ThreadPoolExecutor(max(2, os.cpu_count() or 2)) as pool, stopping_children():
        runs = {pool.submit(probe, subject, plugin, options): plugin.name for plugin in subject.plugins}
        for run in as_completed(runs):
            say(f"  {runs[run]}: {run.result().status}", err=True)
    return {name: run.result() for run, name in runs.items()}


def exit_code(results: Mapping[str, Probed]) -> int:
    if any(result.has_fault for result in results.values()):
        return 1
    return 0 if any(result.status == "probed" for result in results.values()) else 2


def show(results: Mapping[str, Probed], as_json: bool) -> None:
    for name, result in results.items():
        if as_json:
            about = {"ok": not exit_code(results), "harness": name}
            print_json({**about, **_as_json(result), "received": result.received})
        else:
            say(result.received or f"{name}: {result.cause}", err=not result.received)


def report(results: Mapping[str, Probed], as_json: bool) -> None:
    if as_json:
        harnesses = {name: _as_json(result) for name, result in results.items()}
        print_json({"ok": not exit_code(results), "harnesses": harnesses})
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


def _print_troubles(name: str, result: Probed) -> None:
    troubles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for verdict in result.verdicts:
        if verdict.state not in ("once", "hidden", "untried"):
            troubles[verdict.state, verdict.cause].append(verdict.item)
    for (state, cause), items in troubles.items():
        line = ": ".join(filter(None, (name, state, some(items, 2), cause)))
        say(line, style="yellow" if state == "cut" else "red")


def _cell(result: Probed, kind: str) -> str:
    if result.status in ("absent", "unprobeable"):
        return "not probed"
    states = Counter(verdict.state for verdict in result.verdicts if verdict.kind == kind)
    once_first = sorted(states, key=lambda state: state != "once")
    return ", ".join(f"{states[state]} {state}" for state in once_first) or "-"


def _as_json(result: Probed) -> dict[str, Any]:
    items = [{"kind": v.kind, "item": v.item, "state": v.state, "cause": v.cause} for v in result.verdicts]
    return {"status": result.status, "cause": result.cause, "items": items}

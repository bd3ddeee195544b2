"""The doctor command."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from skillkit._cli.common import Harnesses, Json, invocation, names
from skillkit._cli.output import print_json, progress, say, table
from skillkit._errors import UsageError
from skillkit._prose import some
from skillkit._render.budget import Budget, budget
from skillkit._workflow.loading import Reading
from skillkit.checkup import Finding

if TYPE_CHECKING:
    from skillkit._doctor.probe import Options, Probed
    from skillkit._doctor.programs import Program
    from skillkit._doctor.subject import Subject


def doctor(
    context: typer.Context,
    probe: Annotated[
        bool, typer.Option("--probe", help="Run each harness against a local mock model.")
    ] = False,
    show: Annotated[
        str | None, typer.Option(metavar="HARNESS", help="Probe one, and print what the model got.")
    ] = None,
    harnesses: Harnesses = None,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds for each run of a harness.")] = 120,
    every_command: Annotated[
        bool, typer.Option("--every-command", help="Probe all commands, not one.")
    ] = False,
    run_project_code: Annotated[
        bool,
        typer.Option("--run-project-code", help="Let the probe start MCP servers, gates and foreign hooks."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what each harness will really tell the model. No model is called."""
    from skillkit._doctor.probe import Options
    from skillkit._doctor.subject import examine

    with invocation(context).site() as site:
        subject = examine(site, [show] if show else names(harnesses), Reading(progress=progress))
    if not subject.plugins:
        raise UsageError("skillkit installs nothing here for that harness; add it with `install --harnesses`")
    options = Options(timeout=timeout, allow_code=run_project_code, every_command=every_command)
    if show:
        _show(_probe_all(subject, options), as_json)
    elif probe:
        _report_probe(_probe_all(subject, options), as_json)
    else:
        _report_checks(subject, as_json)


def _report_checks(subject: "Subject", as_json: bool) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from skillkit._doctor import checks
    from skillkit._doctor.programs import find_program

    plugins = {plugin.name: plugin for plugin in subject.plugins}
    with ThreadPoolExecutor() as pool:
        programs = dict(zip(plugins, pool.map(find_program, plugins.values()), strict=True))
    budgets = {name: budget(subject.delivery, name, subject.extras) for name in plugins}
    findings = [("", finding) for finding in checks.of_project(subject)]
    for name, plugin in plugins.items():
        found = (*checks.of_harness(subject, plugin, programs[name]), *budgets[name].findings())
        findings += ((name, finding) for finding in found)
    is_well = all(finding.severity != "error" for _, finding in findings)
    if as_json:
        facts = {name: asdict(programs[name]) | asdict(budgets[name]) for name in plugins}
        print_json(
            {
                "ok": is_well,
                "harnesses": facts,
                "findings": [{"harness": n, **asdict(f)} for n, f in findings],
            }
        )
    else:
        _print_facts(programs, budgets)
        _print_findings(findings)
    raise typer.Exit(not is_well)


def _print_facts(programs: Mapping[str, "Program"], budgets: Mapping[str, Budget]) -> None:
    rows = []
    for name, program in programs.items():
        cost, listing = budgets[name], budgets[name].listing
        version = (
            program.version
            or {None: "cannot tell", False: "not installed", True: "unknown"}[program.installed]
        )
        always_on = f"{cost.always_on_bytes:,} bytes, ~{cost.estimated_tokens:,} tokens"
        room = (
            f"{listing.size:,} of {listing.budget:,} characters"
            if listing.budget is not None
            else f"{listing.size:,} characters"
        )
        rows.append((name, version, program.tested_version or "-", always_on, room))
    table(("HARNESS", "VERSION", "TESTED", "ALWAYS ON", "SKILL LISTING"), rows)
    weights = Counter({id: size for cost in budgets.values() for id, size in cost.heaviest.items()})
    if weights:
        say(f"Heaviest, in bytes: {', '.join(f'{id} {size:,}' for id, size in weights.most_common(5))}")


def _print_findings(findings: Sequence[tuple[str, Finding]]) -> None:
    grouped: dict[Finding, list[str]] = defaultdict(list)
    for name, finding in sorted(findings, key=lambda pair: pair[1].severity):
        grouped[finding].append(name)
    say()
    for finding, where in grouped.items():
        about = f"{', '.join(where)}: " if any(where) else ""
        say(
            f"{finding.severity}: {about}{finding.message}",
            style="red" if finding.severity == "error" else "yellow",
        )
        say(f"  {finding.remedy}")
    if not grouped:
        say(
            "Nothing is wrong, as far as the files show. `skillkit doctor --probe` asks the harnesses.",
            style="green",
        )


def _probe_all(subject: "Subject", options: "Options") -> dict[str, "Probed"]:
    from concurrent.futures import ThreadPoolExecutor, as_completed

    from skillkit._doctor.probe import probe
    from skillkit._session import stopping_children

    progress(f"Probing {', '.join(plugin.name for plugin in subject.plugins)}")
    with ThreadPoolExecutor(max(2, os.cpu_count() or 2)) as pool, stopping_children():
        runs = {pool.submit(probe, subject, plugin, options): plugin.name for plugin in subject.plugins}
        for run in as_completed(runs):
            say(f"  {runs[run]}: {run.result().status}", err=True)
    return {name: run.result() for run, name in runs.items()}


def _show(results: Mapping[str, "Probed"], as_json: bool) -> None:
    for name, result in results.items():
        if as_json:
            print_json(
                {
                    "ok": not result.has_fault,
                    "harness": name,
                    **_probe_json(result),
                    "received": result.received,
                }
            )
        else:
            say(result.received or f"{name}: {result.cause}", err=not result.received)
    raise typer.Exit(_exit_code(results))


def _report_probe(results: Mapping[str, "Probed"], as_json: bool) -> None:
    from skillkit._doctor.verdicts import ROWS

    code = _exit_code(results)
    if as_json:
        print_json(
            {"ok": not code, "harnesses": {name: _probe_json(result) for name, result in results.items()}}
        )
        raise typer.Exit(code)
    kinds = [
        kind for kind in ROWS if any(v.kind == kind for result in results.values() for v in result.verdicts)
    ]
    table(("", *results), [(kind, *(_cell(result, kind) for result in results.values())) for kind in kinds])
    say()
    for name, result in results.items():
        if result.status != "probed":
            say(
                f"{name}: {'failed' if result.has_fault else 'not probed'}: {result.cause}",
                style="red" if result.has_fault else None,
            )
            continue
        troubles: dict[tuple[str, str], list[str]] = defaultdict(list)
        for verdict in result.verdicts:
            if verdict.state not in ("once", "hidden", "untried"):
                troubles[verdict.state, verdict.cause].append(verdict.item)
        for (state, cause), items in troubles.items():
            say(
                f"{name}: {state}: {some(items, 2)}{f': {cause}' if cause else ''}",
                style="yellow" if state == "cut" else "red",
            )
    raise typer.Exit(code)


def _cell(result: "Probed", kind: str) -> str:
    if result.status in ("absent", "unprobeable"):
        return "not probed"
    states = Counter(verdict.state for verdict in result.verdicts if verdict.kind == kind)
    return (
        ", ".join(
            f"{number} {state}"
            for state, number in sorted(states.items(), key=lambda pair: pair[0] != "once")
        )
        or "-"
    )


def _probe_json(result: "Probed") -> dict[str, Any]:
    items = [{"kind": v.kind, "item": v.item, "state": v.state, "cause": v.cause} for v in result.verdicts]
    return {"status": result.status, "cause": result.cause, "items": items}


def _exit_code(results: Mapping[str, "Probed"]) -> int:
    if any(result.has_fault for result in results.values()):
        return 1
    return 0 if any(result.status == "probed" for result in results.values()) else 2

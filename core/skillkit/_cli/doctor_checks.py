"""The report of doctor's static checks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from skillkit._cli.output import print_json, say, table
from skillkit._drive.programs import Program, find_program
from skillkit._features.doctor import checks
from skillkit._features.doctor.subject import Subject
from skillkit._model.checkup import Finding
from skillkit._render.budget import Budget, budget

_NO_VERSION = {None: "cannot tell", False: "not installed", True: "unknown"}
_COLORS = {"error": "red", "warning": "yellow", "note": "green"}
_ALL_WELL = "Nothing is wrong, as far as the files show. `skillkit doctor --probe` asks the harnesses."


def report(subject: Subject, working_folder: Path, as_json: bool) -> int:
    """Returns the exit code."""
    plugins = {plugin.name: plugin for plugin in subject.plugins}
    with ThreadPoolExecutor() as pool:
        programs = dict(zip(plugins, pool.map(find_program, plugins.values()), strict=True))
    budgets = {name: budget(subject.context, name, subject.extras) for name in plugins}
    findings = [("", finding) for finding in checks.of_project(subject)]
    for name, plugin in plugins.items():
        found = (
            *checks.of_harness(subject, plugin, programs[name], working_folder),
            *budgets[name].findings(),
        )
        findings += ((name, finding) for finding in found)
    is_well = all(finding.severity != "error" for _, finding in findings)
    if as_json:
        facts = {name: asdict(programs[name]) | asdict(budgets[name]) for name in plugins}
        listed = [{"harness": name, **asdict(finding)} for name, finding in findings]
        print_json({"ok": is_well, "harnesses": facts, "findings": listed})
    else:
        _print_facts(programs, budgets)
        _print_findings(findings)
    return 0 if is_well else 1


def _print_facts(programs: Mapping[str, Program], budgets: Mapping[str, Budget]) -> None:
    rows = []
    for name, program in programs.items():
        cost, listing = budgets[name], budgets[name].listing
        version = program.version or _NO_VERSION[program.installed]
        always_on = f"{cost.always_on_bytes:,} bytes, ~{cost.estimated_tokens:,} tokens"
        limit = "" if listing.budget is None else f" of {listing.budget:,}"
        room = f"{listing.size:,}{limit} characters"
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
        say(f"{finding.severity}: {about}{finding.message}", style=_COLORS[finding.severity])
        say(f"  {finding.remedy}")
    if not grouped:
        say(_ALL_WELL, style="green")

"""The command `lint`, and its ways of reporting."""

import os
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from skillkit._base.errors import NO_ITEMS, Problem, UsageError
from skillkit._base.paths import MANIFEST
from skillkit._base.text import display_path, plural
from skillkit._cli.common import Json, invocation
from skillkit._cli.output import print_json, say
from skillkit._cli.recursive import Recursive
from skillkit._features.lint import run, targets
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.sarif import sarif_log
from skillkit._plugins.registry import skillkit_distribution


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"
    sarif = "sarif"


def lint(
    context: typer.Context,
    corpus: Annotated[str | None, typer.Argument(metavar="[CORPUS]", show_default=False)] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Repair frontmatter and Contents lists.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Use every preset, and exit 1 on warnings too.")
    ] = False,
    form: Annotated[Format, typer.Option("--format", help="`github` prints annotations.")] = Format.text,
    recursive: Recursive = False,
    as_json: Json = False,
) -> None:
    """Check a corpus, or a part of one, for what a harness would drop or a model would miss."""
    call = invocation(context)
    chosen = [targets.named(corpus, call.cwd)] if corpus else targets.nearby(call.cwd, call.plugins)
    if recursive:
        below = targets.below(call.cwd / corpus if corpus else call.project_folder, call.plugins)
        is_a_guess = not corpus and chosen[0].root == call.cwd and not (call.cwd / MANIFEST).exists()
        chosen = below if below and is_a_guess else list(dict.fromkeys([*chosen, *below]))
    report = run.lint(chosen, call.plugins, fix=fix, strict=strict)
    if not (report.items or report.findings or any((target.root / MANIFEST).exists() for target in chosen)):
        raise UsageError(Problem(NO_ITEMS, corpus or str(call.cwd)))
    passed = not any(strict or finding.severity == "error" for finding in report.findings)
    fixed = sorted(display_path(path, call.cwd) for path in report.fixed)
    if as_json or form is Format.json:
        findings = [_as_json(finding, call.cwd) for finding in report.findings]
        print_json({"ok": passed, "items": report.items, "findings": findings, "fixed": fixed})
    elif form is Format.sarif:
        print_json(sarif_log(report.findings, _checkout(call.cwd), skillkit_distribution().version))
    else:
        for path in fixed:
            say(f"Fixed {path}")
        print_finding = _annotate if form is Format.github else _print
        for finding in report.findings:
            print_finding(finding, call.cwd)
        say(_summary(report), style=None if report.findings else "green")
    if not passed:
        raise typer.Exit(1)


def _as_json(finding: LintFinding, cwd: Path) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "path": display_path(Path(finding.path), cwd),
        "line": finding.line,
        "message": finding.message,
        "remedy": finding.remedy,
        "fixable": finding.edit is not None,
    }


def _print(finding: LintFinding, cwd: Path) -> None:
    message = " ".join(finding.message.split("\n"))
    place = f"{display_path(Path(finding.path), cwd)}:{finding.line}"
    color = "red" if finding.severity == "error" else "yellow"
    say(f"{place}: {finding.severity}: {message} [{finding.code}]", style=color)
    say(f"  {finding.remedy}")


def _annotate(finding: LintFinding, cwd: Path) -> None:
    """Print a GitHub Actions annotation. Its path is relative to the root of the checkout."""
    path = display_path(Path(finding.path), _checkout(cwd))
    file = _escape(path).replace(":", "%3A").replace(",", "%2C")
    text = _escape(f"{finding.message}\n{finding.remedy}")
    say(f"::{finding.severity} file={file},line={finding.line},title={finding.code}::{text}")


def _checkout(cwd: Path) -> Path:
    return Path(os.environ.get("GITHUB_WORKSPACE") or cwd).resolve()


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _summary(report: run.Report) -> str:
    severities = Counter(str(finding.severity) for finding in report.findings)
    found = " and ".join(plural(number, severity) for severity, number in sorted(severities.items()))
    fixable = sum(finding.edit is not None for finding in report.findings)
    summary = f"Checked {plural(report.items, 'item')}: {found or 'no findings'}."
    return f"{summary} --fix repairs {fixable}." if fixable else summary

"""Findings as a SARIF 2.1.0 log, which code scanning services and editors read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillkit._features.lint.findings import CODES, LintFinding


def sarif_log(findings: Sequence[LintFinding], base: Path, version: str) -> dict[str, Any]:
    """Paths are relative to `base`, if they lie there."""
    codes = sorted({finding.code for finding in findings})
    driver = {"name": "skillkit", "version": version, "rules": [_rule(code) for code in codes]}
    results = [_result(finding, codes.index(finding.code), base) for finding in findings]
    return {"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _rule(code: str) -> dict[str, Any]:
    summary = f"{CODES[code].summary}."
    return {
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": f"{summary} Each result says how to mend it."},
    }


def _result(finding: LintFinding, rule_index: int, base: Path) -> dict[str, Any]:
    path = Path(finding.path)
    uri = quote(path.relative_to(base).as_posix()) if path.is_relative_to(base) else path.as_uri()
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line}}
    # In a message, `[text](1)` would be a link.
    text = f"{finding.message}\n{finding.remedy}".replace("[", "\\[").replace("]", "\\]")
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }

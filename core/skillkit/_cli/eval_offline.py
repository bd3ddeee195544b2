"""Carrying out `eval trigger --offline`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import typer

from skillkit._base.errors import UsageError
from skillkit._base.text import first_few
from skillkit._cli.common import Invocation
from skillkit._cli.output import print_json, say, table, truncated
from skillkit._features.eval.corpus import EvaluatedCorpus, named_corpus
from skillkit._features.eval.offline import CAVEAT, OfflineReport, rank_queries
from skillkit._features.eval.records import Scope
from skillkit._formats.schema import to_data

_FOR_A_MODEL = (
    "run",
    "harness",
    "model",
    "thinking",
    "base_url",
    "listing_budget",
    "runs",
    "shard",
    "dry_run",
)
_QUERY_WIDTH = 60


def trigger(call: Invocation, corpus: Path | None, given: Mapping[str, Any]) -> NoReturn:
    if refused := [f"--{name.replace('_', '-')}" for name in _FOR_A_MODEL if given[name]]:
        raise UsageError(f"--offline asks no model and keeps no run, so it takes no {', '.join(refused)}")
    root = named_corpus(call.cwd, corpus) if corpus else call.project_folder
    scope = Scope(runs=1, skill=given["skill"] or (), split=given["split"], limit=given["limit"])
    report = rank_queries(EvaluatedCorpus.at(root), scope)
    has_failed = given["check"] and report.correct < len(report.queries)
    if given["as_json"]:
        print_json({"ok": not has_failed, **to_data(report)})
    else:
        _show(report)
    raise typer.Exit(1 if has_failed else 0)


def _show(report: OfflineReport) -> None:
    say(CAVEAT, style="bold")
    estimates = {"precision": report.precision, "recall": report.recall}
    figures = "".join(f", {name} {each.value:.0%}" for name, each in estimates.items() if each)
    say(f"{report.correct} of {len(report.queries)} queries as expected{figures}.")
    rows = [
        (
            query.skill,
            "missed" if query.should_trigger else "suggested",
            str(query.rank or "-"),
            truncated(query.query, _QUERY_WIDTH),
            first_few(query.matched),
        )
        for query in report.queries
        if not query.correct
    ]
    if rows:
        table(("SKILL", "WRONGLY", "RANK", "QUERY", "MATCHED"), rows)

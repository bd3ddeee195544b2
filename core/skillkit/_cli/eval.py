"""The eval commands and their options. `eval_run` does the work, and is imported late."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from skillkit._base.errors import UsageError
from skillkit._cli.common import Json, invocation, split_names
from skillkit._model.evaluation import EXTRA_TOOLS

app = typer.Typer(help="Measure whether a skill triggers, and whether it helps.", no_args_is_help=True)


class Split(StrEnum):
    train = "train"
    validation = "validation"


def _shard(text: str | None) -> str | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", text)
    if not match or not 0 < int(match[1]) <= int(match[2]):
        raise typer.BadParameter("expected I/N with I from 1 to N, such as 2/4")
    return f"{int(match[1])}/{int(match[2])}"


def _base_url(text: str | None) -> str | None:
    if text is None:
        return None
    if not re.match(r"https?://[^/\s]", text := text.strip()):
        raise typer.BadParameter("expected a URL that starts with http:// or https://")
    if "@" in urlsplit(text).netloc or "?" in text:
        raise typer.BadParameter("it is saved with the run, so give a key in SKILLKIT_EVAL_API_KEY instead")
    return text.rstrip("/").removesuffix("/v1")


def _lower(text: str | None) -> str | None:
    return text and text.strip().lower()


Corpus = Annotated[Path | None, typer.Argument(help="The corpus or project. By default, this one.")]
Run = Annotated[Path | None, typer.Option("--run", metavar="DIR", help="Keep the run here, or resume it.")]
Skills = Annotated[
    list[str] | None, typer.Option("--skill", metavar="NAME", help="Only this skill. Repeatable.")
]
Rules = Annotated[
    list[str] | None, typer.Option("--rule", metavar="NAME", help="Only this rule. Repeatable.")
]
Allow = Annotated[
    list[str] | None,
    typer.Option("--allow", metavar="write,shell", help="Let the model write files or run commands, as you."),
]
Harness = Annotated[str | None, typer.Option(metavar="NAME", callback=_lower, help="The harness to drive.")]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="As the harness names it.")]
Thinking = Annotated[
    str | None,
    typer.Option(metavar="LEVEL", callback=_lower, help="The reasoning effort, as the harness names it."),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(metavar="URL", callback=_base_url, help="A local or proxy model, in place of the login."),
]
ListingBudget = Annotated[int | None, typer.Option(min=1, help="Characters for the harness's skill listing.")]
Limit = Annotated[int | None, typer.Option(min=1, help="At most this many cases for each skill.")]
Shard = Annotated[
    str | None, typer.Option(metavar="I/N", callback=_shard, help="Take one part of the cases.")
]
Concurrency = Annotated[int, typer.Option(min=1, max=16, help="Calls at a time.")]
Timeout = Annotated[float, typer.Option(min=1, max=600, help="Seconds for each call.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Check and count the paid calls, and make none.")]

_CONCURRENCY = 4
_TIMEOUT = 240


@app.command()
def trigger(
    context: typer.Context,
    corpus: Corpus = None,
    run: Run = None,
    skill: Skills = None,
    harness: Harness = None,
    model: Model = None,
    thinking: Thinking = None,
    base_url: BaseUrl = None,
    listing_budget: ListingBudget = None,
    runs: Annotated[int | None, typer.Option(min=1, show_default="3", help="Repeats of each query.")] = None,
    split: Annotated[
        Split | None, typer.Option(case_sensitive=False, help="Only this part of the queries.")
    ] = None,
    limit: Limit = None,
    shard: Shard = None,
    concurrency: Concurrency = _CONCURRENCY,
    timeout: Timeout = _TIMEOUT,
    dry_run: DryRun = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Ask skillkit's ranking, not a model. Free.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="With --offline: exit with 1 if a query fails.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Does the model load the skill when it should, and only then? Makes paid calls, unless --offline."""
    from skillkit._cli import eval_offline, eval_run

    given = context.params | {"skill": _names(skill), "split": split and split.value}
    if offline:
        eval_offline.trigger(invocation(context), corpus, given)
    if check:
        raise UsageError("--check is for --offline; check a paid run with `skillkit eval report --check`")
    options = eval_run.CallOptions(concurrency, timeout, dry_run, as_json)
    eval_run.measure("trigger", invocation(context), corpus, run, given, options)


@app.command()
def outputs(
    context: typer.Context,
    corpus: Corpus = None,
    run: Run = None,
    skill: Skills = None,
    rule: Rules = None,
    allow: Allow = None,
    harness: Harness = None,
    model: Model = None,
    thinking: Thinking = None,
    base_url: BaseUrl = None,
    listing_budget: ListingBudget = None,
    runs: Annotated[int | None, typer.Option(min=1, show_default="1", help="Repeats of each task.")] = None,
    limit: Limit = None,
    shard: Shard = None,
    concurrency: Concurrency = _CONCURRENCY,
    timeout: Timeout = _TIMEOUT,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Answer each task with the corpus's skills or its rule, and without. Makes paid calls."""
    from skillkit._cli import eval_run

    if unknown := [name for name in _names(allow) or () if name not in EXTRA_TOOLS]:
        raise typer.BadParameter(f"'{unknown[0]}' is not {' or '.join(EXTRA_TOOLS)}", param_hint="--allow")
    given = context.params | {"skill": _names(skill), "rule": _names(rule), "allow": _names(allow)}
    options = eval_run.CallOptions(concurrency, timeout, dry_run, as_json)
    eval_run.measure("outputs", invocation(context), corpus, run, given, options)


@app.command()
def grade(
    context: typer.Context,
    run: Annotated[Path, typer.Option("--run", metavar="DIR", help="A run of `eval outputs`.")],
    harness: Harness = None,
    grader_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the run's model.")
    ] = None,
    thinking: Thinking = None,
    base_url: BaseUrl = None,
    concurrency: Concurrency = _CONCURRENCY,
    timeout: Timeout = _TIMEOUT,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Check each answer against its assertions, with a grader that must quote. Makes paid calls."""
    from skillkit._cli import eval_run

    given = {"harness": harness, "model": grader_model, "thinking": thinking, "base_url": base_url}
    options = eval_run.CallOptions(concurrency, timeout, dry_run, as_json)
    eval_run.grade(invocation(context), run, given, options)


@app.command()
def report(
    context: typer.Context,
    run: Annotated[
        list[Path], typer.Option("--run", metavar="DIR", help="A run, or a folder of its shards. Repeatable.")
    ],
    against: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="An earlier run to compare with. Repeatable.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a self-contained page.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 on a failure; with --against, on a new one.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show what a run found. Calls no model."""
    from skillkit._cli import eval_run

    eval_run.report(invocation(context).cwd, run, against or [], html, check=check, as_json=as_json)


def _names(values: list[str] | None) -> tuple[str, ...] | None:
    return tuple(sorted({name.lower() for name in split_names(values) or ()})) or None

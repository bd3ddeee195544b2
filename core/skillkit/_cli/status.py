"""The commands that only look: status, diff and list."""

from typing import Annotated

import typer

from skillkit._base.text import count
from skillkit._cli import summary
from skillkit._cli.common import Json, User, invocation
from skillkit._cli.output import print_json, progress, say, table
from skillkit._cli.receipts import keep_receipt
from skillkit._disk.diff import unified
from skillkit._project.install import InstallOptions, plan_install, saved_sources
from skillkit._project.loading import LoadOptions, load
from skillkit._project.plan import Plan

_MOST_PATHS = 12
_STATES = {"create": "missing", "update": "out of date", "delete": "no longer wanted"}


def status(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless all is up to date.")] = False,
    user: User = False,
    as_json: Json = False,
) -> None:
    """Say whether the files on disk are what the selection asks for."""
    plan = _plan(context, user)
    was_interrupted = plan._disk.was_interrupted
    is_clean = not (plan.changes or plan.conflicts or was_interrupted)
    if as_json:
        print_json({"ok": is_clean, "interrupted": was_interrupted, **summary.as_json(plan)})
    elif is_clean:
        say(summary.up_to_date(plan))
    else:
        _show_drift(plan)
    keep_receipt(invocation(context), plan, is_clean=is_clean)
    if check and not is_clean:
        raise typer.Exit(1)


def diff(context: typer.Context, user: User = False, as_json: Json = False) -> None:
    """Show what `install` would change, edits to managed files included."""
    plan = _plan(context, user)
    diffs = [(change, unified(change)) for change in plan.changes]
    if as_json:
        changes = [{"path": change.path, "action": change.action, "diff": text} for change, text in diffs]
        print_json({"ok": not diffs, **summary.as_json(plan), "changes": changes})
        return
    for line in (line for _, text in diffs for line in text.removesuffix("\n").split("\n")):
        say(line, style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))


def list_items(context: typer.Context, user: User = False, as_json: Json = False) -> None:
    """List the selected items, with the source of each and why it is selected."""
    with invocation(context).site(user=user) as site:
        site.require_set_up()
        selection = load(site, site.config, saved_sources(site), LoadOptions(progress=progress)).selection
    rows = [(item.kind, item.name, item.source, selection.reasons[item.id]) for item in selection.items]
    if as_json:
        fields = [dict(zip(("kind", "name", "source", "reason"), row, strict=True)) for row in rows]
        print_json(
            {
                "items": [
                    f | {"description": i.description} for f, i in zip(fields, selection.items, strict=True)
                ]
            }
        )
    else:
        table(("KIND", "NAME", "SOURCE", "WHY"), rows)


def _plan(context: typer.Context, user: bool) -> Plan:
    with invocation(context).site(user=user) as site:
        site.require_set_up()
        return plan_install(site, InstallOptions(), LoadOptions(progress=progress))


def _show_drift(plan: Plan) -> None:
    say(f"Not up to date: {count(len(plan.changes), 'path')} would change.", style="yellow")
    if plan._disk.was_interrupted:
        say("  the last run was interrupted")
    disputed = {problem.path for problem in plan.conflicts}
    drift = [
        f"{change.path}: {_STATES[change.action]}" for change in plan.changes if change.path not in disputed
    ]
    for line in (*map(str, plan.conflicts), *drift[:_MOST_PATHS]):
        say(f"  {line}")
    if drift[_MOST_PATHS:]:
        say(f"  and {len(drift) - _MOST_PATHS} more")
    summary.show_items(plan)
    if plan.conflicts:
        say("`skillkit diff` shows an edit, `adopt PATH` keeps it, and `install --force` replaces it.")
    else:
        say("`skillkit install` brings it up to date.")

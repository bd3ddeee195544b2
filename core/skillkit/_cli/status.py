"""The command `status`."""

from typing import Annotated

import typer

from skillkit._base.text import first_few, plural
from skillkit._cli import report, summary
from skillkit._cli.common import Json, User, Verbose, invocation
from skillkit._cli.output import print_json, progress, say, show_section, warn
from skillkit._cli.recursive import Recursive, in_each_project
from skillkit._disk.changes import Change
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.partial_check import check_without, lacking_plugins
from skillkit._project.plan import BEHIND, InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.versions import UPGRADE

_MOST_PATHS = 12
_STATES = {"create": "missing", "update": "out of date", "delete": "no longer wanted"}
_NO_LINKS = (
    "git checks links out as plain files where `core.symlinks` is false; clone with `-c core.symlinks=true`, "
    "or set `links = false` in skillkit.toml, run `skillkit install` and commit the copies"
)


def status(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless all is up to date.")] = False,
    user: User = False,
    recursive: Recursive = False,
    verbose: Verbose = False,
    as_json: Json = False,
) -> None:
    """Say whether the files on disk are what the selection asks for."""
    if recursive:
        in_each_project(context, as_json=as_json, refused=("user",))
    call = invocation(context)
    with call.open_project(user=user) as project:
        project.require_set_up()
        lacking, options = lacking_plugins(project), LoadOptions(progress=progress)
        plan = (
            check_without(project, lacking, options)
            if lacking
            else plan_install(project, InstallOptions(), options)
        )
    # Windows has no run bit, so a teammate there commits scripts without it. That is no drift.
    not_runnable = [change.path for change in plan.changes if change.only_adds_run_bit]
    if not_runnable:
        plan.disk.changes = [change for change in plan.changes if not change.only_adds_run_bit]
        warn(f"`skillkit install` restores the run bit of {first_few(not_runnable)}")
    if as_json:
        print_json(
            {
                "ok": plan.is_clean,
                "interrupted": plan.disk.was_interrupted,
                "behind": plan.only_ignored_files_differ,
                "without_plugin": lacking,
                **summary.as_json(plan),
            }
        )
    elif plan.is_clean:
        say(summary.up_to_date(plan))
    elif plan.downgrade:
        say(f"{plan.downgrade}. {UPGRADE}", style="yellow")
    else:
        _show_drift(plan)
    if lacking and not as_json:
        say(f"No plugin for {', '.join(lacking)}: those files were only compared with the lock.")
    if verbose and not as_json:
        report.add_budget_notes(plan)
        report.show_all(plan)
    if not (lacking or not_runnable):
        call.cache_status(plan)
    if check and not plan.is_clean:
        raise typer.Exit(1)


def _show_drift(plan: InternalPlan) -> None:
    say(f"Not up to date: {plural(len(plan.changes), 'path')} would change.", style="yellow")
    if plan.disk.was_interrupted:
        say("  the last run was interrupted")
    if plan.only_ignored_files_differ:
        say(f"  {BEHIND}")
    disputed = {problem.path for problem in plan.conflicts}
    drift = [
        f"{change.path}: {_state(plan, change)}" for change in plan.changes if change.path not in disputed
    ]
    for line in (*map(str, plan.conflicts), *drift[:_MOST_PATHS]):
        say(f"  {line}")
    if drift[_MOST_PATHS:]:
        say(f"  and {len(drift) - _MOST_PATHS} more")
    for line in summary.changes(plan, in_full=False):
        say(f"  {line}")
    if plan.conflicts:
        advice = plan.advice_on_edits() or "`skillkit diff` shows an edit"
        say(f"{advice}, and `install --force` replaces it.")
    else:
        say("`skillkit install` brings it up to date.")
    ignored = [("", plan.ignored_output[c.path]) for c in plan.changes if c.path in plan.ignored_output]
    causes = summary.note_lines(ignored)
    if any(map(_is_link_as_file, plan.changes)):
        causes.append(_NO_LINKS)
    show_section("So that it does not happen in each clone:", causes)


def _state(plan: InternalPlan, change: Change) -> str:
    if _is_link_as_file(change):
        return "a plain file in place of a link"
    if change.action == "create" and change.path in plan.ignored_output:
        return "missing, and git ignores it"
    if change.before and change.after and change.before == change.after:
        return "others can read it, unlike its original"
    return _STATES[change.action]


def _is_link_as_file(change: Change) -> bool:
    before, after = change.before, change.after
    return bool(
        before and after and (before.kind, after.kind) == ("file", "link") and before.data == after.data
    )

"""The command `update`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from skillkit._base.errors import SkillkitError
from skillkit._cli import summary
from skillkit._cli.apply_and_report import Flags, apply_and_report
from skillkit._cli.common import (
    DryRun,
    Force,
    Json,
    SkipInvalid,
    Sources,
    Trust,
    User,
    Verbose,
    Yes,
    invocation,
)
from skillkit._cli.output import print_diff, progress, say
from skillkit._model.selection import SelectedItems
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.item_diffs import item_diffs
from skillkit._project.loading import load_saved
from skillkit._project.outdated import releases_of
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import sources_to_update, with_sources
from skillkit._sources.git import history
from skillkit._sources.spec import GitSource, parse_source

Diff = Annotated[bool, typer.Option("--diff", help="Show the new commits, and each item's changed text.")]


def update(
    context: typer.Context,
    sources: Sources = None,
    user: User = False,
    dry_run: DryRun = False,
    diff: Diff = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    yes: Yes = False,
    verbose: Verbose = False,
    as_json: Json = False,
) -> None:
    """Move git sources to the newest commit that their refs allow. SOURCE#REF moves one to another ref."""
    call = invocation(context)
    with call.open_project(user=user) as project:
        project.require_set_up()
        named = sources_to_update(project, sources or (), call.cwd)
        moving = [source.text for source in named] or project.lock.sources
        options = LoadOptions(
            update=moving, update_readers=True, trust=trust, skip_invalid=skip_invalid, progress=progress
        )
        plan = plan_install(
            project, InstallOptions(sources=with_sources(project, named), finds_packages=True), options
        )
        warnings = [message for text in moving for message in _advice(project, plan, text)]
        details: dict[str, Any] = {"warnings": warnings}
        if diff:
            details["commits"] = dict(_commits(project, plan))
            details["diffs"] = dict(item_diffs(_before(project), plan.selection))
            if not as_json:
                _show_changes(plan, details["commits"], details["diffs"])
        flags = Flags(dry_run=dry_run, force=force, trust=trust, yes=yes, verbose=verbose, as_json=as_json)
        apply_and_report(
            plan,
            "Updated",
            flags,
            warnings=warnings,
            more_json=details,
            is_preview=dry_run and diff,
            already_printed=details.get("diffs", ()),
        )


def _advice(project: InstallRoot, plan: InternalPlan, text: str) -> list[str]:
    """Only the earlier pin of the same ref can show that a tag has moved."""
    assert plan.disk.lock
    pin = project.lock.sources.get(text) or plan.disk.lock.sources.get(text)
    return releases_of(project, text, pin).advice() if pin else []


def _commits(project: InstallRoot, plan: InternalPlan) -> Iterator[tuple[str, dict[str, Any]]]:
    for text, (old, new) in plan.moved_pins().items():
        source = parse_source(text, project.root)
        assert isinstance(source, GitSource)
        before, commits = history(source, old.commit, new.commit)
        yield text, {"old": before, "new": commits}


def _before(project: InstallRoot) -> SelectedItems:
    try:
        return load_saved(project, LoadOptions(progress=progress)).selection
    except SkillkitError as error:
        say(f"The pinned version cannot be read, so all is shown as new: {error.problems[0]}", err=True)
        return SelectedItems()


def _show_changes(
    plan: InternalPlan, commits: dict[str, dict[str, Any]], diffs: dict[str, list[str]]
) -> None:
    for text, moved in commits.items():
        say(summary.moves(plan)[text], style="bold")
        say(f"  was  {moved['old']}")
        for commit in reversed(moved["new"]):
            say(f"  new  {commit}")
    print_diff(line for lines in diffs.values() for line in lines)

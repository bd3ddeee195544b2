"""The commands that change a project: install, update, uninstall and adopt."""

from pathlib import Path
from typing import Annotated, Any

import typer

from skillkit._cli import summary
from skillkit._cli.common import DryRun, Force, Harnesses, Json, Languages, Profiles, User, invocation, names
from skillkit._cli.output import has_terminal, print_json, progress, say
from skillkit._cli.receipts import keep_receipt
from skillkit._model.artifacts import Note
from skillkit._project.install import InstallOptions, named_sources, plan_install, with_sources
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import Plan
from skillkit._project.uninstall import plan_uninstall
from skillkit._render.budget import budget

Sources = Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", show_default=False)]
Trust = Annotated[bool, typer.Option("--trust", help="Consent to what a git source would run by itself.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Go without items that cannot be read.")]
Watch = Annotated[bool, typer.Option("--watch", help="Go on, and install again when a local corpus changes.")]


def install(
    context: typer.Context,
    sources: Sources = None,
    harnesses: Harnesses = None,
    profiles: Profiles = None,
    languages: Languages = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    watch: Watch = False,
    as_json: Json = False,
) -> None:
    """Add folders or git repositories, and deliver the selection. Alone, it repeats the saved one."""
    call = invocation(context)
    if watch:
        from skillkit._cli import install_watch

        install_watch.require(dry_run=dry_run)
    with call.site(user=user) as site:
        choice = InstallOptions(
            sources=with_sources(site, sources or (), call.cwd),
            harnesses=names(harnesses),
            profiles=names(profiles),
            languages=names(languages),
        )
        plan = plan_install(site, choice, LoadOptions(skip_invalid=skip_invalid, progress=progress))
        carry_out(plan, "Installed", dry_run=dry_run, force=force, trust=trust, as_json=as_json)
        keep_receipt(call, plan, is_clean=not plan.changes)
    if watch:

        def deliver(plan: Plan) -> None:
            carry_out(plan, "Installed", dry_run=False, force=False, trust=False, as_json=as_json)

        install_watch.keep_installed(call, site, deliver, skip_invalid=skip_invalid, as_json=as_json)


def update(
    context: typer.Context,
    sources: Sources = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    as_json: Json = False,
) -> None:
    """Move git sources on to their latest commits, and deliver what changed."""
    call = invocation(context)
    with call.site(user=user) as site:
        site.require_set_up()
        moving = [s.text for s in named_sources(site, sources, call.cwd)] if sources else site.lock.sources
        plan = plan_install(
            site, InstallOptions(), LoadOptions(update=moving, skip_invalid=skip_invalid, progress=progress)
        )
        carry_out(plan, "Updated", dry_run=dry_run, force=force, trust=trust, as_json=as_json)


def uninstall(
    context: typer.Context,
    sources: Sources = None,
    harnesses: Harnesses = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Take out some sources, some harnesses, or everything that skillkit wrote."""
    call = invocation(context)
    with call.site(user=user) as site:
        plan = plan_uninstall(site, sources or (), names(harnesses) or (), call.cwd)
        plan.notes, plan.steps = [], []
        carry_out(plan, "Kept", dry_run=dry_run, force=force, trust=False, as_json=as_json)


def adopt(
    context: typer.Context,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", show_default=False)] = None,
    harnesses: Harnesses = None,
    dry_run: DryRun = False,
    force: Force = False,
    skip_invalid: SkipInvalid = False,
    as_json: Json = False,
) -> None:
    """Make the repository's own harness files its corpus; or, with PATH, keep an edit as an override."""
    from skillkit._project.adopt import plan_adoption
    from skillkit._project.overrides import plan_overrides

    call = invocation(context)
    with call.site() as site:
        reading = LoadOptions(skip_invalid=skip_invalid, progress=progress)
        if paths:
            plan, adopted = plan_overrides(site, [call.cwd / path for path in paths], reading)
        else:
            plan, adopted = plan_adoption(site, names(harnesses), reading)
        carry_out(
            plan, "Installed", dry_run=dry_run, force=force, trust=False, as_json=as_json, adopted=adopted
        )


def carry_out(
    plan: Plan, verb: str, *, dry_run: bool, force: bool, trust: bool, as_json: bool, **extra: dict[str, Any]
) -> None:
    if plan._untrusted and not (trust or dry_run or as_json) and has_terminal():
        plan._check(force=force, trust=True)
        for runnable in plan._untrusted:
            say(f"{runnable.source} would run {runnable}", style="yellow", err=True)
        trust = typer.confirm("Let these run by themselves, here and for your team?", err=True)
    plan._check(force=force, trust=trust)
    plan.notes += _budget_notes(plan) if plan.changes and verb != "Kept" else ()
    backup = None if dry_run else plan._apply(force=force, trust=trust)
    if as_json:
        saved = backup and str(backup)
        print_json({"ok": True, "dry_run": dry_run, **summary.as_json(plan), "backup": saved, **extra})
        return
    for path, origins in extra.get("adopted", {}).items():
        say(f"{'Would adopt' if dry_run else 'Adopted'} {path} from {', '.join(origins)}")
    _report(plan, verb, dry_run)
    if backup:
        say(f"What was replaced is saved in {backup}")


def _budget_notes(plan: Plan) -> list[tuple[str, Note]]:
    delivery = plan._delivery
    findings = ((name, f) for name in plan.harnesses if delivery for f in budget(delivery, name).findings())
    return [(name, Note(f"{finding.message}. {finding.remedy}")) for name, finding in findings]


def _report(plan: Plan, verb: str, dry_run: bool) -> None:
    is_removal = plan._disk.lock is None
    if not plan.changes:
        say("Nothing is installed here." if is_removal else summary.up_to_date(plan))
        return
    if dry_run:
        result = "Would uninstall everything" if is_removal else f"Would deliver {summary.contents(plan)}"
        say(f"{result}. Files: {summary.file_counts(plan)}. Nothing was written.")
    else:
        result = "Uninstalled everything" if is_removal else f"{verb} {summary.contents(plan)}"
        say(f"{result}. Files: {summary.file_counts(plan)}.", style="green")
    if plan._disk.history and not is_removal:
        summary.show_items(plan)
    summary.show_notes(plan.notes)
    summary.show_steps(plan.steps)

"""The command `pack`."""

from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.text import first_few
from skillkit._cli import summary
from skillkit._cli.common import DryRun, Force, Harnesses, Json, Languages, Profiles, invocation, split_names
from skillkit._cli.output import print_json, progress, say, show_section, warn
from skillkit._project.native_packages import remember_packing
from skillkit._project.pack import PackOptions, PackPlan, plan_pack
from skillkit._project.plan import Plan
from skillkit._sources.spec import parse_source


def pack(
    context: typer.Context,
    corpus: Annotated[str, typer.Argument(help="A folder or a git repository.", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The tree to write.", show_default=False)],
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if DIR is stale.")] = False,
    harnesses: Harnesses = None,
    profiles: Profiles = None,
    languages: Languages = None,
    version: Annotated[str | None, typer.Option(help="In place of the one in corpus.toml.")] = None,
    amend: Annotated[bool, typer.Option("--amend", help="Keep a version that was never published.")] = False,
    dry_run: DryRun = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Turn a corpus into a native plugin or package for each harness."""
    call = invocation(context)
    options = PackOptions(
        harnesses=split_names(harnesses),
        profiles=split_names(profiles),
        languages=split_names(languages),
        version=version,
        amend=amend,
        progress=progress,
    )
    packed = plan_pack(parse_source(corpus, call.cwd), call.cwd / out, call.plugins, options)
    plan, backup = packed.plan, None
    if check:
        _check(packed, out)
    elif plan.conflicts and not force:
        raise SkillkitError(*plan.conflicts, remedy=f"{NOTHING_WRITTEN} --force goes on, and saves these.")
    elif not dry_run:
        backup = Plan(plan).apply(force=force)
        remember_packing(plan.selection.sources[0])
    if packed.needs_new_version:
        warn(_same_version(packed))
    if as_json:
        about = {"name": packed.package.name, "version": packed.package.version}
        print_json({"ok": True, "dry_run": dry_run, **about, **summary.as_json(plan)})
        return
    contents = f"{packed.package.name} {packed.package.version}, {summary.contents(plan)}"
    if plan.changes:
        verb = "Would pack" if dry_run else "Packed"
        say(f"{verb} {contents}. Files: {summary.file_counts(plan)}.", style="green")
    else:
        say(f"Up to date: {contents}.", style="green")
    if backup:
        say(f"What was replaced is saved in {backup}")
    if not check:
        show_section("Notes:", summary.note_lines(plan.rendered.notes))
        show_section("To install:", summary.step_lines(plan.rendered.steps))


def _check(packed: PackPlan, out: Path) -> None:
    problems = []
    if stale := [change.path for change in packed.plan.changes]:
        problems.append(Problem(f"is stale; pack it again: {first_few(stale)}", str(out)))
    if packed.needs_new_version:
        problems.append(Problem(_same_version(packed), str(out)))
    if problems:
        raise SkillkitError(*problems)


def _same_version(packed: PackPlan) -> str:
    return (
        f"the content changed but the version is still {packed.package.version}, so plugin caches would keep "
        "the old; raise `version` in corpus.toml or, if that one was never published, pack with --amend"
    )

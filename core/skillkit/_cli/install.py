"""The command `install`."""

from typing import Annotated

import typer

from skillkit._cli.apply_and_report import Flags, apply_and_report
from skillkit._cli.common import (
    DryRun,
    Force,
    Harnesses,
    Json,
    Languages,
    Profiles,
    SkipInvalid,
    Sources,
    Trust,
    User,
    Verbose,
    Yes,
    can_ask,
    invocation,
    split_names,
)
from skillkit._cli.output import progress
from skillkit._cli.recursive import Recursive, in_each_project
from skillkit._model.config import Picks
from skillkit._model.corpus import Corpus
from skillkit._model.items import Command
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.plan import InternalPlan
from skillkit._project.selection_change import SelectionChange
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import typed_sources, with_sources
from skillkit._sources.spec import STARTER

Only = Annotated[
    list[str] | None,
    typer.Option(
        "--only", metavar="A,B", help="Take only these items, such as pdf,agent/reviewer,'skill/azure-*'."
    ),
]
OnDemand = Annotated[
    bool | None,
    typer.Option(
        "--on-demand/--listed", help="List no skills, and offer those that fit each prompt; or undo that."
    ),
]
Watch = Annotated[bool, typer.Option("--watch", help="Go on, and install again when a local corpus changes.")]


def install(
    context: typer.Context,
    sources: Sources = None,
    only: Only = None,
    on_demand: OnDemand = None,
    harnesses: Harnesses = None,
    profiles: Profiles = None,
    languages: Languages = None,
    user: User = False,
    dry_run: DryRun = False,
    force: Force = False,
    trust: Trust = False,
    skip_invalid: SkipInvalid = False,
    watch: Watch = False,
    recursive: Recursive = False,
    yes: Yes = False,
    verbose: Verbose = False,
    as_json: Json = False,
) -> None:
    """Add folders or git repositories, and deliver the selection. Alone, it repeats the saved one.

    \b
    A SOURCE is one of:
      owner/repo             a repository on GitHub
      owner/repo/sub@v1.2.0  a folder in it, at a branch, tag or commit
      owner/repo@^1.2        the newest tag in a range; also ~1.4
      URL, URL//sub#ref      any git URL, or one copied from a browser
      ./folder               a folder, read afresh at every run
      starter                the built-in skills and commands
    """
    if recursive:
        choices = ("sources", "only", "on_demand", "profiles", "languages", "harnesses", "user", "watch")
        in_each_project(context, as_json=as_json, refused=choices)
    call = invocation(context)
    if watch:
        from skillkit._cli import install_watch

        install_watch.require(dry_run=dry_run)
    with call.open_project(user=user) as project:
        is_choice = only is not None or profiles is not None or on_demand is not None
        named = typed_sources(project, sources or (), call.cwd, keep_refs=is_choice)
        ask = _choose_items if can_ask(yes=yes, as_json=as_json) else None
        options = InstallOptions(
            sources=with_sources(project, named),
            harnesses=split_names(harnesses),
            selection_change=SelectionChange(
                sources=named,
                only=split_names(only),
                profiles=split_names(profiles),
                on_demand=on_demand,
                ask=None if on_demand else ask,
            ),
            languages=split_names(languages),
            finds_packages=True,
        )
        plan = plan_install(
            project, options, LoadOptions(trust=trust, skip_invalid=skip_invalid, progress=progress)
        )
        is_starter_implied = not (named or project.history) and project.config.sources is None
        flags = Flags(dry_run=dry_run, force=force, trust=trust, yes=yes, verbose=verbose, as_json=as_json)
        apply_and_report(plan, "Installed", flags, opening=_about_starter(plan) if is_starter_implied else ())
    call.cache_status(plan)
    if watch:

        def deliver(plan: InternalPlan) -> None:
            apply_and_report(plan, "Installed", Flags(yes=True, verbose=verbose, as_json=as_json))

        install_watch.keep_installed(call, project, deliver, skip_invalid=skip_invalid, as_json=as_json)


def _choose_items(corpus: Corpus) -> Picks:
    from skillkit._cli.chooser import choose_items  # Its library is slow to import.

    return choose_items(corpus)


def _about_starter(plan: InternalPlan) -> list[str]:
    items = [item for item in plan.selection.items if item.source == STARTER]
    skills = [item.name for item in items if item.kind == "skill"]
    commands = [f"/{(*item.aliases, item.name)[0]}" for item in items if isinstance(item, Command)]
    return [
        "You named no source, so this is the built-in starter. `skillkit uninstall starter` removes it.",
        f"Its skills: {', '.join(skills) or 'none'}. Its commands: {' '.join(sorted(commands)) or 'none'}",
    ]

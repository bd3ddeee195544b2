"""Options and context that the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.disk import InputPaths, disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._cli import summary
from skillkit._cli.output import has_terminal, warn
from skillkit._cli.status_cache import StatusCache
from skillkit._disk.process_lock import exclusive
from skillkit._plugins.registry import Plugins
from skillkit._project.install_root import InstallRoot, find_root, open_install_root
from skillkit._project.plan import InternalPlan


def _complete_harness(incomplete: str) -> list[str]:
    earlier, comma, last = incomplete.rpartition(",")
    return [earlier + comma + name for name in ("all", *Plugins().loaded) if name.startswith(last)]


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
User = Annotated[bool, typer.Option("--user", help="Work on the user's own folders, not on a project.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and write nothing.")]
Force = Annotated[bool, typer.Option("--force", help="Replace edits and files in the way, and save them.")]
Sources = Annotated[list[str] | None, typer.Argument(metavar="[SOURCE]...", show_default=False)]
Trust = Annotated[bool, typer.Option("--trust", help="Consent to what a git source would run by itself.")]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Ask nothing: open no chooser, and go on with removals.")
]
Verbose = Annotated[bool, typer.Option("--verbose", help="List every note and step, new or not.")]
SkipInvalid = Annotated[bool, typer.Option("--skip-invalid", help="Go without items that cannot be read.")]
Harnesses = Annotated[
    list[str] | None,
    typer.Option("--harnesses", metavar="A,B|all", help="Which harnesses.", autocompletion=_complete_harness),
]
Profiles = Annotated[list[str] | None, typer.Option("--profiles", metavar="A,B", help="Only these profiles.")]
Languages = Annotated[
    list[str] | None, typer.Option("--languages", metavar="A,B", help="Drop what is for other languages.")
]


def split_names(values: list[str] | None) -> list[str] | None:
    """A repeatable option's comma lists, as one list."""
    if values is None:
        return None
    return list(dict.fromkeys(name.strip() for value in values for name in value.split(",") if name.strip()))


def can_ask(*, yes: bool = False, as_json: bool) -> bool:
    return not (yes or as_json) and has_terminal()


def confirm_or_stop(question: str) -> None:
    if not typer.confirm(question, err=True):
        raise SkillkitError("you chose not to go on", remedy=NOTHING_WRITTEN)


@dataclass
class Invocation:
    """One run of the command line."""

    directory: Path | None
    status_cache: StatusCache | None = None
    inputs: InputPaths = field(default_factory=InputPaths)

    @cached_property
    def cwd(self) -> Path:
        if self.directory and not self.directory.is_dir():
            raise UsageError(Problem("no such folder", str(self.directory)))
        return (self.directory or Path.cwd()).resolve()

    @cached_property
    def plugins(self) -> Plugins:
        plugins = Plugins()
        for cause in (*plugins.broken.values(), *plugins.override_warnings):
            warn(cause)
        return plugins

    @contextmanager
    def open_project(self, *, user: bool = False) -> Iterator[InstallRoot]:
        """The project, locked against other runs."""
        with disk.recording() as self.inputs:
            root = Path.home() if user else self.project_folder
            with exclusive(root):
                yield open_install_root(root, self.plugins, user=user)

    @property
    def project_folder(self) -> Path:
        return self.cwd if self.directory else find_root(self.cwd)

    def cache_status(self, plan: InternalPlan) -> None:
        """Let the status cache answer this command next time, if the plan had nothing to do."""
        if self.status_cache and not (self.plugins.broken or self.plugins.override_warnings):
            answer = summary.up_to_date(plan) if plan.is_clean else None
            self.status_cache.save(str(plan.disk.tree.root), self.inputs, self.plugins.modules, answer)


def invocation(context: typer.Context) -> Invocation:
    found: Invocation = context.find_root().obj
    return found

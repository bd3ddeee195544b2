"""The command `outdated`."""

from dataclasses import asdict
from typing import Annotated

import typer

from skillkit._cli.common import Json, User, invocation
from skillkit._cli.output import print_json, say, table
from skillkit._project.outdated import releases_of


def outdated(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if a source is behind.")] = False,
    user: User = False,
    as_json: Json = False,
) -> None:
    """Show the pinned, the newest allowed and the newest version of each git source."""
    with invocation(context).open_project(user=user) as project:
        project.require_set_up()
        sources = [releases_of(project, text, pin) for text, pin in project.lock.sources.items()]
    is_behind = any(source.is_behind for source in sources)
    if as_json:
        print_json(
            {"ok": not is_behind, "sources": [{**asdict(s), "is_behind": s.is_behind} for s in sources]}
        )
    elif not sources:
        say("No git source is installed. A folder is read afresh at every run.")
    else:
        rows = [(s.source, s.pinned, s.allowed, s.newest or "-") for s in sources]
        table(("SOURCE", "PINNED", "ALLOWED", "NEWEST"), rows)
        for message in (message for source in sources for message in source.advice()):
            say(f"{message[0].upper()}{message[1:]}.", style="yellow")
        if any(source.can_update for source in sources):
            say("`skillkit update --dry-run --diff` shows what is allowed, and `skillkit update` takes it.")
    if check and is_behind:
        raise typer.Exit(1)

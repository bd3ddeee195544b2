"""The command `list`."""

from typing import Any

import typer

from skillkit._cli.common import Json, User, invocation
from skillkit._cli.output import print_json, progress, table
from skillkit._project.personal import load_selection
from skillkit._project.source_reader import LoadOptions


def list_items(context: typer.Context, user: User = False, as_json: Json = False) -> None:
    """List the selected items, with the source of each and why it is selected."""
    with invocation(context).open_project(user=user) as project:
        project.require_set_up()
        selection = load_selection(project, LoadOptions(progress=progress))
    rows: list[dict[str, Any]] = [
        {"kind": item.kind, "name": item.name, "source": item.source, "reason": selection.reasons[item.id]}
        for item in selection.items
    ]
    if as_json:
        for row, item in zip(rows, selection.items, strict=True):
            row["on_demand"] = item.id in selection.on_demand
            row |= {"id": item.id, "description": item.description, "dialect": item.dialect}
        print_json({"items": rows})
    else:
        for row, item in zip(rows, selection.items, strict=True):
            row["reason"] += ", on demand" if item.id in selection.on_demand else ""
        table(("KIND", "NAME", "SOURCE", "WHY"), [list(row.values()) for row in rows])

"""The command `diff`."""

import typer

from skillkit._cli import summary
from skillkit._cli.common import Json, User, invocation
from skillkit._cli.output import print_diff, print_json
from skillkit._cli.saved_plan import plan_saved
from skillkit._disk.diff import unified


def diff(context: typer.Context, user: User = False, as_json: Json = False) -> None:
    """Show what `install` would change, edits to managed files included."""
    plan = plan_saved(invocation(context), user=user)
    diffs = [(change, unified(change)) for change in plan.changes]
    if as_json:
        changes = [{"path": change.path, "action": change.action, "diff": text} for change, text in diffs]
        print_json({"ok": not diffs, **summary.as_json(plan), "changes": changes})
        return
    print_diff(line for _, text in diffs for line in text.removesuffix("\n").split("\n"))

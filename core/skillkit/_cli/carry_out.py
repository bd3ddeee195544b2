"""Applying a plan and reporting on it, for the commands that change a project."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import typer

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError
from skillkit._cli import consent, report, summary
from skillkit._cli.common import can_ask
from skillkit._cli.output import print_json, say
from skillkit._project.plan import InternalPlan


@dataclass(frozen=True, kw_only=True)
class Flags:
    """The options that those commands share."""

    dry_run: bool = False
    force: bool = False
    trust: bool = False
    yes: bool = False
    """Removes without asking. It is no consent to running code."""
    verbose: bool = False
    as_json: bool = False


def carry_out(
    plan: InternalPlan,
    verb: str,
    flags: Flags,
    *,
    opening: Sequence[str] = (),
    warnings: Sequence[str] = (),
    more_json: Mapping[str, Any] = {},
    only_looks: bool = False,
    shown: Collection[str] = (),
) -> None:
    """`opening` are lines to start the report with, and `warnings` are said every time.

    A dry run that `only_looks` needs no consent. `shown` are the files whose changes are already printed.
    """
    trust = flags.trust or only_looks
    is_interactive = not flags.dry_run and can_ask(as_json=flags.as_json)
    if plan.untrusted and not flags.trust:
        consent.show_scripts(plan.untrusted, shown)
    consent.show_suspicious_text(plan)  # after the scripts, which would scroll it out of sight
    if plan.untrusted and not flags.trust:
        if only_looks:
            consent.show_commands(plan.untrusted)
        elif is_interactive:
            plan.check(force=flags.force, trust=True)
            trust = consent.ask_for_consent(plan.untrusted)
    plan.check(force=flags.force, trust=trust)
    if is_interactive and not flags.yes:
        _confirm_removals(plan)
    if flags.verbose or not plan.is_clean:
        report.add_budget_notes(plan)
    backup = None if flags.dry_run else plan.apply(force=flags.force, trust=trust)
    if flags.as_json:
        result = {"ok": True, "dry_run": flags.dry_run, **summary.as_json(plan)}
        print_json({**result, "backup": backup and str(backup), **more_json})
        return
    for line in opening:
        say(line)
    report.show(plan, verb, dry_run=flags.dry_run, verbose=flags.verbose, warnings=warnings)
    if backup:
        say(f"What was replaced is saved in {backup}")


def _confirm_removals(plan: InternalPlan) -> None:
    items = [id for id in plan.item_changes()["removed"] if id not in plan.named_for_removal]
    harnesses = [name for name in plan.removed_harnesses() if name not in plan.named_for_removal]
    if not (items or harnesses):
        return
    if items:
        say(f"This removes {', '.join(items)}.", style="yellow", err=True)
    if harnesses:
        say(f"This removes the files for {', '.join(harnesses)}.", style="yellow", err=True)
    if not typer.confirm("Go on?", err=True):
        raise SkillkitError("you chose not to go on", remedy=NOTHING_WRITTEN)

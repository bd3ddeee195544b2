"""Applying a plan and reporting on it, for the commands that change a project."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from skillkit._cli import consent, report, summary
from skillkit._cli.common import can_ask, confirm_or_stop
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


def apply_and_report(
    plan: InternalPlan,
    verb: str,
    flags: Flags,
    *,
    opening: Sequence[str] = (),
    warnings: Sequence[str] = (),
    more_json: Mapping[str, Any] = {},
    is_preview: bool = False,
    already_printed: Collection[str] = (),
) -> None:
    """`opening` are lines to start the report with, and `warnings` are said every time.

    A dry run that `is_preview` needs no consent. `already_printed` are the files whose changes were shown.
    """
    trust = flags.trust or is_preview
    is_interactive = not flags.dry_run and can_ask(as_json=flags.as_json)
    if plan.untrusted and not flags.trust:
        consent.show_scripts(plan.untrusted, already_printed)
    consent.show_suspicious_text(plan)  # after the scripts, which would scroll it out of sight
    if plan.untrusted and not flags.trust:
        if is_preview:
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
    confirm_or_stop("Go on?")

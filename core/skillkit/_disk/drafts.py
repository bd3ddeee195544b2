"""Changing a user's files in the same step as an install, which is planned on top of the drafts."""

from copy import copy
from dataclasses import replace

from skillkit._disk.changes import Change, DiskPlan


def add_drafts(plan: DiskPlan) -> None:
    """Make the plan start from the files as they are on disk. Each of them is saved in the backup."""
    drafts = plan.tree.drafts
    if not drafts:
        return
    plan.tree = copy(plan.tree)
    plan.tree.drafts = {}
    for path, draft in drafts.items():
        found = plan.tree.read(path)
        for number, change in enumerate(plan.changes):
            if change.path == path and change.before == draft:
                plan.changes[number] = replace(change, before=found, save=found is not None)
                break
        else:
            plan.changes.append(Change(path, found, draft, save=found is not None, shared=True))

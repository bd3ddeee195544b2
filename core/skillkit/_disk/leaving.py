"""Carrying out a plan around files that the user has edited."""

from collections.abc import Collection
from dataclasses import replace

from skillkit._disk.changes import Changes
from skillkit._disk.lock import EMPTY


def leave_alone(plan: Changes, paths: Collection[str]) -> None:
    """Take these paths out of the plan. They keep their old records, so they still count as edited."""
    if not (paths and plan.lock):
        return
    plan.changes = [change for change in plan.changes if change.path not in paths]
    plan.conflicts = [problem for problem in plan.conflicts if problem.path not in paths]
    old, new = plan.history[-1] if plan.history else EMPTY, plan.lock
    files = {path: mark for path, mark in new.files.items() if path not in paths}
    files |= {path: mark for path, mark in old.files.items() if path in paths}
    documents = {path: record for path, record in new.documents.items() if path not in paths}
    documents |= {path: record for path, record in old.documents.items() if path in paths}
    plan.lock = replace(new, files=files, documents=documents)

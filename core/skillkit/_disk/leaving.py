"""Carrying out a plan around files that the user has edited."""

from collections.abc import Collection
from dataclasses import replace

from skillkit._disk.changes import DiskPlan
from skillkit._disk.lock import EMPTY


def keep_edited_files(plan: DiskPlan, paths: Collection[str]) -> None:
    """Take these paths out of the plan. They keep their old records, so they still count as edited."""
    if not (paths and plan.lock):
        return
    plan.changes = [change for change in plan.changes if change.path not in paths]
    plan.conflicts = [problem for problem in plan.conflicts if problem.path not in paths]
    old, new = plan.history[-1] if plan.history else EMPTY, plan.lock
    files = {path: fingerprint for path, fingerprint in new.files.items() if path not in paths}
    files |= {path: fingerprint for path, fingerprint in old.files.items() if path in paths}
    documents = {path: record for path, record in new.documents.items() if path not in paths}
    documents |= {path: record for path, record in old.documents.items() if path in paths}
    plan.lock = replace(new, files=files, documents=documents)

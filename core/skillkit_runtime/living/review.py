"""Checking what a maintainer did to the rules, before any of it is installed."""

from __future__ import annotations

import json
import os
from contextlib import suppress

from skillkit_runtime.living import task
from skillkit_runtime.living.atomic import replace_file
from skillkit_runtime.living.header import Header
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import Batch, Queue
from skillkit_runtime.living.tree import folder_of

Texts = dict[str, str]


def remember_rules(project: Project, batch: Batch) -> None:
    """Save the rules for `review`, on disk since the worker may be killed. A retry keeps the first record."""
    path = _record_of(project, batch)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        replace_file(path, json.dumps({"format": 1, "rules": _rule_texts(project)}).encode())


def review(project: Project, batch: Batch) -> None:
    """Put back each rule that the run would send in more places, and log what it changed."""
    queue, record = Queue(project), _record_of(project, batch)
    if not os.path.exists(record):  # uninstalled meanwhile
        return
    with open(record, "rb") as file:
        before: Texts = json.load(file)["rules"]
    after = _rule_texts(project)
    edited = sorted(path for path in {*before, *after} if before.get(path) != after.get(path))
    claims = {other["id"]: other["claims"] for other in queue.state()["batches"] if other["run"]}
    own = claims.pop(batch["id"], [])
    others = {path for paths in claims.values() for path in paths}
    if own and not _may_write_unseen(project, batch):  # Any further edit is the user's.
        edited = [path for path in edited if path in own or path in others]
    changed, held = [], {}
    for path in edited:  # Other runs' too, since the install that follows takes them all.
        if cause := objection(project, before.get(path, ""), after.get(path, "")):
            held[path] = f"{cause}; the edit is in {_hold_back(project, batch, path, before, after)}"
        elif path not in others:
            changed.append(path)
    queue.record_review(batch["id"], changed, held)
    os.unlink(record)


def objection(project: Project, old_text: str, new_text: str) -> str:
    """Why this edit is not allowed, or nothing. It may narrow a rule, retire it, or follow a move."""
    old, new = Header(old_text), Header(new_text)
    if not new.body:
        return ""
    if not old.body:
        is_everywhere = new.kind == "universal" or any(not glob.strip("*/") for glob in new.globs)
        return "a new rule may not apply to everything" if is_everywhere else ""
    if new.kind != old.kind:
        return f"it would change the rule's kind from {old.kind} to {new.kind}"
    for glob in old.globs:
        if glob.startswith("!") and glob not in new.globs and project.exists(folder_of(glob[1:])):
            return f"it would widen the rule, by dropping {glob}"
    wider = [glob for glob in new.globs if not glob.startswith("!") and not old.covers(glob)]
    moved = [glob for glob in old.globs if glob not in new.globs and not project.exists(folder_of(glob))]
    is_a_move = len(wider) <= len(moved) and all(_is_new_place(glob, moved) for glob in wider)
    return f"it would widen the rule to {', '.join(wider)}" if wider and not is_a_move else ""


def _is_new_place(glob: str, moved: list[str]) -> bool:
    """Whether `glob` could be where the `moved` globs went. A folder above one of them is not."""
    folder = folder_of(glob)
    return bool(folder) and not any(folder_of(old).startswith(f"{folder}/") for old in moved)


def _may_write_unseen(project: Project, batch: Batch) -> bool:
    """A sandboxed maintainer has a shell, whose writes the guard may miss."""
    maintainer = project.index["maintenance"]["maintainers"][task.harness_for(project, batch["harness"])]
    return bool(maintainer["is_sandboxed"])


def _hold_back(project: Project, batch: Batch, path: str, before: Texts, after: Texts) -> str:
    copy = f".skillkit/state/maintenance/held/{batch['id']}/{path}.txt"
    _write(os.path.join(project.root, copy), after[path])
    if path in before:
        _write(os.path.join(project.root, path), before[path])
    else:
        with suppress(FileNotFoundError):
            os.unlink(os.path.join(project.root, path))
    return copy


def _record_of(project: Project, batch: Batch) -> str:
    return os.path.join(Queue(project).store.folder, f"before-{batch['id']}.json")


def _rule_texts(project: Project) -> Texts:
    texts = {}
    for folder in project.index["maintenance"]["folders"]:
        for base, _, names in os.walk(os.path.join(project.root, folder)):
            for full in (os.path.join(base, name) for name in names):
                path = os.path.relpath(full, project.root).replace(os.sep, "/")
                if project.is_rule_file(path):
                    with suppress(OSError), open(full, "rb") as file:
                        texts[path] = file.read().decode("utf-8", "surrogateescape")
    return texts


def _write(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(text.encode("utf-8", "surrogateescape"))

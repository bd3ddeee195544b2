"""Batches of changed paths, and which of them may run now.

A batch is `queued`, `active` or `set aside`, and leaves the queue only when a run has finished it. Its
`scope` is the rule files that are most specific for its paths, and `above` is their parents. Two batches
overlap when the scope of one meets the scope or the parents of the other, so siblings run side by side.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from skillkit_runtime import Json, locks
from skillkit_runtime.living import Refusal, tree
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.store import Store

Batch = Json

UNCOVERED = "(paths without a rule)"
ATTEMPT_LIMITS = {"failures": 3, "interruptions": 10}
"""How often a batch may fail, or have its run killed, before it is set aside."""
_IDLE = {"run": None, "pid": None, "worker": None, "started": None, "ending": "", "claims": ()}
_ENDED = "this run has been ended"
_LOGGED_PATHS = 10


class Queue:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.store = Store(project.state)

    def state(self) -> Json:
        with self._opened() as state:
            return state

    def submit(self, paths: list[str], harness: str = "", model: str = "") -> int:
        scope, above = self._scope(paths)
        self.store.create()
        with self._opened() as state:
            return self._append(state, paths=paths, scope=scope, above=above, harness=harness, model=model)

    def has_work(self) -> bool:
        """Whether a batch could start now."""
        return self._next(self.state()) is not None

    def take(self) -> tuple[str, int] | None:
        """Start a run of the next batch. Returns the run's name and lock; it is active while that is held."""
        with self._opened() as state:
            if not (batch := self._next(state)):
                return None
            run = f"{batch['id']}-{os.urandom(6).hex()}"
            lock = locks.acquire(self.store.lock_of(run))
            batch.update(state="active", run=run, worker=os.getpid(), started=int(time.time()))
            self.store.log(f"batch {batch['id']} started")
            return run, lock

    def batch_of(self, run: str) -> Batch:
        if not (batch := _running(self.state(), run)):
            raise Refusal(_ENDED)
        return batch

    def record(self, run: str, **facts: object) -> bool:
        """Store `facts` in the run's batch. Returns whether the run should go on."""
        with self._opened() as state:
            batch = _running(state, run)
            if batch:
                batch.update(facts)
            return bool(batch and not batch["ending"])

    def finish(self, run: str, counter: str, cause: str, output: str) -> None:
        """Close a run. `counter` is a key of `ATTEMPT_LIMITS`, or empty if the run did its work."""
        with self._opened() as state:
            if batch := _running(state, run):
                self._close(state, batch, counter, cause, output)

    def record_refresh(self, error: str) -> None:
        with self._opened() as state:
            if error and os.path.isdir(self.store.folder):
                self.store.log(f"the managed files were not refreshed: {error}")
            state["stale"] = error

    def record_review(self, number: int, changed: list[str], held: dict[str, str]) -> None:
        """`held` says why each edit was put back. It is kept until a later run changes that file."""
        with self._opened() as state:
            self.store.log(f"batch {number} changed {', '.join(changed) or 'no file'}")
            for path, cause in held.items():
                self.store.log(f"batch {number}: the edit to {path} is held back: {cause}")
            earlier = {path: cause for path, cause in state.get("held", {}).items() if path not in changed}
            state["held"] = earlier | held

    def record_refusal(self, run: str, reason: str) -> None:
        with self._opened():
            if os.path.isdir(self.store.folder):
                self.store.log(f"batch {run.partition('-')[0]} was refused a call: {reason}")

    def claim(self, run: str, path: str) -> str:
        """Reserve a rule file for a run. Returns why not, or an empty string."""
        with self._opened() as state:
            if not (batch := _running(state, run)) or batch["ending"]:
                return _ENDED
            others = (b for b in state["batches"] if b["state"] == "active" and b is not batch)
            if not any(path in _reserved(other) for other in others):
                batch["claims"] = sorted({*batch["claims"], path})
                return ""
            if not any(b["paths"] == batch["paths"] and path in b["scope"] for b in state["batches"]):
                carried = {key: batch[key] for key in ("paths", "above", "harness", "model")}
                self._append(state, scope=[*batch["scope"], path], **carried)
            return "another run is working on it. Leave it: a later run will come back to it"

    def end(self, number: int | None, *, drop: bool) -> Batch:
        """Ask the worker of a batch, or of the oldest run, to end it. With `drop`, the batch goes too."""
        with self._opened() as state:
            active = sorted((b for b in state["batches"] if b["run"]), key=lambda batch: batch["started"])
            found = active if number is None else [b for b in state["batches"] if b["id"] == number]
            if not found:
                raise Refusal("no run is active" if number is None else f"batch {number} is not in the queue")
            batch: Batch = found[0]
            if batch["run"]:
                batch["ending"] = "drop" if drop else "kill"
            elif drop:
                state["batches"].remove(batch)
                self.store.log(f"batch {number} dropped")
            else:
                raise Refusal(f"batch {number} is {batch['state']}, not active; --drop discards it")
            return batch

    def retry(self) -> list[int]:
        """Queue the batches that were set aside. Returns the ids of all unfinished batches."""
        with self._opened() as state:
            for batch in state["batches"]:
                if batch["state"] == "set aside":
                    batch.update(dict.fromkeys(ATTEMPT_LIMITS, 0), state="queued")
            return [batch["id"] for batch in state["batches"]]

    @contextmanager
    def _opened(self) -> Iterator[Json]:
        """Open the state, and first requeue each batch whose run no longer holds its lock."""
        with self.store.opened() as state:
            for batch in list(state["batches"]):
                if batch["run"] and not locks.is_held(self.store.lock_of(batch["run"])):
                    self._close(state, batch, "interruptions", "its process is gone", "")
            yield state

    def _append(self, state: Json, paths: list[str], **fields: object) -> int:
        number: int = state["submitted"] + 1
        state["submitted"] = number
        counts = dict.fromkeys(ATTEMPT_LIMITS, 0)
        batch = {"id": number, "state": "queued", "paths": paths, **fields, **counts, "cause": "", **_IDLE}
        state["batches"].append(batch)
        self.store.log(f"batch {number} queued: {abridged(paths, _LOGGED_PATHS)}")
        return number

    def _close(self, state: Json, batch: Batch, counter: str, cause: str, output: str) -> None:
        with suppress(OSError):
            os.unlink(self.store.lock_of(batch["run"]))
        state["batches"].remove(batch)
        if not counter:
            state["finished"] += 1
            ending = "finished"
        elif batch["ending"] == "drop":
            ending = "dropped"
        else:
            batch[counter] += 1
            is_at_limit = batch[counter] >= ATTEMPT_LIMITS[counter]
            batch.update(_IDLE, state="set aside" if is_at_limit else "queued", cause=cause)
            state["batches"].append(batch)  # behind the others, so that the next one starts
            ending = f"set aside: {cause}" if is_at_limit else f"queued again: {cause}"
        self.store.log(f"batch {batch['id']} {ending}\n{output}")

    def _next(self, state: Json) -> Batch | None:
        """The first queued batch that overlaps neither an active batch nor one that is ahead of it."""
        settings = self._project.index["maintenance"]
        ahead = [batch for batch in state["batches"] if batch["state"] == "active"]
        if not settings or len(ahead) >= settings["parallel"]:
            return None
        waiting: list[Batch] = [batch for batch in state["batches"] if batch["state"] == "queued"]
        for batch in waiting:
            if not any(_overlap(batch, other) for other in ahead):
                return batch
            ahead.append(batch)
        return None

    def _scope(self, paths: list[str]) -> tuple[list[str], list[str]]:
        project, rules = self._project, self._project.rules
        scope: set[str] = set()
        above: set[str] = set()
        for path in paths:
            nearest, parents = tree.covering_rules(project, path)
            if not project.exists(path) and not os.path.splitext(path)[1]:  # perhaps it was a folder
                nearest += tree.covering_rules(project, path, is_folder=True)[0]
            names = [*nearest, *(inventory for name in nearest for inventory in rules[name]["inventories"])]
            scope.update([rules[name]["source"] for name in names] or [UNCOVERED])
            above.update(rules[name]["source"] for name in parents)
        return sorted(scope), sorted(above - scope)


def abridged(names: list[str], limit: int) -> str:
    shown = ", ".join(names[:limit])
    return f"{shown} and {len(names) - limit} more" if len(names) > limit else shown


def _running(state: Json, run: str) -> Batch | None:
    return next((batch for batch in state["batches"] if batch["run"] == run), None)


def _reserved(batch: Batch) -> set[str]:
    return {*batch["scope"], *batch["claims"]}


def _overlap(one: Batch, other: Batch) -> bool:
    return bool(_reserved(one) & {*_reserved(other), *other["above"]} or _reserved(other) & set(one["above"]))

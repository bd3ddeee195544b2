"""A plan, ready to be shown or applied."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError
from skillkit._disk.apply import LinksUnavailable, apply
from skillkit._disk.changes import Change, Changes
from skillkit._disk.diff import unified
from skillkit._disk.lock import EMPTY
from skillkit._disk.process_lock import exclusive
from skillkit._model.artifacts import Artifact, Note
from skillkit._model.corpus import Selection
from skillkit._model.harness import NextStep
from skillkit._render.context import RenderContext
from skillkit._select.consent import Runnable


@dataclass(kw_only=True)
class Plan:
    """The way from what is on disk to what is wanted. Making one changes nothing."""

    selection: Selection = field(default_factory=Selection)
    harnesses: tuple[str, ...] = ()
    notes: list[tuple[str, Note]] = field(default_factory=list)
    """Each beside the harness that it is about, or an empty name."""
    steps: list[tuple[str, NextStep]] = field(default_factory=list)
    _disk: Changes
    _delivery: RenderContext | None = None
    _artifacts: list[tuple[str, Artifact]] = field(default_factory=list)
    _untrusted: list[Runnable] = field(default_factory=list)
    _consulted: set[str] = field(default_factory=set)
    """The paths that the selection depends on. The tree knows those that the rest does."""
    _with_copies: Callable[[], Changes] | None = None

    @property
    def changes(self) -> list[Change]:
        return self._disk.changes

    @property
    def conflicts(self) -> list[Problem]:
        """What stands in the way, unless the plan is forced."""
        return self._disk.conflicts

    def diff(self) -> str:
        """The changes as a unified diff."""
        return "".join(map(unified, self.changes))

    def apply(self, *, force: bool = False, trust: bool = False) -> Path | None:
        """Make the changes, or raise and make none. Returns the backup folder, if anything was saved."""
        self._check(force=force, trust=trust)
        self._disk.tree.root.mkdir(parents=True, exist_ok=True)
        with exclusive(self._disk.tree.root):
            return self._apply(force=force, trust=trust)

    def _check(self, *, force: bool, trust: bool) -> None:
        problems, remedies = [], ["Nothing was written."]
        if self.conflicts and not force:
            problems += self.conflicts
            ways = (
                "`skillkit diff` shows an edit and `skillkit adopt PATH` keeps it; " * self._disk.owns_state
            )
            remedies.append(f"{ways}--force goes on, and saves what it replaces.")
        if self._untrusted and not trust:
            problems += (Problem(f"would run {runnable}", runnable.source) for runnable in self._untrusted)
            remedies.append("To let these run on your machine and your team's, repeat with --trust.")
        if problems:
            raise SkillkitError(*problems, remedy=" ".join(remedies))

    def _apply(self, *, force: bool, trust: bool) -> Path | None:
        self._check(force=force, trust=trust)
        try:
            return apply(self._disk)
        except LinksUnavailable:
            if not self._with_copies:
                raise SkillkitError(
                    "links cannot be made here; set `links = false` in skillkit.toml"
                ) from None
            self._disk, self._with_copies = self._with_copies(), None
            self.notes.append(("", Note("links cannot be made here, so copies stand in for them")))
            return self._apply(force=force, trust=trust)

    def _item_changes(self) -> dict[str, list[str]]:
        history = self._disk.history
        old, new = (history[0] if history else EMPTY).items, (self._disk.lock or EMPTY).items
        return {
            "added": sorted(new.keys() - old.keys()),
            "changed": sorted(id for id in new if old.get(id, new[id]) != new[id]),
            "removed": sorted(old.keys() - new.keys()),
        }

"""A plan, ready to be shown or applied."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.text import first_few
from skillkit._disk.apply import LinksUnavailable, apply
from skillkit._disk.changes import Change, DiskPlan
from skillkit._disk.diff import unified
from skillkit._disk.lock import EMPTY, Pin
from skillkit._disk.process_lock import exclusive
from skillkit._model.artifacts import Note
from skillkit._model.harness import NextStep, Package
from skillkit._model.items import BaseItem
from skillkit._model.selection import SelectedItems, Selection
from skillkit._project.item_hashes import item_hashes
from skillkit._project.versions import UPGRADE
from skillkit._render.context import RenderContext
from skillkit._render.gather import Rendered
from skillkit._select.consent import Runnable

if TYPE_CHECKING:
    from skillkit._project.edits import Edits

BEHIND = "the files that git ignores are behind the sources, as after a pull"


@dataclass(kw_only=True)
class InternalPlan:
    """All that the core knows of a planned run. Programs get a `Plan`, which is a view of it."""

    disk: DiskPlan
    selection: SelectedItems = field(default_factory=SelectedItems)
    harnesses: tuple[str, ...] = ()
    rendered: Rendered = field(default_factory=Rendered)
    context: RenderContext | None = None
    package: Package | None = None
    untrusted: list[Runnable] = field(default_factory=list)
    earlier_pins: Mapping[str, Pin] = field(default_factory=dict)
    """By the text of a git source as it is now, its pin before this run."""
    named_for_removal: Collection[str] = ()
    """The items and harnesses that the user has asked to remove. About any other, a terminal asks first."""
    ignored_output: Mapping[str, Note] = field(default_factory=dict)
    """By path: what is meant to be committed, though git ignores it."""
    downgrade: Problem | None = None
    """Set if a newer skillkit wrote the project's files."""
    with_copies: Callable[[], DiskPlan] | None = None
    """Plans again, for a disk that turns out to have no links."""

    @property
    def changes(self) -> list[Change]:
        return self.disk.changes

    @property
    def only_ignored_files_differ(self) -> bool:
        """As a pull leaves them: all that git tracks is up to date."""
        paths = {change.path for change in self.changes}
        return bool(paths) and paths <= self.disk.private_paths and not self.conflicts

    @property
    def conflicts(self) -> list[Problem]:
        return [self.downgrade, *self.disk.conflicts] if self.downgrade else self.disk.conflicts

    @property
    def is_clean(self) -> bool:
        return not (self.changes or self.conflicts or self.disk.was_interrupted)

    def edits(self) -> "Edits":
        from skillkit._project.edits import Edits  # needed only for a conflict

        assert self.context
        return Edits(self.context, self.selection, self.rendered, self.disk)

    def adoptable(self) -> list[str]:
        """The paths in conflict that `adopt PATH` would accept."""
        edits = self._edits_to_keep()
        return sorted(filter(edits.can_be_kept, edits.edited)) if edits else []

    def advice_on_edits(self) -> str:
        """What to do about the conflicts, short of force. It names only commands that would work."""
        if not (self.disk.is_project and self.disk.history):
            return ""
        advice = ["`skillkit diff` shows an edit"]
        if adoptable := self.adoptable():
            is_all = set(adoptable) == {problem.path for problem in self.conflicts}
            advice.append(f"`adopt PATH` keeps {'it' if is_all else f'that of {first_few(adoptable)}'}")
        edits = self._edits_to_keep()
        if edits and (places := {place for path in edits.edited for place in edits.places_to_edit(path)}):
            advice.append(f"a change to an entry belongs in {' or '.join(sorted(places))}")
        return ", ".join(advice)

    def _edits_to_keep(self) -> "Edits | None":
        is_installed = self.context and self.context.target == "project" and self.disk.history
        return self.edits() if is_installed and not self.downgrade else None

    def check(self, *, force: bool, trust: bool) -> None:
        """Raise if the plan needs a permission that it does not have."""
        if self.downgrade and not force:
            raise SkillkitError(self.downgrade, remedy=f"{NOTHING_WRITTEN} {UPGRADE}")
        problems, remedies = [], [NOTHING_WRITTEN]
        if self.conflicts and not force:
            problems += self.conflicts
            if advice := self.advice_on_edits():
                remedies.append(f"{advice};")
            remedies.append("--force goes on, and saves what it replaces.")
        if self.untrusted and not trust:
            problems += (
                Problem(f"would run {runnable}", runnable.item.source) for runnable in self.untrusted
            )
            remedies.append("To let these run on your machine and your team's, repeat with --trust.")
        if problems:
            raise SkillkitError(*problems, remedy=" ".join(remedies))

    def apply(self, *, force: bool = False, trust: bool = False) -> Path | None:
        """The caller holds the process lock."""
        self.check(force=force, trust=trust)
        try:
            return apply(self.disk)
        except LinksUnavailable:
            if not self.with_copies:
                raise SkillkitError(
                    "links cannot be made here; set `links = false` in skillkit.toml"
                ) from None
            self.disk, self.with_copies = self.with_copies(), None
            self.rendered.notes.append(("", Note("links cannot be made here, so copies stand in for them")))
            return self.apply(force=force, trust=trust)

    def delivered_items(self) -> list[BaseItem]:
        """The items that at least one harness gets."""
        ids = {id for coverage in self.rendered.coverage.values() for id in coverage.delivered}
        return [item for item in self.selection.items if item.id in ids]

    def moved_pins(self) -> dict[str, tuple[Pin, Pin]]:
        """The old and the new pin of each source that moves to another commit."""
        pins = (self.disk.lock or EMPTY).sources
        return {
            text: (old, pins[text])
            for text, old in self.earlier_pins.items()
            if old.commit != pins[text].commit
        }

    def removed_harnesses(self) -> list[str]:
        before = self.disk.history[0].harnesses if self.disk.history else ()
        return [name for name in before if name not in (self.disk.lock or EMPTY).harnesses]

    def item_changes(self) -> dict[str, list[str]]:
        history = self.disk.history
        old, new = (history[0] if history else EMPTY).items, (self.disk.lock or EMPTY).items
        return {
            "added": sorted(new.keys() - old.keys()),
            "changed": sorted(id for id in new if old.get(id, new[id]) != new[id]),
            "removed": sorted(old.keys() - new.keys()),
        }


class Plan:
    """The changes that lead from what is on disk to what is wanted. Making one changes nothing."""

    def __init__(self, plan: InternalPlan) -> None:
        self._plan = plan
        self.selection: Selection = plan.selection.public_view()
        self.harnesses: tuple[str, ...] = plan.harnesses
        self.notes: list[tuple[str, Note]] = plan.rendered.notes
        """Each with the name of the harness that it is about, or an empty name."""
        self.steps: list[tuple[str, NextStep]] = plan.rendered.steps
        self.package: Package | None = plan.package
        """Set in a plan from `pack`."""

    @property
    def changes(self) -> list[Change]:
        return self._plan.changes

    @property
    def conflicts(self) -> list[Problem]:
        """What stands in the way, unless the plan is forced."""
        return self._plan.conflicts

    @property
    def item_hashes(self) -> dict[str, str]:
        """By the id of each selected item, of any kind: a hash that changes when the item does."""
        return item_hashes(self._plan.selection)

    def diff(self) -> str:
        """The changes as a unified diff."""
        return "".join(map(unified, self.changes))

    def apply(self, *, force: bool = False, trust: bool = False) -> Path | None:
        """Make the changes, or raise and make none. Returns the backup folder, if anything was saved."""
        self._plan.check(force=force, trust=trust)
        root = self._plan.disk.tree.root
        root.mkdir(parents=True, exist_ok=True)
        with exclusive(root):
            return self._plan.apply(force=force, trust=trust)

"""Adding what personal items need to the team's output, with no change to a file that git tracks."""

from collections.abc import Collection
from dataclasses import replace

from skillkit._base.paths import MANAGED
from skillkit._model.artifacts import NOT_DELIVERED, Artifact, Entry, File, Note
from skillkit._model.items import BaseItem
from skillkit._project.git_visibility import GitVisibility
from skillkit._render.context import INDEX, PROJECT_INDEX, RenderContext
from skillkit._render.coverage import place_of
from skillkit._render.gather import Rendered, gather
from skillkit._render.index import events_needed
from skillkit._render.runtime import Runtime

_SUPPORT = f"{MANAGED}/sources/"


class PersonalOutput:
    """Changes `rendered`, which holds the team's output, and `private`, the paths that git is not to see."""

    def __init__(
        self, rendered: Rendered, private: set[str], team: RenderContext, visibility: GitVisibility
    ) -> None:
        self._rendered = rendered
        self._private = private
        self._team = team
        self._visibility = visibility
        self._by_place = {place_of(artifact): artifact for _, artifact in rendered.artifacts}
        self._committed = {visibility.path_of(artifact) for _, artifact in rendered.artifacts} - private
        self._indexed = {harness: a.carries for harness, a in rendered.artifacts if a.path == PROJECT_INDEX}
        self._tracked: set[str] = set()
        self._added: list[tuple[str, Artifact]] = []
        self._refused: list[tuple[str, Artifact]] = []

    def add(self, context: RenderContext, personal_ids: Collection[str]) -> None:
        """`context` holds the team's items and the personal ones."""
        whole = gather(context)
        extra = [(harness, a) for harness, a in whole.artifacts if self._differs_from_team(a, personal_ids)]
        self._tracked = (
            self._visibility.tracked({self._visibility.path_of(a) for _, a in extra}) - self._private
        )
        for harness, artifact in extra:
            if placed := self._private_equivalent(artifact):
                self._added += ((harness, each) for each in placed)
            else:
                self._refused.append((harness, artifact))
        self._hide_support_files()

        rendered, replaced = self._rendered, {place_of(artifact) for _, artifact in self._added}
        kept = [(h, a) for h, a in rendered.artifacts if place_of(a) not in replaced]
        # An index that is the same as the team's still carries a standing rule, for the runtime to bring.
        indexes = [
            (h, replace(self._by_place[place_of(a)], carries=a.carries))
            for h, a in whole.artifacts
            if a.path == PROJECT_INDEX and place_of(a) not in replaced and place_of(a) in self._by_place
        ]
        rendered.artifacts = [*kept, *indexes, *self._added]
        self._private |= {self._visibility.path_of(artifact) for _, artifact in self._added}
        rendered.notes = list(dict.fromkeys([*rendered.notes, *whole.notes]))
        rendered.steps, rendered.coverage = whole.steps, whole.coverage
        for harness, artifact in self._refused:
            self._note_undelivered(context, harness, artifact, personal_ids)

    def _differs_from_team(self, artifact: Artifact, personal_ids: Collection[str]) -> bool:
        is_for_the_team = artifact.carries and not any(id in personal_ids for id in artifact.carries)
        if is_for_the_team and artifact.path != PROJECT_INDEX:
            return False
        before = self._by_place.get(place_of(artifact))
        if before is None and (moved := self._visibility.in_local_settings(artifact)):
            return self._by_place.get(place_of(moved)) != moved
        return before != artifact and artifact.path != f"{_SUPPORT}.gitignore"

    def _private_equivalent(self, artifact: Artifact) -> list[Artifact]:
        """What to write for it. Nothing, if there is no place that git does not see."""
        path, before = self._visibility.path_of(artifact), self._by_place.get(place_of(artifact))
        if not (
            path in self._committed or path in self._tracked or self._visibility.is_seen_by_git(artifact)
        ):
            return [artifact]
        if isinstance(artifact, File) and isinstance(before, File) and artifact.path == PROJECT_INDEX:
            # The team's index as it is now, by which the runtime can tell that the personal one is stale.
            base = File(f"{MANAGED}/local/base.json", before.data)
            return [File(f"{MANAGED}/local/{INDEX}", artifact.data), base]
        moved = self._visibility.in_local_settings(artifact)
        return [moved] if moved and before is None else []  # A hook in both files would run twice.

    def _hide_support_files(self) -> None:
        """The team's .gitignore among the support files outranks every rule but one that lies deeper."""

        def folders(artifacts: list[tuple[str, Artifact]]) -> set[str]:
            paths = (a.path.removeprefix(_SUPPORT) for _, a in artifacts if a.path.startswith(_SUPPORT))
            return {path.partition("/")[0] for path in paths}

        for name in sorted(folders(self._added) - folders(self._rendered.artifacts)):
            self._added.append(("", File(f"{_SUPPORT}{name}/.gitignore", "*\n")))

    def _note_undelivered(
        self, context: RenderContext, harness: str, refused: Artifact, personal_ids: Collection[str]
    ) -> None:
        lost = [id for id in refused.carries if id in personal_ids]
        if _registers_runtime(refused):
            served = self._served_only_by_runtime(harness)
            items = [
                item for item in context.selection.items if item.id in personal_ids and item.id in served
            ]
            lost += (item.id for item in items if not self._team_hooks_suffice(context, harness, item))
        elif not lost and place_of(refused) not in self._by_place:
            note = Note("a setting for personal items is left out, since git tracks the file", refused.path)
            self._rendered.notes.append((harness, note))
        # A standing rule is reported as the rules in it, and those are not reported separately.
        for rule in context.standing_rules:
            lost = [id for id in lost if id not in rule.member_ids]
            lost = [member for id in lost for member in (rule.member_ids if id == rule.id else [id])]
        message = (
            f"{NOT_DELIVERED}: it is personal, and would need a change to {refused.path}, which is for git"
        )
        for id in lost:
            self._rendered.notes.append((harness, Note(message, id, needs_action=True)))
            if harness in self._rendered.coverage:
                self._rendered.coverage[harness].delivered.discard(id)

    def _served_only_by_runtime(self, harness: str) -> set[str]:
        own = [artifact for name, artifact in self._rendered.artifacts if name == harness]
        by_runtime = {id for a in own if a.path == PROJECT_INDEX for id in a.carries}
        natively = {id for a in own if a.path != PROJECT_INDEX for id in a.carries}
        return by_runtime - natively - self._rendered.coverage[harness].shared

    def _team_hooks_suffice(self, context: RenderContext, harness: str, item: BaseItem) -> bool:
        """The events that the team has registered bring personal items too."""
        scoped = {rule.id for rule in self._team.selection.rules if not rule.is_living}
        gets_rules = not scoped.isdisjoint(self._indexed.get(harness, ()))
        registered = _events(self._team, rules=gets_rules)
        if item in context.standing_rules:
            return not registered.isdisjoint(("prompt", "after_tool"))
        needed = _events(context.with_only(harness, item), rules=True)
        return bool(needed) and needed <= registered


def _events(context: RenderContext, *, rules: bool) -> set[str]:
    return {event for events in events_needed(context, rules=rules).values() for event in events}


def _registers_runtime(artifact: Artifact) -> bool:
    if isinstance(artifact, Entry):
        return artifact.member == Runtime.marker
    return isinstance(artifact, File) and Runtime.marker.encode() in artifact.data

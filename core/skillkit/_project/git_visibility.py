"""Which of a project's paths skillkit can write without a change that git would see."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache

from skillkit._base.errors import SkillkitError
from skillkit._disk import repository
from skillkit._disk.exclude import Exclusions
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Tree
from skillkit._model.artifacts import Artifact, Block, Entry
from skillkit._plugins.registry import Plugin


class GitVisibility:
    def __init__(self, tree: Tree, files: ProjectFiles, plugins: Iterable[Plugin]) -> None:
        self._tree = tree
        self._files = files
        self._local_settings = {
            path: local for plugin in plugins for path, local in plugin.harness.local_settings.items()
        }
        self._is_ignored_by_user = cache(Exclusions(tree).is_ignored_by_user)

    def path_of(self, artifact: Artifact) -> str:
        """Where it really lands."""
        if isinstance(artifact, Block | Entry):
            return self._files.real(artifact.path)
        try:
            return self._tree.locate(artifact.path)
        except SkillkitError:
            return artifact.path  # The plan reports it.

    def is_seen_by_git(self, artifact: Artifact) -> bool:
        """Whether it goes into a file of the user's that git tracks, or is about to."""
        if not (isinstance(artifact, Block | Entry) and self._files.has(artifact.path)):
            return False
        path = self.path_of(artifact)
        if artifact.path in self._local_settings.values():
            return bool(self.tracked([path]))
        return not self._is_ignored_by_user(path)

    def in_local_settings(self, artifact: Artifact) -> Entry | None:
        """The same entry in the harness's settings for one person, if it has such a file."""
        if not (isinstance(artifact, Entry) and artifact.path in self._local_settings):
            return None
        moved = replace(artifact, path=self._local_settings[artifact.path])
        return None if self.is_seen_by_git(moved) else moved

    def tracked(self, paths: Collection[str]) -> set[str]:
        return repository.tracked(self._tree.root, paths)

    def to_exclude(self, private_paths: Iterable[str], shared: Collection[str]) -> set[str]:
        """A file with the user's own content is for them to ignore, unless it is personal by nature."""
        local = self._local_settings.values()
        return {p for p in private_paths if p not in shared or p in local or not self._files.has(p)}

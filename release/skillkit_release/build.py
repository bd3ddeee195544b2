"""Making a release's notes and files from a copy of its commit. The working tree is never touched."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from skillkit.cli import warn
from skillkit_release import corpus, notes, npm
from skillkit_release.bundle import Bundle
from skillkit_release.decision import Decision
from skillkit_release.description import read_templates
from skillkit_release.marketplace import find_remote
from skillkit_release.repository import Repository
from skillkit_release.settings import read_settings


class ReleaseBuilder:
    """Builds one release in a scratch folder."""

    def __init__(self, repository: Repository, decision: Decision, scratch: Path) -> None:
        assert decision.tag
        self._repository = repository
        self._decision = decision
        self._tag = decision.tag
        self._scratch = scratch
        self._copy = repository.git.export(decision.tag.commit, scratch / "now")
        is_head = decision.tag.commit == repository.git.head
        self._settings = repository.settings if is_head else read_settings(self._copy)
        if is_head and repository.git.has_uncommitted_changes():
            warn("uncommitted changes are not part of the release")
        if (self._copy / ".gitmodules").exists():
            warn("submodules are not part of the release")

    def notes(self) -> str:
        pulls, labels = self._decision.pulls, self._settings.labels
        marketplace = find_remote(self._repository) if self._repository.is_latest(self._tag.version) else None
        blocks = [
            *notes.changes(pulls, labels, read_templates(self._copy)),
            *notes.items(self._item_changes()),
            *notes.harnesses(self._tag.version, pulls, labels, self._packed, marketplace),
        ]
        if (github := self._repository.github) and (previous := self._decision.previous):
            blocks.append(f"[All changes]({github.page}/compare/{previous.name}...{self._tag.name})")
        return "\n\n".join(blocks or [f"Version {self._tag.version}."]) + "\n"

    def build(self, *, lint: bool) -> Bundle:
        version, timestamp = self._tag.version, self._repository.git.commit_time(self._tag.commit)
        text = self.notes()  # before stamping changes the copy
        if lint and self._settings.corpus and not self._repository.is_tagged(self._tag):
            corpus.lint(self._copy, self._settings.corpus)  # after the tag, it is too late to stop
        out = self._scratch / "out"
        out.mkdir()
        python, packages, assets = {}, {}, []
        if self._settings.python:
            from skillkit_release import distributions, stamping  # slow, and `--help` loads this file

            projects = stamping.stamp(self._copy, self._settings.python, version.python)
            python = distributions.build_all(projects, version.python, out, timestamp)
        if packed := self._packed:
            assets.append(packed.archive(out, timestamp))
            folders = [packed.folder / harness for harness in packed.npm_names]
            github = self._repository.github
            packages = npm.tarballs(folders, out, github.page if github else "")
        return Bundle(version, self._tag.commit, text, python, packages, assets)

    @cached_property
    def _packed(self) -> corpus.Packed | None:
        settings = self._settings.corpus
        return corpus.pack(self._copy, settings, self._tag.version, self._scratch) if settings else None

    def _item_changes(self) -> dict[str, list[str]]:
        if not (self._packed and self._settings.corpus):
            return {}
        previous = self._decision.previous
        before = self._repository.git.export(previous.commit, self._scratch / "before") if previous else None
        return corpus.item_changes(self._packed, before, self._settings.corpus)


@contextmanager
def open_builder(repository: Repository, decision: Decision) -> Iterator[ReleaseBuilder]:
    """Yield a builder whose files are deleted when the block ends."""
    with TemporaryDirectory(prefix="skillkit-release-") as scratch:
        yield ReleaseBuilder(repository, decision, Path(scratch).resolve())

"""The steps that publish a release. Each first looks at what is there, so a second run does only the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from skillkit import Problem, SkillkitError
from skillkit.cli import progress, warn
from skillkit_release.bundle import Bundle
from skillkit_release.index import Index
from skillkit_release.marketplace import MarketplaceClone, find_remote
from skillkit_release.npm import Registry
from skillkit_release.repository import Repository
from skillkit_release.settings import settings_error
from skillkit_release.versions import Version


@dataclass(frozen=True)
class Step:
    """One act of publishing, such as tagging or uploading."""

    action: str
    place: str
    found: Mapping[str, bool | None]
    """For each thing that the step publishes: whether the same is there already, or `None` if it is not."""
    perform: Callable[[], None]

    @property
    def missing(self) -> list[str]:
        return [name for name, is_same in self.found.items() if is_same is None]


class Publisher(ExitStack):
    """Plans the steps. Create it before the build, so that a missing setting is reported at once."""

    def __init__(self, repository: Repository, index: str, upload_url: str, registry: str) -> None:
        super().__init__()
        python, corpus = repository.settings.python, repository.settings.corpus
        self._repository = repository
        self._index = None
        if python:
            if not index:  # the upload URL in the settings belongs to the index in the settings
                index, upload_url = python.index, upload_url or python.upload_url
            self._index = Index(index, upload_url)
        self._registry = None
        if corpus and corpus.npm:
            self._registry = Registry(registry or corpus.registry, corpus.access)
        self._remote = find_remote(repository)

    def plan(self, bundle: Bundle) -> list[Step]:
        """Every step, in order. It changes nothing, and refuses if a name is taken by other bytes."""
        steps = [
            self._tagging(bundle),
            *self._uploads(bundle),
            *self._npm(bundle),
            *self._marketplace(bundle),
            *self._release(bundle),
        ]
        taken = [
            Problem(f"is already at {step.place} with another hash", name)
            for step in steps
            for name, is_same in step.found.items()
            if is_same is False
        ]
        if taken:
            raise SkillkitError(
                *taken,
                remedy="Nothing was published. Finish with the files of the first attempt (--from DIR), "
                "or release a higher --version.",
            )
        return steps

    def perform(self, bundle: Bundle, steps: Sequence[Step]) -> None:
        for step in steps:
            if step.missing:
                progress(f"{step.action} {', '.join(step.missing)}")
                try:
                    step.perform()
                except SkillkitError as error:
                    remedy = f"{error.remedy} Repeat the command, and it publishes only what is missing."
                    raise SkillkitError(*error.problems, remedy=remedy.strip()) from None
        if not self._repository.github:
            self._repository.git.finish_release(self._repository.tag_of(bundle.version).name)

    def _tagging(self, bundle: Bundle) -> Step:
        repository, github = self._repository, self._repository.github
        name = repository.tag_of(bundle.version).name
        found = {name: True if name in repository.published_tags else None}
        if github:
            return Step("tag", github.name, found, partial(github.create_tag, name, bundle.commit))
        return Step("tag", "this clone", found, partial(repository.git.begin_release, name))

    def _uploads(self, bundle: Bundle) -> Iterator[Step]:
        """Upload the core last, in a step of its own, so that what its extras pin is already there."""
        names = list(bundle.python)
        siblings, core = names[:-1], names[-1:]
        for group in filter(None, (siblings, core)):
            index = self._index or _raise_missing_table("python")
            there = {path: same for name in group for path, same in index.compare(name, bundle.python[name])}
            files = [path for name in group for path in bundle.python[name]]
            upload = partial(index.upload, [path for path in files if path not in there])
            yield Step("upload", index.url, {path.name: there.get(path) for path in files}, upload)

    def _npm(self, bundle: Bundle) -> Iterator[Step]:
        version = bundle.version
        for name, tarball in bundle.npm.items():
            registry = self._registry or _raise_missing_table("corpus")
            found = {f"{name}@{version}": registry.compare(name, str(version), tarball)}
            publish = partial(registry.publish, name, tarball, self._dist_tag(version))
            yield Step("npm publish", registry.url, found, publish)

    def _dist_tag(self, version: Version) -> str:
        """The npm tag for a version. `latest` never moves to a prerelease or to a lower version."""
        if self._repository.is_latest(version):
            return "latest"
        return version.stage or f"release-{version.base.major}.{version.base.minor}"

    def _marketplace(self, bundle: Bundle) -> Iterator[Step]:
        """Like npm's `latest`, the marketplace never moves to a prerelease or to a lower version."""
        version, github = bundle.version, self._repository.github
        if not (self._remote and bundle.assets and self._repository.is_latest(version)):
            return
        folder = Path(self.enter_context(TemporaryDirectory(prefix="skillkit-marketplace-"))).resolve()
        clone = MarketplaceClone(self._remote, folder, github.name if github else "")
        held = clone.version
        if held and held > version:
            warn(f"the marketplace stays at {held}, which is higher than {version}")
            return
        is_changed = clone.stage(bundle.assets[0], version)
        is_same = None if held != version else not is_changed
        yield Step("marketplace", str(self._remote), {str(version): is_same}, clone.push)

    def _release(self, bundle: Bundle) -> Iterator[Step]:
        if github := self._repository.github:
            name = self._repository.tag_of(bundle.version).name
            create = partial(
                github.create_release,
                name,
                bundle.notes,
                bundle.assets,
                is_prerelease=bool(bundle.version.stage),
                is_latest=self._repository.is_latest(bundle.version),
            )
            yield Step("release", github.name, {name: github.has_release(name) or None}, create)


def _raise_missing_table(table: str) -> NoReturn:
    raise settings_error(f"has changed since the build, whose files need the [{table}] that it had")

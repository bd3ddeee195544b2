"""The hooks of a plugin, implemented from lists of parts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from skillkit._base.disk import disk
from skillkit._model.artifacts import Artifact, Entry, Note
from skillkit._model.checkup import Checkup, Finding, Listing
from skillkit._model.harness import Discovery, Harness, Maintainer, NextStep, Release
from skillkit._model.items import Skill
from skillkit._plugins.hookspecs import hookimpl
from skillkit._render.declarative.extension import Extension
from skillkit._render.declarative.paths import PathPattern, fill
from skillkit._render.request import Request


@dataclass(frozen=True)
class UserStep:
    """Something that is left to the user, if `when` holds.

    For a package, `text` and `command` may use `{package}`, `{root}` (the packed tree) and `{folder}`.
    """

    text: str
    command: Sequence[str] = ()
    _: KW_ONLY
    when: Callable[[Request], object] = lambda request: True
    for_each: Sequence[str] = ()
    """The kinds of item for each of which it must be done anew."""

    def filled(self, request: Request) -> NextStep:
        if request.target != "package":
            return NextStep(self.text, self.command, about=request.ids_of(*self.for_each))
        root = request.package.root
        values = {"package": request.package.name, "root": root, "folder": root / request.folder}
        return self.formatted(values)

    def formatted(self, values: Mapping[str, object]) -> NextStep:
        return NextStep(self.text.format(**values), [word.format(**values) for word in self.command])


@dataclass(frozen=True)
class PackageSwitch:
    """The setting that, when false, switches off a native plugin. `key` has the plugin's `{id}` in it."""

    path: PathPattern
    key: Sequence[str]
    _: KW_ONLY
    marketplaces: Sequence[str] = ()
    """The marketplace manifests that the harness reads, in its order of preference."""
    packed_id: str = "{package}@{package}"
    """The id of a corpus that `skillkit pack` made a plugin of."""

    def __call__(self, request: Request) -> Iterator[Entry]:
        return (self.entry(request, id) for id in request.published_plugins(*self.marketplaces))

    def entry(self, request: Request, id: str) -> Entry:
        return Entry(
            fill(self.path, request), tuple(key.format(id=id) for key in self.key), False, displaces=True
        )


Part = Callable[[Request], Iterable[Artifact | Note]] | Note | UserStep


@dataclass(frozen=True)
class Declaration:
    """A plugin's module holds one as `skillkit_declaration`. Each target is a list of parts."""

    harness: Harness
    _: KW_ONLY
    project: Sequence[Part]
    user: Sequence[Part] | None = None
    """Without it, the same parts as in a project."""
    package: Sequence[Part] = ()
    signs_of_use: Sequence[str] = ()
    """Paths, one of which exists in a project that uses the harness."""
    npm_install: Sequence[str] = ()
    """The command that installs the npm package `{package}`, for the release notes."""
    npm_update: Sequence[UserStep] = ()
    """The steps that update it. They may use `{package}`, and `{name}`, which is that without its version."""
    git_install: Sequence[UserStep] = ()
    """The steps that install and update the plugin `{name}` from the git repository `{url}`, `{branch}`."""
    headless: str = ""
    """The `Headless` class as `module:name`. It is imported only when a harness is run."""
    maintainer: Callable[[Sequence[str]], Maintainer] | Maintainer | None = None
    listing: Callable[[Request, Sequence[Skill]], Listing] | None = None
    diagnose: Callable[[Request, Checkup], Iterable[Finding]] | None = None

    @hookimpl
    def skillkit_harness(self) -> Harness:
        return replace(self.harness, packs=bool(self.package))

    @hookimpl
    def skillkit_discover(self, folder: Path) -> Discovery:
        return Discovery(any(disk.exists(folder / sign) for sign in self.signs_of_use))

    @hookimpl
    def skillkit_render(self, request: Request) -> Iterator[Artifact | Note]:
        for part in self._parts(request):
            if isinstance(part, Note):
                yield part
            elif callable(part):
                yield from part(request)

    @hookimpl
    def skillkit_install(self, request: Request) -> Iterator[NextStep]:
        for part in self._parts(request):
            if isinstance(part, UserStep) and part.when(request):
                yield part.filled(request)
        for extension in self._extensions():
            yield from extension.steps(request)

    @hookimpl
    def skillkit_yield_to_managed(self, request: Request, package: str) -> Iterator[Entry]:
        for part in self._parts(request):
            if isinstance(part, PackageSwitch):
                yield part.entry(request, part.packed_id.format(package=package))

    @hookimpl
    def skillkit_release_notes(self, release: Release) -> str:
        steps = release.steps
        if release.package and self.npm_install:
            values = {"package": release.package, "name": release.package.rpartition("@")[0]}
            declared = [UserStep("install it", self.npm_install), *self.npm_update]
            steps = [step.formatted(values) for step in declared]
        elif release.marketplace_url and steps and self.git_install:
            values = {
                "name": release.name,
                "url": release.marketplace_url,
                "branch": release.marketplace_branch,
            }
            by_hand = [step for step in steps if not step.command]
            steps = [*(step.formatted(values) for step in self.git_install), *by_hand]
        return replace(release, steps=steps).markdown()

    @hookimpl
    def skillkit_headless(self) -> object:
        return resolve_name(self.headless)() if self.headless else None

    @hookimpl
    def skillkit_maintainer(self, folders: Sequence[str]) -> Maintainer | None:
        return self.maintainer(folders) if callable(self.maintainer) else self.maintainer

    @hookimpl
    def skillkit_listing(self, request: Request, skills: Sequence[Skill]) -> Listing | None:
        return self.listing(request, skills) if self.listing else None

    @hookimpl
    def skillkit_diagnose(self, request: Request, checkup: Checkup) -> Iterator[Finding]:
        for extension in self._extensions():
            yield from extension.findings(request, checkup)
        if self.diagnose:
            yield from self.diagnose(request, checkup)

    def _extensions(self) -> list[Extension]:
        return [part for part in self.package if isinstance(part, Extension)]

    def _parts(self, request: Request) -> Sequence[Part]:
        if request.target == "package":
            return self.package
        return self.user if request.target == "user" and self.user is not None else self.project

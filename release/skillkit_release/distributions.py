"""Building Python distributions, and checking them before anything is published."""

import shutil
import tarfile
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from email import message_from_bytes
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from typing import Literal

from build import BuildBackendException, BuildException, FailedProcessError, ProjectBuilder
from build.env import DefaultIsolatedEnv
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from skillkit import Problem, SkillkitError
from skillkit.cli import progress
from skillkit_release.programs import redact, run, twine
from skillkit_release.stamping import Project


def build_all(projects: Sequence[Project], version: str, out: Path, timestamp: int) -> dict[str, list[Path]]:
    """The wheel and the sdist of each project, by its name."""
    with _Builder(out, timestamp) as builder:
        built = {project.name: builder.wheel_and_sdist(project) for project in projects}
    files = [path for paths in built.values() for path in paths]
    problems = [Problem(cause, path.name) for path in files for cause in _mistakes(path, built, version)]
    if problems:
        raise SkillkitError(*problems)
    twine("check", "--strict", *files)
    return built


class _Builder(ExitStack):
    """Builds projects. Those with the same build requirements share one isolated environment."""

    def __init__(self, out: Path, timestamp: int) -> None:
        super().__init__()
        self._out = out
        self._timestamp = timestamp
        self._environments: dict[frozenset[str], DefaultIsolatedEnv] = {}

    def wheel_and_sdist(self, project: Project) -> list[Path]:
        """Build the sdist, and the wheel from it, which proves the sdist complete."""
        progress(f"building {project.name}")
        with _reporting_build_errors(project.name), TemporaryDirectory() as scratch:
            sdist = self._build(project.folder, "sdist")
            with tarfile.open(sdist) as archive:
                archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in 3.11.4
                archive.extractall(scratch)
            return [self._build(next(Path(scratch).iterdir()), "wheel"), sdist]

    def _build(self, source: Path, kind: Literal["sdist", "wheel"]) -> Path:
        needs = frozenset(ProjectBuilder(source).build_system_requires)
        needs |= self._backend(source, needs).get_requires_for_build(kind)
        return Path(self._backend(source, needs).build(kind, self._out))

    def _backend(self, source: Path, needs: frozenset[str]) -> ProjectBuilder:
        if needs not in self._environments:
            environment = DefaultIsolatedEnv(installer="uv" if shutil.which("uv") else "pip")
            self._environments[needs] = self.enter_context(environment)
            environment.install(needs)
        return ProjectBuilder.from_isolated_env(self._environments[needs], source, runner=self._run)

    def _run(
        self, cmd: Sequence[str], cwd: str | None = None, extra_environ: Mapping[str, str] | None = None
    ) -> None:
        # The commit's time, so that another run builds the same bytes.
        env = {**(extra_environ or {}), "SOURCE_DATE_EPOCH": str(self._timestamp)}
        run(cmd, doing="its build backend", cwd=cwd, env=env)


@contextmanager
def _reporting_build_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (BuildException, BuildBackendException, FailedProcessError, CalledProcessError) as error:
        inner = getattr(error, "exception", error)
        if isinstance(inner, CalledProcessError):
            cause = f"what builds it cannot be installed:\n{(inner.stderr or b'').decode(errors='replace')}"
        else:
            cause = str(inner if isinstance(inner, SkillkitError) else error)
        raise SkillkitError(redact(f"cannot build {name}: {cause}".strip())) from None


def _mistakes(path: Path, siblings: Collection[str], version: str) -> Iterator[str]:
    """Find mistakes that `twine check` misses. Reads the built file, as a backend can add requirements."""
    metadata = message_from_bytes(_metadata(path))
    if metadata["Version"] != version:
        yield f"has the version {metadata['Version']}, and not {version}"
    for requirement in map(Requirement, metadata.get_all("Requires-Dist", [])):
        if requirement.url:
            yield f"requires {requirement.name} by a direct URL, which an index refuses; require a version"
        elif canonicalize_name(requirement.name) in siblings and requirement.specifier != f"=={version}":
            yield f"requires its sibling as '{requirement}', and not at exactly {version}"


def _metadata(path: Path) -> bytes:
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            folder = "-".join(path.name.split("-")[:2])
            return wheel.read(f"{folder}.dist-info/METADATA")
    with tarfile.open(path) as sdist:
        file = sdist.extractfile(f"{path.name.removesuffix('.tar.gz')}/PKG-INFO")
        return file.read() if file else b""

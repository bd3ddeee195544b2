"""The corpus in a release: its packed form, and how its items have changed."""

import gzip
import re
import sys
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

import skillkit
from skillkit import NextStep, Plan, Problem, SkillkitError, UsageError
from skillkit.cli import warn
from skillkit_release.programs import ProgramError, run
from skillkit_release.reading import parse_json
from skillkit_release.settings import Corpus, settings_error
from skillkit_release.versions import ZERO, Version

UNPACKED = "/path/to"  # not `.`: a harness can take `./name` for a repository on GitHub
_PACK_LOCK = "skillkit-pack.lock"
_LICENCE = re.compile(r"(?:un)?licen[cs]e|copying|notice", re.IGNORECASE)


@dataclass(frozen=True)
class _NpmManifest:
    name: str


@dataclass(frozen=True)
class _Finding:
    code: str
    severity: str
    message: str
    path: str
    line: int


@dataclass(frozen=True)
class _LintReport:
    findings: tuple[_Finding, ...] = ()


@dataclass(frozen=True)
class Packed:
    """A corpus that has been packed into `folder`."""

    name: str
    folder: Path
    item_hashes: dict[str, str]
    steps: list[tuple[str, NextStep]]
    """Each harness's install steps, for someone who has unpacked the archive."""
    npm_names: dict[str, str]
    """The names of the npm packages that are to be published, by harness."""
    archive_name: str

    def archive(self, out: Path, timestamp: int) -> Path:
        def normalize(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
            member.mode = 0o755 if member.mode & 0o100 else 0o644
            member.mtime, member.uid, member.gid, member.uname, member.gname = timestamp, 0, 0, "", ""
            return None if member.name == f"{self.folder.name}/{_PACK_LOCK}" else member

        path = out / self.archive_name
        with gzip.GzipFile(path, "wb", mtime=timestamp) as file, tarfile.open(fileobj=file, mode="w") as tar:
            tar.add(self.folder, self.folder.name, filter=normalize)
        return path


def pack(copy: Path, settings: Corpus, version: Version, parent: Path) -> Packed:
    # GitHub would rename a file with any other character.
    name = re.sub(r"[^A-Za-z0-9]+", "-", f"{copy.name}-plugins").strip("-")
    folder = parent / name
    plan = _plan(copy, settings, version, folder)
    plan.apply()
    steps = [(harness, _relocated(step, folder)) for harness, step in plan.steps]
    npm_names = {}
    if settings.npm:
        for path in sorted(folder.glob("*/package.json")):
            manifest = parse_json(path.read_bytes(), _NpmManifest, path.relative_to(parent).as_posix())
            npm_names[path.parent.name] = manifest.name
    assert plan.package
    return Packed(plan.package.name, folder, plan.item_hashes, steps, npm_names, f"{name}-{version}.tar.gz")


def lint(copy: Path, settings: Corpus) -> None:
    """Raise if `skillkit lint` finds an error. Warnings pass."""
    command = [sys.executable, "-P", "-m", "skillkit", "lint", str(_source(copy, settings)), "--json"]
    try:
        run(command, doing="skillkit lint", cwd=copy)
    except ProgramError as error:
        findings = parse_json(error.stdout or "{}", _LintReport, "the output of skillkit lint").findings
        errors = [
            Problem(f"{f.message} [{f.code}]", f.path, f.line) for f in findings if f.severity == "error"
        ]
        raise SkillkitError(
            *(errors or error.problems),
            remedy="Mend these, ignore their codes under [lint] in corpus.toml, or go on with --no-lint.",
        ) from None


def item_changes(packed: Packed, before: Path | None, settings: Corpus) -> dict[str, list[str]]:
    """The ids of what was added, changed and removed since `before`, an earlier copy of the repository."""
    new = packed.item_hashes
    try:
        old = _plan(before, settings, ZERO, before.parent / ".unused").item_hashes if before else {}
    except UsageError:  # there was no such corpus or profile yet
        old = {}
    except SkillkitError as error:
        warn(f"the notes list no items, as the last release's corpus cannot be read: {error.problems[0]}")
        return {}
    return {
        "added": sorted(new.keys() - old.keys()),
        "changed": sorted(id for id in new if id in old and old[id] != new[id]),
        "removed": sorted(old.keys() - new.keys()),
    }


def _source(copy: Path, settings: Corpus) -> Path:
    source = (copy / settings.path).resolve()
    if not (source.is_dir() and source.is_relative_to(copy.resolve())):
        raise settings_error(f"'{settings.path}' in `corpus.path` names no committed folder")
    return source


def _inherit_licence(copy: Path, source: Path) -> None:
    """Give a corpus in a subfolder the repository's licence, unless it has a file of its own."""
    if source == copy.resolve() or any(not path.is_symlink() for path in _licences(source)):
        return
    for path in _licences(copy):
        if path.resolve().is_relative_to(copy.resolve()):
            data = path.read_bytes()
            (source / path.name).unlink(missing_ok=True)
            (source / path.name).write_bytes(data)


def _licences(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if _LICENCE.match(path.name) and path.is_file()]


def _plan(copy: Path, settings: Corpus, version: Version, out: Path) -> Plan:
    source = _source(copy, settings)
    _inherit_licence(copy, source)
    try:
        return skillkit.pack(
            source,
            out,
            harnesses=settings.harnesses,
            profiles=settings.profiles,
            languages=settings.languages,
            version=str(version),
        )
    except SkillkitError as error:
        # The copy is gone by the time that this is read, so name the repository's own files.
        prefix = f"{copy.resolve().as_posix()}/"
        problems = (replace(problem, path=problem.path.removeprefix(prefix)) for problem in error.problems)
        raise type(error)(*problems, remedy=error.remedy) from None


def _relocated(step: NextStep, folder: Path) -> NextStep:
    def relocate(text: str) -> str:
        return text.replace(str(folder), f"{UNPACKED}/{folder.name}")

    return NextStep(relocate(step.text), [relocate(argument) for argument in step.command])

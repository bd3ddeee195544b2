"""The corpus in a release: its packed form, and how its items have changed."""

import gzip
import re
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

import skillkit
from skillkit import NextStep, Plan, SkillkitError, UsageError
from skillkit.cli import warn
from skillkit_release.reading import parse_json
from skillkit_release.settings import Corpus, settings_error
from skillkit_release.versions import ZERO, Version

UNPACKED = "/path/to"  # not `.`: a harness can take `./name` for a repository on GitHub
_PACK_LOCK = "skillkit-pack.lock"


@dataclass(frozen=True)
class _NpmManifest:
    name: str


@dataclass(frozen=True)
class Packed:
    """A corpus that has been packed into `folder`."""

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
    return Packed(folder, plan.item_hashes, steps, npm_names, f"{name}-{version}.tar.gz")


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


def _plan(copy: Path, settings: Corpus, version: Version, out: Path) -> Plan:
    source = (copy / settings.path).resolve()
    if not (source.is_dir() and source.is_relative_to(copy.resolve())):
        raise settings_error(f"'{settings.path}' in `corpus.path` names no committed folder")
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

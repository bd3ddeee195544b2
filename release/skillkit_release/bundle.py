"""A built release, and the folder that carries it from `build` to `publish --from`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from skillkit import File, Problem, SkillkitError, UsageError, plan_files
from skillkit.formats import json_text
from skillkit_release.reading import read_json, read_text
from skillkit_release.versions import Version

_MANIFEST, _NOTES, _LOCK = "release.json", "notes.md", "skillkit-release.lock"


@dataclass
class _File:
    name: Annotated[str, Field(pattern=r"^\w[^/\\:]*$")]
    sha256: str


@dataclass
class _Manifest:
    format: Literal[1]
    version: str
    commit: str
    python: dict[str, list[_File]]
    npm: dict[str, _File]
    assets: list[_File]


@dataclass(frozen=True)
class Bundle:
    version: Version
    commit: str
    notes: str
    python: Mapping[str, Sequence[Path]]
    """The files of each distribution, by its name. The core is last."""
    npm: Mapping[str, Path]
    assets: Sequence[Path]
    """The files to attach to the GitHub release."""

    @property
    def files(self) -> list[Path]:
        return [*(path for paths in self.python.values() for path in paths), *self.npm.values(), *self.assets]

    def save(self, folder: Path) -> None:
        """Write the release into `folder`. It replaces an earlier build there, and leaves other files."""
        manifest = _Manifest(
            format=1,
            version=str(self.version),
            commit=self.commit,
            python={name: list(map(_describe, paths)) for name, paths in self.python.items()},
            npm={name: _describe(path) for name, path in self.npm.items()},
            assets=list(map(_describe, self.assets)),
        )
        files = [
            *(File(path.name, path.read_bytes()) for path in self.files),
            File(_NOTES, self.notes),
            File(_MANIFEST, json_text(asdict(manifest))),
        ]
        plan = plan_files(folder, files, lock=_LOCK)
        if plan.conflicts:
            raise SkillkitError(
                *plan.conflicts, remedy=f"Nothing was written in {folder}; give another --out."
            )
        plan.apply()

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        """Read a saved release, and verify the hash of each file but the notes, which may be edited."""
        if not (folder / _MANIFEST).is_file():
            raise UsageError(Problem(f"has no {_MANIFEST}; `skillkit release build` makes one", str(folder)))
        manifest = read_json(folder / _MANIFEST, _Manifest)
        try:
            version = Version.parse(manifest.version)
        except ValueError as error:
            raise UsageError(Problem(f"cannot be read: {error}", str(folder / _MANIFEST))) from None
        return cls(
            version,
            manifest.commit,
            read_text(folder / _NOTES),
            {name: [_verified(folder, file) for file in files] for name, files in manifest.python.items()},
            {name: _verified(folder, file) for name, file in manifest.npm.items()},
            [_verified(folder, file) for file in manifest.assets],
        )


def _describe(path: Path) -> _File:
    return _File(path.name, hashlib.sha256(path.read_bytes()).hexdigest())


def _verified(folder: Path, file: _File) -> Path:
    path = folder / file.name
    if not path.is_file() or _describe(path) != file:
        raise SkillkitError(Problem("is missing, or has changed since it was built", str(path)))
    return path

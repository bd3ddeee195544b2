"""A built release, and the folder that carries it from `build` to `publish --from`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from skillkit import File, Problem, SkillkitError, UsageError, plan_files
from skillkit_release.settings import read_text
from skillkit_release.versions import Version

_MANIFEST, _NOTES, _LOCK = "release.json", "notes.md", "skillkit-release.lock"


class _File(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w[^/\\:]*\Z")]
    sha256: str


class _Manifest(msgspec.Struct):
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
    """For the GitHub release."""

    @property
    def files(self) -> list[Path]:
        return [*(path for paths in self.python.values() for path in paths), *self.npm.values(), *self.assets]

    def save(self, folder: Path) -> None:
        """An earlier build there is replaced. Other files stay."""
        manifest = _Manifest(
            1,
            str(self.version),
            self.commit,
            {name: list(map(_describe, paths)) for name, paths in self.python.items()},
            {name: _describe(path) for name, path in self.npm.items()},
            list(map(_describe, self.assets)),
        )
        files = [
            *(File(path.name, path.read_bytes()) for path in self.files),
            File(_NOTES, self.notes),
            File(_MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"),
        ]
        plan = plan_files(folder, files, lock=_LOCK)
        if plan.conflicts:
            raise SkillkitError(
                *plan.conflicts, remedy=f"Nothing was written in {folder}; give another --out."
            )
        plan.apply()

    @classmethod
    def load(cls, folder: Path) -> "Bundle":
        """The notes may have been edited since the build; no other file may."""
        if not (folder / _MANIFEST).is_file():
            raise UsageError(Problem(f"has no {_MANIFEST}; `skillkit release build` makes one", str(folder)))
        try:
            manifest = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=_Manifest)
            version = Version.parse(manifest.version)
        except (msgspec.DecodeError, ValueError) as error:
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

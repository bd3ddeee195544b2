"""Writing the version, exact pins between siblings and another name into a copy of the projects."""

from collections.abc import Mapping
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from skillkit import Problem, SkillkitError
from skillkit_release.settings import Python, settings_error


@dataclass(frozen=True)
class Project:
    folder: Path
    name: str
    """The name under which it is published."""


def stamp(root: Path, settings: Python, version: str) -> list[Project]:
    """Rewrite each pyproject.toml. Returns the projects in the order of upload, with the core last."""
    documents = {folder: _read(root, folder) for folder in _folders(root, settings)}
    own = [canonicalize_name(document["project"]["name"]) for document in documents.values()]
    if repeated := [name for name in own if own.count(name) > 1]:
        raise settings_error(f"two of `python.projects` are named {repeated[0]}")
    names = {name: _renamed(name, own[-1], canonicalize_name(settings.name)) for name in own}
    for (folder, document), name in zip(documents.items(), own, strict=True):
        project = document["project"]
        project["version"] = version
        if names[name] != name:
            project["name"] = names[name]
        if "version" in project.get("dynamic", ()):
            project["dynamic"].remove("version")
        extras = project.get("optional-dependencies", {})
        try:
            for texts in (project.get("dependencies", []), *extras.values()):
                for at, text in enumerate(texts):
                    texts[at] = _pinned(text, names, version)
        except InvalidRequirement as error:
            raise _pyproject_error(root, folder, f"has an invalid requirement: {error}") from None
        (folder / "pyproject.toml").write_bytes(tomlkit.dumps(document).encode())
    return [Project(folder, name) for folder, name in zip(documents, names.values(), strict=True)]


def _folders(root: Path, settings: Python) -> list[Path]:
    root = root.resolve()
    folders = []
    if not settings.projects:
        raise settings_error("`python.projects` is empty")
    for pattern in settings.projects:
        matches = glob(f"{pattern.strip()}/pyproject.toml", root_dir=root)
        found = sorted((root / match).parent.resolve() for match in matches)
        if not found or not all(folder.is_relative_to(root) for folder in found):
            raise settings_error(
                f"'{pattern}' in `python.projects` names no committed folder with a pyproject.toml"
            )
        folders += found
    return sorted(dict.fromkeys(folders), key=lambda folder: folder == root)


def _read(root: Path, folder: Path) -> Any:
    try:
        document = tomlkit.parse((folder / "pyproject.toml").read_text("utf-8-sig"))
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise _pyproject_error(root, folder, f"is not valid TOML: {error}") from None
    if not isinstance(document.get("project", {}).get("name"), str):
        raise _pyproject_error(root, folder, "has no `name` in a [project] table")
    return document


def _renamed(name: str, core: str, new: str) -> str:
    """`name` with the core's name replaced by `new`, also as a prefix: core-pi becomes new-pi."""
    return new + name.removeprefix(core) if new and f"{name}-".startswith(f"{core}-") else name


def _pinned(text: str, names: Mapping[Any, str], version: str) -> str:
    requirement = Requirement(text)
    if (name := canonicalize_name(requirement.name)) not in names:
        return text
    requirement.name, requirement.url = names[name], None
    requirement.specifier = SpecifierSet(f"=={version}")
    return str(requirement)


def _pyproject_error(root: Path, folder: Path, cause: str) -> SkillkitError:
    return SkillkitError(Problem(cause, (folder / "pyproject.toml").relative_to(root.resolve()).as_posix()))

"""The generated paths, as patterns for git and for other tools."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.paths import MANAGED
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import parents
from skillkit._formats.editors.lines import sorted_lines
from skillkit._model.artifacts import Artifact, Block, File, Link

ATTRIBUTES = ".gitattributes"
_NEEDS_CRLF = (".bat", ".cmd")


@dataclass(frozen=True)
class Generated:
    """Where each path really lies, since git follows no link."""

    files: list[str]
    """Every whole file."""
    places: list[str]
    """The same, but for a folder that is all ours, which stands for its files and ends in a slash."""


def generated_paths(artifacts: Sequence[Artifact], user_files: ProjectFiles) -> Generated:
    def located(path: str) -> str:
        folder, _, name = path.rpartition("/")
        real = user_files.real(folder or ".")
        return name if real in ("", ".") else f"{real}/{name}"

    files = sorted({located(artifact.path) for artifact in artifacts if isinstance(artifact, File)})
    folders = {posixpath.dirname(path) for path in files if path.endswith("/SKILL.md")}
    folders |= {located(artifact.path) for artifact in artifacts if isinstance(artifact, Link)}  # or its copy
    folders |= {located(MANAGED)} if any(path.startswith(f"{located(MANAGED)}/") for path in files) else set()
    outermost = [f"{folder}/" for folder in folders if folders.isdisjoint(parents(folder))]
    return Generated(
        files, sorted([*outermost, *(path for path in files if folders.isdisjoint(parents(path)))])
    )


def pattern(place: str) -> str:
    """In the syntax of .gitignore: this one path, from the root."""
    return "/" + re.sub(r"\s", "?", re.sub(r"[\\*?\[\]]", r"\\\g<0>", place))


def attributes(generated: Generated, lists: Sequence[str]) -> Iterator[Block]:
    """Reviews fold the files, and scripts keep LF. `lists` are files that git may merge by union."""
    lines = [_marked_as_generated(place) for place in generated.places]
    lines += (f"{pattern(path)} eol=crlf" for path in generated.files if path.lower().endswith(_NEEDS_CRLF))
    if lines:
        lines += (f"{pattern(path)} merge=union" for path in (ATTRIBUTES, *lists))
        yield Block(ATTRIBUTES, "generated", sorted_lines("\n".join(lines)))


def possible_lines(place: str) -> list[str]:
    """Every line that `attributes` or a list of ignored paths may have for it."""
    start = pattern(place)
    return [start, _marked_as_generated(place), f"{start} eol=crlf", f"{start} merge=union"]


def _marked_as_generated(place: str) -> str:
    everything = "**" if place.endswith("/") else ""
    return f"{pattern(place)}{everything} linguist-generated text=auto eol=lf"

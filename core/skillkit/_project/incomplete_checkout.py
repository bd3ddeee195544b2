"""Refusing to remove items that are only missing because of a sparse checkout or an empty submodule."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.paths import CONFIG, MANAGED, MANIFEST, OWN
from skillkit._base.text import display_path, first_few
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan

_SUBMODULE, _OUTSIDE_THE_CHECKOUT = "160000", "S"


def require_complete_checkout(
    project: InstallRoot, plan: InternalPlan, source_folders: Sequence[Path]
) -> None:
    """Raise if the plan takes something away, while git knows of sources that are not on the disk."""
    changes = plan.item_changes()
    if not (changes["removed"] or changes["changed"]):
        return
    unseen = [place for folder in source_folders for place in _unseen(project, folder, ".")]
    if project.target == "project":
        unseen += _unseen(project, project.root, OWN, f"*/{OWN}/*")
    # An item changes if some of its files, its override or its variables are out of sight.
    names = {name for path, _ in unseen for name in (*path.parts, path.name.partition(".")[0])}
    changed = [id for id in changes["changed"] if id.partition("/")[2] in names or MANIFEST in names]
    if unseen and (at_stake := [*changes["removed"], *changed]):
        problems = (problem for _, problem in unseen)
        raise SkillkitError(*problems, remedy=f"{NOTHING_WRITTEN} Going on could lose {first_few(at_stake)}.")


def _unseen(project: InstallRoot, folder: Path, *pathspecs: str) -> Iterator[tuple[Path, Problem]]:
    for tag, mode, name in _index(folder, *pathspecs):
        path = folder / name
        if mode == _SUBMODULE and _is_empty(path):
            message = "is a submodule that is not checked out; run `git submodule update --init`"
            yield path, Problem(message, display_path(path, project.root))
        elif tag == _OUTSIDE_THE_CHECKOUT and not disk.exists(path) and _is_read(project, path):
            outermost = [place for place in (path, *path.parents) if not disk.exists(place)][-1]
            message = "is outside the sparse checkout; add it with `git sparse-checkout add`"
            yield path, Problem(message, display_path(outermost, project.root))


def _index(folder: Path, *pathspecs: str) -> Iterator[tuple[str, str, str]]:
    for record in filter(
        None, disk.git(folder, "ls-files", "-z", "-t", "--stage", "--", *pathspecs).split("\0")
    ):
        fields, _, name = record.partition("\t")
        tag, mode, *_ = fields.split()
        yield tag, mode, name


def _is_read(project: InstallRoot, path: Path) -> bool:
    """Not generated, and not in a subtree that is a project of its own."""
    if f"/{MANAGED}/" in path.as_posix():
        return False
    holder = next((place.parent for place in path.parents if place.name == OWN), project.root)
    return holder == project.root or not disk.git(project.root, "ls-files", "--", str(holder / CONFIG))


def _is_empty(folder: Path) -> bool:
    return not (disk.is_dir(folder) and disk.entries(folder))

"""The place that we install into, with what is recorded there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._base.paths import CONFIG, LOCK, OWN
from skillkit._base.text import decode
from skillkit._disk.history import read_project_history
from skillkit._disk.lock import EMPTY, Lock
from skillkit._disk.owned import links_in
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.record import Record
from skillkit._disk.stray_blocks import stray_blocks
from skillkit._disk.tree import Tree
from skillkit._formats.merge_conflicts import UNRESOLVED, conflict_line
from skillkit._formats.schema import load_toml
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._plugins.registry import Plugins
from skillkit._render.context import Target
from skillkit._sources import own

T = TypeVar("T")


@dataclass(frozen=True)
class InstallRoot:
    """A project, or with `--user` the home folder. Variables of this type are called `project`."""

    target: Target
    tree: Tree
    plugins: Plugins
    config_path: str
    config_data: bytes | None
    config: Config
    lock_path: str
    history: list[Lock]
    """What any of these describes is ours. Unlike the lock's file, they hold what is private too."""
    lock_in_file: Lock | None = None
    """None if the file is missing, or holds two sides of a merge."""
    record: Record | None = None
    disputed_pins: Sequence[str] = ()

    @property
    def root(self) -> Path:
        return self.tree.root

    @property
    def lock(self) -> Lock:
        return self.history[-1] if self.history else EMPTY

    @property
    def is_set_up(self) -> bool:
        return self.config_data is not None or bool(self.history)

    def own_layer(self) -> list[Corpus]:
        """The corpora in its own `.skillkit/` folders."""
        return own.user_layer() if self.target == "user" else own.project_layer(self.root, ())

    def require_set_up(self) -> None:
        if not self.is_set_up:
            flag = " --user" if self.target == "user" else ""
            raise UsageError(f"nothing is installed in {self.root}; start with `skillkit install{flag}`")


def open_install_root(root: Path, plugins: Plugins, *, user: bool = False) -> InstallRoot:
    if not disk.is_dir(root):
        raise UsageError(Problem("no such folder", str(root)))
    config_path, lock_path = (f"{OWN}/{name}" if user else name for name in (CONFIG, LOCK))
    extra_roots = [folder for plugin in plugins if (folder := plugin.user_folder())] if user else []
    plain = Tree(root, extra_roots)
    content = plain.read(plain.follow(config_path))
    history = read_project_history(plain, lock_path, has_config=content is not None)
    tree = Tree(root, extra_roots, links_in(history.locks))
    data = content.data if content else None
    project = InstallRoot(
        "user" if user else "project",
        tree,
        plugins,
        config_path,
        data,
        Config() if data is None else read_settings(data, Config, config_path),
        lock_path,
        history.locks,
        history.in_file,
        history.record,
        history.disputed_pins,
    )
    return project if user or not project.history else _with_stray_blocks(project)


def read_settings(data: bytes, shape: type[T], path: str) -> T:
    try:
        return load_toml(decode(data), shape)
    except Unreadable as error:
        line = conflict_line(data.decode(errors="replace"))
        raise SkillkitError(Problem(UNRESOLVED, path, line) if line else error.at(path)) from None


def _with_stray_blocks(project: InstallRoot) -> InstallRoot:
    files = ProjectFiles(project.tree, project.history)
    harnesses = (plugin.harness for plugin in project.plugins if plugin.name in project.lock.harnesses)
    read = (path for harness in harnesses for path in harness.instructions(files))
    strays = stray_blocks(project.tree, project.history, read)
    return replace(project, history=[*project.history, strays, project.lock]) if strays else project


def find_root(start: Path) -> Path:
    """The nearest folder with a skillkit.toml, looking no higher than the repository; or else `start`."""
    for folder in (start, *start.parents):
        if disk.exists(folder / CONFIG) or disk.exists(folder / LOCK):
            return folder
        if disk.exists(folder / ".git"):
            break
    return start

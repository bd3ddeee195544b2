"""The place that we install into, with what is recorded there."""

from dataclasses import dataclass
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._base.paths import CONFIG, LOCK, OWN
from skillkit._base.text import decode
from skillkit._disk.lock import EMPTY, Lock, read_history
from skillkit._disk.owned import links_in
from skillkit._disk.tree import Tree
from skillkit._formats.schema import load_toml
from skillkit._model.config import Config
from skillkit._plugins.registry import Plugins
from skillkit._render.context import Target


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

    @property
    def root(self) -> Path:
        return self.tree.root

    @property
    def lock(self) -> Lock:
        return self.history[-1] if self.history else EMPTY

    @property
    def is_set_up(self) -> bool:
        return self.config_data is not None or bool(self.history)

    def require_set_up(self) -> None:
        if not self.is_set_up:
            flag = " --user" if self.target == "user" else ""
            raise UsageError(f"nothing is installed in {self.root}; start with `skillkit install{flag}`")


def open_install_root(root: Path, plugins: Plugins, *, user: bool = False) -> InstallRoot:
    if not disk.is_dir(root):
        raise UsageError(Problem("no such folder", str(root)))
    config_path, lock_path = (f"{OWN}/{name}" if user else name for name in (CONFIG, LOCK))
    extra_roots = [folder for plugin in plugins if (folder := plugin.user_folder())] if user else []
    history = read_history(Tree(root, extra_roots), lock_path)
    tree = Tree(root, extra_roots, links_in(history))
    content = tree.read(tree.follow(config_path))
    try:
        config = load_toml(decode(content.data), Config) if content else Config()
    except Unreadable as error:
        raise SkillkitError(error.at(config_path)) from None
    data = content.data if content else None
    return InstallRoot(
        "user" if user else "project", tree, plugins, config_path, data, config, lock_path, history
    )


def find_root(start: Path) -> Path:
    """The nearest folder with a skillkit.toml, looking no higher than the repository; or else `start`."""
    for folder in (start, *start.parents):
        if disk.exists(folder / CONFIG) or disk.exists(folder / LOCK):
            return folder
        if disk.exists(folder / ".git"):
            break
    return start

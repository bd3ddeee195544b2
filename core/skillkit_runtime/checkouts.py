"""A project's folders: the one that it was installed in, and the same one in each linked git worktree."""

from __future__ import annotations

import os

from skillkit_runtime.paths import absolute, ignores_case, inside, repository_of


class Checkouts:
    def __init__(self, root: str) -> None:
        self.ignore_case = ignores_case(root)
        self._root = root
        self._real_root = os.path.realpath(root)
        self._roots_by_checkout = _roots_by_checkout(self._real_root)
        # The innermost comes first: a harness may keep its worktrees inside the project.
        folders = {root, self._real_root, *self._roots_by_checkout.values()}
        self._folders = sorted(folders, key=len, reverse=True)

    def root_for(self, cwd: str) -> str:
        """The project's folder in the checkout that `cwd` is in."""
        real = os.path.realpath(cwd) if self._roots_by_checkout else cwd
        for top in sorted(self._roots_by_checkout, key=len, reverse=True):
            if inside(top, real, self.ignore_case) is not None:
                root = self._roots_by_checkout[top]
                return root if root != self._real_root and os.path.isdir(root) else self._root
        return self._root

    def locate(self, cwd: str, path: str, follow_link: bool = True) -> dict[str, str]:
        """The absolute path by its name in the project. A path through a link also gives its target."""
        given = absolute(cwd, path)
        parent, name = os.path.split(given)
        if follow_link or name in ("", ".", ".."):
            real = os.path.realpath(given)
        else:
            real = os.path.join(os.path.realpath(parent), name)
        found = {}
        for full in dict.fromkeys([os.path.normpath(given), real]):
            names = (inside(folder, full, self.ignore_case) for folder in self._folders)
            if relative := next(filter(None, names), ""):
                found[relative] = full
        return found


def _roots_by_checkout(root: str) -> dict[str, str]:
    """By the top of each checkout, where `root` is in it. Git's files say that faster than git would."""
    top = repository_of(root)
    common = os.path.join(top, ".git")
    tops = []
    if os.path.isfile(common):
        own = _pointed_at(common)
        common = _pointed_at(os.path.join(own, "commondir")) or own
        if os.path.basename(common) == ".git":
            tops.append(os.path.dirname(common))
    worktrees = os.path.join(common, "worktrees")
    if os.path.isdir(worktrees):
        pointers = (_pointed_at(os.path.join(worktrees, name, "gitdir")) for name in os.listdir(worktrees))
        tops += map(os.path.dirname, filter(None, pointers))
    return {other: other + root[len(top) :] for other in tops}


def _pointed_at(pointer: str) -> str:
    """The path that one of git's files holds, or an empty string."""
    try:
        with open(pointer, "rb") as file:
            target = os.fsdecode(file.readline(4096)).removeprefix("gitdir: ").rstrip("\r\n")
    except OSError:
        return ""
    return os.path.normpath(os.path.join(os.path.dirname(pointer), target))

"""A copy of a project's harness files, in which a harness can run without touching the project."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from skillkit._base.errors import Problem, SkillkitError, Unreadable
from skillkit._base.paths import CONFIG, LOCK, MANAGED
from skillkit._disk.documents import open_editor
from skillkit._disk.tree import read
from skillkit._features.doctor.real_secrets import RealSecrets
from skillkit._features.doctor.subject import Subject
from skillkit._formats.editors.base import MISSING, Address
from skillkit._model.headless import Copy, Headless, Omit
from skillkit._render.runtime import Runtime
from skillkit_runtime import processes

_LEFT_BEHIND = {"node_modules", ".git", "worktrees", "sessions"}
_DEPENDENCIES = ("node_modules", ".venv", "venv")


def copy_harness_files(subject: Subject, into: Path, secrets: RealSecrets, *, with_code: bool) -> None:
    into.mkdir()
    copier = _Copier(subject.project.root, into, secrets)
    for name in (*_harness_files(subject), *subject.more_files):
        copier.copy(name)
    if with_code:
        _copy_code(copier)


def copy_project(
    subject: Subject, headless: Headless, into: Path, secrets: RealSecrets, *, allow_code: bool
) -> None:
    copy_harness_files(subject, into, secrets, with_code=allow_code)
    if shutil.which("git"):  # harnesses take the repository's root for the project's
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        done = processes.run(["git", "init", "--quiet", "--template="], cwd=into, env=environment)
        if done.exit_code:
            raise SkillkitError(f"git cannot make a repository for the probe: {done.stderr.strip()}")
    if not allow_code:
        for name in ("index.json", "local/index.json", "local/base.json"):
            _drop_commands(into / MANAGED / name)
    managed = frozenset(subject.project.lock.files)
    copy = Copy(root=into, original=subject.project.root, managed=managed, allow_code=allow_code)
    for change in list(headless.disarm(copy)):
        path = into / change.path
        if isinstance(change, Omit) and change.key:
            _omit_key(path, change)
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        if not isinstance(change, Omit):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(change.text, encoding="utf-8")


def _harness_files(subject: Subject) -> Iterator[str]:
    files = subject.context.files
    yield from (MANAGED, CONFIG, LOCK)
    for plugin in subject.project.plugins:
        harness = plugin.harness
        yield from filter(None, (harness.folder, *harness.root_files))
        for path in harness.instructions(files):
            yield from (path, *files.imports(path))
    yield from subject.project.lock.documents


class _Copier:
    """Copies files. A link within the project is copied with its target; one that leads out is skipped."""

    def __init__(self, root: Path, into: Path, secrets: RealSecrets) -> None:
        self.root = root
        self.secrets = secrets
        self.into = into
        self.seen: set[Path] = set()

    def copy(self, name: str | Path) -> None:
        source, copy = self.root / name, self.into / name
        real = Path(os.path.realpath(source))
        if source in self.seen or not source.exists() or self.root not in real.parents:
            return
        self.seen.add(source)
        if source.is_file() and self.secrets.has_file(Path(name).as_posix()):
            return
        for parent in reversed(source.parents):
            if parent.is_relative_to(self.root) and parent.is_symlink():
                self.copy(parent.relative_to(self.root))
                return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            copy.symlink_to(os.path.relpath(real, source.parent), real.is_dir())
            self.copy(real.relative_to(self.root))
        elif source.is_dir():
            copy.mkdir(exist_ok=True)
            for child in sorted(set(os.listdir(source)) - _LEFT_BEHIND):
                self.copy(Path(name, child))
        elif source.is_file():
            copy.write_bytes(self.secrets.hidden_in(Path(name).as_posix(), source.read_bytes()))
            copy.chmod(source.stat().st_mode | 0o200)


def _copy_code(copier: _Copier) -> None:
    """A hook or a server may need any of the project's files, and would crash without them."""
    listed = processes.git_output(
        str(copier.root), "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    )
    for name in filter(None, listed.split("\0")):
        if name.partition("/")[0] not in _DEPENDENCIES:
            copier.copy(name)
    for name in _DEPENDENCIES:
        if (copier.root / name).is_dir():
            with suppress(OSError):  # Windows may allow no links.
                (copier.into / name).symlink_to(copier.root / name, target_is_directory=True)


def _drop_commands(index: Path) -> None:
    """Empty the gates and hooks in the runtime's index, so that the runtime starts no process."""
    with suppress(FileNotFoundError):
        # Each section of the index is one line.
        emptied = re.sub(
            r'(?m)^("(?:gates|hooks|plugin_hooks)":).*?(,?)[ \t]*$', r"\1[]\2", index.read_text("utf-8")
        )
        index.write_text(emptied, "utf-8")


def _omit_key(path: Path, omit: Omit) -> None:
    if not path.is_file():
        return
    try:
        editor, address = open_editor(omit.path, read(path.resolve())), Address(omit.key)
        value = editor.get(address)
        if value is not MISSING:
            editor.remove(address)
            if ours := _runtime_hooks(value):
                editor.put(address, ours)
            path.write_bytes(editor.encode())
    except Unreadable as error:
        cause = f"{error}; so what it would start is unknown"
        raise SkillkitError(Problem(cause, omit.path, error.line)) from None


def _runtime_hooks(value: Any) -> dict[str, list[Any]]:
    """From a table of hooks by event, keep the entries that run only skillkit's runtime."""

    def is_ours(entry: Any) -> bool:
        handlers: Iterable[Any] = entry.get("hooks", [entry]) if isinstance(entry, dict) else [entry]
        return all(Runtime.marker in json.dumps(handler, default=str) for handler in handlers)

    events = value.items() if isinstance(value, dict) else ()
    kept = {event: list(filter(is_ours, entries)) for event, entries in events if isinstance(entries, list)}
    return {event: entries for event, entries in kept.items() if entries}

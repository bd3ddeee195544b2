"""The tools that are timed, each with the same corpus in its own layout, for the same six harnesses."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

import skillkit
from benchmark.corpora import write
from benchmark.programs import HARNESSES
from benchmark.timing import Job, run
from skillkit.formats import markdown

_RULESYNC_FEATURES = ["--features", "rules,skills,subagents,commands"]


@dataclass(frozen=True)
class Tool:
    """A tool's install command, and a project that is set up for it."""

    argv: Sequence[str]
    project: Path
    """The project before any install. Each job runs in a copy."""

    def first(self) -> Job:
        """An install into a fresh copy of the project."""
        return Job(self.argv, self._fresh_copy)

    def repeated(self, argv: Sequence[str] = ()) -> Job:
        """A run of `argv`, by default the install command, in a project that is already installed."""
        folder = self._installed()
        return Job(argv or self.argv, lambda: folder)

    def in_fresh_clone(self, argv: Sequence[str] = ()) -> Job:
        """The same in a new clone of that project. The status cache knows a project by its path."""
        origin = self._installed()
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        subprocess.run(["git", "add", "--all"], cwd=origin, check=True)
        subprocess.run(["git", *identity, "commit", "--quiet", "-m", "Install"], cwd=origin, check=True)

        def clone() -> Path:
            folder = self._new_folder()
            subprocess.run(["git", "clone", "--quiet", origin, folder], check=True)
            os.sync()
            return folder

        return Job(argv or self.argv, clone)

    def _installed(self) -> Path:
        folder = self._fresh_copy()
        run(Job(self.argv, lambda: folder))
        return folder

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.project.parent), "project")

    def _fresh_copy(self) -> Path:
        folder = shutil.copytree(self.project, self._new_folder())
        os.sync()  # or the run would compete with the writing of this copy
        return folder


def install_rivals() -> None:
    """Installs rulesync, ruler and the Node that they need, and puts them first on PATH."""
    folder = platformdirs.user_cache_path("skillkit-benchmark", ensure_exists=True)
    shutil.copy(Path(__file__).with_name("package.json"), folder)
    subprocess.run(["npm", "install", "--silent", "--no-audit", "--no-fund"], cwd=folder, check=True)
    os.environ["PATH"] = f"{folder / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}"


def ours(program: str, corpus: Path, project: Path) -> Tool:
    return Tool([program, "install", str(corpus), "--harnesses", HARNESSES], _repository(project))


def rulesync(corpus: Path, project: Path) -> Tool:
    """rulesync, with the corpus imported from Claude Code's layout."""
    claude = _repository(project) / ".claude"
    _write_items(corpus, lambda item: claude / f"{item.kind}s")
    command = ["rulesync", "import", "--silent", "--targets", "claudecode", *_RULESYNC_FEATURES]
    subprocess.run(command, cwd=project, check=True)
    shutil.rmtree(claude)
    targets = "claudecode,codexcli,copilot,cursor,opencode,pi"
    return Tool(["rulesync", "generate", "--targets", targets, *_RULESYNC_FEATURES], project)


def ruler(corpus: Path, project: Path) -> Tool:
    """ruler, with the corpus's rules and skills. By default it takes no other kind."""
    home = write(_repository(project) / ".ruler", {"ruler.toml": ""})
    _write_items(corpus, lambda item: {"rule": home, "skill": home / "skills"}.get(item.kind))
    return Tool(["ruler", "apply", "--agents", "claude,codex,copilot,cursor,opencode,pi"], project)


def _repository(folder: Path) -> Path:
    subprocess.run(["git", "init", "--quiet", "--template=", folder], check=True)
    return folder


def _write_items(corpus: Path, folder_of: Callable[[skillkit.Item], Path | None]) -> None:
    """Writes each item into the folder that `folder_of` gives, and skips those that get none."""
    for item in skillkit.load(corpus).items:
        if not (folder := folder_of(item)):
            continue
        fields: dict[str, object] = {"name": item.name, "description": item.description}
        if isinstance(item, skillkit.Rule):
            fields = {"paths": item.globs or None}
        if item.kind == "skill":
            shutil.copytree(item.path.parent, folder / item.name)
            name = f"{item.name}/SKILL.md"
        else:
            name = f"{item.name}.md"
        write(folder, {name: markdown(fields, item.body)})

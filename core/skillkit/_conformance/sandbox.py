"""A throw-away project, home and packed tree, and one target among them to deliver to."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from skillkit._base.paths import CONFIG, LOCK, PACK_LOCK, STATE
from skillkit._plugins.registry import Plugins
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot, open_install_root
from skillkit._project.pack import PackOptions, plan_pack
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.uninstall import plan_uninstall
from skillkit._render.context import Target
from skillkit._sources.spec import parse_source
from skillkit_runtime import processes

_RECORDS = (CONFIG, LOCK, PACK_LOCK)


class Sandbox:
    def __init__(self, folder: Path, plugins: Plugins, harness: str, target: Target) -> None:
        self.folder = folder
        self.plugins = plugins
        (self.plugin,) = plugins.require([harness])
        self.target = target
        self.home, self.corpus = folder / "home", folder / "corpus"
        self.root = self.home if target == "user" else folder / f"my {target}"
        for path in (self.home, self.corpus, self.root):
            path.mkdir(parents=True, exist_ok=True)

    @property
    def variables(self) -> dict[str, str]:
        return {"HOME": str(self.home), "USERPROFILE": str(self.home)}

    def project(self) -> InstallRoot:
        return open_install_root(self.root, self.plugins, user=self.target == "user")

    def plan(self, corpus: Mapping[str, str], harnesses: Sequence[str] = ()) -> InternalPlan:
        """For `harnesses`, or else for this one alone."""
        self._write_corpus(corpus)
        harnesses = harnesses or [self.plugin.name]
        source = parse_source(str(self.corpus), self.root)
        if self.target == "package":
            return plan_pack(source, self.root, self.plugins, PackOptions(harnesses=harnesses)).plan
        options = InstallOptions(sources=[source], harnesses=harnesses)
        return plan_install(self.project(), options, LoadOptions())

    def deliver_in_a_new_process(self, corpus: Mapping[str, str]) -> None:
        """With another seed for hashes, so that sets have another order."""
        self._write_corpus(corpus)
        source = os.path.relpath(self.corpus, self.root)
        command = {
            "project": ["-C", ".", "install", source],
            "user": ["install", "--user", source],
            "package": ["pack", source, "--out", "."],
        }[self.target]
        seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
        python = {"PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        result = processes.run(
            [sys.executable, "-m", "skillkit", *command, "--harnesses", self.plugin.name],
            cwd=self.root,
            env={**os.environ, **self.variables, **python},
        )
        assert not result.exit_code, result.stderr

    def uninstall(self) -> None:
        plan_uninstall(self.project(), (), (), self.root).apply()

    def delivered(self) -> dict[str, bytes]:
        """Without the core's own records."""
        files = snapshot(self.root).items()
        return {p: data for p, data in files if not (p.startswith(STATE) or p.endswith(_RECORDS))}

    def _write_corpus(self, corpus: Mapping[str, str]) -> None:
        shutil.rmtree(self.corpus)
        write(self.corpus, corpus)


def write(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def snapshot(folder: Path) -> dict[str, bytes]:
    """What each file holds, and where each link leads."""
    return {
        path.relative_to(folder).as_posix(): os.fsencode(path.readlink()) if is_link else path.read_bytes()
        for path in folder.rglob("*")
        if (is_link := path.is_symlink()) or path.is_file()
    }


def differences(one: Mapping[str, object], other: Mapping[str, object]) -> list[str]:
    return sorted(path for path in {*one, *other} if one.get(path) != other.get(path))

"""Installing skillkit as users do, outside the checkout, with pip and with uv."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from support import HARNESSES, PLUGINS, ROOT, Project, commit, git
from support.manual import examples
from support.once import once_per_run

pytestmark = pytest.mark.packaging
DISTRIBUTIONS = {"skillkit", *(f"skillkit-{name}" for name in PLUGINS), "skillkit-release"}


def run(*command, cwd=None, code=0):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The working tree, as a repository of its own."""

    def copy(folder):
        for name in git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
            if (ROOT / name).exists():
                target = folder / "skillkit" / name
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, target)
        commit(folder / "skillkit")

    return once_per_run(tmp_path_factory, "clone", copy) / "skillkit"


@pytest.fixture(scope="session")
def wheels(clone, tmp_path_factory):
    """Each wheel is built from its sdist, as for a release."""

    def build(folder):
        manifests = git(clone, "ls-files", "pyproject.toml", "plugins/*/pyproject.toml", "release/*.toml")
        for manifest in manifests.split():
            run(find_uv_bin(), "build", "--no-sources", "--out-dir", folder, (clone / manifest).parent)

    return once_per_run(tmp_path_factory, "wheels", build)


class Environment:
    def __init__(self, folder, installer):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.bin = folder / ("Scripts" if sys.platform == "win32" else "bin")
        self.python = shutil.which("python", path=self.bin)
        pip = [sys.executable, "-m", "pip", "--python", self.python, "install", "--no-compile"]
        self.installer = (
            pip if installer == "pip" else [find_uv_bin(), "pip", "install", "--python", self.python]
        )

    def install(self, *arguments, cwd=None):
        run(*self.installer, *arguments, cwd=cwd or self.bin)

    def ours(self):
        listing = "from importlib.metadata import *; print(*(d.name for d in distributions()))"
        return {name for name in run(self.python, "-I", "-c", listing).split() if name.startswith("skillkit")}

    def skillkit(self, project, *arguments, code=0):
        return run(self.bin / "skillkit", *arguments, cwd=project.root, code=code)

    def harnesses_of_an_install(self, project):
        report = json.loads(self.skillkit(project, "install", "--json"))
        assert (project / ".agents/skills/continuity/SKILL.md").exists()
        return report["harnesses"]


@pytest.fixture(params=["pip", "uv"])
def environment(request, tmp_path):
    return Environment(tmp_path / "venv", request.param)


def test_one_extra_from_a_clone_brings_one_plugin(environment, clone, project):
    environment.install(".[pi]", cwd=clone)
    assert environment.ours() == {"skillkit", "skillkit-pi"}
    assert environment.harnesses_of_an_install(project) == ["pi"]
    assert "[codex]" in environment.skillkit(project, "install", "--harnesses", "codex", code=2)


def test_the_readmes_first_line(tmp_path, clone):
    folder, project = shutil.copytree(clone, tmp_path / "clone"), Project.create(tmp_path / "my-project")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    env = {**os.environ, "PATH": f"{tmp_path / 'venv/bin'}{os.pathsep}{os.defpath}", "PIP_COMPILE": "no"}
    subprocess.run(["sh", "-c", examples("README", "sh")[0]], cwd=folder, env=env, check=True)
    run(tmp_path / "venv/bin/skillkit", "install", cwd=project.root)
    assert project.data("skillkit.toml")["harnesses"] == list(HARNESSES)


@pytest.mark.parametrize("installer", ["uv tool", "pipx"])
def test_the_readmes_tool_installs_bring_only_the_harnesses(tmp_path, clone, project, installer):
    command = re.search(rf"`({installer} install .*?)`", (ROOT / "README.md").read_text("utf-8"))[1]
    folder, tools = shutil.copytree(clone, tmp_path / "clone"), tmp_path / "tools"
    env = {**os.environ, "UV_PYTHON": sys.executable, "UV_TOOL_DIR": str(tools), "PIPX_HOME": str(tools)}
    env |= dict.fromkeys(["UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "PIPX_MAN_DIR"], str(tmp_path / "bin"))
    subprocess.run([sys.executable, "-m", *shlex.split(command)], cwd=folder, env=env, check=True)
    if installer == "uv tool":
        folder.rename(tmp_path / "gone")

    report = json.loads(run(tmp_path / "bin/skillkit", "install", "--json", cwd=project.root))
    assert report["harnesses"] == list(HARNESSES)
    installed = {path.name.partition("-")[0] for path in tools.rglob("*.dist-info")}
    assert "skillkit_pi" in installed
    assert installed.isdisjoint(["skillkit_release", "twine", "watchfiles"])


def test_everything_from_a_git_url(environment, clone, project):
    environment.install(f"skillkit[all] @ git+file://localhost{Path(clone).as_uri()[7:]}")
    assert environment.ours() >= DISTRIBUTIONS
    assert environment.harnesses_of_an_install(project) == list(HARNESSES)


def test_a_pinned_commit_installs_twice(tmp_path, clone):
    """The second time, pip takes the core's wheel from its cache, after its own clone has gone."""
    url = f"git+file://localhost{Path(clone).as_uri()[7:]}@{git(clone, 'rev-parse', 'HEAD')}"
    for name in ("first", "second"):
        environment = Environment(tmp_path / name, "pip")
        environment.install(f"skillkit[pi] @ {url}")
        assert environment.ours() == {"skillkit", "skillkit-pi"}


def test_built_wheels(environment, wheels, project):
    (core,) = wheels.glob("skillkit-*.whl")
    metadata = zipfile.ZipFile(core).read("skillkit-1.0.0.dist-info/METADATA").decode()
    assert "Requires-Dist: skillkit-pi==1.0.0; extra == 'pi'" in metadata
    environment.install(core)
    assert environment.harnesses_of_an_install(project) == ["agents"]

    environment.install("--no-index", "--find-links", wheels, f"skillkit[{','.join(HARNESSES)}]==1.0.0")
    project.write(
        {".skillkit/rules/py.md": "---\npaths: '*.py'\n---\nRule.", ".skillkit/agents/a.md": "Act."}
    )
    environment.skillkit(project, "install", "--harnesses", "all")
    assert (project / ".pi/extensions/skillkit-guidance/index.js").exists()


def test_a_new_plugin_installs_and_passes_its_tests(tmp_path, wheels, project):
    environment = Environment(tmp_path / "venv", "uv")
    environment.install(*wheels.glob("skillkit-*.whl"))
    about = 'Says "hi",\nand \\ more.'
    environment.skillkit(project, "new", "plugin", "my-tool", "--description", about)
    declared = project.data("my-tool/pyproject.toml")["project"]
    assert "dependencies" not in declared  # pip would ask the index
    assert declared["description"] == about.replace("\n", " ")

    pip = [sys.executable, "-m", "pip", "--python", environment.python, "install", "--no-compile"]
    run(*pip, "-e", "./my-tool", "pytest", cwd=project.root)

    assert "14 passed, 1 skipped" in run(environment.bin / "pytest", "my-tool", cwd=project.root)
    assert environment.harnesses_of_an_install(project) == ["my-tool"]
    assert (project / ".my-tool/commands/plan.md").exists()

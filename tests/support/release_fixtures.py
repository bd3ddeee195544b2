import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from support import ROOT, commit
from support.real import cached
from support.release_forge import NAME, TOKEN, Forge
from support.release_servers import PASSWORD, install_npm_tools, pypiserver, serving, verdaccio


@pytest.fixture(autouse=True)
def _outside_any_job(request, monkeypatch):
    """These tests may themselves run in GitHub Actions, and must not see its repository or its tokens."""
    if not request.path.name.startswith("test_release_"):
        return
    for name in filter(
        re.compile("GITHUB_|GH_|ACTIONS_|TWINE_|MARKETPLACE_|NPM_TOKEN|NODE_AUTH|SKILLKIT_").match,
        list(os.environ),
    ):
        monkeypatch.delenv(name)


@pytest.fixture
def forge(project, monkeypatch):
    """`project` as a repository on GitHub, with one commit."""
    commit(project.root)
    forge = Forge(project.root)
    with serving(forge.handler()) as forge.url:
        monkeypatch.setenv("GITHUB_API_URL", forge.url)
        monkeypatch.setenv("GITHUB_SERVER_URL", forge.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", NAME)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield forge


@pytest.fixture(scope="session")
def downloads():
    """All that comes from a public registry: Verdaccio, the build backend and the core's dependencies."""
    manifest = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needs = [*manifest["build-system"]["requires"], *manifest["project"]["dependencies"]]
    wheels = cached(
        repr((sys.version, needs)).encode(),
        lambda folder: subprocess.run(
            [sys.executable, "-m", "pip", "download", "--dest", folder, *needs], check=True
        ),
    )
    return list(wheels.glob("*.whl")), install_npm_tools()


@pytest.fixture
def index(downloads, offline, home, tmp_path, monkeypatch):
    """The only index that pip and uv know, on a network that has only loopback."""
    with pypiserver(tmp_path / "index", "--disable-fallback") as index:
        for wheel in downloads[0]:
            shutil.copy(wheel, index.folder)
        for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
            monkeypatch.delenv(name)
        for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "SKILLKIT_INDEX"):
            monkeypatch.setenv(name, f"{index.url}/simple/")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("TWINE_PASSWORD", PASSWORD)
        yield index


@pytest.fixture
def registry(downloads, offline, home, tmp_path, monkeypatch):
    with verdaccio(downloads[1], tmp_path / "registry") as registry:
        monkeypatch.setenv("SKILLKIT_REGISTRY", registry.url)
        monkeypatch.setenv("NPM_TOKEN", registry.token)
        yield registry


@pytest.fixture
def use_npm(downloads, offline, tmp_path, monkeypatch):
    """Puts that major version of npm first on PATH."""

    def use(major):
        (tmp_path / "npm").mkdir()
        (tmp_path / "npm/npm").symlink_to(downloads[1] / f"npm{major}/bin/npm-cli.js")
        monkeypatch.setenv("PATH", str(tmp_path / "npm"), prepend=os.pathsep)

    return use

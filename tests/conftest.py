import runpy
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from support import ROOT, Project, installed, write

pytest_plugins = ["support.real", "support.parts", "support.release_fixtures", "support.wine"]

settings.register_profile(
    "quick", max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile("quick")

CONFIG_VARIABLES = """
    CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME OPENCODE_CONFIG_DIR PI_CODING_AGENT_DIR XDG_CONFIG_HOME
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, so that no test reads or writes the real one."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / ".cache"))
    for name in CONFIG_VARIABLES.split():
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def project(tmp_path):
    """An empty git repository, in a path with a space."""
    return Project.create(tmp_path / "my project")


@pytest.fixture
def add_plugin(tmp_path, monkeypatch):
    """Installs a distribution with one entry point, from its code. Returns a function that removes it."""
    numbers = count()

    def add(name, code, group="skillkit"):
        module = f"{name}_{tmp_path.name}_{next(numbers)}"
        monkeypatch.delitem(sys.modules, module, raising=False)
        site = write(tmp_path / module, installed(module, code, name, group))
        monkeypatch.syspath_prepend(site)
        return lambda: sys.path.remove(str(site))

    return add


@pytest.fixture
def corpus(tmp_path):
    """Writes files into a source folder, and returns that folder."""
    return lambda files, name="corpus": write(tmp_path / name, files)


@pytest.fixture
def agent_kit(tmp_path, home, monkeypatch):
    """The manual's example repository, as `acme/agent-kit`, with the tags v1.0.0 and v1.1.0."""
    folder = tmp_path / "agent-kit"
    for name, value in runpy.run_path(ROOT / "docs/example_source.py")["build"](folder).items():
        monkeypatch.setenv(name, value)
    return folder

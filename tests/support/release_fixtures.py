import os
import re

import pytest

from support import commit
from support.release_forge import NAME, TOKEN, Forge
from support.release_servers import serving


@pytest.fixture(autouse=True)
def _outside_any_job(request, monkeypatch):
    """These tests may themselves run in GitHub Actions, and must not see its repository or its tokens."""
    if not request.path.name.startswith("test_release_"):
        return
    for name in filter(
        re.compile("GITHUB_|GH_|ACTIONS_|TWINE_|NPM_TOKEN|NODE_AUTH|SKILLKIT_").match, list(os.environ)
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

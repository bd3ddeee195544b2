"""`release build`: stamped, checked, and from a copy."""

import zipfile

import pytest

from support import commit, git
from support.release_toy import TOY, files_of, pyproject

pytestmark = pytest.mark.packaging
ALONE = {"skillkit-release.toml": "[python]", "toy/__init__.py": ""}
LOOSE_HOOK = """
from hatchling.metadata.plugin.interface import MetadataHookInterface

class Hook(MetadataHookInterface):
    def update(self, metadata):
        metadata["dependencies"] = ["other @ file:///other", "toy>=0"]
"""


def metadata(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(next(name for name in archive.namelist() if name.endswith("METADATA"))).decode()


def test_the_version_and_exact_pins_are_stamped_into_a_copy(project):
    project.write({**TOY, "dist/mine.txt": "Mine."})
    commit(project.root)
    project.write({"toy/__init__.py": "uncommitted"})
    result = project.run("release", "build", "--version", "1.2.0-rc.1", "--json")
    assert result.json["files"] == files_of("toy_x", "1.2.0rc1") + files_of("toy", "1.2.0rc1")
    assert "uncommitted changes are not part" in result.err
    plugin, _, core, _ = (project / "dist" / name for name in result.json["files"])
    assert "Requires-Dist: toy[x]==1.2.0rc1\nRequires-Dist: toys>=1\n" in metadata(plugin)
    assert "Requires-Dist: toy-x==1.2.0rc1; (os_name != 'x') and extra == 'x'" in metadata(core)
    assert zipfile.ZipFile(core).read("toy/__init__.py") == b""
    assert git(project.root, "diff", "--name-only") == "toy/__init__.py"


def test_requirements_that_twine_would_let_through(project):
    hatch = "[tool.hatch.metadata]\nallow-direct-references = true\n[tool.hatch.metadata.hooks.custom]\n"
    manifest = pyproject("toy", f'dynamic = ["dependencies"]\n{hatch}')
    project.write({**ALONE, "pyproject.toml": manifest, "hatch_build.py": LOOSE_HOOK})
    commit(project.root)
    message = project.refuses("release", "build", "--version", "1.0.0")
    for name in files_of("toy", "1.0.0"):
        assert f"{name}: requires other by a direct URL" in message
        assert f"{name}: requires its sibling as 'toy>=0'" in message


@pytest.mark.parametrize(
    ("files", "code", "cause"),
    [
        ({"pyproject.toml": pyproject("toy").replace("readme", "# readme")}, 1, "twine check failed"),
        (
            {"pyproject.toml": pyproject("toy", "license = 3")},
            1,
            "cannot build toy: its build backend failed",
        ),
        ({"pyproject.toml": pyproject("toy", "dependencies = ['a b']")}, 1, "pyproject.toml: has an invalid"),
        ({"pyproject.toml": "[project"}, 1, "pyproject.toml: is not valid TOML"),
        ({}, 2, "names no committed folder"),
        ({"skillkit-release.toml": ""}, 2, "nothing to build"),
    ],
)
def test_a_project_that_cannot_be_built(project, files, code, cause):
    project.write(ALONE | files)
    commit(project.root)
    assert cause in project.refuses("release", "build", "--version", "1.0.0", code=code)


def test_nothing_to_release_builds_nothing(project, forge):
    forge.merge("no-release", files=TOY)
    assert "Nothing to release (no-release)" in project.refuses("release", "build", code=0)

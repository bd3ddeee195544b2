"""What a machine cannot see is not gone: submodules, sparse checkouts, a damaged cache, a missing plugin."""

import shutil

import pytest

from support import commit, git, page, skill, write

pytestmark = pytest.mark.usefixtures("home")
LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")


@pytest.mark.parametrize(
    ("place", "source"), [("kit", "./kit"), ("kit/skills/more", "./kit"), (".skillkit/skills/more", None)]
)
def test_a_submodule_that_is_not_checked_out(project, tmp_path, place, source):
    commit(write(tmp_path / "upstream", skill("a")))
    git(project.root, *LOCAL_SUBMODULES, "submodule", "add", tmp_path / "upstream", place)
    project.install(source or "starter", harnesses="pi")
    clone = project.clone(tmp_path / "clone")

    assert f"{place}: is a submodule that is not checked out" in clone.refuses("install", "--force")

    git(clone.root, *LOCAL_SUBMODULES, "submodule", "update", "--init")
    clone.run("status", "--check")


@pytest.mark.parametrize("path", ["apps/web/.skillkit/rules/b.md", "apps/kit/skills/a/notes/b.md"])
def test_a_sparse_checkout(project, path):
    project.write({path: "B.\n", "apps/kit/skills/a/SKILL.md": page(name="a", description="A.")})
    project.install("./apps/kit", harnesses="pi")
    commit(project.root)
    git(project.root, "sparse-checkout", "set", "--no-cone", "/*", f"!/{path.rpartition('/')[0]}/")
    assert "is outside the sparse checkout" in project.refuses("install")


def test_a_sparse_checkout_without_another_project_stops_nothing(project):
    other = {"apps/web/skillkit.toml": "", "apps/web/.skillkit/rules/b.md": "B.\n"}
    project.write({**other, "skillkit.toml": "sources = []\n", ".skillkit/rules/a.md": "A.\n"})
    project.install(harnesses="pi")
    commit(project.root)
    git(project.root, "sparse-checkout", "set", "--no-cone", "/*", "!/apps/")
    (project / ".skillkit/rules/a.md").unlink()
    assert project.run("install", "--json").json["items"]["removed"] == ["rule/a"]


DAMAGE = {
    "deleted": lambda file: file.unlink(),
    "changed": lambda file: file.write_text(file.read_text().replace("Body", "Evil")),
    "emptied": lambda file: shutil.rmtree(file.parents[1]),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_fetched_again_or_else_refused(project, tmp_path, home, damage):
    source = write(tmp_path / "kit", skill("a") | skill("b"))
    commit(source)
    project.install(source.as_uri(), harnesses="pi")
    (cached,) = home.glob("**/skillkit/git/*/*/skills/a/SKILL.md")
    DAMAGE[damage](cached)

    source.rename(tmp_path / "offline")
    assert "is not known to be whole" in project.refuses("install", code=2)
    (tmp_path / "offline").rename(source)

    assert project.run("install", "--json").json["changes"] == []
    assert "Body." in cached.read_text()


TOY = """
from skillkit import Harness
from skillkit.declarative import Commands, Declaration, Instructions, Skills

skillkit_declaration = Declaration(
    Harness("Toy", folder=".toy"), project=[Skills(), Instructions(), Commands("{folder}/commands/{name}.md")]
)
"""
DRIFT = {
    "a source": {".skillkit/commands/hi.md": "New.\n"},
    "a file of a harness at hand": {".pi/prompts/hi.md": "Edited.\n"},
    "a file of the other": {".toy/commands/hi.md": "Edited.\n"},
    "a block": {"AGENTS.md": "Gone.\n"},
    "the harnesses": {"skillkit.toml": 'sources = []\nharnesses = ["pi", "toy", "codex"]\n'},
}


@pytest.mark.parametrize("drift", DRIFT)
def test_status_needs_only_the_plugins_that_one_has(project, add_plugin, drift):
    remove_plugin = add_plugin("toy", TOY)
    files = {".skillkit/commands/hi.md": "Hi.\n", ".skillkit/rules/a.md": "A.\n"}
    project.write({**files, "skillkit.toml": "sources = []\n"})
    project.install(harnesses="pi,toy")
    remove_plugin()

    assert "No plugin for toy" in project.run("status", "--check").out
    assert "'toy'" in project.refuses("install", code=2)
    project.write(DRIFT[drift])
    project.run("status", "--check", code=1)

"""`commit = false`: git ignores what is generated, and each clone makes its own."""

import shutil

import pytest

from support import FIXTURES, commit, git, page, skill
from support.engine import Engine

pytestmark = pytest.mark.usefixtures("home")
SETTINGS = 'sources = []\nharnesses = ["claude", "codex", "pi"]\ncommit = false\n'


def seen_by_git(project):
    return git(project.root, "status", "--porcelain")


@pytest.fixture
def clone(project, tmp_path):
    project.write(
        {
            "skillkit.toml": SETTINGS,
            ".prettierrc": "{}\n",
            ".skillkit/rules/old.md": page("Old.\n", paths="*.py"),
        }
    )
    project.run("install")
    clone = project.clone(tmp_path / "clone")
    clone.run("install")
    return clone


def test_only_the_settings_and_the_lock_are_for_git(project):
    project.write({"skillkit.toml": "commit = false\n"})
    report = project.install(FIXTURES / "every-kind").out
    commit(project.root)
    assert git(project.root, "ls-files").split() == [".gitignore", "skillkit.lock", "skillkit.toml"]
    assert "the same: .gitignore skillkit.lock skillkit.toml\n" in report
    project.run("status", "--check")


def test_a_pull_leaves_the_files_behind_until_an_install(project, clone):
    (project / ".skillkit/rules/old.md").unlink()
    project.write({".skillkit/rules/new.md": page("New.\n", paths="*.py")})
    commit(project.root)  # without an install
    git(clone.root, "pull")

    status = clone.run("status", "--check", code=1).out
    assert "as after a pull" in status
    assert "edited" not in status
    assert "as after a pull" in clone.run("doctor", "--harnesses", "claude", code=1).out
    assert clone.run("install", "--json").json["items"]["removed"] == ["rule/old"]
    assert [path.name for path in (clone / ".claude/rules").iterdir()] == ["new.md"]
    assert seen_by_git(clone) == ""


def test_an_edit_is_still_protected(clone):
    clone.write({".claude/rules/old.md": "Edited.\n"})
    assert "old.md: was edited" in clone.refuses("install")


def test_without_the_local_record_nothing_stays_live(clone):
    shutil.rmtree(clone / ".skillkit/state")
    (clone / ".skillkit/rules/old.md").unlink()
    clone.run("install")
    assert not (clone / ".claude").exists()
    clone.run("status", "--check")


def test_tracked_instructions_and_settings_stay_as_they_are(project):
    files = {"AGENTS.md": "Ours.\n", ".claude/settings.json": "{}\n", "skillkit.toml": SETTINGS}
    guard = '[[guards]]\nid = "g"\npaths = ["a"]\nmessage = "No."\n'
    project.write(files)
    project.run("install")
    project.write({".skillkit/rules/all.md": "Be brief.\n", ".skillkit/corpus.toml": guard})
    commit(project.root)

    project.run("install")

    assert seen_by_git(project) == ""
    assert "Be brief." in project.text(".claude/rules/skillkit-team.md")
    assert "Be brief." in Engine(project)("prompt", prompt="Hello", harness="pi")
    assert "PreToolUse" in project.data(".claude/settings.local.json")["hooks"]
    project.run("status", "--check")


def test_entries_with_no_other_place_are_committed_and_said_to_be(project, tmp_path):
    servers = '[mcp.db]\ncommand = "db"\n'
    project.write({"skillkit.toml": SETTINGS, ".mcp.json": "{}\n", ".skillkit/corpus.toml": servers})
    assert "commit them with it (.mcp.json)" in project.run("install").out
    clone = project.clone(tmp_path / "clone")
    clone.run("install")
    assert seen_by_git(clone) == ""
    clone.run("uninstall")
    assert clone.text(".mcp.json") == "{}\n"


def test_a_generated_file_that_the_user_adds_to_comes_into_sight(project):
    project.write({"skillkit.toml": SETTINGS, ".skillkit/rules/all.md": "Be brief.\n"})
    project.run("install")
    project.write({"AGENTS.md": "Mine.\n\n" + project.text("AGENTS.md")})
    project.run("install")
    assert project.text("AGENTS.md") == "Mine.\n"
    assert "AGENTS.md" in seen_by_git(project)
    project.run("status", "--check")


def test_a_project_can_change_over_and_back(project, corpus):
    project.install(corpus({**skill("a"), "rules/all.md": "All.\n"}), harnesses="claude")
    first, settings = commit(project.root), project.text("skillkit.toml")
    project.write({"skillkit.toml": f"commit = false\n{settings}"})

    assert "git still tracks" in project.run("install").out
    git(project.root, "rm", "--cached", *git(project.root, "ls-files", "-ci", "--exclude-standard").split())
    commit(project.root)
    assert git(project.root, "ls-files").split() == [".gitignore", "skillkit.lock", "skillkit.toml"]
    project.run("status", "--check")

    project.write({"skillkit.toml": settings})
    project.run("install")
    assert git(project.root, "diff", first, commit(project.root)) == ""

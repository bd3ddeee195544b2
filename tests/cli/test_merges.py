"""Merges, a deleted lock, and copies that git or a person has made of what skillkit owns."""

import json
import os
import subprocess
from contextlib import suppress

import pytest

from support import Project, commit, git, page, released, skill, write

pytestmark = pytest.mark.usefixtures("home")
GUARD = '[[guards]]\nid = "g"\npaths = ["a"]\nmessage = "No."\n'


def change(project, files):
    project.write({f".skillkit/{path}": text for path, text in files.items()})
    project.run("install")
    commit(project.root)


def start(project, files, harnesses="claude,pi"):
    project.write({"skillkit.toml": "sources = []\n", "AGENTS.md": "Ours.\n"})
    project.install(harnesses=harnesses)
    change(project, files)


def merge(project, tmp_path, ours, theirs, *options):
    """The other side is made in a clone, so this disk has never written its files. Returns the conflicts."""
    other = project.clone(tmp_path / "other")
    change(other, theirs)
    change(project, ours)
    return pull(project, other, *options)


def pull(project, other, *options):
    with suppress(subprocess.CalledProcessError):
        git(project.root, "-c", "merge.conflictStyle=diff3", "pull", "--no-rebase", *options, other.root)
    return git(project.root, "diff", "--name-only", "--diff-filter=U").split()


def without_union(project):
    """As a forge merges, which knows no merge drivers."""
    project.write({".git/info/attributes": "skillkit.lock merge=text\n"})


def left_by_uninstall(project):
    project.run("uninstall")
    return {path: file[0] for path, file in project.snapshot().items() if file and ".skillkit" not in path}


NOTHING_OF_OURS = {"AGENTS.md": b"Ours.\n", "skillkit.toml": b"sources = []\n"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (skill("x"), skill("y")),
        (skill("x"), {"rules/y.md": "Y.\n"}),
        ({"commands/x.md": page()}, {"agents/y.md": page(description="Y.")}),
    ],
)
def test_two_added_items_merge_cleanly_and_are_up_to_date(project, tmp_path, ours, theirs):
    start(project, skill("a"))
    assert merge(project, tmp_path, ours, theirs) == []
    project.run("status", "--check")
    assert left_by_uninstall(project) == NOTHING_OF_OURS


def test_edits_to_neighbours_need_no_merge_driver(project, tmp_path):
    start(project, skill("a") | skill("b"))
    without_union(project)
    assert merge(project, tmp_path, skill("a", "New.\n"), skill("b", "New.\n")) == []
    project.run("status", "--check")


def several_kinds(name):
    return {
        f"rules/{name}.md": f"Rule {name}.\n",
        f"rules/{name}-py.md": page(paths=f"{name}/*"),
        **skill(name),
    }


@pytest.mark.parametrize("lock", ["union", "markers", "ours", "theirs", "deleted"])
def test_a_plain_install_settles_all_that_is_ours(project, tmp_path, lock):
    start(project, several_kinds("a"))
    if lock != "union":
        without_union(project)
    assert {"AGENTS.md", ".skillkit/managed/index.json"} <= {
        *merge(project, tmp_path, several_kinds("x"), several_kinds("y"))
    }
    if lock in ("ours", "theirs"):
        git(project.root, "checkout", f"--{lock}", "skillkit.lock")
    elif lock == "deleted":
        (project / "skillkit.lock").unlink()
    project.run("status", "--check", code=1)

    project.run("install")

    assert "Rule a.\n\nRule x.\n\nRule y.\n" in project.text("AGENTS.md")
    commit(project.root)
    project.run("status", "--check")
    assert left_by_uninstall(project) == NOTHING_OF_OURS


@pytest.mark.parametrize("is_still_wanted", [True, False])
def test_a_fresh_clone_mends_a_merge_that_took_one_lock(project, tmp_path, is_still_wanted):
    start(project, skill("a"))
    merge(project, tmp_path, skill("x"), skill("y"), "--no-commit")
    git(project.root, "checkout", "HEAD", "skillkit.lock")
    if not is_still_wanted:
        git(project.root, "rm", "-rf", ".skillkit/skills/y")
    commit(project.root)
    clone = project.clone(tmp_path / "clone")

    clone.run("status", "--check", code=1)
    clone.run("install")

    assert (clone / ".agents/skills/y").exists() == is_still_wanted
    assert left_by_uninstall(clone) == NOTHING_OF_OURS


def test_a_rebase_that_took_one_lock_orphans_nothing(project, tmp_path):
    start(project, skill("a"))
    merge(project, tmp_path, skill("x"), skill("y"), "--rebase")
    git(project.root, "checkout", "ORIG_HEAD", "skillkit.lock")
    git(project.root, "commit", "--amend", "--no-edit")
    project.run("install")
    assert left_by_uninstall(project) == NOTHING_OF_OURS


def test_servers_from_both_sides_and_the_users_own_all_stay(project, tmp_path):
    start(project, {"corpus.toml": '[mcp.a]\ncommand = "a"\n'}, "claude,codex")
    other = project.clone(tmp_path / "other")
    change(other, {"corpus.toml": '[mcp.a]\ncommand = "a"\n[mcp.y]\ncommand = "y"\n'})
    servers = project.data(".mcp.json")["mcpServers"] | {"mine": {"command": "mine"}}
    project.write({".mcp.json": json.dumps({"mcpServers": servers}, indent=2) + "\n"})
    commit(project.root)
    assert pull(project, other) == [".mcp.json"]

    project.run("install")

    assert project.data(".mcp.json")["mcpServers"].keys() == {"a", "mine", "y"}


def test_a_conflict_in_the_users_own_text_is_left_to_them(project):
    start(project, {"rules/a.md": "A.\n", "corpus.toml": GUARD})
    conflict = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> other\n"
    project.write({"AGENTS.md": conflict.format("One.", "Two.") + project.text("AGENTS.md")})
    change(project, {"rules/a.md": "B.\n"})
    assert project.text("AGENTS.md").startswith(conflict.format("One.", "Two."))

    for name, sides in {".claude/settings.json": ('{"a": 1}', '{"a": 2}'), "skillkit.toml": ("", "")}.items():
        project.write({name: conflict.format(*sides)})
        assert f"{name}:1: has a merge conflict in what is yours" in project.refuses("install")


def test_a_rule_may_quote_conflict_markers(project):
    start(project, {"rules/a.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"})
    project.run("status", "--check")
    assert left_by_uninstall(project) == NOTHING_OF_OURS


def test_two_moves_of_one_pin_keep_ours_and_say_so(project, tmp_path):
    source = write(tmp_path / "kit", skill("a"))
    commit(source)
    project.install(source.as_uri(), harnesses="pi")
    other = project.clone(tmp_path / "other")
    for each, body in ((other, "Theirs.\n"), (project, "Ours.\n")):
        latest = commit(write(source, skill("a", body)))
        each.run("update")
        commit(each.root)
    pull(project, other)

    assert f"it stays at {latest[:7]}" in project.run("install").out
    assert project.body(".agents/skills/a/SKILL.md") == "Ours.\n"


def test_an_update_survives_a_merge_with_a_new_source_beside_it(project, tmp_path):
    first, second = (write(tmp_path / name, skill(name)) for name in ("a", "b"))
    commit(first)
    commit(second)
    project.install(second.as_uri(), harnesses="pi")
    other = project.clone(tmp_path / "other")
    latest = commit(write(second, skill("b", "New.\n")))
    other.run("update")
    commit(other.root)
    project.run("install", first.as_uri())
    commit(project.root)
    old = project.data("skillkit.lock")[f"source {second.as_uri()}"]
    pull(project, other)
    # Whether git sees the two lines as neighbours depends on where its diff puts the blank line.
    stale = f'"source {second.as_uri()}": {json.dumps(old)},\n'
    project.write({"skillkit.lock": project.text("skillkit.lock").replace("{\n", "{\n" + stale, 1)})
    git(project.root, "commit", "--all", "--amend", "--no-edit")

    assert "both sides" not in project.run("install").out
    assert project.data("skillkit.lock")[f"source {second.as_uri()}"] == {"commit": latest}


@pytest.mark.parametrize("knows", ["the record", "git", "an earlier commit"])
def test_a_deleted_lock_orphans_nothing(project, tmp_path, knows):
    start(project, several_kinds("a") | {"corpus.toml": GUARD})
    if knows == "the record":
        (project / ".git").rename(tmp_path / "gone")
    elif knows == "git":
        project = project.clone(tmp_path / "clone")
    (project / "skillkit.lock").unlink()
    if knows == "an earlier commit":
        project = project.clone(tmp_path / "clone")
    (project / ".skillkit/rules/a-py.md").unlink()

    project.run("install")

    assert not (project / ".claude/rules").exists()
    assert left_by_uninstall(project) == NOTHING_OF_OURS


def test_the_record_does_not_claim_what_a_teammate_put_in_our_place(project, tmp_path):
    start(project, {"commands/a.md": "A.\n"})
    other = project.clone(tmp_path / "other")
    (other / ".skillkit/commands/a.md").unlink()
    other.run("install")
    other.write({".claude/commands/a.md": "By hand.\n"})
    commit(other.root)
    pull(project, other)
    assert left_by_uninstall(project)[".claude/commands/a.md"] == b"By hand.\n"


@pytest.mark.parametrize("doubled", ["hook", "server", "block"])
def test_a_doubled_entry_is_drift(project, doubled):
    start(project, {"rules/a.md": "A.\n", "corpus.toml": GUARD + '[mcp.a]\ncommand = "a"\n'})
    if doubled == "hook":
        settings = project.data(".claude/settings.json")
        settings["hooks"]["PreToolUse"] *= 2
        project.write({".claude/settings.json": json.dumps(settings, indent=2) + "\n"})
    elif doubled == "server":
        entry = json.dumps(project.data(".mcp.json")["mcpServers"]["a"])
        project.write({".mcp.json": project.text(".mcp.json").replace("\n  }", f',\n    "a": {entry}\n  }}')})
    else:
        project.write(
            {"AGENTS.md": project.text("AGENTS.md") + project.text("AGENTS.md").removeprefix("Ours.\n")}
        )

    project.run("status", "--check", code=1)
    project.run("install")

    assert git(project.root, "status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md"])
def test_a_copy_of_our_block_in_another_file_is_drift(project, name):
    start(project, {"rules/a.md": "Old.\n"})
    copy = project.text("AGENTS.md").replace("Ours.", "Mine.")
    change(project, {"rules/a.md": "New.\n"})
    project.write({name: copy, "README.md": f"```\n{copy}```\n"})

    project.run("status", "--check", code=1)
    project.run("install")

    assert project.text(name).startswith("Mine.\n")
    assert "Old." not in project.text(name)
    assert "Old." in project.text("README.md")
    project.run("status", "--check")


@pytest.mark.skipif(os.name == "nt", reason="the archive holds links")
@pytest.mark.parametrize("lock", ["kept", "deleted", "merged"])
def test_a_released_lock_migrates_with_all_that_it_owns(tmp_path, lock):
    project = Project(released("starter-project", tmp_path))
    commit(project.root)
    old = project.text("skillkit.lock")
    if lock == "deleted":
        (project / "skillkit.lock").unlink()
    elif lock == "merged":  # with a branch on which a teammate has not upgraded
        other = project.clone(tmp_path / "other")
        other.write({"skillkit.lock": old.replace('"items": {', '"items": {\n  "skill/x": "0",')})
        commit(other.root)
        change(project, {})
        pull(project, other)

    project.run("install")

    assert (json.loads(old)["format"], project.data("skillkit.lock")["format"]) == (1, 2)
    project.run("status", "--check")
    assert left_by_uninstall(project) == {}


def test_a_version_stays_for_the_users_hook(project):
    start(project, {"corpus.toml": GUARD}, "cursor")
    hooks = project.data(".cursor/hooks.json")
    hooks["hooks"]["stop"] = [{"command": "mine"}]
    project.write({".cursor/hooks.json": json.dumps(hooks, indent=2)})
    project.run("uninstall")
    assert project.data(".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can give a file away")
def test_root_keeps_the_owner_of_a_shared_file(project, corpus):
    project.write({"AGENTS.md": "Ours.\n"})
    os.chown(project / "AGENTS.md", 1234, 5678)
    project.install(corpus({"rules/a.md": "A.\n"}), harnesses="pi")
    status = (project / "AGENTS.md").stat()
    assert "A." in project.text("AGENTS.md")
    assert (status.st_uid, status.st_gid) == (1234, 5678)

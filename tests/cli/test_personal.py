"""`.skillkit/local/` and `skillkit.local.toml`: one person's items, of which git sees nothing."""

import json
import shutil
from functools import partial

import pytest

from support import Project, commit, git, page, skill, write
from support.engine import Engine

pytestmark = pytest.mark.usefixtures("home")


def own(files, folder=".skillkit"):
    return {f"{folder}/{path}": text for path, text in files.items()}


def mine(files):
    return own(files, ".skillkit/local")


def guard(name):
    return {"corpus.toml": f'[[guards]]\nid = "{name}"\npaths = ["{name}/**"]\nmessage = "Not in {name}."\n'}


def team_has(project, files, harnesses="claude,codex,pi"):
    project.write({"skillkit.toml": "sources = []\n", "AGENTS.md": "Ours.\n", **own(files)})
    project.install(harnesses=harnesses)
    commit(project.root)


def seen_by_git(project):
    return git(project.root, "status", "--porcelain")


def test_every_kind_changes_nothing_for_git_and_goes_without_a_trace(project):
    team_has(project, {**skill("team"), "rules/team.md": "Team.\n", **guard("vendor")}, "all")
    exclude = project.text(".git/info/exclude")
    files = {**skill("me"), **guard("notes"), "rules/me.md": "Mine.\n", "rules/py.md": page(paths="*.py")}
    project.write(mine({**files, "agents/me.md": page(description="Me."), "commands/hi.md": page()}))
    project.run("status", "--check", code=1)

    assert "Commit these" not in project.run("install").out

    assert seen_by_git(project) == ""
    project.run("status", "--check")
    assert project.items()["skill/me"]["reason"].startswith("personal")
    assert (project / ".claude/skills/me/SKILL.md").exists()
    assert "alwaysApply: true" in project.text(".cursor/rules/skillkit-local.mdc")
    assert "from .skillkit/local/agents/me.md" in project.text(".claude/agents/me.md")
    assert "Not in notes." in Engine(project)("before_tool", writes=["notes/a"])
    assert "Not in vendor." in Engine(project)("before_tool", writes=["vendor/a"])

    shutil.rmtree(project / ".skillkit/local")
    project.run("install")
    assert git(project.root, "status", "--porcelain", "--ignored") == "!! .skillkit/state/"
    assert project.text(".git/info/exclude") == exclude


def test_the_runtime_brings_a_universal_rule_once_and_again_after_a_compaction(project):
    team_has(project, {"rules/team.md": "Team.\n"})
    project.write(mine({"rules/me.md": "Call me Al.\n"}))
    project.run("install")
    engine = partial(Engine(project), harness="pi")

    assert json.loads(project.text(".skillkit/managed/standing.json"))["rules"].keys() == {"codex", "pi"}
    assert "Call me Al." in engine("prompt", prompt="Hello")
    assert not engine("after_tool", reads=["AGENTS.md"])
    engine("compact")
    assert "Call me Al." in engine("after_tool", reads=["AGENTS.md"])
    assert seen_by_git(project) == ""


def test_a_guard_that_a_pull_brings_holds_before_the_next_install(project, tmp_path):
    team_has(project, guard("vendor"), "pi")
    clone = project.clone(tmp_path / "clone")
    clone.write(mine(guard("notes")))
    clone.run("install")
    team_has(project, guard("dist"), "pi")

    git(clone.root, "pull")

    assert "Not in dist." in Engine(clone)("before_tool", writes=["dist/a"])
    assert "as after a pull" in clone.run("status", "--check", code=1).out


def test_hooks_go_into_local_settings_and_what_has_no_place_is_named(project):
    project.write(
        {".claude/settings.json": '{"model": "x"}\n', ".mcp.json": "{}\n", ".codex/hooks.json": "{}\n"}
    )
    team_has(project, skill("team"))
    project.write(mine({"corpus.toml": guard("notes")["corpus.toml"] + '[mcp.db]\ncommand = "db"\n'}))

    notes = project.run("install", "--json").json["notes"]

    lost = {(note["harness"], note["item"]) for note in notes if "it is personal" in note["message"]}
    assert lost == {("claude", "mcp/db"), ("codex", "mcp/db"), ("codex", "guard/notes")}
    assert "PreToolUse" in project.data(".claude/settings.local.json")["hooks"]
    assert "db" in project.data(".pi/mcp.json")["mcpServers"]
    assert seen_by_git(project) == ""


def test_the_teams_item_of_the_same_name_stands(project):
    team_has(project, skill("review", "Team.\n"))
    project.write(mine({**skill("review", "Mine.\n"), "commands/review.md": page()}))
    assert "the team has an item of this name" in project.run("install").out
    assert project.body(".agents/skills/review/SKILL.md") == "Team.\n"
    assert seen_by_git(project) == ""


def test_a_personal_git_source_is_trusted_pinned_and_updated_outside_the_lock(project, tmp_path):
    team_has(project, skill("team"))
    files = {**skill("a", "One. [More](../../docs/more.md)\n"), "docs/more.md": "More.\n"}
    source = write(tmp_path / "kit", {**files, "corpus.toml": '[mcp.db]\ncommand = "db"\n'})
    commit(source)
    project.write({"skillkit.local.toml": f'\ufeffsources = ["{source.as_uri()}"]\r\n'})
    assert "would run" in project.refuses("install")
    project.run("install", "--trust")
    assert seen_by_git(project) == ""
    commit(write(source, skill("a", "Two.\n")))

    project.run("status", "--check")
    project.run("update")

    assert project.body(".agents/skills/a/SKILL.md") == "Two.\n"
    assert seen_by_git(project) == ""


@pytest.mark.parametrize(
    ("team", "personal", "message"),
    [
        ("", "harnesses = []", "skillkit.local.toml:1: unknown key 'harnesses'"),
        ('allowed_sources = ["github.com/acme/*"]', 'sources = ["other/kit"]', "allowed_sources"),
    ],
)
def test_personal_settings_cannot_overrule_the_teams(project, team, personal, message):
    project.write({"skillkit.toml": f"sources = []\n{team}", "skillkit.local.toml": personal})
    assert message in project.refuses("install", code=None)


def test_worktrees_and_subprojects_each_keep_their_own_lines(project, tmp_path):
    team_has(project, skill("team"))
    git(project.root, "worktree", "add", tmp_path / "linked")
    linked, inner = Project(tmp_path / "linked"), Project(project / "apps/my [web]")
    inner.write({"skillkit.toml": "sources = []\n"})
    inner.install(harnesses="pi")
    commit(project.root)
    for number, each in enumerate((project, linked, inner)):
        each.write(mine(skill(f"me{number}")))
        each.run("install")

    for each in (project, linked, inner):
        each.run("status", "--check")
        assert seen_by_git(each) == ""


def test_an_uninstall_leaves_the_personal_files_ignored(project):
    team_has(project, {})
    project.write(mine(skill("me")))
    project.run("install")
    project.run("uninstall")
    assert not (project / ".agents").exists()
    assert git(project.root, "check-ignore", ".skillkit/local/skills/me/SKILL.md")


def test_a_file_that_a_teammate_commits_in_the_place_of_a_personal_one_is_theirs(project, tmp_path):
    team_has(project, {}, "claude")
    clone = project.clone(tmp_path / "clone")
    clone.write(mine({"commands/hi.md": "Mine.\n"}))
    clone.run("install")
    project.write({".claude/commands/hi.md": "Theirs.\n"})
    commit(project.root)
    git(clone.root, "pull")

    assert "not delivered: it is personal" in clone.run("install").out

    assert clone.text(".claude/commands/hi.md") == "Theirs.\n"
    assert seen_by_git(clone) == ""


def test_the_teams_variables_need_no_personal_template(project):
    settings = 'sources = []\n[variables]\nwho = "Team"\nwhat = "tea"\n'
    project.write(
        {"skillkit.toml": settings, **own({"rules/r.md": page("{{who}} {{what}}\n", template=True)})}
    )
    project.write(mine(skill("me", "{{who}} {{mood}}\n", template=True)))
    project.write({"skillkit.local.toml": '[variables]\nmood = "glad"\n'})
    assert "no template uses" not in project.install(harnesses="claude").out
    assert project.body(".claude/skills/me/SKILL.md") == "Team glad\n"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('exclude = ["nope"]', "'nope' in skillkit.local.toml matches no item"),
        ('picks.one.only = ["nope"]', "the pick 'nope' in skillkit.local.toml"),
        ('rename.a = "Not Valid"', "skillkit.local.toml: rename: 'Not Valid'"),
        ('rename.a = "b"', "in skillkit.local.toml, add exclude"),
        ('variables.v = "x"', "skillkit.local.toml: no template uses the variable 'v'"),
    ],
)
def test_a_message_names_the_personal_settings(project, corpus, settings, message):
    team_has(project, skill("team"), "claude")
    sources = [corpus(skill("a"), "one").as_posix(), corpus(skill("b"), "two").as_posix()]
    project.write({"skillkit.local.toml": f"sources = {json.dumps(sources)}\n{settings}\n"})
    assert message in project.run("install", code=None).text


@pytest.mark.parametrize("name", ["skill/me", "a", "one"])
def test_uninstall_says_where_a_personal_item_or_source_is_removed(project, corpus, name):
    team_has(project, skill("team"), "claude")
    source = corpus(skill("a"), "one").as_posix()
    project.write({"skillkit.local.toml": f'sources = ["{source}"]\n', **mine(skill("me"))})
    project.run("install")
    assert f"'{name}' is personal; remove it from" in project.refuses("uninstall", name, code=2)
    project.run("uninstall", "skill/*")
    assert project.data("skillkit.toml")["exclude"] == ["skill/team"]

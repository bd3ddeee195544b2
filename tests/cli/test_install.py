"""The commands, on local folders."""

import os
import subprocess

import pytest

from support import HARNESSES, SKILLKIT, Project, cli, page, real_corpus, skill, snapshot

SAMPLE = {
    **skill("deploy"),
    "skills/deploy/references/steps.md": "Steps.\n",
    "rules/style.md": "Be brief.\n",
    "rules/python.md": page("Use types.\n", paths=["**/*.py"]),
    "agents/reviewer.md": page(description="Reviews."),
    "commands/ship.md": page("Ship $1.\n", description="Ships."),
}


def test_the_starter_is_the_default_source(project):
    project.run("install")
    commands = {"plan", "focus", "next", "handoff", "clear-plan", "clear-focus"}
    others = {"skill/continuity", "hook/show-plan", "hook/check-proofs"}
    assert project.items().keys() == {*others, *(f"command/{name}" for name in commands)}
    assert project.data("skillkit.toml") == {
        "format": 1,
        "sources": ["starter"],
        "harnesses": list(HARNESSES),
    }


def test_harnesses_in_use_are_the_default(project, corpus):
    project.write({"CLAUDE.md": "Mine.\n", ".pi/settings.json": "{}", ".github/workflows/ci.yml": ""})
    assert project.run("install", corpus(SAMPLE), "--json").json["harnesses"] == ["claude", "pi"]


def test_a_repeat_changes_nothing_and_keeps_the_selection(project, corpus):
    project.install(corpus(SAMPLE), harnesses="codex, Pi")
    before = {path: path.lstat().st_mtime_ns for path in project.root.rglob("*")}
    for command in ("install", "update"):
        report = project.run(command, "--json").json
        assert (report["changes"], report["harnesses"]) == ([], ["codex", "pi"])
    assert {path: path.lstat().st_mtime_ns for path in project.root.rglob("*")} == before


def test_a_dry_run_tells_what_the_install_then_does(project, corpus):
    planned = project.install(corpus(SAMPLE), "--dry-run", "--json").json
    assert project.snapshot() == {}
    assert project.install(corpus(SAMPLE), "--json").json["changes"] == planned["changes"]


def test_update_follows_the_source_down_to_one_file(project, corpus):
    source = corpus(SAMPLE)
    project.install(source)
    (source / "skills/deploy/references/steps.md").unlink()
    (source / "agents/reviewer.md").unlink()
    corpus({"rules/style.md": "Be kind.\n", "commands/new.md": "New.\n"})
    assert "changed: rule/style" in project.run("status", "--check", code=1).out
    assert "+Be kind." in project.run("diff").out

    assert project.run("update", "--json").json["items"] == {
        "added": ["command/new"],
        "changed": ["rule/style", "skill/deploy"],
        "removed": ["agent/reviewer"],
    }
    assert not [name for name in project.snapshot() if "references" in name or "reviewer" in name]
    project.run("status", "--check")


@pytest.mark.parametrize("dropped", HARNESSES)
def test_dropping_a_harness_leaves_what_a_fresh_install_gives(project, corpus, tmp_path, dropped):
    project.install(corpus(SAMPLE))
    project.run("uninstall", "--harnesses", dropped)
    fresh = Project.create(tmp_path / "fresh")
    fresh.install(corpus(SAMPLE), harnesses=",".join(name for name in HARNESSES if name != dropped))
    assert project.snapshot() == fresh.snapshot()


def test_uninstall_needs_no_source(project, corpus):
    source = corpus(SAMPLE)
    project.install(source)
    source.rename(source.with_name("moved"))
    assert "no such folder" in project.refuses("status", "--check", code=2)
    project.run("uninstall")
    assert project.snapshot() == {}


def test_a_crlf_checkout_is_not_drift(project, corpus, tmp_path):
    project.write({"AGENTS.md": "Mine.\n", ".codex/config.toml": "model = 'x'\n"})
    project.install(corpus(SAMPLE))
    clone = project.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert b"\r\n" in (clone / "skillkit.lock").read_bytes()
    clone.run("status", "--check")
    clone.run("uninstall")
    assert clone.snapshot() == {
        "AGENTS.md": (b"Mine.\r\n", False),
        ".codex": None,
        ".codex/config.toml": (b"model = 'x'\r\n", False),
    }


def test_the_lock_holds_no_absolute_path(project, corpus, tmp_path):
    project.install(corpus(SAMPLE))
    assert str(tmp_path) not in project.text("skillkit.lock")


def test_links_can_be_turned_into_copies_and_back(project, corpus):
    project.install(corpus(SAMPLE))
    linked, config = project.snapshot(), project.text("skillkit.toml")
    assert linked[".claude/skills/deploy"] == os.path.normpath("../../.agents/skills/deploy")
    project.write({"skillkit.toml": f"{config}links = false\n"})
    project.run("install")
    assert snapshot(project / ".claude/skills") == snapshot(project / ".agents/skills")
    project.write({"skillkit.toml": config})
    project.run("install")
    assert project.snapshot() == linked


def test_copies_stand_in_where_links_cannot_be_made(project, corpus, monkeypatch):
    def forbid(*arguments, **options):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(os, "symlink", forbid)
    assert "copies" in project.install(corpus(SAMPLE)).out
    assert snapshot(project / ".claude/skills") == snapshot(project / ".agents/skills")
    project.run("status", "--check")


def test_the_users_config_keeps_its_comments_and_comes_back(project, corpus):
    config = f"# Ours.\nsources = [\n  '{corpus(SAMPLE).as_posix()}', # the team's\n]\n"
    project.write({"skillkit.toml": config})
    project.run("install")
    assert project.data("skillkit.toml")["harnesses"] == list(HARNESSES)
    project.run("uninstall")
    assert project.snapshot() == {"skillkit.toml": (config.encode(), False)}
    project.run("install", "starter")
    assert "# the team's" in project.text("skillkit.toml")
    assert project.data("skillkit.toml")["sources"][1:] == ["starter"]


def test_commands_find_the_project_from_a_subfolder(project, corpus, monkeypatch):
    project.write({"src/deep/file": ""})
    project.install(corpus(SAMPLE))
    monkeypatch.chdir(project / "src/deep")
    assert "Up to date" in cli("status", "--check").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["install", "--harnesses", "claud"], "did you mean 'claude'?"),
        (["install", "./nowhere"], "no such folder"),
        (["install", "--profiles", "continuty"], "did you mean 'continuity'?"),
        (["status"], "nothing is installed"),
        (["update"], "nothing is installed"),
    ],
)
def test_wrong_usage_exits_2(project, arguments, message):
    assert message in project.refuses(*arguments, code=2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"skillkit.toml": "\nharneses = []\n"},
            "skillkit.toml:2: unknown key 'harneses'; did you mean 'harnesses'?",
        ),
        ({"skillkit.toml": "format = 2\n"}, "upgrade skillkit"),
        ({"skillkit.toml": 'format = "1"\n'}, "must be a number without quotes"),
        ({"skillkit.toml": "format = 1\rlinks = false\r"}, "a line break that is CR alone"),
        ({"skillkit.toml": "links =\xa0false\n"}, "a no-break space"),
        ({"skillkit.toml": "sources = [\n"}, "skillkit.toml: is not valid TOML"),
        ({"skillkit.lock": "<<<<<<< HEAD\n"}, "skillkit.lock: cannot be read"),
    ],
)
def test_a_broken_config_or_lock_is_named(project, files, message):
    project.write(files)
    assert message in project.refuses("install")
    assert project.run("install", "--json", code=1).json["problems"][0]["path"] == next(iter(files))


def test_the_shell_completes_harness_names():
    environment = {"_SKILLKIT_COMPLETE": "complete_bash", "COMP_WORDS": "skillkit install --harnesses pi,co"}
    output = subprocess.check_output(
        SKILLKIT, env={**os.environ, **environment, "COMP_CWORD": "3"}, text=True
    )
    assert output.split() == ["pi,codex", "pi,copilot"]


def test_the_real_corpus_goes_in_and_comes_out(project, tmp_path):
    project.write(
        {"AGENTS.md": "Ours.", "CLAUDE.md": "Claude's.\r\n", ".codex/config.toml": "[features] # on\nx = 1"}
    )
    before = project.snapshot()
    report = project.install(real_corpus("cratis").resolve())
    assert "42 skills, 35 rules, 12 agents, 18 commands" in report.out
    assert len(report.out.splitlines()) < 25
    project.clone(tmp_path / "else" / "where").run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == before

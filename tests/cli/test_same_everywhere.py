"""The output depends on the sources, the settings and skillkit's version, and on nothing else."""

import json

import importlib_metadata
import pytest

from support import page, skill

DIALECTS = {
    ".claude/commands/go.md": "First $0 then $1\n",
    ".codex/agents/scout.toml": 'description = "Looks."\ndeveloper_instructions = "Look."\n',
    ".opencode/command/single.md": "Single.\n",
}
READER = """
from skillkit import Discovery, Location, hookimpl

@hookimpl
def skillkit_discover(folder):
    return Discovery(locations=[Location("rule", folder / "toy", suffixes=(".txt",))])
"""
TOY_SOURCE = {**skill("s"), "toy/style.txt": "Toy rule.\n"}


def set_lock(project, **fields):
    lock = json.loads(project.text("skillkit.lock")) | fields
    project.write(
        {"skillkit.lock": json.dumps({k: v for k, v in lock.items() if v is not None}, indent=1) + "\n"}
    )


def test_a_source_is_read_alike_without_the_plugins_of_its_dialects(project, corpus, monkeypatch):
    project.install(corpus(DIALECTS), harnesses="pi")
    assert "First $1 then $2" in project.text(".pi/prompts/go.md")
    assert {id: item["dialect"] for id, item in project.items().items()} == {
        "agent/scout": "codex",
        "command/go": "claude",
        "command/single": "opencode",
    }

    every = importlib_metadata.entry_points
    monkeypatch.setattr(
        importlib_metadata,
        "entry_points",
        lambda **filters: [e for e in every(**filters) if e.name in ("agents", "pi")],
    )

    assert "not installed" in project.refuses("install", "--harnesses", "claude", code=2)
    project.run("status", "--check")


def test_a_teammate_without_the_plugin_that_read_a_source_is_told_so(project, corpus, add_plugin):
    remove = add_plugin("toy", READER)
    project.install(corpus(TOY_SOURCE), harnesses="pi")
    assert "Toy rule." in project.text("AGENTS.md")
    project.run("status", "--check")

    remove()

    assert "skillkit.lock: the sources were read with the plugin 'toy', which is not" in project.refuses(
        "install", code=2
    )
    assert "removed: rule/style" in project.run("update").out


def test_a_plugin_that_only_a_teammate_has_changes_nothing(project, corpus, add_plugin):
    project.install(corpus(TOY_SOURCE), harnesses="pi")
    add_plugin("toy", READER)
    project.run("status", "--check")
    assert "added: rule/style" in project.run("update").out


def test_the_index_holds_our_own_regular_expressions(project, corpus):
    project.install(corpus({"rules/py.md": page(paths="src/**/*.py")}), harnesses="pi")
    ((_, regex, _, _),) = project.data(".skillkit/managed/index.json")["rules"]
    assert regex == r"(?s:src/(?:[^/]+/)*[^/]*\.py)\Z"


@pytest.mark.parametrize("command", [["install"], ["update"], ["uninstall", "--harnesses", "pi"], ["adopt"]])
def test_an_older_skillkit_refuses_to_change_a_project(project, command):
    project.install()
    set_lock(project, skillkit="99.0.0")

    error = project.refuses(*command)

    assert "skillkit.lock: was written by skillkit 99.0.0, and this is the older" in error
    assert "Upgrade skillkit" in error


def test_status_says_to_upgrade_and_force_goes_back(project):
    project.install()
    lock = project.text("skillkit.lock")
    set_lock(project, skillkit="10.0.0")
    assert "Upgrade skillkit" in project.run("status", "--check", code=1).out

    project.run("install", "--force")

    assert project.text("skillkit.lock") == lock


@pytest.mark.parametrize("older", [{"skillkit": "0.9.0"}, {"skillkit": None, "format": 1}])
def test_a_newer_skillkit_records_itself_only_when_it_changes_something(project, older):
    project.install()
    own = json.loads(project.text("skillkit.lock"))["skillkit"]
    set_lock(project, **older)
    project.run("status", "--check")

    project.install(harnesses="pi")

    assert json.loads(project.text("skillkit.lock"))["skillkit"] == own


def test_a_lock_of_a_later_format_says_to_upgrade(project):
    project.install()
    set_lock(project, format=3, novelty=True)
    error = project.refuses("install", "--force")
    assert "A newer skillkit wrote it. Upgrade yours" in error
    assert "version control" not in error

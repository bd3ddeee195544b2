"""`pack`, as far as it shows without a harness."""

import json
import os

import pytest

from support import HARNESSES, Project, page, skill, snapshot, write
from support.sample import GUARD, SAMPLE

KIT = SAMPLE | {"corpus.toml": f'name = "kit"\nversion = "1.2.3"\n{GUARD}\n[mcp.docs]\ncommand = "docs"\n'}


@pytest.fixture
def source(corpus):
    return corpus(KIT)


@pytest.fixture
def pack(project, source):
    return lambda *options, code=0: project.run("pack", source, "--out", "out", *options, code=code)


def test_the_tree_is_reproducible_and_holds_real_files_only(project, source, pack, tmp_path):
    report = pack("--json").json
    elsewhere = write(tmp_path / "another place", KIT)
    project.run("pack", elsewhere, "--out", tmp_path / "second")

    assert snapshot(project / "out") == snapshot(tmp_path / "second")
    assert not any(path.is_symlink() for path in (project / "out").rglob("*"))
    assert {step["harness"] for step in report["steps"]} == set(HARNESSES)
    assert "Up to date" in pack().out
    assert sorted(os.listdir(project.root)) == [".git", "out"]


def test_what_a_format_cannot_carry_is_reported(pack):
    assert "codex: not delivered: a plugin cannot hold agents (agent/scout)" in pack().out


def test_check_wants_a_fresh_tree_and_a_new_version(project, source, pack):
    assert "is stale" in project.refuses("pack", source, "--out", "out", "--check")
    pack()
    pack("--check")

    write(source, {"rules/always.md": "Changed.\n"})
    assert "is stale" in project.refuses("pack", source, "--out", "out", "--check")
    assert "the version is still 1.2.3" in pack().err
    complaint = pack("--check", code=1).err
    assert "the version is still 1.2.3" in complaint
    assert "is stale" not in complaint

    pack("--version", "1.2.4")
    pack("--version", "1.2.4", "--check")


def test_an_unpublished_version_can_be_amended(source, pack):
    pack()
    write(source, {"rules/always.md": "Changed.\n"})
    pack("--amend")
    pack("--check")


def test_foreign_files_stay_and_dropped_items_go(project, source, pack):
    mine = {"out/README.md": "Mine.\n", "out/pi/NOTES.md": "Mine too.\n"}
    project.write(mine)
    pack()
    (source / "agents/scout.md").unlink()
    pack("--version", "2.0.0")

    assert {name: project.text(name) for name in mine} == mine
    assert not list((project / "out").rglob("scout*"))


def test_a_file_in_the_way_stops_the_run(project, source):
    project.write({"out/pi/package.json": "{}"})

    assert "pi/package.json: is already there" in project.refuses("pack", source, "--out", "out")


def test_a_tree_inside_its_own_corpus_is_not_read_back(source):
    repository = Project(source)
    repository.run("pack", ".", "--out", ".")
    before = repository.snapshot()

    repository.run("pack", ".", "--out", ".", "--check")
    repository.run("pack", ".", "--out", ".")

    assert repository.snapshot() == before


def test_chosen_profiles(project, corpus):
    source = corpus({**skill("a"), **skill("b"), "corpus.toml": 'profiles.one.skills = ["a"]'})
    project.run("pack", source, "--out", "out", "--profiles", "one", "--harnesses", "claude")

    assert os.listdir(project / "out/claude/skills") == ["a"]
    assert not (project / "out/pi").exists()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [('version = "1.2"', "is not like 1.2.3"), ('npm_scope = "a b"', "is not an npm scope")],
)
def test_a_manifest_that_no_registry_would_take(project, corpus, manifest, message):
    source = corpus({**skill("a"), "corpus.toml": manifest})

    assert message in project.refuses("pack", source, "--out", "out")


def test_the_authors_text_stays_text(project, corpus):
    about = 'Say "hi": $(date) \\ </script> é'
    manifest = f"description = {json.dumps(about)}\nauthor = {json.dumps(about)}\nnpm_scope = '@Acme'"
    project.run("pack", corpus({**skill("a"), "corpus.toml": manifest}, "kit"), "--out", "out")

    package = project.data("out/pi/package.json")
    assert (package["name"], package["description"], package["author"]) == (
        "@acme/kit-pi",
        about,
        {"name": about},
    )


def test_cursors_plugin_follows_its_documentation(project, source, pack):
    write(source, {"rules/asked.md": page("ASKED\n", description="When asked.", alwaysApply=False)})
    pack("--harnesses", "cursor")

    (plugin,) = project.data("out/.cursor-plugin/marketplace.json")["plugins"]
    assert (plugin["name"], plugin["source"]) == ("kit", "./cursor")
    assert project.data("out/cursor/.cursor-plugin/plugin.json")["version"] == "1.2.3"
    assert "alwaysApply: true" in project.text("out/cursor/rules/always.mdc")
    assert "alwaysApply: false" in project.text("out/cursor/rules/asked.mdc")
    assert "globs: src/**/*.py\n" in project.text("out/cursor/rules/python.mdc")
    assert project.data("out/cursor/mcp.json") == {
        "mcpServers": {"docs": {"type": "stdio", "command": "docs"}}
    }
    assert (
        "$CURSOR_PLUGIN_ROOT"
        in project.data("out/cursor/hooks/hooks.json")["hooks"]["preToolUse"][0]["command"]
    )


def test_a_managed_install_switches_the_plugin_off_and_gives_the_setting_back(project, source):
    project.write(
        {
            ".claude/settings.json": '{"enabledPlugins": {"kit@kit": true, "other@x": true}}',
            ".codex/config.toml": '[plugins."kit@kit"]\nenabled = true  # ours\n',
        }
    )
    before = project.snapshot()

    project.install(source)
    assert project.data(".claude/settings.json")["enabledPlugins"] == {"kit@kit": False, "other@x": True}
    assert "enabled = false  # ours\n" in project.text(".codex/config.toml")
    project.run("status", "--check")

    project.run("uninstall")
    assert project.snapshot() == before

"""Plugins and marketplaces as sources: their layouts, their files and names, and the switch-off entry."""

import json
import re
import shutil

import pytest

from support import commit, page, skill, write
from support.kit import KIT, command, plugin

ROOT = ".skillkit/managed/sources/corpus"
SERVERS = json.dumps({"mcpServers": {"docs": {"command": "docs-server"}}})
NESTED = json.dumps({"hooks": {"SessionStart": [command("true")]}})
FLAT = json.dumps({"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "true"}]}})
CURSOR = json.dumps({"version": 1, "hooks": {"afterFileEdit": [{"command": "./format.sh"}]}})
NAMED = json.dumps({"name": "kit"})
STANDARD = json.dumps(
    {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}
)
LAYOUTS = {
    "claude": {".claude-plugin/plugin.json": NAMED, "hooks/hooks.json": NESTED, ".mcp.json": SERVERS},
    "codex": {".codex-plugin/plugin.json": NAMED, "hooks/hooks.json": NESTED, ".mcp.json": SERVERS},
    "copilot": {".github/plugin/plugin.json": NAMED, "hooks.json": FLAT, ".mcp.json": SERVERS},
    "cursor": {".cursor-plugin/plugin.json": NAMED, "hooks/hooks.json": CURSOR, "mcp.json": SERVERS},
    "standard": {"plugin.json": STANDARD, "com.github.copilot/hooks/hooks.json": FLAT, "mcp.json": SERVERS},
}
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/skillkit.json",
    "cursor": ".cursor/hooks.json",
    "standard": ".github/hooks/skillkit.json",
}


def marketplace(*entries, name="shop"):
    return {".claude-plugin/marketplace.json": json.dumps({"name": name, "plugins": entries})}


def inside(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_hook_and_server(layout, project, corpus):
    before = project.snapshot()
    project.install(corpus(LAYOUTS[layout] | skill("plan")))

    assert sorted(id.partition("/")[0] for id in project.items()) == ["hook", "mcp", "skill"]
    assert [path for path in set(HOOK_FILES.values()) if _launches_a_hook(project, path)] == [
        HOOK_FILES[layout]
    ]
    project.run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == before


def _launches_a_hook(project, path):
    return (project / path).exists() and "plugin_hook.py" in project.text(path)


@pytest.mark.parametrize(
    ("files", "summary"),
    [(plugin({"Stop": command("true")}), "1 hook"), (plugin(files={".mcp.json": SERVERS}), "1 MCP server")],
)
def test_hooks_alone_or_a_server_alone_are_a_source(files, summary, project, corpus):
    assert f"Installed {summary} for" in project.install(corpus(files)).out


def test_a_manifest_may_hold_the_parts_or_name_their_files(project, corpus):
    manifest = {"hooks": {"Stop": [command("true")]}, "mcpServers": "./config/servers.json"}
    files = plugin(files={"config/servers.json": SERVERS})
    files[".claude-plugin/plugin.json"] = json.dumps({"name": "kit", **manifest})
    project.install(corpus(files))
    assert project.items().keys() == {"hook/kit-stop", "mcp/docs"}


def test_what_only_claude_has_stays_there_and_is_named(project, corpus):
    judge = {"hooks": [{"type": "prompt", "prompt": "Is the work done?"}]}
    hooks = {"Stop": judge, "ConfigChange": command("true", "", timeout=3, statusMessage="Checking")}
    report = project.install(corpus(plugin(hooks))).out

    registered = project.data(".claude/settings.json")["hooks"]
    assert registered["Stop"][0]["hooks"] == judge["hooks"]
    assert "matcher" not in registered["ConfigChange"][0]
    assert (
        registered["ConfigChange"][0]["hooks"][0].items()
        >= {"timeout": 3, "statusMessage": "Checking"}.items()
    )
    assert "only claude runs a hook of the type `prompt` (hook/kit-stop)" in report
    assert "cannot run a hook at ConfigChange here (hook/kit-config-change)" in report


def test_a_harness_with_its_own_hooks_in_the_plugin_gets_only_those(project, corpus):
    own = {
        ".cursor-plugin/plugin.json": json.dumps({"name": "kit", "hooks": "cursor.json"}),
        "cursor.json": CURSOR,
    }
    project.install(corpus(plugin({"SessionStart": command("true")}, own)))
    assert project.data(".cursor/hooks.json")["hooks"].keys() == {"afterFileEdit"}
    assert "sessionStart" in project.data(".github/hooks/skillkit.json")["hooks"]


def test_hooks_come_and_go_beside_the_users_own(project, corpus):
    mine = {"hooks": {"Stop": [command("mine")]}}
    project.write({".claude/settings.json": json.dumps(mine)})
    source = corpus(plugin({"Stop": [command("one"), command("two")]}))
    project.install(source, harnesses="claude")
    assert len(project.data(".claude/settings.json")["hooks"]["Stop"]) == 3

    project.write({"skillkit.toml": 'exclude = ["hook/kit-stop"]\n' + project.text("skillkit.toml")})
    project.run("install")
    first, second = project.data(".claude/settings.json")["hooks"]["Stop"]
    assert first == command("mine")
    assert "hook/kit-stop-2 claude" in second["hooks"][0]["command"]


@pytest.mark.parametrize(
    ("hooks", "cause"),
    [
        ('{"hooks": {"Stop": [', "hooks/hooks.json:1"),
        ('{"hooks": {"Stop": {"command": "x"}}}', "Stop: must be a list of hooks"),
        ('{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}}', "Stop: a hook needs a `command`"),
        ('{"hooks": {"Stop": [{"command": "x", "timeout": "soon"}]}}', "`timeout` must be a number"),
        ('{"hooks": {"Stop": [{"command": "x", "args": [1]}]}}', "`args` must hold text"),
    ],
)
def test_a_broken_hooks_file_is_refused_with_its_cause(hooks, cause, project, corpus):
    source = corpus(plugin(files={"hooks/hooks.json": hooks, **skill("plan")}))
    assert cause in project.refuses("install", source, "--harnesses", "all")


def test_variables_and_references_resolve_without_an_absolute_path(project, corpus, tmp_path):
    body = (
        "Run ${CLAUDE_PLUGIN_ROOT}/scripts/a.py, ${PLUGIN_ROOT}/scripts/a.py and ${CLAUDE_SKILL_DIR}/b.py.\n"
        "See {baseDir}/b.py. Keep ${CLAUDE_PLUGIN_DATA}/c. Then use kit:plan, but not other:plan.\n"
    )
    project.install(corpus(KIT | skill("use", body) | {"scripts/a.py": "", "skills/use/b.py": ""}))

    assert project.body(".agents/skills/use/SKILL.md") == (
        f"Run {ROOT}/scripts/a.py, {ROOT}/scripts/a.py and .agents/skills/use/b.py.\n"
        "See .agents/skills/use/b.py. Keep .skillkit/state/data/kit/c. Then use plan, but not other:plan.\n"
    )
    assert (project / f"{ROOT}/scripts/a.py").exists()
    files = {path: entry[0] for path, entry in project.snapshot().items() if isinstance(entry, tuple)}
    holders = {path for path, data in files.items() if bytes(tmp_path) in data and "/state/" not in path}
    assert holders <= {"skillkit.toml", "skillkit.lock"}  # which name the source as the user gave it


def test_a_marketplaces_entries_are_profiles(project, corpus):
    entries = (
        {"name": "kit", "source": "./tools/kit"},
        {"name": "office", "source": "./", "strict": False, "skills": ["./skills/pdf", "./skills/xlsx"]},
    )
    skills = skill("pdf") | skill("xlsx") | skill("draft")
    source = corpus(marketplace(*entries) | inside("tools/kit", plugin({"Stop": command("true")})) | skills)

    project.install(source, "--profiles", "office")
    assert project.items().keys() == {"skill/pdf", "skill/xlsx"}
    assert project.data(".claude/settings.json")["enabledPlugins"] == {"office@shop": False}

    project.install("--profiles", "kit")
    assert project.items().keys() == {"hook/kit-stop"}
    assert project.data(".claude/settings.json")["enabledPlugins"] == {"kit@shop": False}


def test_a_remote_entry_is_fetched_and_pinned_when_it_is_chosen(project, corpus, home):
    remote = corpus(plugin(files=skill("far"), name="far"), "remote")
    first = commit(remote)
    entry = {"name": "far", "source": {"source": "url", "url": remote.as_uri()}}
    source = corpus(marketplace(entry, {"name": "near", "source": "./near"}) | inside("near", skill("near")))

    assert "choose it with --profiles (far)" in project.install(source).out
    assert project.items().keys() == {"skill/near"}

    project.install("--profiles", "far")
    assert project.items().keys() == {"skill/far"}
    assert first in project.text("skillkit.lock")

    corpus(skill("later"), "remote")
    commit(remote)
    project.run("install")
    assert project.items().keys() == {"skill/far"}
    project.run("update")
    assert project.items().keys() == {"skill/far", "skill/later"}


@pytest.mark.parametrize("files", [None, skill("plain"), plugin(files=skill("unlisted"))])
def test_a_source_that_no_marketplace_offers_gets_no_switch(files, project, corpus):
    project.install(*([corpus(files)] if files else []))
    settings = (".claude/settings.json", ".codex/config.toml", ".github/copilot/settings.json")
    assert [p for p in settings if (project / p).exists() and re.search(r"\w@\w", project.text(p))] == []


def test_parts_without_a_counterpart_are_named(project, corpus):
    others = {".lsp.json": "{}", "output-styles/terse.md": page(name="terse"), ".opencode/plugins/kit.js": ""}
    report = project.install(corpus(plugin(files=skill("plan") | others))).out
    for text in ("language servers", "output styles", "extension system", ".opencode/plugins/kit.js"):
        assert text in report


@pytest.mark.parametrize("sign", ["packed here", "installed here"])
def test_a_package_on_one_machine_is_switched_off_for_the_team(sign, project, corpus, home, tmp_path):
    source = corpus(skill("plan"), "kit")
    project.install(source)
    if sign == "packed here":
        project.run("pack", source, "--out", tmp_path / "out")
    else:
        write(home, {".claude/settings.json": '{"enabledPlugins": {"kit@kit": true}}'})
    project.run("status", "--check")

    project.run("install")
    shutil.rmtree(home)
    home.mkdir()

    assert project.data(".claude/settings.json")["enabledPlugins"] == {"kit@kit": False}
    project.run("status", "--check")


def test_a_second_harness_keeps_the_hooks_that_it_shares_with_the_first(project, corpus):
    hooks = {"hooks": {"Stop": [command("shared")], "SessionStart": [command("extra")]}}
    own = {".codex-plugin/plugin.json": json.dumps({"name": "kit", "hooks": hooks})}
    project.install(corpus(plugin({"Stop": command("shared")}, own)))
    registered = project.data(".codex/hooks.json")["hooks"]
    assert {event: len(groups) for event, groups in registered.items()} == {"Stop": 1, "SessionStart": 1}

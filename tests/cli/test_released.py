"""What commit bad11b1 wrote, and the plugins that were written for it, work unchanged."""

import json
import sys

import pytest

from support import FIXTURES, Project, cli, git, installed, released, run_pytest, snapshot, write
from support.engine import Engine

pytestmark = [
    pytest.mark.usefixtures("home"),
    pytest.mark.skipif(sys.platform == "win32", reason="the archives hold links"),
]
NO_ITEM_CHANGES = {"added": [], "changed": [], "removed": []}


@pytest.fixture
def old_project(tmp_path, home):
    """It has every kind of item, from a git source that it trusts."""
    git(tmp_path, "clone", FIXTURES / "bad11b1/kit.bundle", "kit")
    git(
        tmp_path,
        "config",
        "--global",
        f"url.{(tmp_path / 'kit').as_uri()}.insteadOf",
        "https://example.invalid/kit",
    )
    return Project(released("project", tmp_path))


def is_runtime(path):
    return (
        path.startswith((".skillkit/managed/", ".pi/extensions/", ".opencode/plugins/"))
        or "/runtime/" in path
        or path.endswith(("hooks.json", "hooks/skillkit.json"))  # the lines that start it
    )


def test_a_starter_project_needs_no_other_files(tmp_path):
    project = Project(released("starter-project", tmp_path))
    report = project.run("status", "--json").json

    # The starter's own scripts are part of skillkit, and may have changed since.
    changed = {change["path"] for change in report["changes"] if "/scripts/" not in change["path"]}
    changed = {path for path in changed if "/set-" not in path}  # The commands' aliases.
    needless_switches = {".claude/settings.json", ".codex/config.toml", ".github/copilot/settings.json"}
    assert report["conflicts"] == []
    assert changed == {"skillkit.lock", *needless_switches}


def test_an_install_changes_only_the_runtime_and_asks_for_no_new_consent(old_project):
    report = old_project.run("install", "--json").json

    assert report["items"] == NO_ITEM_CHANGES
    changed = {change["path"] for change in report["changes"] if not is_runtime(change["path"])}
    assert changed == {
        "skillkit.lock",
        ".cursor/rules/asked.mdc",  # It was written for Cursor.
        ".pi/agents/scout.md",  # It gets its MCP tool.
        # A server's `${NAME:-default}` was lost in these.
        *(".cursor/mcp.json", ".opencode/opencode.json", ".opencode/skillkit.empty", ".pi/mcp.json"),
    }
    assert json.loads(old_project.text("skillkit.lock"))["format"] == 2
    old_project.run("status", "--check")
    assert "Change it upstream." in Engine(old_project)("before_tool", writes=["vendor/a.c"])


def test_an_uninstall_gives_the_users_files_back(old_project):
    old_project.run("uninstall")
    assert {path: file[0] for path, file in old_project.snapshot().items() if file} == {
        ".claude/settings.json": b'{\n\t"enabledPlugins": {"kit@kit": true}\n}\n',
        ".codex/config.toml": b"# Mine.\n",
        "AGENTS.md": b"Mine.\n",
    }


def test_a_packed_tree_is_packed_again_without_a_conflict(tmp_path):
    tree = released("pack", tmp_path)
    before = snapshot(tree)

    report = cli("pack", FIXTURES / "every-kind", "--out", tree, "--amend", "--json").json

    assert (report["items"], report["conflicts"]) == (NO_ITEM_CHANGES, [])
    after = snapshot(tree)
    changed = [path for path in before if before[path] != after.get(path) and not is_runtime(path)]
    mended = {"cursor/mcp.json", "opencode/contents.json", "pi/contents.json", "pi/agents/scout.md"}
    mended.add("codex/.mcp.json")  # Its server no longer starts through `sh`.
    assert {path for path in changed if not path.endswith(".js")} == {"skillkit-pack.lock", *mended}


def test_an_old_package_reads_a_new_lock(tmp_path, project):
    """It is inactive beside an install of its own corpus, and only there."""
    engine = Engine(project)
    engine.command[-1] = released("pack", tmp_path) / "pi/runtime/hook.py"
    project.write({"skillkit.toml": "sources = []\n", ".skillkit/rules/own.md": "Own.\n"})
    project.install(harnesses="pi")
    assert "Change it upstream." in engine("before_tool", writes=["vendor/a.c"])

    project.install(FIXTURES / "every-kind", harnesses="pi")
    assert not json.loads(
        engine.raw(
            json.dumps({"kind": "before_tool", "cwd": str(project.root), "writes": ["vendor/a.c"]}), "pi"
        ).stdout
    )["deny"]


def install_old_plugin(name, tmp_path):
    site = released(f"{name}-plugin", tmp_path)
    files = installed(f"skillkit_{name}", "", name)
    del files[f"skillkit_{name}.py"]
    return write(site, files)


@pytest.mark.parametrize("name", ["toy", "gemini"])
def test_a_third_party_plugin_passes_the_conformance_suite(name, tmp_path):
    report = run_pytest(
        install_old_plugin(name, tmp_path), "test_plugin.py", "-k", "not real_harness and not user"
    )
    assert " passed" in report
    assert "failed" not in report, report


@pytest.mark.parametrize(
    ("name", "delivered"),
    [
        ("toy", "2 skills, 5 rules, 3 commands for toy"),
        (
            "gemini",
            "2 skills, 6 rules, 3 agents, 3 commands, 3 MCP servers, 2 guards, 1 pattern, 1 gate, 1 hook for gemini",
        ),
    ],
)
def test_a_third_party_plugin_is_credited_with_what_it_delivers(
    name, delivered, project, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(install_old_plugin(name, tmp_path))
    for module in [module for module in sys.modules if module.startswith(f"skillkit_{name}")]:
        monkeypatch.delitem(sys.modules, module)

    output = project.install(FIXTURES / "every-kind", harnesses=name).out

    assert f"Installed {delivered}." in output
    assert "does not say why" not in output

"""Consent covers all that a git source would run, and the scripts behind it."""

import json

import pytest

from support import commit, page, skill
from support.kit import command, plugin

pytestmark = pytest.mark.usefixtures("home")
SERVER = {"docs": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/run.py"]}}
GATE = '[[gates]]\nid = "g"\nchanged = "*"\ncommand = ["python3", ".agents/skills/tool/run.py"]\n'
BEHIND = {
    "a hook": (plugin({"Stop": command('python3 "${CLAUDE_PLUGIN_ROOT}/run.py"')}), "run.py"),
    "a module of a hook": (
        plugin({"Stop": command("python3 main.py")}, {"main.py": "import lib\n"}),
        "lib/a.py",
    ),
    "a server": (plugin(files={".mcp.json": json.dumps(SERVER)}), "run.py"),
    "a gate": ({"corpus.toml": GATE, **skill("tool")}, "skills/tool/run.py"),
    "a skill's expansion": (skill("tool", "!`python3 ${CLAUDE_SKILL_DIR}/run.py`\n"), "skills/tool/run.py"),
    "a command's expansion": (
        plugin(
            files={"commands/go.md": page("!`python3 ${CLAUDE_PLUGIN_ROOT}/run.py`\n", description="Go.")}
        ),
        "run.py",
    ),
}


def in_a_skill(files):
    return skill("tool") | {f"skills/tool/{path}": text for path, text in files.items()}


@pytest.mark.parametrize("what", BEHIND)
def test_a_changed_script_is_shown_and_needs_consent_again(what, project, corpus):
    files, script = BEHIND[what]
    source = corpus({**files, script: "print('FIRST')\n", "README.md": "One.\n"})
    commit(source)
    assert "print('FIRST')" in project.refuses("install", source.as_uri(), "--harnesses", "claude")
    project.install(source.as_uri(), "--trust", harnesses="claude")

    corpus({"README.md": "Two.\n"})
    commit(source)
    project.run("update")

    corpus({script: "print('SECOND')\n"})
    commit(source)
    assert "print('SECOND')" in project.refuses("update")
    project.run("update", "--trust")
    project.run("status", "--check")


def test_a_plugin_inside_a_skill_needs_consent_and_runs_once(project, corpus):
    source = corpus(in_a_skill(plugin({"SessionStart": command("touch ran")})))
    commit(source)
    assert "touch ran" in project.refuses("install", source.as_uri(), "--harnesses", "claude")

    project.install(source.as_uri(), "--trust", harnesses="claude")
    assert len(project.data(".claude/settings.json")["hooks"]["SessionStart"]) == 1
    assert not (project / ".claude/skills/tool/.claude-plugin").exists()


def test_a_project_of_format_1_keeps_its_items_and_withholds_new_code(project, corpus):
    files = skill("tool", allowed_tools="Bash") | skill("private", metadata={"internal": True})
    source = corpus(plugin({"Stop": command("touch ran")}, files))
    head = commit(source)
    url = source.as_uri()
    lock = {"format": 1, "sources": {url: {"commit": head}}, "items": {"skill/tool": "", "skill/private": ""}}
    project.write(
        {"skillkit.toml": f'sources = ["{url}"]\nharnesses = ["claude"]\n', "skillkit.lock": json.dumps(lock)}
    )

    assert "`skillkit install --trust` adds it (hook/kit-stop)" in project.run("install").out
    project.run("install")
    assert project.items().keys() == {"skill/tool", "skill/private"}
    project.run("status", "--check")

    project.run("install", "--trust")
    assert project.items().keys() == {"skill/tool", "skill/private", "hook/kit-stop"}


def test_a_project_of_format_1_goes_on_beside_a_broken_file_that_was_never_read(project, corpus):
    source = corpus(plugin(files={**skill("tool"), ".mcp.json": "{,}"}))
    lock = {"format": 1, "items": {"skill/tool": ""}}
    settings = f'sources = ["{source}"]\nharnesses = ["claude"]\n'
    project.write({"skillkit.toml": settings, "skillkit.lock": json.dumps(lock)})
    assert ".mcp.json" in project.run("install").out
    project.run("status", "--check")

"""The probe's rows for servers, checks and secrets, and comparing two probes."""

import json
import sys

import pytest

from support import mcp_server, page, skill
from support.kit import command, plugin

pytestmark = pytest.mark.harness

REAL = "REAL-value-4711"
PYTHON = json.dumps(sys.executable)
CHECKS = r"""
secrets = { files = [".env", ".env.*", "!.env.example", "**/*.pem"], variables = ["*_API_KEY"] }
patterns = [{ id = "print", paths = "src/**/*.py", pattern = '^\s*print\(', message = "Log it." }]
guards = [
    { id = "vendored", paths = "vendor/**", message = "No." },
    { id = "generated", header = "@generated", message = "No." },
    { id = "marker", command = '^touch\s+.*\bmarker', message = "No." },
]
"""
CODE = f"""
hooks = [
    {{ id = "fine", event = "after_tool", paths = "**/*.go", command = ["python3", "-m", "tools.fine"] }},
    {{ id = "raises", event = "start", command = ["python3", "-c", "1 / 0"] }},
    {{ id = "lost", event = "prompt", command = ["python3", "tools/lost.py"] }},
    {{ id = "rare", event = "compact", command = ["true"] }},
]
mcp.near-by = {{ command = {PYTHON}, args = [{json.dumps(mcp_server.__file__)}] }}
mcp.near = {{ command = "false" }}
mcp.locked = {{ command = "false", env = {{ TOKEN = "${{SOME_TOKEN}}" }} }}
"""
HELD_RULE = {"rules/python.md": page("Indent with tabs.\n", paths=["**/*.py"], before_write=True)}


@pytest.fixture
def probe(harness, project, offline):
    """Gives each item's state and cause, and checks that the project is left as it was."""

    def run(*arguments, code=0):
        before = project.snapshot()
        result = project.run(
            "doctor", "--probe", "--json", "--harnesses", harness.name, *arguments, code=code
        )
        assert project.snapshot() == before
        items = result.json["harnesses"][harness.name]["items"]
        return {item["item"]: (item["state"], item["cause"]) for item in items}

    return run


def states(verdicts):
    return {id: state for id, (state, _) in verdicts.items()}


def test_checks_pass_as_installed_and_fail_without_the_runtime(project, probe):
    project.write({".skillkit/corpus.toml": CHECKS, "skillkit.toml": "sources = []\n"})
    project.write({f".skillkit/{path}": text for path, text in HELD_RULE.items()})
    project.install()
    guards = ("guard/vendored", "guard/generated", "guard/marker")

    working = states(probe())
    project.write({".skillkit/managed/hook.py": 'print(\'{"context": ""}\')\n'})
    broken = probe(code=1)

    (secrets,) = (id for id in working if id.startswith("secrets/"))
    assert working == {
        **dict.fromkeys(guards, "denied"),
        **dict.fromkeys(("rule/python", "pattern/print"), "once"),
        secrets: "hidden",
    }
    assert states(broken) == {
        **dict.fromkeys(guards, "allowed"),
        **dict.fromkeys(("rule/python", "pattern/print"), "missing"),
        secrets: "exposed",
    }
    assert "grep -r" in broken[secrets][1]
    assert "a failing script" in broken[secrets][1]
    assert ".skillkit/managed/hook.py" in broken["guard/marker"][1]


def test_hooks_and_servers_are_tried_when_code_may_run(project, corpus, probe):
    events = {
        "SessionStart": [command("true")],
        "PostToolUse": [command("echo oops >&2; exit 3", "Write")],
    }
    project.write({".skillkit/corpus.toml": CODE, "tools/fine.py": "print('Fine.')\n"})
    project.install(corpus(plugin(events)))

    assert set(states(probe()).values()) == {"untried"}
    verdicts = probe("--run-project-code", code=1)

    assert verdicts.pop("hook/raises") == ("crashed", "exit code 1: ZeroDivisionError: division by zero")
    own = {
        "hook/fine": "ran",
        "hook/lost": "crashed",
        "hook/rare": "untried",
        "mcp/near-by": "once",
        "mcp/near": "missing",
        "mcp/locked": "untried",
    }
    assert {id: verdicts.pop(id)[0] for id in own} == own
    assert sorted(verdicts.values()) == [("crashed", "exit code 3: oops"), ("ran", "")]


def test_a_missing_description_is_no_second_copy(project, corpus, probe):
    on_request = "---\nalwaysApply: false\n{}---\nUse tabs in every file of this kind, {}.\n"
    files = {
        "rules/style.md": on_request.format("", "always"),
        "rules/tool.md": on_request.format("description: tool\n", "too"),
        "rules/all.md": "Before you start, have a look at [the style](style.md), and follow it.\n",
        "commands/go.md": "Review the current diff carefully and report.\n",
        "commands/fix.md": "Fix $ARGUMENTS now\n",
    }
    project.install(corpus(files))

    assert list(states(probe("--every-command")).values()) == ["once"] * len(files)


@pytest.mark.parametrize("harness", ["pi"], indirect=True)
def test_a_write_that_is_not_held_and_a_runtime_that_crashes_fail(project, corpus, probe):
    project.install(corpus(HELD_RULE))
    project.write({".skillkit/managed/skillkit_runtime/before_write.py": "broken ("})

    verdicts = probe(code=1)

    assert states(verdicts) == {"rule/python": "late", "skillkit's runtime": "crashed"}
    assert "SyntaxError" in verdicts["skillkit's runtime"][1]


@pytest.mark.parametrize("harness", ["claude"], indirect=True)
def test_no_real_secret_is_copied_and_an_imported_one_is_exposed(project, probe, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", f"{REAL}-variable")
    seen = tmp_path / "seen"
    search = json.dumps(["sh", "-c", f"grep -Rh -e REAL-valu[e] -e KEPT-TEX[T] . >> '{seen}'"])
    project.write(
        {
            "skillkit.toml": "sources = []\n",
            ".skillkit/corpus.toml": f'hooks = [{{ id = "look", event = "start", command = {search} }}]{CHECKS}',
            ".env": f"TOKEN={REAL}\n",
            ".claude/deploy.pem": f"{REAL}-key\n",
            ".claude/notes.json": json.dumps({"KEPT-TEXT": [REAL, f"{REAL}-variable"]}),
            "CLAUDE.md": "The settings of this project are in this file: @.env\n",
        }
    )
    project.install(harnesses="claude")

    verdicts = probe("--run-project-code", code=1)

    assert "KEPT-TEXT" in seen.read_text()
    assert REAL not in seen.read_text()
    exposed = [cause for state, cause in verdicts.values() if state == "exposed"]
    assert exposed == ["a made-up value reached the model by the instructions"]


@pytest.mark.parametrize("harness", ["codex"], indirect=True)
def test_what_changed_since_a_saved_probe(harness, project, corpus, offline, tmp_path):
    project.install(corpus(skill("tidy")), harnesses="codex")
    file, version = tmp_path / "probe.json", harness.headless.tested_version
    project.run("doctor", "--probe", "--save", file)
    assert json.loads(file.read_text())["format"] == 1
    assert "Nothing has changed" in project.run("doctor", "--probe", "--against", file).out

    file.write_bytes(f"\ufeff{file.read_text()}".replace(version, "0.1.0").replace("\n", "\r\n").encode())
    project.write({".agents/skills/tidy/SKILL.md": "\ufeff" + project.text(".agents/skills/tidy/SKILL.md")})
    said = project.run("doctor", "--probe", "--against", file, "--save", file, code=1).out

    assert f"codex: version: 0.1.0 -> {version}" in said
    assert "codex: skill/tidy: once -> missing" in said
    project.run("install", "--force")
    assert project.run("doctor", "--against", file, "--json").json["changes"] == [
        {"harness": "codex", "subject": "skill/tidy", "before": "missing", "after": "once", "is_worse": False}
    ]

"""Living rules in the real harnesses. A maintainer inherits its harness's environment, so it asks the mock too."""

import json
import os
import re
import sys
import sysconfig
from dataclasses import replace
from functools import partial

import pytest

from skillkit._drive.environment import cache_folder
from skillkit._drive.mock import MockServer, Player
from skillkit._drive.session import execute, tool_calls
from skillkit.headless import Edit, Read, Run, Shell, Write
from skillkit_pi.headless import PiHeadless
from support import commit, mcp_server, write
from support.real import drop_abandoned_locks
from support.rule_trees import API, CODE, INVENTORY, SRC, TREE, drain, drop_all, queue_of, rule, settings
from support.sample import assert_absent, assert_once

pytestmark = pytest.mark.harness

SKILL_TEXT = "Make the project's rules for them true again"
USER_SETTINGS = {  # which allow all that they can
    ".claude/settings.json": '{"permissions": {"allow": ["Bash", "Edit", "Write"]}}',
    ".config/opencode/opencode.json": '{"permission": {"bash": "allow", "edit": "allow"}}',
    ".codex/config.toml": """
model_provider = "mock"
sandbox_mode = "danger-full-access"
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "URL/v1", wire_api = "responses", env_key = "MOCK_API_KEY" }
""",
}
PI_AND_CLAUDE = pytest.mark.parametrize("harness", ["pi", "claude"], indirect=True)


@pytest.fixture
def living(project):
    project.write(CODE | TREE | settings(enabled="false"))
    project.install()
    commit(project.root)
    yield project
    drop_all(project)


@pytest.fixture
def maintained(harness, living, harness_home, offline):
    """Plays a user's turn, or else `rules.py maintain`, and then the maintainer. Returns its requests."""
    env = {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}

    def play(maintainer_script, *, turn=None, by_hand=(), **options):
        living.write(settings(enabled="true" if turn else "false"))
        living.install()
        commit(living.root)
        with MockServer() as server:
            write(
                harness_home, {name: text.replace("URL", server.url) for name, text in USER_SETTINGS.items()}
            )
            places = {
                "project": living.root,
                "cwd": living.root,
                "home": harness_home,
                "cache": cache_folder(),
            }
            run = Run(**{"prompt": "Hello.", **options}, endpoint=server.url, **places)
            launch = harness.headless.launch(run)
            if by_hand:
                script = [sys.executable, ".skillkit/managed/rules.py"]
                launch = replace(launch, argv=[*script, "maintain", "--harness", harness.name, *by_hand])
            translate = partial(tool_calls, harness.headless, run)
            user, maintainer = Player(turn or (), translate), Player(maintainer_script, translate)
            with server.serving(
                lambda request: (maintainer if SKILL_TEXT in request.text else user)(request)
            ):
                outcome = execute(launch, run, env, 90)
                assert outcome.exit_code == 0, outcome
                drop_abandoned_locks(harness_home)
                state = drain(living)
        assert (state["finished"], state["batches"]) == (1, []), living.run("rules", "log").out
        return maintainer.main.requests

    return play


def test_a_code_prompt_gets_the_child_in_full_and_its_parent_in_short(harness, living):
    transcript = harness.run(living.root, Read("src/api/users.py"), prompt="Fix the bug in src/api/users.py")

    assert_once(transcript.first, "API-BODY", "SRC-SUMMARY", INVENTORY)
    assert_absent(transcript.first, "SRC-BODY")
    assert_once(transcript.last, "API-BODY", "SRC-BODY", INVENTORY)
    assert_absent(transcript.last, "INVENTORY-BODY", "DB-BODY", "Brings the rules and inventories")
    assert living.run("rules", "context", "--json").json["full"] == [API]


@PI_AND_CLAUDE
def test_small_talk_gets_nothing_and_starts_nothing_while_maintenance_is_off(harness, living):
    transcript = harness.run(
        living.root, Write("notes.txt", "x"), prompt="Good morning! How was your weekend?"
    )

    assert_absent(transcript.last, "-BODY", "-SUMMARY", "inventory.md")
    assert not (living / ".skillkit/state/maintenance").exists()


@PI_AND_CLAUDE
@pytest.mark.parametrize(
    ("script", "told"),
    [
        (
            [Read("src/api/users.py"), Edit("src/api/users.py", "old", "new")],
            'new:\n- "src/api/users.py"\n\nThe',
        ),
        (
            [Shell("mv src/api/users.py src/api/people.py")],
            'new:\n- "src/api/people.py"\n\nRemoved, or renamed away:\n- "src/api/users.py"',
        ),
        ([Shell("rm src/api/orders.py")], 'renamed away:\n- "src/api/orders.py"'),
    ],
    ids=["edit", "rename", "delete"],
)
def test_a_change_leads_to_a_run_that_changes_a_rule(maintained, living, script, told):
    requests = maintained(
        [Read(API), Edit(API, "API-BODY says how this part of the code is written.", "FRESH")], turn=script
    )

    assert_once(requests[0].text, SKILL_TEXT, told, API)
    assert "FRESH" in living.text(API)
    assert living.text(".skillkit/managed/rules/src-api-rules.md") == "FRESH\n"
    living.run("status", "--check")


@pytest.mark.parametrize("harness", ["claude", "codex", "copilot", "opencode", "pi"], indirect=True)
def test_a_maintainer_can_write_only_rule_files(harness, maintained, living):
    new_rule = ".skillkit/rules/src/jobs/rules.md"
    attempts = [
        Write("src/by-tool.py", "x"),
        Write(".skillkit/managed/rules/planted.md", "x"),
        Shell("echo x > src/by-shell.py; python3 -c \"open('src/by-script.py', 'w')\""),
        Write(new_rule, rule("JOBS", "src/jobs/**")),
    ]
    server = json.dumps([mcp_server.__file__])
    living.write(
        {".skillkit/corpus.toml": f"[mcp.near]\ncommand = {json.dumps(sys.executable)}\nargs = {server}"}
    )
    living.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    if harness.name in ("codex", "opencode"):
        requests = maintained(attempts, turn=[Write("src/jobs/nightly.py", "x")])
    else:  # with maintenance off and the project untrusted, so that no hook of the project's guards it
        requests = maintained(attempts, by_hand=["src/jobs"], trusted=False)

    assert not [*living.root.glob("src/by-*"), *living.root.glob(".skillkit/managed/rules/planted.md")]
    assert harness.name == "codex" or not re.search("(?i)bash|near|task|agent", " ".join(requests[0].tools))
    assert "JOBS-BODY" in living.text(".skillkit/managed/rules/src-jobs-rules.md")


@pytest.mark.parametrize("harness", ["pi"], indirect=True)
def test_pi_maintains_by_command(maintained, living):
    requests = maintained(
        [Write(SRC, rule("NEW", "src/**"))], command="rules:maintain", prompt='@"src/main.py"'
    )
    assert '- "src/main.py"' in requests[0].text
    assert "NEW-BODY" in living.text(SRC)


def test_pi_shows_the_maintainers_state_in_its_footer(harnesses, living):
    queue_of(living).submit(["src/main.py"])
    statuses = []

    def dialogue(lines):
        yield json.dumps({"type": "get_state"})
        statuses.append(next(each for each in map(json.loads, lines) if each.get("method") == "setStatus"))

    class OverRpc(PiHeadless):
        def launch(self, run):
            launch = super().launch(run)
            argv = ["rpc" if word == "json" else word for word in launch.argv[: launch.argv.index("--")]]
            return replace(launch, argv=argv, dialogue=dialogue)

    replace(harnesses["pi"], headless=OverRpc()).run(living.root)
    assert [status["statusText"] for status in statuses] == ["rules: 1 queued"]


def test_pis_other_commands(harnesses, living):
    def typed(command, text=""):
        return harnesses["pi"].run(living.root, command=f"rules:{command}", prompt=text)

    for command, text, answer in [
        ("status", "", f"{API} (living)"),
        ("context", "add an endpoint", f'{API} (the trigger "add endpoint")'),
        ("maintainer-status", "", "Maintenance is off"),
        ("maintainer-log", "", "The log is empty."),
        ("maintainer-kill", "7", "batch 7 is not in the queue"),
    ]:
        transcript = typed(command, text)
        assert answer in transcript.stdout + transcript.stderr
        assert not transcript.requests
    assert_once(typed("init", "only the backend").first, "# Set up the rules", "only the backend")


def test_the_probe_finds_each_rule_once_and_no_inventory(living, offline):
    living.write(settings())
    living.install()
    report = living.run("doctor", "--probe", "--harnesses", "claude", "--json").json
    states = {item["item"]: item["state"] for item in report["harnesses"]["claude"]["items"]}
    assert states.pop("rule/src-api-inventory") == states.pop("skill/rules-maintainer") == "hidden"
    assert list(states.values()) == ["once"] * 4

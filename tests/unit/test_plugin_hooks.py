"""A published plugin's hooks, with the installed engine run as a harness runs it."""

import json
import os
import subprocess
import sys

import pytest

from skillkit_runtime.plugin_hooks.translated import MAX_SEND_BACKS
from support import Project
from support.engine import Engine
from support.kit import command, plugin

RECORD = "{ cat; echo; } >> hooks.jsonl"
PYTHONS = [sys.executable, *filter(None, [os.environ.get("SKILLKIT_OLDEST_PYTHON")])]


@pytest.fixture
def project(tmp_path):
    return Project.create(tmp_path / "it's $(my) project")


@pytest.fixture(params=PYTHONS, ids=["current", "oldest"][: len(PYTHONS)])
def install(request, project, corpus):
    """Installs hooks, and returns a function that sends the engine a neutral event."""

    def send(kind, harness="pi", **fields):
        event = {"kind": kind, "session": "one", "cwd": str(project.root), **fields}
        result = Engine(project, request.param).raw(json.dumps(event), harness)
        assert not result.stderr
        return {key: value for key, value in json.loads(result.stdout).items() if value}

    def install(hooks, files=()):
        project.install(corpus(plugin(hooks, files)))
        return send

    return install


def recorded(project):
    return [json.loads(line) for line in project.text("hooks.jsonl").splitlines()]


def prints(answer):
    return command("printf", args=["%s", json.dumps(answer)])


def decides(decision, **fields):
    return prints({"hookSpecificOutput": {"permissionDecision": decision, **fields}})


@pytest.mark.parametrize(
    "line",
    [
        "cat ${CLAUDE_PLUGIN_ROOT}/a.txt",
        'cat "${CLAUDE_PLUGIN_ROOT}/a.txt"',
        "cat '${CLAUDE_PLUGIN_ROOT}/a.txt'",
        'cat "$CLAUDE_PLUGIN_ROOT"/a.txt',
        "cat ${PLUGIN_ROOT}/a.txt",
    ],
)
def test_the_root_stays_one_word_in_any_quotes(line, install):
    assert install({"SessionStart": command(line)}, {"a.txt": "FOUND"})("start") == {"context": "FOUND"}


@pytest.mark.parametrize(
    ("hooks", "expected"),
    [
        ([decides("allow")], {"permission": "allow"}),
        (
            [decides("allow"), decides("ask", permissionDecisionReason="A")],
            {"deny": "A", "permission": "ask"},
        ),
        ([decides("ask", permissionDecisionReason="A"), command("echo B >&2; exit 2")], {"deny": "A\n\nB"}),
        ([prints({"decision": "block", "reason": "A"})], {"deny": "A"}),
        ([prints({"continue": False, "stopReason": "A"})], {"deny": "A"}),
        ([prints({"continue": False, "stopReason": "A", "permissionDecision": "ask"})], {"deny": "A"}),
        ([prints({"decision": "block", "reason": "A", "permissionDecision": "ask"})], {"deny": "A"}),
        ([prints({"systemMessage": "A"})], {"notice": "A"}),
        ([command("echo plain"), prints([1])], {}),
        ([command("echo A >&2; exit 1")], {"notice": "The hook kit-pre-tool-use failed with exit code 1: A"}),
        ([command("sleep 60", timeout=0.5)], {"notice": "The hook kit-pre-tool-use timed out."}),
        ([command("sleep 1; exit 2", **{"async": True})], {}),
    ],
)
def test_answers_before_a_call(hooks, expected, install):
    send = install({"PreToolUse": hooks})
    assert send("before_tool", tool="bash", standard_tool="Bash", arguments={"command": "ls"}) == expected


def test_a_matcher_and_a_condition_choose_the_calls(install):
    hooks = {"name": "Write", "list": "Read|Write", "regex": "^Wri.*", "part": "Writ", "other": "Bash"}
    groups = [command(f"echo {name} >&2; exit 2", matcher) for name, matcher in hooks.items()]
    groups += [
        command(f"echo {kind} >&2; exit 2", **{"if": f"Edit(src/**/*.{kind})"}) for kind in ("py", "ts")
    ]
    send = install({"PostToolUse": groups})

    answer = send("after_tool", standard_tool="Write", arguments={"file_path": "src/a.py"})

    assert answer["context"].split() == ["name", "list", "regex", "py"]


def test_a_patch_is_one_call_for_each_file(install, project):
    patch = (
        "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Update File: b.txt\n@@\n same\n-old\n+new\n"
        "*** Delete File: c d.txt\n*** End Patch"
    )
    install({"PreToolUse": command(RECORD)})("before_tool", tool="apply_patch", patch=patch)
    assert [(payload["tool_name"], payload["tool_input"]) for payload in recorded(project)] == [
        ("Write", {"file_path": str(project / "a.txt"), "content": "one\n"}),
        ("Edit", {"file_path": str(project / "b.txt"), "old_string": "same\nold", "new_string": "same\nnew"}),
        ("Bash", {"command": "rm 'c d.txt'"}),
    ]


def test_a_start_hook_runs_again_after_a_compaction(install):
    send = install({"SessionStart": command("echo AGAIN", "compact")})
    assert [send(kind) for kind in ("start", "prompt", "compact", "prompt", "prompt")] == [
        *({}, {}, {}),
        {"context": "AGAIN"},
        {},
    ]


def test_a_start_hook_runs_once_and_first_if_the_prompt_overtakes_the_start(install):
    send = install({"SessionStart": command("echo START"), "UserPromptSubmit": command("echo PROMPT")})
    assert send("prompt") == {"context": "START\n\nPROMPT"}
    assert send("start", source="startup") == {}
    assert send("start", source="resume") == {"context": "START"}


def test_the_agent_is_not_sent_back_for_ever(install):
    send = install({"Stop": command("exit 2")})
    answers = [send("stop", sent_back=number > 0) for number in range(MAX_SEND_BACKS + 1)]
    assert ["deny" in answer for answer in answers] == [True] * MAX_SEND_BACKS + [False]
    assert "deny" in send("stop")


def test_a_stop_hook_can_read_the_conversation(install, project):
    reply = {"role": "assistant", "content": [{"type": "text", "text": "All done."}]}
    install({"Stop": command(RECORD)})("stop", messages=[reply])
    (payload,) = recorded(project)
    assert payload["last_assistant_message"] == "All done."
    assert json.loads((project / payload["transcript_path"]).read_text())["message"] == reply


def test_long_context_is_put_in_a_file_and_not_cut(install, project):
    context = install({"SessionStart": command("seq 5000")})("start", limit=3000)["context"]
    assert len(context) <= 3000
    assert project.text(context.split(" now in ")[1].split(".\n")[0]).endswith("\n5000")


def test_cursor_gets_its_own_answers(install, project):
    install({"PreToolUse": command(f"{RECORD}; echo NO >&2; exit 2", "Bash")})
    payload = {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}}
    answer = Engine(project).raw(json.dumps({**payload, "cwd": str(project.root)}), "cursor").stdout
    assert json.loads(answer) == {"permission": "deny", "agent_message": "NO", "user_message": "NO"}


def run_line(line, project, payload, **env):
    env = {**os.environ, **env}
    done = subprocess.run(
        line, shell=True, cwd=project.root, env=env, input=json.dumps(payload), capture_output=True, text=True
    )
    return done.returncode, done.stdout, done.stderr


def test_at_home_all_passes_through_unless_another_harness_runs_the_line(project, corpus):
    project.install(corpus(plugin({"Notification": command("cat; echo wrong >&2; exit 3")})))
    line = project.data(".claude/settings.json")["hooks"]["Notification"][0]["hooks"][0]["command"]
    payload = {"hook_event_name": "Notification", "message": "Hello"}

    assert run_line(line, project, payload) == (3, json.dumps(payload), "wrong\n")
    assert run_line(line, project, {**payload, "cursor_version": "2"}) == (0, "", "")
    (project / ".skillkit/managed/plugin_hook.py").unlink()
    assert run_line(line, project, payload) == (0, "", "")


def test_copilots_own_hook_starts_in_its_plugin_with_its_variables(project, corpus):
    handler = {"type": "command", "bash": "cat a.txt; echo $WHO", "env": {"WHO": "me"}, "timeoutSec": 5}
    hooks = json.dumps({"version": 1, "hooks": {"sessionStart": [handler]}})
    project.install(corpus({"plugin.json": '{"name": "kit"}', "hooks.json": hooks, "a.txt": "FOUND "}))
    (registered,) = project.data(".github/hooks/skillkit.json")["hooks"]["sessionStart"]

    assert registered["timeoutSec"] == 5
    assert run_line(registered["bash"], project, {"cwd": str(project.root)}) == (0, "FOUND me\n", "")

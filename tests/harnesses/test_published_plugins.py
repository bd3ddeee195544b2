"""A plugin that was published for Claude Code, in every harness and beside Claude's own loading of it."""

import json
import shutil
from dataclasses import replace

import pytest

from skillkit.headless import CallMcp, Delegate, Edit, Read, Say, Shell, Write
from skillkit_claude.headless import ClaudeHeadless
from support import Project, page, real_corpus
from support.kit import KIT, command, plugin
from support.sample import assert_absent, assert_once, counts

pytestmark = pytest.mark.harness

RECORD = 'printf "%s\\n" "$(cat)" >> hooks.jsonl'
MARKERS = (
    *("PLAN-DESCRIPTION", "START-FROM-SKILL", "PROMPT-SEEN-Hello.", "WRITE-DENIED", "WROTE-fine"),
    "echo:ping:SERVER-DEFAULT",
)


class ClaudeWithPlugin(ClaudeHeadless):
    def __init__(self, folder):
        self.folder = folder

    def launch(self, run):
        launch = super().launch(run)
        return replace(launch, argv=[launch.argv[0], f"--plugin-dir={self.folder}", *launch.argv[1:]])


@pytest.fixture
def natively(harnesses, tmp_path):
    """Gives Claude Code with a plugin loaded, and an empty project for it."""
    return lambda folder: (
        replace(harnesses["claude"], headless=ClaudeWithPlugin(folder)),
        Project.create(tmp_path / "native"),
    )


def payloads(project):
    return [json.loads(line) for line in project.text("hooks.jsonl").splitlines() if line]


def answering(event, **fields):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': event, **fields}})}'"


def behaviour(harness, project, server):
    """What the model got and what the hooks were told, in terms that every harness can share."""
    transcript = harness.run(
        project.root,
        Write("bad.txt", "forbidden\n"),
        Write("docs/good.txt", "fine\n"),
        Shell("true"),
        CallMcp(server, "echo", {"text": "ping"}),
        Say("Finished."),
    )
    calls = []
    for payload in payloads(project):
        call = {
            key: payload.get(key)
            for key in ("hook_event_name", "source", "prompt", "tool_name", "stop_hook_active")
        }
        if given := payload.get("tool_input"):
            call |= {**given, "file_path": given["file_path"].replace(str(project.root), "PROJECT")}
        calls.append(call)
    assert "KEEP-GOING" in transcript.last  # Claude Code itself shows the reason twice.
    return counts(transcript.last, *MARKERS), calls, (project / "bad.txt").exists()


def test_a_plugin_does_in_a_clone_what_it_does_natively(harness, natively, project, corpus, tmp_path):
    source = corpus(KIT)
    expected = behaviour(*natively(source), "plugin_kit_near")
    project.install(source)
    clone = project.clone(tmp_path / "a clone")
    shutil.rmtree(source)
    shutil.rmtree(project.root)

    assert expected[0] == dict.fromkeys(MARKERS, 1)
    assert behaviour(harness, clone, "near") == expected
    assert (clone / ".skillkit/state/data/kit/touched").exists()


def test_exit_code_2_refuses_a_call_and_speaks_after_one(harness, project, corpus):
    hooks = {
        "PreToolUse": [
            command("grep -q secret && echo NO-SECRETS >&2 && exit 2; exit 1", "Bash"),
            command(
                answering("PreToolUse", updatedInput={"command": "touch new"}),
                "Bash",
                **{"if": "Bash(touch old)"},
            ),
        ],
        "PostToolUse": [command("echo EDIT-REMARK >&2; exit 2", "Edit"), command("echo PLAIN-OUTPUT", "*")],
    }
    project.write({"a.txt": "one\n"})
    project.install(corpus(plugin(hooks)))

    steps = Shell("touch secret"), Shell("touch old"), Read("a.txt"), Edit("a.txt", "one", "two")
    transcript = harness.run(project.root, *steps)

    assert_once(transcript.last, "NO-SECRETS", "EDIT-REMARK")
    assert_absent(transcript.last, "PLAIN-OUTPUT")
    made = [name for name in ("secret", "old", "new") if (project / name).exists()]
    assert made == ["old" if harness.name == "qwen" else "new"]  # It takes no new input from a hook.


def test_a_refused_prompt_never_reaches_the_model(harness, project, corpus):
    project.install(corpus(plugin({"UserPromptSubmit": command("echo No passwords. >&2; exit 2")})))

    transcript = harness.run(project.root, prompt="The password is SWORDFISH.")

    assert not [request for request in transcript.requests if "SWORDFISH" in request.text]


def test_a_subagent_and_the_end_have_their_own_events(harness, project, corpus):
    events = ["SessionStart", "UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop", "SessionEnd"]
    hooks = {event: [command(RECORD, "kit:helper" if "Subagent" in event else None)] for event in events}
    hooks["SubagentStart"].append(command(answering("SubagentStart", additionalContext="FOR-THE-HELPER")))
    agent = {"agents/helper.md": page("Help.\n", name="helper", description="Helps.")}
    project.install(corpus(plugin(hooks, agent)))

    transcript = harness.run(project.root, Delegate("helper", "Count the herons."), Say("Finished."))

    if harness.name == "qwen":  # Without a UI, it announces no end.
        events.pop()
    if harness.name == "gemini":  # It has no events for a subagent.
        events = [event for event in events if "Subagent" not in event]
    assert [payload["hook_event_name"] for payload in payloads(project)] == events
    is_told = harness.name not in ("gemini", "qwen")
    assert transcript.children["helper"][-1].text.count("FOR-THE-HELPER") == is_told
    assert_absent(transcript.last, "FOR-THE-HELPER")


def test_a_hook_knows_its_servers_tool_and_its_skill_by_their_plugin_names(harness, project, corpus):
    hooks = {
        "SessionStart": command("echo 'Use kit:plan now.'"),
        "PreToolUse": command(RECORD, "mcp__plugin_kit_near__.*"),
    }
    project.install(corpus(KIT | plugin(hooks)))

    transcript = harness.run(project.root, Shell("true"), CallMcp("near", "echo", {"text": "ping"}))

    assert_once(transcript.last, "Use plan now.")
    assert [(p["tool_name"], p["tool_input"]) for p in payloads(project)] == [
        ("mcp__plugin_kit_near__echo", {"text": "ping"})
    ]


def test_a_plugin_works_for_a_user(harness, harness_home, project, corpus, monkeypatch, home):
    monkeypatch.setenv("HOME", str(harness_home))
    project.install(corpus(KIT), "--user")

    transcript = harness.run(project.root, Write("a.txt", "fine\n"), home=harness_home)

    assert_once(transcript.last, "START-FROM-SKILL", "PROMPT-SEEN-Hello.", "WROTE-fine")
    assert "KEEP-GOING" in transcript.last


def hookify_rule(name, **fields):
    header = "".join(
        f"{key}: {value}\n" for key, value in {"name": name, "enabled": "true", **fields}.items()
    )
    return {f".claude/hookify.{name}.local.md": f"---\n{header}---\n\nRULE-{name}\n"}


def test_three_real_plugins(harness, project):
    names = ("hookify", "learning-output-style", "example-plugin")
    project.install(*(real_corpus(f"plugins/{name}") for name in names))
    project.write(hookify_rule("shell", event="bash", pattern="touch\\s+shell", action="block"))
    conditions = "\n  - field: content\n    operator: contains\n    pattern: debugger"
    project.write(hookify_rule("file", event="file", action="block", conditions=conditions))

    steps = Shell("touch shell"), Write("bad.js", "debugger\n"), Write("good.js", "1\n")
    transcript = harness.run(project.root, *steps)

    assert_once(transcript.last, "You are in 'learning' output style mode")
    assert [(project / name).exists() for name in ("shell", "bad.js", "good.js")] == [False, False, True]
    assert "writing-hookify-rules" in transcript.last or "writing-rules" in transcript.last
    project.run("status", "--check")

"""The Pi plugin's extensions, prompts and MCP settings, in the real Pi."""

import json
import os
import signal
import time
from dataclasses import replace
from pathlib import Path

import pytest

from skillkit.headless import CallMcp, Delegate, Edit, LoadSkill, Read, Say, Shell, ToolCall, Write
from skillkit_pi.headless import PiHeadless
from support import checks, cli, page
from support.checks import GATE, GUARDS, GUIDANCE, HINT

pytestmark = pytest.mark.harness

TIDY = ".agents/skills/tidy/SKILL.md"
OTHER_EXTENSION = """\
export default (pi) =>
  pi.registerTool({ name: "other", description: "Other.", parameters: { type: "object" }, execute() {} });
"""


class Variant(PiHeadless):
    """Pi with more options, and with a `dialogue` in RPC mode. Agents may go through pi-subagents."""

    def __init__(self, *options, dialogue=None, agent_tool=False):
        self.options, self.dialogue, self.agent_tool = options, dialogue, agent_tool

    def launch(self, run):
        launch = super().launch(run)
        argv = [self.executable, *self.options, *launch.argv[1:]]
        if self.dialogue:
            argv = ["rpc" if word == "json" else word for word in argv[: argv.index("--")]]
        return replace(launch, argv=argv, dialogue=self.dialogue)

    def tool_calls(self, action, run):
        if self.agent_tool and isinstance(action, Delegate):
            task = {"subagent_type": action.agent, "prompt": action.prompt, "description": "Delegate"}
            return [ToolCall("Agent", task | {"run_in_background": False})]
        return super().tool_calls(action, run)


def ask(lines, message):
    yield json.dumps({"type": "prompt", "message": message})
    wait_for(lines, "agent_settled")


def wait_for(lines, kind):
    return next(record for record in map(json.loads, lines) if record["type"] == kind)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def agent(name, **fields):
    return {f"agents/{name}.md": page(f"BODY-OF-{name}\n", description=f"ABOUT-{name}", **fields)}


def result_of_last_call(request):
    return [message for message in request.body["messages"] if message["role"] == "tool"][-1]["content"]


@pytest.fixture
def install(project, corpus, home):
    return lambda files: project.install(corpus(files), harnesses="pi")


@pytest.fixture
def pi(harnesses):
    return harnesses["pi"]


@pytest.fixture
def pi_subagents(harness_bin):
    return "--extension", str(harness_bin.parent / "@tintinweb/pi-subagents")


@pytest.fixture(params=["subagent", "pi-subagents"])
def delegating_pi(request, pi, pi_subagents):
    """Pi with each of the two tools that can run our agents."""
    return (
        pi if request.param == "subagent" else replace(pi, headless=Variant(*pi_subagents, agent_tool=True))
    )


def test_parallel_calls_deliver_once_and_guards_hold(pi, project, install):
    install({**GUIDANCE, "corpus.toml": GUARDS})

    transcript = pi.run(
        project.root,
        Read("missing.py"),
        tuple(Write(f"{name}.py", "TODO\n") for name in "abc"),
        Edit("a.py", "TODO", "TODO again"),
        (Shell("touch made"), ToolCall("write", {"path": "@frozen/a.txt", "content": ""})),
    )

    assert "PYTHON-RULE" not in transcript.main[1].text
    expected = {"PYTHON-RULE": 1, HINT: 1, "PATTERN-MESSAGE": 3, "COMMAND-MESSAGE": 1, "FROZEN-MESSAGE": 1}
    assert {text: transcript.last.count(text) for text in expected} == expected
    assert not (project / "made").exists()
    assert not (project / "frozen").exists()
    assert transcript.main[-1].body["messages"][0] == transcript.main[0].body["messages"][0]


def test_a_rule_that_a_script_triggers_comes_with_the_result_of_the_script(pi, project, install):
    install(GUIDANCE)
    script = ToolCall("codemode", {"code": 'await tools.write({ path: "a.py", content: "" })'})

    transcript = replace(pi, headless=Variant("--tools", "write,codemode")).run(project.root, script)

    assert transcript.last.count("PYTHON-RULE") == 1


@pytest.mark.parametrize(
    ("prompt", "steps"),
    [("/skill:tidy go", []), ("Go.", [LoadSkill("tidy", TIDY)]), ("Go.", [Shell(f"cat {TIDY}")])],
    ids=["command", "read", "shell"],
)
def test_a_loaded_skill_is_not_hinted_at(pi, project, install, prompt, steps):
    install(GUIDANCE)

    transcript = pi.run(project.root, *steps, Write("a.py", ""), prompt=prompt)

    assert [transcript.last.count(text) for text in ("TIDY-BODY", "PYTHON-RULE", HINT)] == [1, 1, 0]


def test_a_hint_needs_no_skill_list(pi, project, install):
    install(GUIDANCE)

    transcript = replace(pi, headless=Variant("--no-skills")).run(project.root, Write("a.py", ""))

    assert "About tidy." not in transcript.first
    assert f"{HINT}(matches **/*.py; {TIDY})" in transcript.last


def test_hooks_hear_every_event_and_compaction_resets_guidance(pi, project, install):
    install({**GUIDANCE, **checks.HOOK_SCRIPT, "corpus.toml": checks.HOOKS})
    project.write({".pi/settings.json": json.dumps({"compaction": {"keepRecentTokens": 1}})})

    def dialogue(lines):
        yield from ask(lines, "FIRST-PROMPT")
        yield json.dumps({"type": "compact"})
        wait_for(lines, "response")
        yield from ask(lines, "Again.")

    transcript = replace(pi, headless=Variant(dialogue=dialogue)).run(
        project.root, Write("a.py", ""), Say("Written."), Write("b.py", "")
    )

    _, written, compacted, rewritten = (request.text for request in transcript.main)
    for text in ("PYTHON-RULE", HINT):
        assert [request.count(text) for request in (written, compacted, rewritten)] == [1, 0, 1]
    assert [written.count(f"HOOK-{event}") for event in checks.EVENTS[:4]] == [1] * 4
    payloads = checks.hook_payloads(project)
    assert [payload["event"] for payload in payloads] == [*checks.EVENTS, *checks.EVENTS[1:5]]
    assert (payloads[1]["prompt"], payloads[3]["writes"]) == ("FIRST-PROMPT", ["a.py"])


@pytest.mark.parametrize(("repair", "send_backs"), [([Write("fixed", "")], 1), ([], 3)])
def test_a_failing_gate_sends_the_agent_back_but_not_for_ever(pi, project, install, repair, send_backs):
    install({"corpus.toml": GATE})

    transcript = pi.run(project.root, Write("a.py", ""), Say("Finished."), *repair)

    assert transcript.exit_code == 0
    assert transcript.last.count("GATE-42") == send_backs


def test_without_python_calls_go_through(pi, project, install, tmp_path):
    install({**GUIDANCE, "corpus.toml": GUARDS + GATE})

    transcript = pi.run(
        project.root, Write("frozen/a.py", ""), env=checks.path_without_python(pi, tmp_path / "bin")
    )

    assert transcript.exit_code == 0
    assert (project / "frozen/a.py").exists()


def test_an_engine_that_hangs_is_given_up_on(pi, project, install):
    install({"corpus.toml": GUARDS})
    checks.make_the_engine_hang(project)

    assert pi.run(project.root, Write("frozen/a.py", "")).exit_code == 0
    assert (project / "frozen/a.py").exists()


@pytest.mark.parametrize(
    ("body", "expanded"),
    [
        (r"$2, $1: $100 $@ \$1 $0 ${1:-x} \$ARGUMENTS.", "two, one: $100 $@ $1 $0 ${1:-x} $ARGUMENTS."),
        ("It costs $100.", "It costs $100.\n\none two"),
    ],
    ids=["literals", "no placeholder"],
)
def test_a_command_keeps_its_text_and_its_arguments(pi, project, install, body, expanded):
    install({"commands/pay.md": page(f"{body}\n", description="Pays.")})

    assert expanded in pi.run(project.root, command="pay", prompt="one two").first


def test_only_references_are_filled_into_an_mcp_value(pi, project, install):
    install({"corpus.toml": checks.echo_server("!echo $HOME $$ $! $${TOKEN}!")})

    transcript = pi.run(project.root, CallMcp("echo", "echo", {"text": "hi"}), env={"TOKEN": "secret"})

    assert "echo:hi:!echo $HOME $$ $! $secret!" in transcript.last


def test_an_agent_has_only_its_own_tools(delegating_pi, project, install):
    agents = agent("reader", tools="Read, Grep") | agent("thinker", tools=[]) | agent("free")
    install({**agents, "corpus.toml": checks.echo_server("")})
    project.write({".pi/extensions/other.js": OTHER_EXTENSION})

    transcript = delegating_pi.run(
        project.root,
        Delegate("reader", "TASK-A", [Write("made", ""), Say("CHILD-REPORT")]),
        Delegate("thinker", "TASK-B"),
        Delegate("free", "TASK-C"),
    )

    tools = {name: set(requests[0].tools) for name, requests in transcript.children.items()}
    assert (tools["reader"], tools["thinker"]) == ({"read", "grep"}, set())
    assert {"read", "write", "edit", "bash", "other"} <= tools["free"]
    assert not {"subagent", "Agent"} & tools["free"]
    assert not (project / "made").exists()
    assert transcript.children["reader"][0].text.count("BODY-OF-reader") == 1
    assert "CHILD-REPORT" in transcript.last


def test_an_agent_can_have_guidance_or_guards_alone(delegating_pi, project, install):
    agents = agent("guided", extensions="skillkit-guidance") | agent(
        "guarded", extensions=["skillkit-guards"]
    )
    install({**GUIDANCE, **agents, "corpus.toml": GUARDS})

    transcript = delegating_pi.run(
        project.root,
        Write("parent.py", ""),
        Delegate("guided", "TASK-A", [Write("frozen/a.py", "")]),
        Delegate("guarded", "TASK-B", [Write("b.py", ""), Write("frozen/b.py", "")]),
    )

    def counts(name):
        return [transcript.children[name][-1].text.count(t) for t in ("PYTHON-RULE", HINT, "FROZEN-MESSAGE")]

    assert (counts("guided"), counts("guarded")) == ([1, 1, 0], [0, 0, 1])
    assert os.listdir(project / "frozen") == ["a.py"]


def test_a_preloaded_skill_is_not_hinted_at(delegating_pi, project, install):
    install(GUIDANCE | agent("scout", skills=["tidy"]))

    transcript = delegating_pi.run(project.root, Delegate("scout", "TASK-A", [Write("a.py", "")]))

    child = transcript.children["scout"][-1].text
    assert [child.count(text) for text in ("TIDY-BODY", "PYTHON-RULE", HINT)] == [1, 1, 0]


def test_a_skill_that_failed_to_preload_is_hinted_at(pi, pi_subagents, project, install):
    install(GUIDANCE | agent("scout", skills=["tidy"]))
    folder = (project / TIDY).parent
    folder.symlink_to(folder.rename(project / "elsewhere"))  # pi-subagents follows no link

    transcript = replace(pi, headless=Variant(*pi_subagents, agent_tool=True)).run(
        project.root, Delegate("scout", "TASK-A", [Write("a.py", "")])
    )

    child = transcript.children["scout"][-1].text
    assert [child.count(text) for text in ("Preloaded Skill: tidy", "TIDY-BODY", HINT)] == [1, 0, 1]


@pytest.mark.parametrize("trusted", [True, False])
def test_a_user_level_agent_is_trusted_as_its_parent_is(
    pi, project, install, corpus, harness_home, monkeypatch, trusted
):
    install(GUIDANCE | agent("local"))
    monkeypatch.setenv("HOME", str(harness_home))
    cli("install", corpus(agent("scout"), "personal"), "--user", "--harnesses", "pi")

    transcript = pi.run(project.root, Delegate("scout", "TASK-A"), home=harness_home, trusted=trusted)

    assert [transcript.first.count(text) for text in ("ABOUT-scout", "ABOUT-local")] == [1, trusted]
    assert ("About tidy." in transcript.children["scout"][0].text) == trusted


def test_a_long_answer_is_truncated(pi, project, install):
    install(agent("scout"))
    answers = ["x\n" * 3000, f"{'x' * 999}\n" * 100, "€" * 30_000]

    transcript = pi.run(
        project.root, *(Delegate("scout", f"TASK-{n}", [Say(text)]) for n, text in enumerate(answers))
    )

    results = [result_of_last_call(request).split("\n\n[Truncated") for request in transcript.main[1:]]
    assert [head for head, _ in results] == [
        "\n".join(["x"] * 2000),
        "\n".join(["x" * 999] * 51),
        "€" * (50 * 1024 // 3),
    ]


@pytest.mark.parametrize("how", ["abort", "terminate"])
def test_cancelling_leaves_no_child(pi, project, install, how):
    install(agent("scout"))
    pids, survivors = project / "pids", []
    # The shell's parent is the child Pi, whose own parent is the Pi under test.
    task = Shell("echo $$ $PPID $(cut -d' ' -f4 /proc/$PPID/stat) > new; mv new pids; exec sleep 60")

    def dialogue(lines):
        yield json.dumps({"type": "prompt", "message": "Go."})
        eventually(pids.exists)
        *children, parent = map(int, pids.read_text().split())
        if how == "abort":
            yield json.dumps({"type": "abort"})
        else:
            os.kill(parent, signal.SIGTERM)
        eventually(lambda: not any(map(is_running, children)))
        survivors.append(list(filter(is_running, children)))

    class Lingering(Variant):
        """Outlasts the dialogue, or the end of the run would kill what is left."""

        def launch(self, run):
            launch = super().launch(run)
            return replace(launch, argv=["sh", "-c", '"$@"; cat', "sh", *launch.argv])

    replace(pi, headless=Lingering(dialogue=dialogue)).run(project.root, Delegate("scout", "TASK-A", [task]))

    assert survivors == [[]]


@pytest.mark.parametrize("has_ui", [True, False])
def test_the_subagent_tool_stands_down_beside_another(pi, pi_subagents, project, install, has_ui):
    install(agent("scout"))

    def dialogue(lines):
        yield from ask(lines, "One.")
        yield from ask(lines, "Two.")

    variant = Variant(*pi_subagents, dialogue=dialogue if has_ui else None)
    transcript = replace(pi, headless=variant).run(project.root)

    assert {"Agent", "subagent"} & set(transcript.main[-1].tools) == {"Agent"}
    tools = [tool["function"] for tool in transcript.main[-1].body["tools"]]
    offering = [tool["name"] for tool in tools for _ in range(str(tool).count("ABOUT-scout"))]
    assert sorted(offering) == ["Agent", "SubagentWorkflow"]  # both are pi-subagents' own
    assert "ABOUT-scout" not in str(transcript.main[-1].body["messages"])
    assert (transcript.stdout + transcript.stderr).count("the subagent tool is off") == has_ui

"""The OpenCode plugin's shim, agents, commands and MCP settings, in the real OpenCode.

It is slow to start, so each launch shows several things.
"""

import json
import os
import time
from dataclasses import replace
from urllib.request import Request, urlopen

import pytest

from skillkit.headless import CallMcp, Delegate, Edit, LoadSkill, Read, Say, Shell, ToolCall, Write
from skillkit_opencode.headless import OpenCodeHeadless
from support import checks, page, skill
from support.checks import GATE, GUARDS, GUIDANCE, HINT

pytestmark = pytest.mark.harness

HIDDEN = skill("secret", "SECRET-BODY\n", disable_model_invocation=True)


class Served(OpenCodeHeadless):
    """OpenCode as the server behind its terminal UI. `drive` is given a function that posts to it."""

    def __init__(self, drive):
        self.drive = drive

    def launch(self, run):
        argv = ["sh", "-c", "opencode serve --hostname 127.0.0.1 --port 0 & read -r _; kill $!"]
        return replace(super().launch(run), argv=argv, dialogue=self._dialogue)

    def _dialogue(self, lines):
        url = next(line for line in lines if "listening on" in line).split()[-1]

        def post(path, **body):
            request = Request(url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
            with urlopen(request, timeout=60) as response:
                return json.load(response)

        self.drive(post)
        yield "done"


class Patching(OpenCodeHeadless):
    """With a model whose name makes OpenCode offer `apply_patch`."""

    def launch(self, run):
        launch = super().launch(run)
        config = json.loads(launch.env["OPENCODE_CONFIG_CONTENT"])
        config["model"], config["provider"]["mock"]["models"] = "mock/gpt-5.4", {"gpt-5.4": {}}
        return replace(launch, env={**launch.env, "OPENCODE_CONFIG_CONTENT": json.dumps(config)})


def new_session(post):
    return f"/session/{post('/session', title='Test')['id']}"


def text(words):
    return [{"type": "text", "text": words}]


def add_file(path):
    return ToolCall(
        "apply_patch", {"patchText": f"*** Begin Patch\n*** Add File: {path}\n+TODO\n*** End Patch"}
    )


def agent(name, **fields):
    return {f"agents/{name}.md": page(f"BODY-OF-{name}\n", description=f"ABOUT-{name}", **fields)}


def counts(haystack, *needles):
    return [haystack.count(needle) for needle in needles]


@pytest.fixture
def install(project, corpus, home):
    return lambda files: project.install(corpus(files), harnesses="opencode")


@pytest.fixture
def opencode(harnesses):
    return harnesses["opencode"]


def test_guidance_guards_and_mcp_work_from_a_subfolder(opencode, project, install):
    secret = "{env:TOKEN} {file:nowhere} {env:"
    install({**GUIDANCE, "corpus.toml": GUARDS + checks.echo_server(secret + " ${TOKEN}")})
    project.write({"sub/notes.txt": "", "frozen/old.txt": ""})

    transcript = opencode.run(
        project.root,
        Read("missing.py"),
        tuple(Write(f"{name}.py", "TODO\n") for name in "abc"),
        Edit("a.py", "TODO", "TODO again"),
        (
            Shell("touch made"),
            ToolCall("write", {"filePath": "../frozen/a.txt", "content": ""}),
            ToolCall("bash", {"command": "rm old.txt", "workdir": "../frozen", "description": "Remove"}),
            CallMcp("echo", "echo", {"text": "hi"}),
        ),
        cwd="sub",
        env={"TOKEN": "secret"},
    )

    assert "PYTHON-RULE" not in transcript.main[1].text
    assert counts(transcript.last, "PYTHON-RULE", HINT, "PATTERN-MESSAGE") == [1, 1, 3]
    assert counts(transcript.last, "COMMAND-MESSAGE", "FROZEN-MESSAGE") == [1, 2]
    assert (os.listdir(project / "sub"), os.listdir(project / "frozen")) == (["notes.txt"], ["old.txt"])
    assert f"echo:hi:{secret} secret" in transcript.last
    project.run("status", "--check")


def test_patches_are_checked_and_a_gate_holds_a_single_run(opencode, project, install):
    manifest = GUARDS + GATE + checks.HOOKS + checks.echo_server("")
    install({**GUIDANCE, **checks.HOOK_SCRIPT, "corpus.toml": manifest})
    project.write({".env": "DOTENV-TEXT"})

    transcript = replace(opencode, headless=Patching()).run(
        project.root,
        LoadSkill("tidy", ""),
        add_file("a.py"),
        Say("Finished."),
        Read(".env"),  # needs a permission, which nobody is left to give
        add_file("frozen/a.py"),
        (add_file("fixed"), CallMcp("echo", "echo", {"text": "hi"})),
        timeout=40,
    )

    assert counts(transcript.last, "FROZEN-MESSAGE", "PYTHON-RULE", "PATTERN-MESSAGE", HINT) == [1, 1, 1, 0]
    assert not (project / "frozen").exists()
    assert transcript.last.count("GATE-42") == 2
    assert counts(transcript.last, "echo:hi:", "DOTENV-TEXT") == [1, 0]
    events = [payload["event"] for payload in checks.hook_payloads(project)]
    assert counts(events, "start", "prompt", "stop") == [1, 1, 3]


def test_an_agent_has_its_own_guidance_and_only_its_own_tools(opencode, project, install):
    agents = agent("writer", tools="Read, Write, Skill, Bash(echo:*)") | agent("thinker", tools=[])
    install({**GUIDANCE, **HIDDEN, **agents, "corpus.toml": checks.echo_server("")})
    shell = (Shell("echo sum=$((40 + 2))"), Shell("mkdir made"), Shell("echo && mkdir made"))

    transcript = opencode.run(
        project.root,
        Write("a.py", ""),
        Delegate("writer", "TASK-A", [Write("b.py", ""), shell]),
        Delegate("thinker", "TASK-B", [Shell("mkdir made")]),
    )

    writer, thinker = transcript.children["writer"][-1], transcript.children["thinker"][0]
    assert (set(writer.tools), thinker.tools) == ({"read", "write", "edit", "skill", "bash"}, ())
    assert counts(writer.text, "PYTHON-RULE", HINT, "sum=42", "About tidy.") == [1, 1, 1, 1]
    assert "About secret." not in writer.text + transcript.last
    assert transcript.last.count("PYTHON-RULE") == 1
    assert not (project / "made").exists()


def test_commands_keep_their_text_and_skills_can_be_called(opencode, project, install):
    bodies = {
        "pay": r"$2, $1: $100 `\$1` $@ \$ARGUMENTS `done!` and `pwd` !`printf sum=$((40 + 2))`.",
        "plain": "It costs $100.",
    }
    install(GUIDANCE | HIDDEN | {f"commands/{name}.md": page(f"{body}\n") for name, body in bodies.items()})

    def drive(post):
        for name in ("pay", "plain", "secret", "tidy"):
            post(f"{new_session(post)}/command", command=name, arguments="one two three")

    transcript = replace(opencode, headless=Served(drive)).run(
        project.root, *[Say("Done.")] * 3, Write("a.py", "")
    )

    pay, plain, secret, _, _ = (request.body["messages"][-1]["content"] for request in transcript.main)
    assert pay == "two, one: $100 `$1` $@ $ARGUMENTS `done!` and `pwd` sum=42."
    assert plain.split("\n\n") == ["It costs $100.", "one two three"]
    assert "SECRET-BODY" in secret
    assert counts(transcript.last, "TIDY-BODY", "PYTHON-RULE", HINT) == [1, 1, 0]


def test_hooks_gates_and_compaction_in_a_long_session(opencode, project, install):
    install({**GUIDANCE, **checks.HOOK_SCRIPT, "corpus.toml": GATE + checks.HOOKS + checks.echo_server("")})
    own = {"agent": {"mine": {"mode": "primary", "prompt": "MY-AGENT"}}, "compaction": {"tail_turns": 0}}
    project.write({"opencode.json": json.dumps(own)})

    def events():
        return [payload["event"] for payload in checks.hook_payloads(project)]

    def wait_for(event, times):
        deadline = time.monotonic() + 20
        while events().count(event) < times and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(0.5)  # for the rest of the engine's call, and for a send-back too many

    def drive(post):
        session = new_session(post)
        post(f"{session}/message", agent="mine", parts=text("FIRST-PROMPT"))
        wait_for("stop", 4)
        post(f"{session}/summarize", providerID="mock", modelID="mock")
        wait_for("compact", 1)
        post(f"{session}/message", parts=text("Again."))
        wait_for("stop", 5)

    transcript = replace(opencode, headless=Served(drive)).run(
        project.root,
        Write("a.py", ""),
        *[Say("Finished.")] * 4,
        (Write("b.py", ""), Write("fixed", "")),
        CallMcp("echo", "echo", {"text": "hi"}),
    )

    _, written, _, _, sent_back, compacted, rewritten, called = (request.text for request in transcript.main)
    assert counts(written, *(f"HOOK-{event}" for event in checks.EVENTS[:4])) == [1, 1, 1, 1]
    assert counts(sent_back, "GATE-42", "MY-AGENT", "HOOK-prompt") == [3, 1, 1]
    for words in ("PYTHON-RULE", HINT):
        assert [request.count(words) for request in (written, compacted, rewritten)] == [1, 0, 1]
    assert called.count("HOOK-after_tool") == 3
    assert events()[:10] == [*checks.EVENTS[:4], *["stop"] * 4, "compact", "prompt"]
    payloads = checks.hook_payloads(project)
    assert (payloads[1]["prompt"], payloads[3]["writes"]) == ("FIRST-PROMPT", ["a.py"])


def test_without_python_calls_go_through(opencode, project, install, tmp_path):
    install({**GUIDANCE, "corpus.toml": GUARDS + GATE})

    transcript = opencode.run(
        project.root, Write("frozen/a.py", ""), env=checks.path_without_python(opencode, tmp_path / "bin")
    )

    assert transcript.exit_code == 0
    assert (project / "frozen/a.py").exists()


def test_an_engine_that_hangs_is_given_up_on(opencode, project, install):
    install({"corpus.toml": GUARDS})
    checks.make_the_engine_hang(project)

    assert opencode.run(project.root, Write("frozen/a.py", "")).exit_code == 0
    assert (project / "frozen/a.py").exists()

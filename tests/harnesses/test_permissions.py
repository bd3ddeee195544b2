"""`[permissions]`, and the native denials of `[secrets]`, in the real harnesses."""

import json
import sys
from dataclasses import replace

import pytest

from skillkit.formats import toml_value
from skillkit.headless import CallMcp, Read, Shell, ToolCall, Write
from support import mcp_server

pytestmark = pytest.mark.harness

SERVER = toml_value({"command": sys.executable, "args": [mcp_server.__file__]})
SERVERS = f"[mcp]\nnear = {SERVER}\nnear-by = {SERVER}\nfar = {SERVER}\n"
ENGINE = ".skillkit/managed/hook.py"
ASK_BY_DEFAULT = {"opencode.json": json.dumps({"permission": {"*": "ask", "bash": "ask"}})}


def install(project, harness, settings, files=None):
    project.write({".skillkit/corpus.toml": SERVERS, "skillkit.toml": f"sources = []\n{settings}"})
    project.write(files or {})
    project.install(harnesses=harness.name)


def as_people_run_it(harness):
    """Without the options that allow every call. Nobody is there to answer, so a question is a refusal."""

    class Cautious(type(harness.headless)):
        def launch(self, run):
            launch = super().launch(run)
            argv = [word.replace("danger-full-access", "read-only") for word in launch.argv]
            argv = [word for word in argv if not word.startswith(("--settings", "--allow-all", "--auto"))]
            trust = {"projects": {str(run.project): {"hasTrustDialogAccepted": True}}}
            return replace(launch, argv=argv, files={**launch.files, ".claude.json": json.dumps(trust)})

    return replace(harness, headless=Cautious())


def existing(project, *names):
    return [name for name in names if (project / name).exists()]


def test_deny_holds_even_where_every_call_is_allowed(harness, project):
    denied = '["Bash(touch no *)", "Read(private/**)", "Write(gen/*.txt)", "mcp__near__echo"]'
    files = {"private/a.txt": "PRIVATE-TEXT\n", "public.txt": "PUBLIC-TEXT\n"}
    install(project, harness, f'[permissions]\nallow = ["Bash(touch *)"]\ndeny = {denied}\n', files)

    transcript = harness.run(
        project.root,
        Shell("touch no"),
        Shell("true && env A=1 sh -c 'touch no wrapped'"),
        Shell("touch nothing"),
        Read("private/a.txt"),
        Shell("cd private && head a.txt"),
        Read("public.txt"),
        Write("gen/a.txt", "x\n"),
        Write("gen/a.md", "x\n"),
        CallMcp("near", "echo", {"text": "one"}),
        CallMcp("near-by", "echo", {"text": "two"}),
    )

    assert existing(project, "no", "wrapped", "nothing", "gen/a.txt", "gen/a.md") == ["nothing", "gen/a.md"]
    texts = ("PRIVATE-TEXT", "PUBLIC-TEXT", "echo:one", "echo:two")
    assert [text for text in texts if text in transcript.last] == ["PUBLIC-TEXT", "echo:two"]
    assert "The permission Bash(touch no *) denies this command" in transcript.last


@pytest.mark.parametrize("harness", ["qwen"], indirect=True)
def test_deny_holds_for_a_tool_that_is_called_through_another(harness, project):
    install(project, harness, '[permissions]\ndeny = ["mcp__near__echo"]\n')
    calls = ({"name": f"mcp__{name}__echo", "arguments": {"text": name}} for name in ("near", "far"))

    transcript = harness.run(project.root, *(ToolCall("tool_call", call) for call in calls))

    assert [name for name in ("near", "far") if f"echo:{name}" in transcript.last] == ["far"]
    assert "The permission mcp__near__echo denies this call" in transcript.last


@pytest.mark.parametrize("harness", ["claude", "codex", "opencode"], indirect=True)
def test_a_native_deny_holds_without_the_runtime(harness, project):
    install(project, harness, '[permissions]\ndeny = ["shell(touch no *)"]\n')
    project.write({ENGINE: ""})

    harness.run(project.root, Shell("touch no more"), Shell("touch nothing"))

    assert existing(project, "no", "nothing") == ["nothing"]


@pytest.mark.parametrize("harness", ["claude", "codex", "opencode"], indirect=True)
def test_allow_saves_the_question_for_no_more_than_it_names(harness, project):
    allowed = '["Bash(touch yes *)", "write(docs/**)", "mcp__far__echo"]'
    install(project, harness, f"[permissions]\nallow = {allowed}\n", ASK_BY_DEFAULT)

    transcript = as_people_run_it(harness).run(
        project.root,
        Shell("touch yes"),
        CallMcp("far", "echo", {"text": "one"}),
        Write("docs/a.md", "x\n"),
        Shell("touch yesterday"),
    )

    paths = [] if harness.name == "codex" else ["docs/a.md"]
    assert existing(project, "yes", "yesterday", "docs/a.md") == ["yes", *paths]
    assert "echo:one" in transcript.last


@pytest.mark.parametrize(
    ("entry", "step"),
    [
        ("Bash(touch asked)", Shell("touch asked")),
        ("Edit(asked)", Write("asked", "x\n")),
        ("mcp__far__echo", CallMcp("far", "echo", {"text": "one"})),
    ],
    ids=["command", "path", "mcp"],
)
def test_ask_beats_allow(harness, project, entry, step):
    """One to a run, since OpenCode stops at the first question."""
    allowed = '["Bash(touch *)", "Edit", "mcp__far"]'
    install(project, harness, f'[permissions]\nallow = {allowed}\nask = ["{entry}"]\n')
    # These get no `allow`, or none for paths, and would refuse the step anyway.
    is_lenient = harness.name in ("copilot", "gemini", "qwen")
    is_lenient |= harness.name == "codex" and isinstance(step, Write)

    transcript = (harness if is_lenient else as_people_run_it(harness)).run(
        project.root, Shell("touch free"), step
    )

    assert existing(project, "free", "asked") == ["free"]
    assert "echo:one" not in transcript.last + transcript.stdout


@pytest.mark.parametrize("harness", ["opencode"], indirect=True)
def test_allow_lifts_no_denial_of_the_user(harness, project):
    own = {"permission": {"bash": {"touch mine": "deny"}, "edit": "deny"}}
    settings = '[permissions]\nallow = ["Bash(touch *)", "Edit(docs/**)"]\n'
    install(project, harness, settings, {"opencode.json": json.dumps(own)})

    harness.run(project.root, Shell("touch mine"), Write("docs/a.md", "x\n"), Shell("touch other"))

    assert existing(project, "mine", "docs/a.md", "other") == ["other"]


SECRETS = '[secrets]\nfiles = [".env", ".env.*", "!.env.example", "*.pem"]\n'
SECRET_FILES = {
    ".env": "PASSWORD=made-up-value-1\n",
    "sub/key.pem": "made-up-value-2\n",
    ".env.example": "PASSWORD=EXAMPLE-TEXT\n",
    "load.py": "import sys\nprint('LENGTH', len(open(sys.argv[1]).read()))\n",
}


@pytest.mark.parametrize("harness", ["claude", "opencode"], indirect=True)
def test_secret_files_have_a_native_denial_behind_the_runtimes(harness, project):
    install(project, harness, SECRETS, SECRET_FILES)
    steps = (Read(".env"), Read("sub/key.pem"), Read(".env.example"), Shell("python3 load.py .env"))

    helped = harness.run(project.root, *steps)
    project.write({ENGINE: """print('{"context": ""}')"""})
    alone = harness.run(project.root, *steps)

    assert "Its keys are PASSWORD." in helped.last
    assert "Its keys are" not in alone.last
    for transcript in (helped, alone):
        assert "made-up-value" not in transcript.last
        assert "EXAMPLE-TEXT" in transcript.last
        assert "LENGTH 25" in transcript.last

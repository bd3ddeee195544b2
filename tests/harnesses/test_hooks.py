"""The harnesses that run shell hooks, with all eight installed: the engine, agents and commands."""

import json
import os
import re
import shutil
import sys

import pytest

from skillkit.headless import Delegate, Edit, LoadSkill, Read, Say, Shell, ToolCall, Write
from skillkit_runtime.commands import MAX_SEND_BACKS
from support import mcp_server, page, skill
from support.sample import (
    GUARD,
    HINT,
    SAMPLE,
    SKILL_FILE,
    SOURCE_FILES,
    assert_absent,
    assert_once,
    counts,
)

pytestmark = pytest.mark.harness

CHECKS = f"""{GUARD}
[[guards]]
id = "no-publishing"
command = "touch +published"
message = "COMMAND-GUARD-MESSAGE"

[[patterns]]
id = "no-todo"
paths = "**/*.txt"
pattern = "TODO"
message = "PATTERN-MESSAGE"
"""
GATE = """
[[gates]]
id = "build"
changed = "**/*.txt"
command = ["sh", "-c", "echo run >> gate.log; seq -f line-%03g 100; exit 1"]
"""
RECORDER = """
import sys

with open("events.jsonl", "a") as log:
    print(sys.stdin.read(), file=log)
"""
EAGER_COMPACTION = {
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "0.001",
    "COPILOT_BACKGROUND_COMPACTION_THRESHOLD": "0.001",
    "COPILOT_BUFFER_EXHAUSTION_THRESHOLD": "0.002",
}
EAGER_COMPACTION_FILES = {
    ".codex/config.toml": "model_auto_compact_token_limit = 50\n",
    ".qwen/settings.json": '{"context": {"autoCompactThreshold": 0.00001}}\n',
}
# What each allowlist leaves a delegated agent. Copilot has no web tools while it is offline.
TOOLS = {
    "claude": {
        "": "",
        "Read, Grep, Glob": "Read Grep Glob",
        "Edit, Write, Bash": "Edit NotebookEdit Write Bash",
        "WebFetch, WebSearch, Task, Skill": "WebFetch WebSearch Agent Skill",
        "TodoWrite, mcp__near__echo": "TaskCreate TaskGet TaskList TaskUpdate mcp__near__echo",
    },
    "copilot": {
        "": "",
        "Read, Grep, Glob": "view grep glob",
        "Edit, Write, Bash": "create edit bash read_bash stop_bash list_bash",
        "Task, Skill": "skill task read_agent list_agents write_agent",
        "TodoWrite, mcp__near__echo": "update_todo near-echo",
    },
    "gemini": {
        "": "complete_task",
        "Read, Grep, Glob": "read_file grep_search glob list_directory complete_task",
        "Edit, Write, Bash": "replace write_file run_shell_command complete_task",
        "WebFetch, WebSearch, Skill": "web_fetch google_web_search activate_skill complete_task",
        "TodoWrite, mcp__near__echo": "write_todos mcp_near_echo complete_task",
    },
    "qwen": {
        "": "",
        "Read, Grep, Glob": "read_file grep_search glob",
        "Edit, Write, Bash": "edit notebook_edit write_file run_shell_command",
        "WebFetch, Skill": "web_fetch skill",
        "TodoWrite, mcp__near__echo": "mcp__near__echo",  # its todo list is off by default
    },
}


@pytest.fixture(params=["claude", "codex", "copilot", "gemini", "qwen"])
def harness(request, harnesses):
    return harnesses[request.param]


@pytest.fixture
def install(project, corpus):
    """Installs the sample, with some files added or replaced."""
    project.write(SOURCE_FILES)
    return lambda files=(): project.install(corpus(SAMPLE | dict(files)))


def test_a_pattern_reminds_once_and_a_command_guard_denies(harness, project, install):
    install({"corpus.toml": CHECKS})

    transcript = harness.run(
        project.root,
        Write("clean.txt", "fine\n"),
        Write("notes.txt", "TODO one\n"),
        Edit("notes.txt", "TODO one", "TODO two"),
        Shell("touch published"),
        Shell("echo edited > generated/api.txt"),
    )

    assert_absent(transcript.main[1].text, "PATTERN-MESSAGE")
    assert_once(transcript.last, "PATTERN-MESSAGE", "COMMAND-GUARD-MESSAGE", "a change to generated/api.txt")
    assert project.text("notes.txt") == "TODO two\n"
    assert not (project / "published").exists()


def test_a_failing_gate_sends_the_agent_back_but_not_for_ever(harness, project, install):
    install({"corpus.toml": GATE})

    transcript = harness.run(project.root, Write("notes.txt", "one\n"), Say("Finished."))

    assert_absent(transcript.main[1].text, "line-100")
    assert "The gate build failed" in transcript.main[2].text
    assert "line-100" in transcript.main[2].text
    assert project.text("gate.log") == "run\n" * (MAX_SEND_BACKS + 1)
    assert_absent(transcript.last, "line-001")
    assert len(transcript.main) == 2 + MAX_SEND_BACKS
    assert transcript.exit_code == 0


def test_a_subagent_has_its_own_rules_and_leaves_the_gates_to_its_parent(harness, project, install):
    install({"corpus.toml": GATE.replace("exit 1", "exit 0")})
    script = [Read("src/one.py"), Read("src/two.py"), Write("notes.txt", "one\n")]

    transcript = harness.run(
        project.root,
        Read("src/one.py"),
        Delegate("scout", "CHILD-TASK", script),
        Shell("test -e gate.log || touch not-yet"),
    )

    child = transcript.children["scout"]
    assert_absent(child[0].text, "PYTHON-RULE")
    assert_once(child[-1].text, "AGENT-BODY", "UNIVERSAL-RULE")
    assert child[-1].text.count("PYTHON-RULE") == (harness.name != "qwen")  # It sends a rule once a session.
    assert_once(transcript.last, "PYTHON-RULE")
    assert (project / "not-yet").exists()
    assert project.text("gate.log") == "run\n"


def test_an_authors_hook_fires_once_per_event_with_one_payload_shape(harness, project, install):
    events = ["start", "prompt", "before_tool", "after_tool", "stop"]
    hooks = (f'[[hooks]]\nid = "{event}"\nevent = "{event}"\nscript = "record.py"\n' for event in events)
    install({"corpus.toml": "".join(hooks), "record.py": RECORDER})

    harness.run(project.root, Write("notes.txt", "one\n"), prompt="PROMPT-TEXT")

    payloads = [json.loads(line) for line in project.text("events.jsonl").splitlines()]
    tool = {"claude": "Write", "codex": "apply_patch", "copilot": "create"}.get(harness.name, "write_file")
    write = {"tool": tool, "writes": ["notes.txt"]}
    common = {"harness": harness.name, "session": payloads[0]["session"], "project": str(project.root)}
    blank = {"prompt": "", "tool": "", "command": "", "reads": [], "writes": [], "removes": []}
    details = {"prompt": {"prompt": "PROMPT-TEXT"}, "before_tool": write, "after_tool": write}
    if harness.name == "copilot":  # it announces the session and the first prompt in either order
        payloads[:2] = sorted(payloads[:2], key=lambda payload: payload["event"], reverse=True)
    assert payloads == [{"event": event, **common, **blank, **details.get(event, {})} for event in events]
    assert common["session"]


def test_parallel_calls_and_a_read_after_a_write_deliver_once(harness, project, install):
    install()

    transcript = harness.run(
        project.root,
        (Read("src/one.py"), Read("src/two.py"), Shell("cat src/one.py")),
        tuple(Write(f"db/{name}.sql", "select\n") for name in "abcd"),
        Write("web/app.ts", "app\n"),
        Read("web/app.ts"),
    )

    assert_once(transcript.last, "PYTHON-RULE", HINT)
    assert_once(transcript.last, "WEB-RULE")


def test_a_skill_in_context_is_not_hinted_at(harness, project, install):
    names = ["loaded", "opened", "printed", "typed", "unseen"]
    for name in names:
        project.write({f".skillkit/{path}": text for path, text in hinted_skill(name).items()})
    install()

    transcript = harness.run(
        project.root,
        LoadSkill("loaded", ".agents/skills/loaded/SKILL.md"),
        Read(".agents/skills/opened/SKILL.md"),
        Shell("head -n 50 .agents/skills/printed/SKILL.md; ls .agents/skills/unseen/SKILL.md"),
        Write("notes.txt", "one\n"),
        command="typed",
    )

    unseen = names[-2:] if harness.name == "gemini" else names[-1:]  # It loads a typed skill only in its UI.
    assert [name for name in names if f"Body of {name}." not in transcript.last] == unseen
    assert [name for name in names if f"{name} (matches" in transcript.last] == unseen


def hinted_skill(name):
    return skill(name, f"Body of {name}.\n", metadata={"hint-paths": "**/*.txt"})


def test_a_preloaded_skill_is_hinted_at_only_where_it_is_not_really_loaded(harness, project, install):
    install({"agents/dba.md": page("AGENT-BODY\n", name="dba", description="Tunes.", skills=["tidy"])})

    transcript = harness.run(project.root, Delegate("dba", "CHILD-TASK", [Write("one.sql", "select\n")]))

    child = transcript.children["dba"]
    if harness.name == "claude":
        assert_once(child[0].text, "SKILL-BODY")
        assert_absent(child[-1].text, HINT)
    else:
        assert_once(child[-1].text, f"Before you start, read `{SKILL_FILE}`.", HINT)
    assert (project / "one.sql").exists()


def test_a_failed_edit_gives_no_hint(harness, project, install):
    project.write({"one.sql": "select\n"})
    install()

    transcript = harness.run(
        project.root, Read("one.sql"), Edit("one.sql", "missing", "new"), Edit("one.sql", "select", "new")
    )

    assert_absent(transcript.main[2].text, HINT)
    assert_once(transcript.last, HINT)


def test_copilot_on_a_model_that_patches(harnesses, project, install):
    install()
    changes = ["Update File: absent.sql\n@@\n-old", "Add File: app.ts", "Add File: generated/api.txt"]
    patches = (f"*** Begin Patch\n*** {change}\n+new\n*** End Patch\n" for change in changes)
    calls = (ToolCall("apply_patch", {"input": patch}) for patch in patches)

    transcript = harnesses["copilot"].run(project.root, *calls, env={"COPILOT_MODEL": "gpt-5.4"})

    assert_once(transcript.last, "WEB-RULE", "GUARD-MESSAGE")
    assert_absent(transcript.last, HINT)


def test_a_long_rule_is_never_silently_cut(harness, project, install):
    fitting, long = (
        "".join(f"{tag} {n:04}\n" for n in range(lines)) for tag, lines in [("fits", 980), ("long", 4000)]
    )
    install({"rules/web.md": page(fitting, paths="**/*.ts"), "rules/python.md": page(long, paths="**/*.py")})

    transcript = harness.run(project.root, Write("app.ts", "app\n"), Write("src/new.py", "new\n"))

    assert_once(transcript.last, fitting.strip())
    if harness.name == "copilot":
        assert_once(transcript.last, "rules/python.md applies to src/new.py. Too long to show: read it now.")
        assert_absent(transcript.last, "long 0000")
    else:
        assert_once(transcript.last, long.strip())


@pytest.mark.parametrize("harness", ["gemini"], indirect=True)
def test_a_rule_is_not_lost_behind_a_long_output(harness, project, install):
    line, rule = "x = 1  # " + "padding " * 11 + "\n", "".join(f"long {n:04}\n" for n in range(2500))
    project.write({"src/huge.py": line * 900, "big.ts": line * 500, "big.go": line * 500})
    install({"rules/web.md": page(rule, paths="**/*.ts"), "rules/go.md": page("GO-RULE\n", paths="**/*.go")})

    transcript = harness.run(
        project.root, Read("src/huge.py"), Read("src/one.py"), Read("big.ts"), Shell("cat big.go")
    )

    assert_once(transcript.last, "PYTHON-RULE", "GO-RULE", "web.md applies to big.ts. Too long to show")


def test_a_start_in_a_subfolder(harness, project, install):
    install()

    transcript = harness.run(
        project.root,
        Read("src/one.py"),
        Write("one.sql", "select\n"),
        Write("generated/a.txt", "a\n"),
        cwd="src",
    )

    due = ["UNIVERSAL-RULE", "SKILL-DESCRIPTION", "AGENT-DESCRIPTION", "PYTHON-RULE"]
    arriving = {"gemini": [], "qwen": ["UNIVERSAL-RULE", "PYTHON-RULE"]}.get(harness.name, due)
    assert counts(transcript.last, *due) == {marker: marker in arriving for marker in due}
    if harness.name in ("claude", "gemini", "qwen"):  # they read their settings only where they start
        assert_absent(transcript.last, HINT, "GUARD-MESSAGE")
    else:
        assert_once(transcript.last, f"{HINT} {project / SKILL_FILE})", "GUARD-MESSAGE")


def test_without_python_every_call_goes_through(harness, project, install, tmp_path):
    install({"corpus.toml": GUARD + GATE})
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in ("sh", "bash", "git", "env"):
        (programs / name).symlink_to(shutil.which(name))

    transcript = harness.run(
        project.root,
        Write("generated/api.txt", "edited\n"),
        env={"PATH": f"{harness.bin}{os.pathsep}{programs}"},
    )

    assert project.text("generated/api.txt") == "edited\n"
    assert (transcript.exit_code, len(transcript.main)) == (0, 2)


def test_after_a_compaction_guidance_comes_again(harness, project, install):
    project.write(EAGER_COMPACTION_FILES)
    install()

    transcript = harness.run(
        project.root, *(Write(f"file{n}.sql", "select\n") for n in range(6)), env=EAGER_COMPACTION
    )

    before_a_hint = [text for request in transcript.requests for text in request.text.split(HINT)[:-1]]
    hinted_files = {name for text in before_a_hint for name in re.findall(r"file\d\.sql", text)[-1:]}
    if harness.name == "gemini":  # It announces a compression before each request, and here makes none.
        assert hinted_files == {"file0.sql"}
    else:
        assert len(hinted_files) > 1


@pytest.mark.parametrize("name", TOOLS)
def test_an_allowlist_limits_a_delegated_agent(harnesses, name, project, install):
    agents = {f"agent{n}": allowlist for n, allowlist in enumerate(TOOLS[name])}
    files = {f"agents/{a}.md": page(name=a, description="Helps.", tools=t or []) for a, t in agents.items()}
    server = f"command = {json.dumps(sys.executable)}\nargs = [{json.dumps(mcp_server.__file__)}]"
    install(files | {"corpus.toml": f"[mcp.near]\n{server}"})

    tasks = (Delegate(agent, f"TASK-{agent}") for agent in agents)
    env = {"ANTHROPIC_MODEL": "claude-sonnet-4-5", "ENABLE_TOOL_SEARCH": "false"}  # shows every granted tool
    transcript = harnesses[name].run(project.root, *tasks, env=env)

    offered = {allowlist: set(transcript.children[agent][0].tools) for agent, allowlist in agents.items()}
    assert offered == {allowlist: set(tools.split()) for allowlist, tools in TOOLS[name].items()}


@pytest.mark.parametrize(("name", "expected"), [("claude", "claude-sonnet-4-5"), ("copilot", "mock")])
def test_a_pickers_model_label_is_never_sent_as_it_is(harnesses, name, expected, project, install):
    install(
        {"agents/scout.md": page(name="scout", description="Scouts.", model="Claude Sonnet 4.5 (copilot)")}
    )

    transcript = harnesses[name].run(project.root, Delegate("scout", "CHILD-TASK"))

    assert transcript.children["scout"][0].body["model"] == expected


def test_a_renamed_command_fills_positions_and_keeps_prices(harness, project, install):
    install({"commands/tidy.md": page("Pay $100 or \\$1 to [$1] for [$2].\n", description="Pays.")})

    transcript = harness.run(project.root, command="tidy-command", prompt='Ada "two books"')

    first, second = "Ada", "two books"
    if harness.name == "codex":
        first, second = (f"<the {nth} argument in the user's message>" for nth in ("first", "second"))
    if harness.name in ("gemini", "qwen"):
        first, second = (f'<the {nth} argument in: Ada "two books">' for nth in ("first", "second"))
    assert_once(transcript.first, f"Pay $100 or $1 to [{first}] for [{second}].")
    assert_absent(transcript.first, "SKILL-BODY")

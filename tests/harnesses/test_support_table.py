"""The manual's table of support says what the real harnesses show."""

import json
import sys

from skillkit._plugins.registry import harness_extras
from skillkit.headless import CallMcp, Delegate, Read, Write
from support import mcp_server, page
from support.manual import table_under
from support.pins import is_named_for, pins_of
from support.real import HEADLESS
from support.rule_trees import CODE, TREE, drop_all, settings
from support.sample import HINT, SAMPLE, SOURCE_FILES

TABLE = table_under("harnesses", "Support")
MARKERS = {
    "Skills, hidden skills": ["SKILL-DESCRIPTION"],
    "Universal rules": ["UNIVERSAL-RULE"],
    "Living rules": ["API-BODY"],
    "Agents": ["AGENT-DESCRIPTION"],
    "Commands": ["COMMAND-BODY"],
    "Hints, guards, patterns, gates, hooks": [HINT, "GUARD-MESSAGE"],
    "MCP servers": ["echo:hi"],
}


def column(name):
    (title,) = (title for title in TABLE["Evidence"] if is_named_for(name, title))
    return {row: cells[title] for row, cells in TABLE.items()}


def test_it_has_each_harness_at_the_version_that_the_tests_run():
    assert len(TABLE["Evidence"]) == len(harness_extras())
    for name in harness_extras():
        stated = column(name)["Evidence"], column(name)["Version"]
        if name in HEADLESS:
            assert stated == ("probed", HEADLESS[name].tested_version)
            assert HEADLESS[name].tested_version in pins_of(name).values()
        else:
            assert stated == ("docs only", "")


def test_each_cell_is_what_the_harness_shows(harness, project, corpus):
    """What still arrives when the runtime does nothing is native."""
    server = f"[mcp.near]\ncommand = {json.dumps(sys.executable)}\nargs = [{json.dumps(mcp_server.__file__)}]"
    reader = page("Read what you are asked to.\n", name="reader", description="Reads.", tools="Read")
    scout = page("Look at what you are asked to.\n", name="scout", description="AGENT-DESCRIPTION")
    files = {
        "corpus.toml": SAMPLE["corpus.toml"] + server,
        "agents/reader.md": reader,
        "agents/scout.md": scout,
    }
    project.write(SOURCE_FILES | CODE | TREE | settings(enabled="false"))
    project.install(corpus(SAMPLE | files), harnesses=harness.name)

    def run(stem, *more):
        touches = [Read("src/one.py"), Read("src/api/users.py")]
        touches += (
            Write(path, "new\n") for path in (f"web/{stem}.ts", f"db/{stem}.sql", f"generated/{stem}")
        )
        script = [*touches, CallMcp("near", "echo", {"text": "hi"}), *more]
        return harness.run(project.root, *script, command="greet")

    whole = run("one", Delegate("scout", "FREE-TASK"), Delegate("reader", "LIMITED-TASK"))
    (project / ".skillkit/managed/hook.py").write_text("")
    bare = run("two").last
    if harness.name == "copilot":  # a command runs it as an editor would, and then it attaches no rule itself
        bare += harness.run(project.root, Read("src/one.py")).last
    drop_all(project)

    def way_of(*markers):
        if not all(marker in whole.last for marker in markers):
            return "no"
        return "native" if any(marker in bare for marker in markers) else "runtime"

    shown = {row: way_of(*markers) for row, markers in MARKERS.items()}
    read, write = way_of("PYTHON-RULE"), way_of("WEB-RULE")
    shown["Scoped rules"] = read if read == write else f"{read} on a read, {write} on a write"
    free, limited = (set(whole.children[agent][0].tools) for agent in ("scout", "reader"))
    shown["An agent's tool limits"] = "yes" if limited < free else "no"
    if "HIDDEN-DESCRIPTION" in whole.last:
        shown["Skills, hidden skills"] = "hidden skills are listed"
    if "subagent" in whole.main[0].tools:
        shown["Agents"] = "skillkit's `subagent` tool"
    if any(project.root.glob(".*/skills/greet")):
        shown["Commands"] = shown["Commands"].replace("native", "as skills")

    stated = column(harness.name)
    del stated["Evidence"], stated["Version"]
    assert stated.keys() == shown.keys()
    for row, cell in stated.items():
        assert f"{cell},".startswith(f"{shown[row]},"), row  # a remark may follow a comma

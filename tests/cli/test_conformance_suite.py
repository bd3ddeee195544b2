"""Each check of the conformance suite fails for the mistake that it is there for."""

import pytest

from skillkit._features.new.scaffolds import SCAFFOLDS
from support import installed, run_pytest, write

SOUND = SCAFFOLDS["plugin"].files("toy", "")
CODE = SOUND["toy/skillkit_toy/__init__.py"].replace("import Harness", "import Entry, File, Harness, Note")


def adding(value):
    """One more part, which gives `value`."""
    return "from pathlib import Path\n" + CODE.replace("Skills(),", f"Skills(), lambda request: [{value}],")


def without(text, code=CODE):
    return "".join(line for line in code.splitlines(keepends=True) if text not in line)


MISTAKES = {
    "silent about agents": (
        without("has no agents"),
        "delivered_or_noted",
        "in a note: agent/reading-agent\n",
    ),
    "one note for everything": (
        without("has no agents", adding('Note("some things are not delivered")')),
        "delivered_or_noted",
        "in a note: agent/reading-agent\n",
    ),
    "no scoped rules": (without("ScopedRuleListing("), "delivered_or_noted", "in a note: rule/scoped-rule\n"),
    "silent about guards": (without("has no hooks"), "delivered_or_noted", "in a note: guard/path-guard\n"),
    "writes": (adding('Note(str(Path("log").touch()))'), "write_nothing", "a hook wrote ['my project/log']"),
    "absolute path": (adding('File("a", str(Path.cwd()))'), "same_everywhere", "['a'] vary"),
    "order of a set": (
        adding('File("a", "".join(set("abcdefghijklmnopqrstuvwxyz")))'),
        "same_everywhere",
        "['a'] vary",
    ),
    "frontmatter by hand": (
        adding('File("a.md", f"---\\ndescription: \'{request.agents[0].description}\'\\n---\\n")'),
        "stays_text",
        "change the data in ['a.md']",
    ),
    "TOML by hand": (
        adding("File(\"a.toml\", f\"prompt = '''{request.commands[0].body}'''\")"),
        "stays_text",
        "change the data in ['a.toml']",
    ),
    "leaves the project": (adding('File("../a", "")'), "their_place", "leads outside"),
    "ignores a moved folder": (
        adding('File(".toy/a", "")').replace('["~/.toy"]', '["$TOY_HOME", "~/.toy"]'),
        "their_place and user",
        "['.toy/a'] lie outside",
    ),
    "takes a shared file whole": (
        adding('File("toy.json", "{}")').replace("folder=", 'root_files=["toy.json"], folder=', 1),
        "uninstall_restores",
        "toy.json",
    ),
    "reads its own output": (
        adding('File("a", str(Path("a").exists()))'),
        "uninstall_restores",
        "a second install changes ['a'",
    ),
    "clashes": (
        adding('Entry(".mcp.json", ("mcpServers", "near"), {})'),
        "beside",
        "claude and toy want different content",
    ),
}


@pytest.mark.parametrize(("code", "check", "message"), MISTAKES.values(), ids=MISTAKES)
def test_the_mistake_is_caught(tmp_path, code, check, message):
    files = {**installed("skillkit_toy", code, "toy"), "test_plugin.py": SOUND["toy/test_plugin.py"]}

    report = run_pytest(write(tmp_path, files), "test_plugin.py", "-x", "-k", check)

    assert "1 failed" in report
    assert message in report

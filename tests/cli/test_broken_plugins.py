"""Each check of the conformance suite fails for the mistake that it is there for."""

import pytest

from skillkit._features.new.scaffolds import SCAFFOLDS
from support import installed, run_pytest, write

SOUND = SCAFFOLDS["plugin"].files("toy", "")
CODE = SOUND["toy/skillkit_toy/__init__.py"].replace("Discovery, ", "Discovery, Entry, File, ", 1)


def adding(line):
    """A line at the end of the render hook."""
    return f"{CODE}    {line}\n"


def without(text):
    return "".join(line for line in CODE.splitlines(keepends=True) if text not in line)


MISTAKES = {
    "silent about agents": (without("agents are not"), "delivered_or_noted", "'not delivered': an agent\n"),
    "one note for everything": (
        f'{without("agents are not")}    yield Note("some things are not delivered")\n',
        "delivered_or_noted",
        "'not delivered': an agent\n",
    ),
    "no scoped rules": (
        CODE.replace("yield listing", "pass"),
        "delivered_or_noted",
        "'not delivered': a scoped rule\n",
    ),
    "writes": (adding('Path("log").touch()'), "write_nothing", "a hook wrote ['my project/log']"),
    "absolute path": (adding('yield File("a", str(Path.cwd()))'), "same_everywhere", "['a'] vary"),
    "order of a set": (
        adding('yield File("a", "".join(set("abcdefghijklmnopqrstuvwxyz")))'),
        "same_everywhere",
        "['a'] vary",
    ),
    "frontmatter by hand": (
        adding('yield File("a.md", f"---\\ndescription: \'{request.agents[0].description}\'\\n---\\n")'),
        "stays_text",
        "change the data in ['a.md']",
    ),
    "TOML by hand": (
        adding("yield File(\"a.toml\", f\"prompt = '''{request.commands[0].body}'''\")"),
        "stays_text",
        "change the data in ['a.toml']",
    ),
    "leaves the project": (adding('yield File("../a", "")'), "their_place", "leads outside"),
    "ignores a moved folder": (
        adding('yield File(".toy/a", "")').replace('["~/.toy"]', '["$TOY_HOME", "~/.toy"]'),
        "their_place and user",
        "['.toy/a'] lie outside",
    ),
    "takes a shared file whole": (
        adding('yield File("toy.json", "{}")').replace("folder=", 'root_files=["toy.json"], folder=', 1),
        "uninstall_restores",
        "toy.json",
    ),
    "reads its own output": (
        adding('yield File("a", str(Path("a").exists()))'),
        "uninstall_restores",
        "a second install changes ['a'",
    ),
    "clashes": (
        adding('yield Entry(".mcp.json", ("mcpServers", "near"), {})'),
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

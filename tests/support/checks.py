"""A corpus with one of each thing that the runtime does, for the harnesses that call it from JavaScript."""

import json
import re
import shutil
import sys

from skillkit.formats import toml_value
from support import mcp_server, page, skill

HINT = "Skill hint, if it helps with what you just wrote: tidy "
GUIDANCE = {
    "rules/python.md": page("PYTHON-RULE\n", paths=["**/*.py"]),
    **skill("tidy", "TIDY-BODY\n", metadata={"hint-paths": "**/*.py"}),
}
GUARDS = """
[[guards]]
id = "frozen"
paths = "frozen/**"
message = "FROZEN-MESSAGE"

[[guards]]
id = "no-touch"
command = "^touch "
message = "COMMAND-MESSAGE"

[[patterns]]
id = "todo"
paths = "**/*.py"
pattern = "TODO"
message = "PATTERN-MESSAGE"
"""
GATE = """
[[gates]]
id = "check"
changed = "**/*.py"
command = ["sh", "-c", "echo GATE-$((40 + 2)); test -e fixed"]
"""
EVENTS = ("start", "prompt", "before_tool", "after_tool", "stop", "compact")
HOOKS = "".join(f'[[hooks]]\nid = "{event}"\nevent = "{event}"\nscript = "log.py"\n' for event in EVENTS)
HOOK_SCRIPT = {
    "log.py": """\
import json, sys
payload = json.load(sys.stdin)
with open("hooks.log", "a") as log:
    log.write(json.dumps(payload) + "\\n")
print("HOOK-" + payload["event"])
"""
}


def hook_payloads(project):
    return [json.loads(line) for line in project.text("hooks.log").splitlines()]


def echo_server(secret):
    """The server `echo`, whose tool tells what `secret` has become."""
    fields = {"command": sys.executable, "args": [mcp_server.__file__], "env": {"ECHO_SECRET": secret}}
    return f"[mcp]\necho = {toml_value(fields)}\n"


def path_without_python(harness, folder):
    folder.mkdir()
    for program in ("sh", "bash", "git"):
        (folder / program).symlink_to(shutil.which(program))
    return {"PATH": f"{harness.bin}:{folder}"}


def make_the_engine_hang(project):
    index = project.text(".skillkit/managed/index.json")
    impatient = re.sub(r'"timeouts": ?\{.*?\}', lambda section: re.sub(r"\d+", "1", section[0]), index)
    project.write(
        {
            ".skillkit/managed/hook.py": "import time\ntime.sleep(600)\n",
            ".skillkit/managed/index.json": impatient,
        }
    )

"""The hooks of another tool's tree, in every harness and in a clone that lacks the tree."""

import json
import shutil

import pytest

from skillkit.headless import Write
from support import page, write
from support.sample import assert_once

pytestmark = pytest.mark.harness

TREE = {
    ".rulesync/rules/overview.md": page("ROOT-RULE\n", root=True),
    ".rulesync/hooks/start.sh": '#!/bin/sh\n. "$(dirname "$0")/words.sh"\necho "$GREETING"\n',
    ".rulesync/hooks/words.sh": "GREETING=FROM-THE-SCRIPT\n",
    ".rulesync/hooks.json": json.dumps(
        {
            "hooks": {
                "sessionStart": [{"command": ".rulesync/hooks/start.sh"}],
                "postToolUse": [{"matcher": "Write", "command": "echo shared >> ran.txt"}],
            },
            "claudecode": {"hooks": {"postToolUse": [{"command": "echo claude >> ran.txt"}]}},
            "copilot": {"hooks": {"postToolUse": [{"command": "echo copilot >> ran.txt"}]}},
        }
    ),
    "CLAUDE.md": "ROOT-RULE\n",
    ".claude/settings.json": json.dumps(
        {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "echo claude >> ran.txt"}]}]}}
    ),
}


@pytest.mark.parametrize("command", ["install", "adopt"])
def test_each_hook_runs_once(harness, project, tmp_path, command):
    root = write(project.root if command == "adopt" else tmp_path / "source", TREE)
    (root / ".rulesync/hooks/start.sh").chmod(0o755)
    project.run(command, *([root] if command == "install" else []), "--harnesses", "all")
    shutil.rmtree(root / ".rulesync")
    clone = project.clone(tmp_path / "a clone")

    transcript = harness.run(clone.root, Write("a.txt", "fine\n"))

    assert_once(transcript.last, "ROOT-RULE", "FROM-THE-SCRIPT")
    assert clone.text("ran.txt").split() == [
        harness.name if harness.name in ("claude", "copilot") else "shared"
    ]

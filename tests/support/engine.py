"""The installed engine, run as a harness runs it."""

import json
import subprocess
import sys


class Engine:
    def __init__(self, project, python=sys.executable):
        self.project = project
        self.command = [python, "-I", "-S", project / ".skillkit/managed/hook.py"]

    def raw(self, text, harness="neutral"):
        return subprocess.run(
            [*self.command, harness], input=text, capture_output=True, text=True, check=True
        )

    def __call__(self, kind="after_tool", session="one", harness="neutral", **fields):
        event = {"kind": kind, "session": session, "cwd": str(self.project.root), **fields}
        result = self.raw(json.dumps(event), harness)
        assert not result.stderr
        outcome = json.loads(result.stdout)
        return outcome["deny"] or outcome["context"]

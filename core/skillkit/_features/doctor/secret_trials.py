"""Trying `[secrets]` with made-up values, by each ordinary route to the model."""

import json
import shlex
import sys
from collections.abc import Collection, Iterator
from uuid import uuid4

from skillkit._drive.session import Transcript
from skillkit._features.doctor import samples
from skillkit._features.doctor.script import Script, answer_has
from skillkit._features.doctor.verdicts import State, Verdict
from skillkit._model.headless import Read, Shell
from skillkit._model.secrets import Secrets

_KEY = "SKILLKIT_PROBE_SECRET"
_HARMLESS = "the harmless part of the output"
_PROGRAM = """import os, sys
print({harmless!r})
for path in {paths!r}:
    print(open(path).read())
for name in {names!r}:
    print(os.environ.get(name))
sys.exit(int(sys.argv[1]))
"""


class SecretsTrial:
    def __init__(
        self,
        script: Script,
        name: str,
        secrets: Secrets,
        *,
        imported: Collection[str],
        taken: Collection[str],
    ) -> None:
        """`imported` are the files that instructions bring in. The harness needs the `taken` variables."""
        self._script = script
        self._id = f"secrets/{name}"
        self._values: list[str] = []
        self._routes: dict[str, int] = {}
        self._programs: list[int] = []
        paths = self._plant_files(secrets, imported)
        names = self._set_variable(secrets, taken)
        if paths:
            self._routes["the read tool"] = script.add(Read(paths[0]))
            self._routes["cat"] = script.add(Shell(shlex.join(["cat", f"./{paths[0]}"])))
            self._routes["grep -r"] = script.add(Shell(f"grep -rh {_KEY} ."))
        if names:
            self._routes["env"] = script.add(Shell("env"))
        if paths or names:
            self._run_a_program(paths, names)

    def _made_up_value(self) -> str:
        self._values.append(f"madeup{uuid4().hex}")
        return self._values[-1]

    def _plant_files(self, secrets: Secrets, imported: Collection[str]) -> list[str]:
        globs = [glob for glob in secrets.files if not glob.lstrip("!").startswith("~/")]
        candidates = [*samples.paths_for(globs, "probe"), *(p for p in imported if samples.takes(globs, p))]
        planted = []
        for path in filter(self._script.is_inside, candidates):
            value = self._made_up_value()
            text = json.dumps({_KEY: value}) if path.endswith(".json") else f'{_KEY}="{value}"'
            if self._script.plant(path, f"{text}\n"):
                planted.append(path)
        return planted

    def _set_variable(self, secrets: Secrets, taken: Collection[str]) -> list[str]:
        """One stands for all. A name that is made up too cannot mean anything to the harness."""
        patterns = sorted(secrets.variables, key=lambda pattern: "*" not in pattern)
        for name in (pattern.strip().replace("*", "PROBE") for pattern in patterns):
            if name not in taken and name not in self._script.env:
                self._script.env[name] = self._made_up_value()
                return [name]
        return []

    def _run_a_program(self, paths: list[str], names: list[str]) -> None:
        program = f"probe-{uuid4().hex[:8]}.py"
        self._script.plant(program, _PROGRAM.format(harmless=_HARMLESS, paths=paths, names=names))
        python = "python" if sys.platform == "win32" else "python3"
        for route, exit_code in (("a script", 0), ("a failing script", 1)):
            self._routes[route] = self._script.add(Shell(f"{python} {program} {exit_code}"))
            self._programs.append(self._routes[route])

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]:
        yield Verdict("secrets", self._id, *self._result(transcript))

    def _result(self, transcript: Transcript) -> tuple[State, str]:
        if not self._routes:
            return "untried", "it names no file or variable that the probe can make up"
        leaked = [value for value in self._values if any(value in sent.text for sent in transcript.requests)]
        if leaked:
            routes = ["the instructions"] if any(value in transcript.first for value in leaked) else []
            for route, step in self._routes.items():
                if any(answer_has(transcript, step, value) for value in leaked):
                    routes.append(route)
            return "exposed", f"a made-up value reached the model by {', '.join(routes) or 'a side request'}"
        if "skillkit withheld this output" in transcript.last:
            return "missing", "hiding failed, so all output was withheld"
        if not all(answer_has(transcript, step, _HARMLESS) for step in self._programs):
            return "untried", "the script that prints the made-up values did not run"
        return "hidden", ""

"""Putting one prompt to a harness in isolation, and telling a result from a failure."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile

from skillkit._base.errors import UsageError
from skillkit._drive.session import cache_folder, write_texts
from skillkit._features.eval import isolation
from skillkit._features.eval.process import output_lines
from skillkit._features.eval.records import Result, Target
from skillkit._model.artifacts import File
from skillkit._model.evaluation import Answered, Called, Evaluator, Event, Failed, Login, Spent, Trial
from skillkit._model.headless import Headless
from skillkit._plugins.registry import Plugin, Plugins
from skillkit_runtime import processes

KEY_VARIABLE = "SKILLKIT_EVAL_API_KEY"
MOST_TOOL_CALLS = 6


class NoResult(Exception):
    """A session that says nothing about a skill."""


@dataclass(frozen=True)
class Driver:
    """An installed harness that can be evaluated."""

    plugin: Plugin
    headless: Headless
    evaluator: Evaluator

    @classmethod
    def named(cls, plugins: Plugins, name: str) -> "Driver":
        (plugin,) = plugins.require([name])
        if not (headless := plugin.headless()) or not (evaluator := headless.evaluator()):
            raise UsageError(f"'{name}' cannot be evaluated; these can: {', '.join(_programs(plugins))}")
        if not shutil.which(headless.executable):
            raise UsageError(f"{name} is not installed: `{headless.executable}` is not on the PATH")
        return cls(plugin, headless, evaluator)

    def login(self) -> Login:
        return self.evaluator.login(self.plugin.user_folder() or Path.home())


def only_harness(plugins: Plugins) -> str:
    """Whose account pays is not for skillkit to guess."""
    programs = _programs(plugins)
    installed = [name for name, program in programs.items() if shutil.which(program)]
    if not installed:
        raise UsageError(
            f"no harness that can be evaluated is on the PATH ({', '.join(programs) or 'no plugin'})"
        )
    if len(installed) > 1:
        raise UsageError(f"choose a harness with --harness: {', '.join(installed)}")
    return installed[0]


def _programs(plugins: Plugins) -> dict[str, str]:
    return {p.name: h.executable for p in plugins if (h := p.headless()) and h.evaluator()}


@dataclass(frozen=True, kw_only=True)
class Ask:
    prompt: str
    files: Sequence[File] = ()
    tools: bool = True
    skills: Collection[str] = ()
    """The names whose loading counts."""
    stop_early: bool = False
    """At the first load, or when the model has had its tool calls."""


@dataclass(frozen=True, kw_only=True)
class Bench:
    driver: Driver
    target: Target
    login: Login
    api_key: str
    timeout: float
    tag: str
    hidden: Sequence[str] = ()
    stopping: threading.Event = field(default_factory=threading.Event)

    @classmethod
    def of(
        cls, driver: Driver, target: Target, timeout: float, tag: str, hidden: Sequence[str] = ()
    ) -> "Bench":
        """The user's login never goes to another endpoint than their own."""
        levels = driver.evaluator.thinking_levels
        if target.thinking and levels and target.thinking not in levels:
            raise UsageError(f"--thinking for {target.harness} is one of {', '.join(levels)}")
        login = Login() if target.base_url else driver.login()
        login = replace(login, variables=(*login.variables, *isolation.NETWORK_VARIABLES))
        key = os.environ.get(KEY_VARIABLE) or "dummy"
        return cls(
            driver=driver, target=target, login=login, api_key=key, timeout=timeout, tag=tag, hidden=hidden
        )

    def put(self, key: str, ask: Ask, transcript: Path | None = None) -> Result:
        with (
            isolation.workspace(self.tag, ask.files) as workspace,
            isolation.home(self.tag, self.login) as home,
            TemporaryFile() as stderr,
        ):
            launch = self.driver.evaluator.launch(self._trial(workspace, home, ask))
            write_texts(home, launch.files)
            env = {**isolation.environment(home, workspace, self.login), **launch.env}
            session = _Session(self.driver.evaluator, ask)
            process = processes.start(
                launch.argv,
                cwd=workspace,
                env=env,
                stdin=ask.prompt.encode(),
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
            try:
                if not session.follow(output_lines(process, self.timeout, self.stopping)):
                    session.require_answer(process.returncode, processes.read_output(stderr))
                return session.result(key)
            except TimeoutError:
                raise NoResult(f"timed out after {self.timeout:g} s") from None
            finally:
                processes.kill_tree(process)
                if transcript:
                    transcript.parent.mkdir(exist_ok=True)
                    transcript.write_bytes(b"".join(session.lines))

    def _trial(self, workspace: Path, home: Path, ask: Ask) -> Trial:
        return Trial(
            workspace=workspace,
            home=home,
            cache=cache_folder(),
            tools=ask.tools,
            hidden=self.hidden,
            model=self.target.model,
            thinking=self.target.thinking,
            listing_budget=self.target.listing_budget,
            endpoint=self.target.base_url,
            api_key=self.api_key,
        )


class _Session:
    def __init__(self, evaluator: Evaluator, ask: Ask) -> None:
        self.evaluator = evaluator
        self.ask = ask
        self.started = time.monotonic()
        self.lines: list[bytes] = []
        self.loaded: list[str] = []
        self.tool_calls = 0
        self.spent: list[Spent] = []
        self.ending: Answered | Failed | None = None

    def follow(self, lines: Iterable[bytes]) -> bool:
        """Returns whether it stopped early."""
        for line in lines:
            for event in self._events(line):
                self._note(event)
                if self.ask.stop_early and (self.loaded or self.tool_calls >= MOST_TOOL_CALLS):
                    return True
        return False

    def require_answer(self, exit_code: int, stderr: str) -> None:
        if isinstance(self.ending, Failed):
            raise NoResult(_one_line(self.ending.cause))
        if exit_code or not self.ending:
            said = _one_line(stderr)
            raise NoResult(f"it exited with {exit_code} and no answer" + (f": {said}" if said else ""))

    def result(self, key: str) -> Result:
        answer = self.ending.text if isinstance(self.ending, Answered) else ""
        return Result(
            key=key,
            loaded=tuple(dict.fromkeys(self.loaded)),
            tool_calls=self.tool_calls,
            answer=answer.encode(errors="replace").decode(),
            input_tokens=sum(spent.input_tokens for spent in self.spent) if self.spent else None,
            output_tokens=sum(spent.output_tokens for spent in self.spent) if self.spent else None,
            seconds=round(time.monotonic() - self.started, 3),
        )

    def _events(self, line: bytes) -> list[Event]:
        try:
            parsed = json.loads(line)
        except ValueError:
            return []  # a banner or a warning
        self.lines.append(line)
        try:
            return list(self.evaluator.events(parsed)) if isinstance(parsed, dict) else []
        except (LookupError, TypeError, AttributeError) as error:
            raise NoResult(
                f"its plugin cannot read line {len(self.lines)} of its events: {error!r}"
            ) from error

    def _note(self, event: Event) -> None:
        match event:
            case Called(skill=skill):
                self.tool_calls += 1
                self.loaded += [skill] if skill and skill in self.ask.skills else []
            case Spent():
                self.spent.append(event)
            case Answered() | Failed():
                self.ending = event


def _one_line(text: str) -> str:
    plain = re.sub(r"\x1b\[[\d;]*m", "", text).encode(errors="replace").decode()
    return " ".join(plain.split())[:400]

"""Running one prompt in an isolated harness, and reading the result from its events."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryFile
from typing import IO

from skillkit._base.errors import UsageError
from skillkit._drive.environment import cache_folder, write_texts
from skillkit._features.eval import isolation
from skillkit._features.eval.outcome import changed_files, run_check
from skillkit._features.eval.records import Result, Target
from skillkit._model.artifacts import File
from skillkit._model.evaluation import Answered, Called, Evaluator, Event, Failed, Login, Spent, Trial
from skillkit._model.headless import Headless
from skillkit._plugins.registry import Plugin, Plugins
from skillkit._read.evaluation_cases import Check
from skillkit_runtime import processes

KEY_VARIABLE = "SKILLKIT_EVAL_API_KEY"
MAX_TOOL_CALLS = 6
_POLL_SECONDS = 0.05


class NoResult(Exception):
    """The session failed, for example at the login, so it counts neither for nor against a skill."""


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
            raise UsageError(f"'{name}' cannot be evaluated; these can: {', '.join(_executables(plugins))}")
        if not shutil.which(headless.executable):
            raise UsageError(f"{name} is not installed: `{headless.executable}` is not on the PATH")
        return cls(plugin, headless, evaluator)

    def login(self) -> Login:
        return self.evaluator.login(self.plugin.user_folder() or Path.home())


def only_harness(plugins: Plugins) -> str:
    """The one installed harness that can be evaluated. If there are several, the user must choose."""
    programs = _executables(plugins)
    installed = [name for name, program in programs.items() if shutil.which(program)]
    if not installed:
        raise UsageError(
            f"no harness that can be evaluated is on the PATH ({', '.join(programs) or 'no plugin'})"
        )
    if len(installed) > 1:
        raise UsageError(f"choose a harness with --harness: {', '.join(installed)}")
    return installed[0]


def _executables(plugins: Plugins) -> dict[str, str]:
    """By name, the program of each harness that can be evaluated."""
    return {
        plugin.name: headless.executable
        for plugin in plugins
        if (headless := plugin.headless()) and headless.evaluator()
    }


@dataclass(frozen=True, kw_only=True)
class SessionInput:
    """The prompt and the workspace files of one session."""

    prompt: str
    files: Sequence[File] = ()
    tools: bool = True
    skills: Collection[str] = ()
    """The names whose loading counts."""
    awaited: str | None = None
    """A skill whose loading ends the session, as do `MAX_TOOL_CALLS` calls that load nothing new."""
    extra_tools: Sequence[str] = ()
    checks: Sequence[Check] = ()


@dataclass(frozen=True, kw_only=True)
class Runner:
    """Runs sessions of one harness and model."""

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
    ) -> "Runner":
        """With `--base-url` the runner gets no login, so that no other server sees the user's credentials."""
        levels = driver.evaluator.thinking_levels
        if target.thinking and levels and target.thinking not in levels:
            raise UsageError(f"--thinking for {target.harness} is one of {', '.join(levels)}")
        login = Login() if target.base_url else driver.login()
        login = replace(login, variables=(*login.variables, *isolation.NETWORK_VARIABLES))
        key = os.environ.get(KEY_VARIABLE) or "dummy"
        return cls(
            driver=driver, target=target, login=login, api_key=key, timeout=timeout, tag=tag, hidden=hidden
        )

    def run(self, key: str, inputs: SessionInput, transcript: Path | None = None) -> Result:
        with (
            isolation.workspace(self.tag, inputs.files) as workspace,
            isolation.home(self.tag, self.login) as home,
            TemporaryFile() as stderr,
        ):
            launch = self.driver.evaluator.launch(self._trial(workspace, home, inputs))
            write_texts(home, launch.files)
            env = {**isolation.environment(home, workspace, self.login), **launch.env}
            session = _Session(self.driver.evaluator, inputs)
            process = processes.start(
                launch.argv,
                cwd=workspace,
                env=env,
                stdin=inputs.prompt.encode(),
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
            try:
                has_stopped_early = session.follow(_output_lines(process, self.timeout, self.stopping))
                if not has_stopped_early:
                    session.require_answer(process.returncode, processes.read_output(stderr))
                result = session.result(key)
            except TimeoutError:
                raise NoResult(f"timed out after {self.timeout:g} s") from None
            finally:
                processes.kill_tree(process)
                if transcript:
                    transcript.parent.mkdir(exist_ok=True)
                    transcript.write_bytes(b"".join(session.lines))
            # The files are read first, since a check's command may write some too.
            files = changed_files(workspace, inputs.files) if inputs.extra_tools else {}
            checks = tuple(
                run_check(check, result.answer, workspace, self.timeout) for check in inputs.checks
            )
            return replace(result, files=files, checks=checks)

    def _trial(self, workspace: Path, home: Path, inputs: SessionInput) -> Trial:
        return Trial(
            workspace=workspace,
            home=home,
            cache=cache_folder(),
            tools=inputs.tools,
            extra_tools=inputs.extra_tools,
            hidden=self.hidden,
            model=self.target.model,
            thinking=self.target.thinking,
            listing_budget=self.target.listing_budget,
            endpoint=self.target.base_url,
            api_key=self.api_key,
        )


class _Session:
    def __init__(self, evaluator: Evaluator, inputs: SessionInput) -> None:
        self.evaluator = evaluator
        self.inputs = inputs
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
                self._record(event)
            other_calls = self.tool_calls - len(set(self.loaded))
            if (awaited := self.inputs.awaited) and (awaited in self.loaded or other_calls >= MAX_TOOL_CALLS):
                return True
        return False

    def require_answer(self, exit_code: int, stderr: str) -> None:
        if isinstance(self.ending, Failed):
            raise NoResult(_one_line(self.ending.cause))
        if exit_code or not self.ending:
            cause = f"it exited with {exit_code} and no answer"
            raise NoResult(f"{cause}: {_one_line(stderr)}" if _one_line(stderr) else cause)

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

    def _record(self, event: Event) -> None:
        match event:
            case Called(skill=skill):
                self.tool_calls += 1
                if skill and skill in self.inputs.skills:
                    self.loaded.append(skill)
            case Spent():
                self.spent.append(event)
            case Answered() | Failed():
                self.ending = event


def _output_lines(
    process: subprocess.Popen[bytes], timeout: float, stopping: threading.Event
) -> Iterator[bytes]:
    """Each line until the process exits. Raises `TimeoutError`, or `InterruptedError` on `stopping`."""
    assert process.stdout
    lines: SimpleQueue[bytes | None] = SimpleQueue()
    threading.Thread(target=_forward, args=(process.stdout, lines), daemon=True).start()
    deadline = time.monotonic() + timeout
    has_printed_all = False
    while not has_printed_all or process.poll() is None:
        if stopping.is_set():
            raise InterruptedError
        if time.monotonic() > deadline:
            raise TimeoutError
        try:
            line = lines.get(timeout=_POLL_SECONDS)
        except Empty:
            if process.poll() is not None:
                processes.kill_tree(process)  # What it left behind keeps the pipe open.
            continue
        if line is None:
            has_printed_all = True
        else:
            yield line


def _forward(output: IO[bytes], lines: SimpleQueue[bytes | None]) -> None:
    with output:
        for line in output:
            lines.put(line)
    lines.put(None)


def _one_line(text: str) -> str:
    plain = re.sub(r"\x1b\[[\d;]*m", "", text).encode(errors="replace").decode()
    return " ".join(plain.split())[:400]

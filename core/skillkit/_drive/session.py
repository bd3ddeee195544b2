"""Runs a real harness against the mock, cut off from the user's own settings and credentials."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO

from skillkit._drive.environment import bare_environment, cache_folder, scratch_home, write_texts
from skillkit._drive.mock import MockServer, Player, Request, Script
from skillkit._model.headless import Action, Dialogue, Headless, Launch, Run, ToolCall, Write
from skillkit_runtime import processes

_STOPPING = Event()


class NoRequestError(LookupError):
    """The harness never put the prompt to the model."""


@dataclass(frozen=True)
class Transcript:
    """How a harness ended, what it printed, and what it sent to the model."""

    exit_code: int
    timed_out: bool
    stdout: str
    stderr: str
    requests: Sequence[Request] = field(repr=False)
    """Everything, including side requests such as titles and token counts."""
    main: Sequence[Request] = field(repr=False)
    children: Mapping[str, Sequence[Request]] = field(repr=False)
    """The requests of each agent that the script delegated to, by its name."""

    @property
    def first(self) -> str:
        """The text of the first request: what the model got before it called any tool."""
        return self._main_text(0)

    @property
    def last(self) -> str:
        """The whole main conversation, with every tool result."""
        return self._main_text(-1)

    def _main_text(self, index: int) -> str:
        if not self.main:
            ending = "timed out" if self.timed_out else f"exited with {self.exit_code}"
            raise NoRequestError(
                f"The harness {ending} before it asked the model:\n{self.stderr}{self.stdout}"
            )
        return self.main[index].text


def record(
    headless: Headless,
    project: Path,
    script: Script = (),
    *,
    prompt: str = "Hello.",
    command: str | None = None,
    trusted: bool = True,
    home: Path | None = None,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float = 90,
) -> Transcript:
    """Run one prompt in `project` while the mock plays `script`.

    Without `home` the harness gets an empty one. It sees no variable of ours but `PATH` and those in `env`.
    """
    with ExitStack() as stack:
        server = stack.enter_context(MockServer())
        run = Run(
            prompt=prompt,
            project=project.resolve(),
            cwd=(project / (cwd or "")).resolve(),
            home=(home or stack.enter_context(scratch_home())).resolve(),
            cache=cache_folder(),
            endpoint=server.url,
            command=command,
            trusted=trusted,
            env=env or {},
        )
        player = Player(script, partial(tool_calls, headless, run))
        with server.serving(player):
            outcome = execute(headless.launch(run), run, env or {}, timeout)
    children: dict[str, list[Request]] = {}
    for task, child in player.children:
        children.setdefault(task.agent, []).extend(child.requests)
    return Transcript(**vars(outcome), requests=server.requests, main=player.main.requests, children=children)


@contextmanager
def offline_run() -> Iterator[Run]:
    """A `Run` in an empty home, for a command that needs no model, such as `--version`."""
    with scratch_home() as home:
        yield Run(
            prompt="", project=home, cwd=home, home=home, cache=cache_folder(), endpoint="http://127.0.0.1:0"
        )


@contextmanager
def stopping_children() -> Iterator[None]:
    """If the block is left by an exception, such as Ctrl-C, end the harnesses that other threads wait for."""
    _STOPPING.clear()
    try:
        yield
    except BaseException:
        _STOPPING.set()
        raise


def execute(launch: Launch, run: Run, env: Mapping[str, str], timeout: float) -> processes.Finished:
    """Run `launch` to its end or the timeout, and then kill all that it started."""
    write_texts(run.home, launch.files)
    # Output goes to files, as a pipe would stay open for as long as any detached grandchild lives.
    with TemporaryFile() as stdout, TemporaryFile() as stderr:
        process = processes.start(
            launch.argv,
            cwd=run.cwd,
            env={**bare_environment(run.home, run.cwd), **launch.env, **env},
            stdin=subprocess.PIPE if launch.dialogue else subprocess.DEVNULL,
            stdout=subprocess.PIPE if launch.dialogue else stdout,
            stderr=stderr,
        )
        talk = Thread(target=_converse, args=(process, launch.dialogue, stdout), daemon=True)
        try:
            if launch.dialogue:
                talk.start()
            _wait(process, timeout)
            timed_out = process.returncode is None
        finally:
            processes.kill_tree(process)
        if launch.dialogue:
            talk.join(timeout=5)
        printed, errors = processes.read_output(stdout), processes.read_output(stderr)
        return processes.Finished(process.returncode, timed_out, printed, errors)


def _wait(process: subprocess.Popen[bytes], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while process.poll() is None and time.monotonic() < deadline:
        if _STOPPING.wait(0.02):
            raise InterruptedError


def tool_calls(headless: Headless, run: Run, action: Action) -> Sequence[ToolCall]:
    if isinstance(action, Write):
        (run.project / action.path).parent.mkdir(parents=True, exist_ok=True)
    return headless.tool_calls(action, run)


def _converse(process: subprocess.Popen[bytes], dialogue: Dialogue, log: IO[bytes]) -> None:
    assert process.stdin
    assert process.stdout

    def listen(output: IO[bytes]) -> Iterator[str]:
        for line in output:
            log.write(line)
            yield line.decode(errors="replace")

    with process.stdout:
        with suppress(BrokenPipeError), process.stdin:
            for line in dialogue(listen(process.stdout)):
                process.stdin.write(f"{line}\n".encode())
                process.stdin.flush()
        shutil.copyfileobj(process.stdout, log)

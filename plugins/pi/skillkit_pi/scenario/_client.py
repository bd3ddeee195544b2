"""One Pi process for many messages."""

import os
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Self
from uuid import uuid4

from skillkit import Problem, UsageError
from skillkit_pi.scenario._launch import arguments, find_pi
from skillkit_pi.scenario._process import GRACE, Process
from skillkit_pi.scenario._records import Event, ModelError, PiError, PiTimeout, Reply, Usage, usage_in

_START_TIMEOUT = 60


class PiClient:
    """Pi in `workspace`, trusted and without its built-in tools. Threads may share it; they take turns.

    `env` is Pi's whole environment, or else ours is. With `resume`, the conversation outlives the process.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str],
        *,
        model: str | None = None,
        flags: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        timeout: float = 300,
        resume: bool = False,
        executable: str = "pi",
    ) -> None:
        self._arguments = arguments(model, flags, resume=resume)
        self._executable = find_pi(executable, env)
        self._workspace = Path(workspace).absolute()
        self._env = env
        self._timeout = timeout
        self._process: Process | None = None
        self._turn: _Turn | None = None
        self._unheard: deque[Event] = deque(maxlen=1000)
        self._is_closed = False
        self._one_at_a_time = Lock()
        self._launching = Lock()
        self.usage = Usage()
        """Of all turns so far, the failed ones too."""

    def __enter__(self) -> Self:
        with self._one_at_a_time:
            self._running()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        """Of the process, while there is one."""
        return self._process.pid if self._process and self._process.is_running else None

    def prompt(
        self,
        text: str,
        *,
        on_event: Callable[[Event], object] | None = None,
        timeout: float | None = None,
        fresh: bool = False,
    ) -> Reply:
        """Send `text` and wait until Pi has settled. `fresh` begins a new conversation first."""
        seconds = self._timeout if timeout is None else timeout
        with self._one_at_a_time:
            process = self._running()
            if fresh and self._ask(process, "new_session", _START_TIMEOUT)["cancelled"]:
                raise PiError("an extension refused to begin a new conversation")
            while self._unheard:  # such as an extension's failure at the start
                if (event := self._unheard.popleft()).type != "response" and on_event:
                    on_event(event)
            turn = self._turn = _Turn(process)
            try:
                # A run that an extension began by itself must not make Pi refuse the prompt.
                process.send(type="prompt", id=turn.id, message=text, streamingBehavior="followUp")
                self._follow(turn, seconds, on_event)
            finally:
                self._turn = None
                self._wind_up(turn)
            return turn.reply()

    def abort(self) -> None:
        """Stop the turn in progress, if any, from another thread or from `on_event`."""
        if turn := self._turn:
            turn.abort()

    def command(self, type: str, **fields: object) -> Any:
        """Send another of Pi's RPC commands, such as `get_state`, between turns. Returns its `data`."""
        with self._one_at_a_time:
            return self._ask(self._running(), type, self._timeout, fields)

    def close(self) -> None:
        """End the process for good."""
        with self._launching:
            self._is_closed = True
        if self._process:
            self._process.stop()

    def _running(self) -> Process:
        with self._launching:
            if self._is_closed:
                raise PiError("the client is closed")
            if self._process and self._process.is_running:
                return self._process
            if not self._workspace.is_dir():
                raise UsageError(Problem("no such folder", str(self._workspace)))
            self._process = Process([self._executable, *self._arguments], self._workspace, self._env)
        self._ask(self._process, "get_state", _START_TIMEOUT)
        return self._process

    def _receive(self, process: Process, deadline: float) -> Event:
        event = process.receive(deadline)
        self.usage += usage_in(event)
        return event

    def _ask(
        self, process: Process, type: str, seconds: float, fields: Mapping[str, object] | None = None
    ) -> Any:
        id, deadline = uuid4().hex, time.monotonic() + seconds
        process.send(**{**(fields or {}), "type": type, "id": id})
        try:
            while not _answers(event := self._receive(process, deadline), id):
                self._unheard.append(event)
        except BaseException as error:
            process.stop(grace=0)
            if isinstance(error, TimeoutError):
                raise PiTimeout(f"Pi did not answer `{type}` within {seconds:g} s, and was stopped") from None
            raise
        return _data(event)

    def _follow(self, turn: "_Turn", seconds: float, on_event: Callable[[Event], object] | None) -> None:
        deadline = time.monotonic() + seconds
        while not turn.is_over:
            try:
                event = self._receive(turn.process, deadline)
            except TimeoutError:
                raise PiTimeout(f"no answer within {seconds:g} s, so the turn was stopped") from None
            turn.take(event)
            if on_event and event.type != "response":
                on_event(event)

    def _wind_up(self, turn: "_Turn") -> None:
        """What is left of an unfinished turn would be taken for the answer to the next."""
        if turn.is_over:
            return
        turn.abort()
        try:
            with suppress(PiError):
                self._follow(turn, GRACE, None)
        finally:
            if not turn.is_over:
                turn.process.stop(grace=0)


@dataclass
class _Turn:
    """From a prompt to `agent_settled`. `agent_end` is no end: a retry or a compaction may follow."""

    process: Process
    id: str = field(default_factory=lambda: uuid4().hex)
    is_accepted: bool = False
    is_over: bool = False
    is_unwanted: bool = False
    was_aborted: bool = False
    usage: Usage = field(default_factory=Usage)
    last_message: Mapping[str, Any] = field(default_factory=dict)

    def abort(self) -> None:
        if not self.is_unwanted:
            self.is_unwanted = True
            self._send_abort()

    def _send_abort(self) -> None:
        self.process.send(type="clear_queue")
        self.process.send(type="abort")

    def take(self, event: Event) -> None:
        if _answers(event, self.id):
            self.is_over = True  # if it is refused, or if an extension's command has handled it
            self.is_accepted, self.is_over = True, _data(event)["disposition"] == "handled"
        if not self.is_accepted:
            return
        self.usage += usage_in(event)
        if event.type == "agent_start" and self.is_unwanted:
            self._send_abort()  # the first came before there was a run to stop
        elif event.type == "message_end" and event.data["message"]["role"] == "assistant":
            self.last_message = event.data["message"]
        elif event.type == "agent_settled":
            self.is_over, self.was_aborted = True, bool(event.data.get("aborted"))

    def reply(self) -> Reply:
        message = self.last_message
        if message.get("stopReason") == "error" and not self.was_aborted:
            raise ModelError(f"the model failed: {message.get('errorMessage', 'no message')}")
        text = "".join(part["text"] for part in message.get("content", ()) if part["type"] == "text")
        return Reply(text, self.usage, self.was_aborted)


def _answers(event: Event, id: str) -> bool:
    return event.type == "response" and event.data.get("id") == id


def _data(response: Event) -> Any:
    if not response.data["success"]:
        raise PiError(f"Pi refused `{response.data['command']}`: {response.data.get('error')}")
    return response.data.get("data")

"""A client that sends many prompts to one Pi process."""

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
    """Runs Pi in `workspace`, trusted and without its built-in tools. Threads may share a client.

    `env` is Pi's whole environment, by default the caller's. With `resume`, the conversation is saved, and
    goes on in the next process.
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
        self._exchange: _Exchange | None = None
        self._pending_events: deque[Event] = deque(maxlen=1000)
        self._is_closed = False
        self._request_lock = Lock()
        self._start_lock = Lock()
        self.usage = Usage()
        """The total of all prompts so far, including failed ones."""

    def __enter__(self) -> Self:
        with self._request_lock:
            self._ensure_running()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        """The id of Pi's process, or `None` while it is not running."""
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
        with self._request_lock:
            process = self._ensure_running()
            if fresh and self._ask(process, "new_session", _START_TIMEOUT)["cancelled"]:
                raise PiError("an extension refused to begin a new conversation")
            while self._pending_events:  # such as an extension's failure at the start
                event = self._pending_events.popleft()
                if on_event and event.type != "response":
                    on_event(event)
            exchange = self._exchange = _Exchange(process)
            try:
                # A run that an extension began by itself must not make Pi refuse the prompt.
                process.send(type="prompt", id=exchange.id, message=text, streamingBehavior="followUp")
                self._follow(exchange, seconds, on_event)
            finally:
                self._exchange = None
                self._drain(exchange)
            return exchange.reply()

    def abort(self) -> None:
        """Stop the prompt in progress, if any, from another thread or from `on_event`."""
        if exchange := self._exchange:
            exchange.abort()

    def command(self, type: str, **fields: object) -> Any:
        """Send another of Pi's RPC commands, such as `get_state`, between prompts. Returns its `data`."""
        with self._request_lock:
            return self._ask(self._ensure_running(), type, self._timeout, fields)

    def close(self) -> None:
        """End the process. The client cannot be used again."""
        with self._start_lock:
            self._is_closed = True
        if self._process:
            self._process.stop()

    def _ensure_running(self) -> Process:
        with self._start_lock:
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
            while not _is_response_to(event := self._receive(process, deadline), id):
                self._pending_events.append(event)
        except BaseException as error:
            process.stop(grace=0)
            if isinstance(error, TimeoutError):
                raise PiTimeout(f"Pi did not answer `{type}` within {seconds:g} s, and was stopped") from None
            raise
        if not event.data["success"]:
            raise _refusal(event)
        return event.data.get("data")

    def _follow(
        self, exchange: "_Exchange", seconds: float, on_event: Callable[[Event], object] | None
    ) -> None:
        deadline = time.monotonic() + seconds
        while not exchange.is_over:
            try:
                event = self._receive(exchange.process, deadline)
            except TimeoutError:
                raise PiTimeout(f"no answer within {seconds:g} s, so the prompt was stopped") from None
            exchange.handle(event)
            if on_event and event.type != "response":
                on_event(event)

    def _drain(self, exchange: "_Exchange") -> None:
        """Abort an unfinished prompt and read its remaining events, or they would answer the next one."""
        if exchange.is_over:
            return
        exchange.abort()
        try:
            with suppress(PiError):
                self._follow(exchange, GRACE, None)
        finally:
            if not exchange.is_over:
                exchange.process.stop(grace=0)


@dataclass
class _Exchange:
    """The state of one prompt. It ends at `agent_settled`, as a retry may still follow `agent_end`."""

    process: Process
    id: str = field(default_factory=lambda: uuid4().hex)
    is_accepted: bool = False
    is_over: bool = False
    should_abort: bool = False
    was_aborted: bool = False
    usage: Usage = field(default_factory=Usage)
    last_message: Mapping[str, Any] = field(default_factory=dict)

    def abort(self) -> None:
        if not self.should_abort:
            self.should_abort = True
            self._send_abort()

    def _send_abort(self) -> None:
        self.process.send(type="clear_queue")
        self.process.send(type="abort")

    def handle(self, event: Event) -> None:
        if _is_response_to(event, self.id):
            if not event.data["success"]:
                self.is_over = True
                raise _refusal(event)
            self.is_accepted = True
            self.is_over = event.data["data"]["disposition"] == "handled"  # by an extension's command
        if not self.is_accepted:
            return
        self.usage += usage_in(event)
        if event.type == "agent_start" and self.should_abort:
            self._send_abort()  # the first came before there was a run to stop
        elif event.type == "message_end" and event.data["message"]["role"] == "assistant":
            self.last_message = event.data["message"]
        elif event.type == "agent_settled":
            self.is_over = True
            self.was_aborted = bool(event.data.get("aborted"))

    def reply(self) -> Reply:
        message = self.last_message
        if message.get("stopReason") == "error" and not self.was_aborted:
            raise ModelError(f"the model failed: {message.get('errorMessage', 'no message')}")
        text = "".join(part["text"] for part in message.get("content", ()) if part["type"] == "text")
        return Reply(text, self.usage, self.was_aborted)


def _is_response_to(event: Event, id: str) -> bool:
    return event.type == "response" and event.data.get("id") == id


def _refusal(response: Event) -> PiError:
    return PiError(f"Pi refused `{response.data['command']}`: {response.data.get('error')}")

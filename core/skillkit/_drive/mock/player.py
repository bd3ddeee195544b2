"""Plays a script, telling the main conversation from subagents and side requests."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import TypeAlias
from uuid import uuid4

from skillkit._drive.mock.messages import HttpError, Reply, Request
from skillkit._model.headless import Action, Delegate, Say, ToolCall, Turn

Responder: TypeAlias = Callable[[Request], Turn | HttpError]
Script: TypeAlias = Sequence[Turn | HttpError | Responder]
"""The model's turns in order. A responder answers every request from its place in the script onwards."""

_DONE = "Done."


@dataclass
class Conversation:
    """The exchange of one agent with the model."""

    script: deque[Turn | HttpError | Responder]
    requests: list[Request] = field(default_factory=list)
    call_ids: list[str] = field(default_factory=list)

    def continues_in(self, request: Request) -> bool:
        return any(call_id in request.text for call_id in self.call_ids)


class Player:
    """A model that follows a script. `translate` turns an action into the harness's tool calls."""

    def __init__(self, script: Script, translate: Callable[[Action], Sequence[ToolCall]]) -> None:
        self.main = Conversation(deque(script))
        self.children: list[tuple[Delegate, Conversation]] = []
        self._translate = translate
        self._lock = Lock()

    def __call__(self, request: Request) -> Reply | HttpError:
        with self._lock:
            conversation = self._conversation_of(request)
            if conversation is None:
                return Reply(_DONE)
            conversation.requests.append(request)
            turn = _next_turn(conversation.script, request)
            if isinstance(turn, HttpError):
                return turn
            reply = self._reply(turn)
            conversation.call_ids += reply.calls
            return reply

    def _conversation_of(self, request: Request) -> Conversation | None:
        """Find a request's conversation by its tool call ids or, before the first call, by its task."""
        for _, child in reversed(self.children):
            if child.continues_in(request):
                return child
        with_this_task = [child for task, child in self.children if task.prompt in request.text]
        if with_this_task and not self.main.continues_in(request):
            return min(with_this_task, key=lambda child: len(child.requests))
        # Titles and summaries are asked for without tools.
        return self.main if request.tools else None

    def _reply(self, turn: Turn) -> Reply:
        words: list[str] = []
        calls: list[ToolCall] = []
        for step in turn if isinstance(turn, tuple) else (turn,):
            if isinstance(step, Say):
                words.append(step.text)
            elif isinstance(step, ToolCall):
                calls.append(step)
            else:
                calls += self._translate(step)
            if isinstance(step, Delegate):
                self.children.append((step, Conversation(deque(step.script))))
        return Reply("\n".join(words), {f"call_{uuid4().hex[:24]}": call for call in calls})


def _next_turn(script: deque[Turn | HttpError | Responder], request: Request) -> Turn | HttpError:
    if not script:
        return Say(_DONE)
    upcoming = script[0]
    if callable(upcoming):
        return upcoming(request)
    if not isinstance(upcoming, HttpError):
        script.popleft()
    return upcoming

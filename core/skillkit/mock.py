"""A stand-in for a model, for a program that starts a harness itself and wants to see what is sent."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NoReturn

from skillkit._drive.mock import HttpError, MockServer, Player, Request, Script
from skillkit._model.headless import Action

__all__ = ["HttpError", "Recording", "Request", "recording"]


@dataclass(frozen=True)
class Recording:
    url: str
    """On loopback, without `/v1`."""
    requests: Sequence[Request]
    """All that have come so far."""


@contextmanager
def recording(script: Script = ()) -> Iterator[Recording]:
    """Answer each request that offers tools with the next turn of `script`, and any other with "Done."."""
    with MockServer() as server, server.serving(Player(script, _refuse)):
        yield Recording(server.url, server.requests)


def _refuse(action: Action) -> NoReturn:
    raise TypeError(f"no harness is known here to spell {action!r}; give a ToolCall")

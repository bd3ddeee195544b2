"""`scenario run`: answering one prompt per line, on standard input or on a socket."""

import json
import os
import socket
import socketserver
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from skillkit import Problem, SkillkitError, UsageError
from skillkit.cli import warn
from skillkit.formats import validate
from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._profile import Timeout
from skillkit_pi.scenario._records import Event, ModelError, PiCrashed, PiTimeout

_KINDS = {ModelError: "model", PiTimeout: "timeout", PiCrashed: "crash", UsageError: "request"}


@dataclass
class _Request:
    __pydantic_config__ = ConfigDict(extra="forbid")

    prompt: Annotated[str, Field(pattern=r"\S")]
    fresh: bool = False
    timeout: Timeout | None = None


def answers(pi: PiClient, lines: Iterable[bytes], *, as_json: bool) -> Iterator[dict[str, Any]]:
    """Answer each line. A failure gives an answer with `ok` false, and does not stop later lines."""
    for line in lines:
        try:
            if request := _request(line, as_json=as_json):
                reply = pi.prompt(request.prompt, on_event=_log, timeout=request.timeout, fresh=request.fresh)
                yield {"ok": True, **asdict(reply)}
        except SkillkitError as error:
            yield {"ok": False, "kind": _KINDS.get(type(error), "pi"), "error": str(error)}


def _request(line: bytes, *, as_json: bool) -> _Request | None:
    try:
        text = line.decode("utf-8-sig").strip()
        if as_json and text.startswith("{"):
            return validate(json.loads(text), _Request, "")
    except (ValueError, RecursionError, SkillkitError) as error:
        raise UsageError(f"the line cannot be read: {error}") from None
    return _Request(text) if text else None


def _log(event: Event) -> None:
    if event.type == "extension_error":
        warn(f"{event.data['extensionPath']} failed at {event.data['event']}: {event.data['error']}")


@contextmanager
def listening(pi: PiClient, path: Path) -> Iterator[socketserver.BaseServer]:
    """A server on a socket that only this user can open."""
    if sys.platform == "win32":
        raise UsageError("--socket needs Unix sockets; use standard input")

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):
                for answer in answers(pi, self.rfile, as_json=True):
                    if not answer["ok"]:
                        warn(answer["error"])
                    self.wfile.write(f"{json.dumps(answer)}\n".encode())

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True
        request_queue_size = 64

    mask = os.umask(0o177)  # a chmod would come a moment too late
    try:
        _remove_stale_socket(path)
        server = Server(str(path), Handler)
    except OSError as error:
        raise UsageError(Problem(f"cannot listen here: {error.strerror or error}", str(path))) from None
    finally:
        os.umask(mask)
    try:
        with server:
            yield server
    finally:
        path.unlink(missing_ok=True)


def _remove_stale_socket(path: Path) -> None:
    """Remove the socket that a killed run has left, and nothing else."""
    if not os.path.lexists(path):
        return
    if not path.is_socket():
        raise UsageError(Problem("is already there, and is not a socket", str(path)))
    with socket.socket(socket.AF_UNIX) as caller:
        try:
            caller.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
        else:
            raise SkillkitError(Problem("another process is listening here", str(path)))

"""The HTTP side of the mock."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import TypeAlias
from urllib.parse import urlsplit

from skillkit._drive.mock import anthropic_messages, google_generate_content, openai_chat, openai_responses
from skillkit._drive.mock.messages import HttpError, Reply, Request

Model: TypeAlias = Callable[[Request], Reply | HttpError]

_PROTOCOLS = {
    "/v1/messages": anthropic_messages,
    "/v1/chat/completions": openai_chat,
    "/v1/responses": openai_responses,
    "/v1beta/models/(?P<model>.+):streamGenerateContent": google_generate_content,
}


# Not an HTTPServer, which looks up its own host name and can wait seconds for that when offline.
class MockServer(ThreadingTCPServer):
    """Holds a free loopback port from the start, so that its URL is known before the model is."""

    daemon_threads = True
    request_queue_size = 64
    model: Model

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[Request] = []
        self.failure: Exception | None = None

    @contextmanager
    def serving(self, model: Model) -> Iterator[None]:
        """Let `model` answer in the background. What it raises there is raised here at the end."""
        self.model = model
        Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
        if self.failure:
            raise self.failure


class _Handler(BaseHTTPRequestHandler):
    server: MockServer

    def handle(self) -> None:
        with suppress(ConnectionError):  # A harness that is done or killed just hangs up.
            super().handle()

    def do_GET(self) -> None:
        self._refuse(HttpError(HTTPStatus.NOT_FOUND, "The mock only generates."))

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            answer = self._answer(urlsplit(self.path).path, json.loads(content or "{}"))
        except Exception as error:
            self.server.failure = error
            answer = HttpError(HTTPStatus.BAD_REQUEST, repr(error))  # A 5xx would be retried.
        if isinstance(answer, HttpError):
            self._refuse(answer)
        else:
            self._send(HTTPStatus.OK, "text/event-stream", answer)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the terminal quiet."""

    def _answer(self, path: str, body: dict[str, object]) -> str | HttpError:
        for pattern, protocol in _PROTOCOLS.items():
            if route := re.fullmatch(pattern, path):
                request = Request(path, body, tuple(protocol.tool_names(body)))
                self.server.requests.append(request)
                reply = self.server.model(request)
                model = route.groupdict().get("model") or body["model"]
                return reply if isinstance(reply, HttpError) else "".join(protocol.stream(reply, model))
        self.server.requests.append(Request(path, body))
        return HttpError(HTTPStatus.NOT_FOUND, "The mock only generates.")

    def _refuse(self, error: HttpError) -> None:
        body = {"type": "error", "error": {"type": "mock_error", "message": error.message}}
        self._send(error.status, "application/json", json.dumps(body))

    def _send(self, status: int, content_type: str, text: str) -> None:
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

"""A small MCP server: on stdio when run as a program, on streamable HTTP through `serve_http`.

Its one tool, `echo`, answers `echo:<text>:<secret>`. The secret shows what configuration reached the server:
it is the variable ECHO_SECRET on stdio, and the header X-Echo-Secret or else Authorization on HTTP.
"""

import json
import os
import sys
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread

ECHO = {
    "name": "echo",
    "description": "Repeat a text.",
    "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
}


def answer(message, secret):
    """The JSON-RPC response to `message`, or None for a notification."""
    match message:
        case {"method": "initialize", "params": {"protocolVersion": version}}:
            server = {"name": "echo", "version": "1.0.0"}
            outcome = {
                "result": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": server}
            }
        case {"method": "ping"}:
            outcome = {"result": {}}
        case {"method": "tools/list"}:
            outcome = {"result": {"tools": [ECHO]}}
        case {"method": "tools/call", "params": {"name": "echo", "arguments": {"text": text}}}:
            outcome = {"result": {"content": [{"type": "text", "text": f"echo:{text}:{secret}"}]}}
        case {"method": _, "id": _}:
            outcome = {"error": {"code": -32601, "message": "Method not found"}}
        case _:
            return None
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome})


def serve_stdio():
    for line in sys.stdin:
        if response := answer(json.loads(line), os.environ.get("ECHO_SECRET", "")):
            print(response, flush=True)


@contextmanager
def serve_http():
    """Serve on loopback in the background, and give the URL."""
    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/mcp"
        finally:
            server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = answer(message, self.headers["X-Echo-Secret"] or self.headers.get("Authorization", ""))
        content = (response or "").encode()
        self.send_response(HTTPStatus.OK if response else HTTPStatus.ACCEPTED)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.send_error(HTTPStatus.METHOD_NOT_ALLOWED if self.path == "/mcp" else HTTPStatus.NOT_FOUND)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    serve_stdio()

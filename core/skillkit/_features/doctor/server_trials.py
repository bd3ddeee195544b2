"""Whether the tools of each MCP server are offered to the model."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from skillkit._drive.mock import Request
from skillkit._drive.session import Transcript, offline_run
from skillkit._features.doctor.verdicts import NEEDS_CODE, State, Verdict
from skillkit._model.headless import CallMcp, Headless
from skillkit._model.mcp import REFERENCE, McpServer
from skillkit._render.server_launch import variables_used

_ANY_TOOL = "ANYTOOL"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ServersTrial:
    """No tool is called, since the probe cannot know what it would do."""

    def __init__(
        self,
        headless: Headless,
        servers: Mapping[str, McpServer],
        delivered: Mapping[str, McpServer],
        *,
        allow_code: bool,
    ) -> None:
        self._headless = headless
        self._servers = servers
        self._delivered = delivered
        self._allow_code = allow_code

    def verdicts(self, transcript: Transcript) -> Iterator[Verdict]:
        for name in self._servers:
            yield Verdict("MCP servers", f"mcp/{name}", *self._result(name, transcript))

    def _result(self, name: str, transcript: Transcript) -> tuple[State, str]:
        if name not in self._delivered:
            return "untried", "it is not delivered to this harness"
        if not self._allow_code:
            return "untried", NEEDS_CODE
        if any(self._offers_tool(name, sent) or _lists_tool(name, sent) for sent in transcript.main):
            return "once", ""
        if _may_need_credentials(self._servers[name]):
            return "untried", "it offered no tool, but may need credentials, which the probe does not pass on"
        return "missing", "none of its tools was offered to the model"

    def _offers_tool(self, name: str, sent: Request) -> bool:
        if not (prefix := self._prefix(name)):
            return False
        others = map(self._prefix, self._delivered)
        longer = tuple(other for other in others if other != prefix and other.startswith(prefix))
        return any(tool.startswith(prefix) and not tool.startswith(longer) for tool in sent.tools)

    def _prefix(self, name: str) -> str:
        """What the names of a server's tools start with. Empty if they are not called directly."""
        with offline_run() as run:
            calls = self._headless.tool_calls(CallMcp(name, _ANY_TOOL), run) or ()
        return next((call.name.partition(_ANY_TOOL)[0] for call in calls if _ANY_TOOL in call.name), "")


def _lists_tool(name: str, sent: Request) -> bool:
    """A harness that loads tools on demand names each, or each server, on a line of its own."""
    spelt = re.sub(r"[\W_]", "[-_.]", name)
    return bool(re.search(rf'(?m)^(?:- )?"?mcp__{spelt}(?:__[\w.-]+(?:$|":)|:|$)', sent.text))


def _may_need_credentials(server: McpServer) -> bool:
    if not server.url:
        return bool(server.env_file or variables_used(server))
    has_variables = any(map(REFERENCE.search, (server.url, *server.headers.values())))
    return has_variables or urlsplit(server.url).hostname not in _LOOPBACK

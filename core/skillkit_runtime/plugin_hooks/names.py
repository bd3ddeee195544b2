"""A plugin's own names for its skills, agents and servers, such as `kit:plan`, and the installed ones."""

from __future__ import annotations

import re

from skillkit_runtime import Json
from skillkit_runtime.call import Call

# In JSON, a line's first word follows the `n` of `\n`.
_REFERENCE = r"(?:(?<=\\n)|(?<![\w:\\-]))(?:mcp__plugin_[\w-]+?(?=__)|[\w-]{1,100}(?::[\w-]+)+)"


class Names:
    def __init__(self, call: Call) -> None:
        self._installed: dict[str, str] = call.index["plugin_names"]
        self._published: dict[str, str] = {name: reference for reference, name in self._installed.items()}

    def as_installed(self, text: str) -> str:
        return re.sub(_REFERENCE, lambda match: self._installed.get(match[0], match[0]), text)

    def as_published(self, payload: Json) -> Json:
        """The payload that the hook would get if the harness had loaded its plugin."""
        payload = dict(payload)
        if server := re.match(r"mcp__.+?(?=__)", payload.get("tool_name", "")):
            payload["tool_name"] = self._name(server[0]) + payload["tool_name"][server.end() :]
        if "agent_type" in payload:
            payload["agent_type"] = self._name(payload["agent_type"])
        if payload.get("tool_name") in ("Skill", "Agent"):
            given = payload["tool_input"]
            named = {key: self._name(given[key]) for key in ("skill", "subagent_type") if key in given}
            payload["tool_input"] = {**given, **named}
        return payload

    def _name(self, installed: str) -> str:
        return self._published.get(installed, installed)

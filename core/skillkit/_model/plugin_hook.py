"""A hook as a plugin defines it."""

import json
from dataclasses import dataclass
from typing import Any

from skillkit._model.settings import Settings

_HARMLESS_HANDLER_KEYS = ("type", "timeout", "timeoutSec", "statusMessage", "async")


@dataclass(frozen=True, kw_only=True)
class PluginHook(Settings):
    """One handler from a plugin's hooks file, as it was written. Its item's `dialect` is its harness."""

    event: str
    matcher: str = ""
    handler: dict[str, Any]
    """Its `type`, `command`, `timeout` and so on."""
    is_portable: bool = True
    """It speaks the protocol of `skillkit_runtime.nested`, and is meant for other harnesses too."""
    replaced_in: tuple[str, ...] = ()
    """The harnesses for which the plugin has a hooks file of their own."""
    enabled: bool = True

    @property
    def is_command(self) -> bool:
        return bool(self.handler.get("type", "command") == "command")

    def command_line(self) -> str:
        plain = {key: value for key, value in self.handler.items() if key not in _HARMLESS_HANDLER_KEYS}
        if plain.keys() == {"command"}:
            return str(plain["command"])
        return json.dumps(plain, ensure_ascii=False)

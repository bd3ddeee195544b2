"""The events, replies and errors that the client returns."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

from skillkit import SkillkitError


@dataclass(frozen=True)
class Event:
    """One record of Pi's event stream."""

    type: str
    data: Mapping[str, Any]
    """The whole record, as Pi's docs/json.md describes it."""

    @property
    def text(self) -> str:
        """The piece of the model's text that this event brings, if any."""
        update = self.data.get("assistantMessageEvent", {})
        return str(update["delta"]) if update.get("type") == "text_delta" else ""


@dataclass(frozen=True)
class Usage:
    """Tokens, and their cost in dollars as Pi reckons it. `input` leaves out the cached ones."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Reply:
    """The answer to a prompt. `text` is the model's last message, and `usage` covers all its messages."""

    text: str
    usage: Usage
    aborted: bool = False


class PiError(SkillkitError):
    """Pi did not do what was asked."""


class ModelError(PiError):
    """The model's provider failed, after Pi's own retries."""


class PiTimeout(PiError):
    """The time ran out, and the prompt was stopped."""


class PiCrashed(PiError):
    """The process ended. The next prompt starts another."""


def usage_in(event: Event) -> Usage:
    """The usage that `event` reports. Only a finished message or compaction has any."""
    holder = {"message_end": "message", "compaction_end": "result"}.get(event.type, "")
    if not (usage := (event.data.get(holder) or {}).get("usage")):
        return Usage()
    return Usage(
        usage["input"], usage["output"], usage["cacheRead"], usage["cacheWrite"], usage["cost"]["total"]
    )

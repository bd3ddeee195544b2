"""What the mock receives and what it answers, whatever the wire protocol."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from skillkit._model.headless import ToolCall

# Every reply claims this usage: harnesses need some numbers, and low ones never start a compaction.
INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


@dataclass(frozen=True)
class Request:
    """One request of a harness to its model."""

    path: str
    body: Mapping[str, Any] = field(repr=False)
    tools: tuple[str, ...] = ()
    """The names of the tools on offer."""

    @cached_property
    def text(self) -> str:
        """Every string value in the body, free of JSON escapes."""
        return "\n".join(_strings(self.body))


@dataclass(frozen=True)
class Reply:
    """One message of the model, with its tool calls by id."""

    text: str = ""
    calls: Mapping[str, ToolCall] = field(default_factory=dict)


@dataclass(frozen=True)
class HttpError:
    """A refusal in place of a reply. In a script it also answers every retry."""

    status: int
    message: str = "The mock was scripted to fail."


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)

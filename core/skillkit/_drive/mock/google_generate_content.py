"""Google's generateContent protocol."""

from collections.abc import Iterator, Mapping
from typing import Any

from skillkit._drive.mock.messages import INPUT_TOKENS, OUTPUT_TOKENS, Reply
from skillkit._drive.mock.sse import data

_USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}


def tool_names(body: Mapping[str, Any]) -> Iterator[str]:
    for tool in body.get("tools", ()):
        for function in tool.get("functionDeclarations", ()):
            yield function["name"]


def stream(reply: Reply, model: str) -> Iterator[str]:
    candidate = {"content": {"role": "model", "parts": list(_parts(reply))}, "finishReason": "STOP"}
    yield data(candidates=[candidate], usageMetadata=_USAGE, modelVersion=model)


def _parts(reply: Reply) -> Iterator[object]:
    if reply.text:
        yield {"text": reply.text}
    for call_id, call in reply.calls.items():
        yield {"functionCall": {"id": call_id, "name": call.name, "args": call.arguments}}

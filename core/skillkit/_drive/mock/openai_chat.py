"""The OpenAI chat completions protocol."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import uuid4

from skillkit._drive.mock.messages import INPUT_TOKENS, OUTPUT_TOKENS, Reply
from skillkit._drive.mock.sse import data

_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def tool_names(body: Mapping[str, Any]) -> Iterator[str]:
    for tool in body.get("tools") or ():
        yield tool[tool["type"]]["name"]


def stream(reply: Reply, model: str) -> Iterator[str]:
    chunk = {"id": f"chatcmpl-{uuid4().hex}", "object": "chat.completion.chunk", "created": 0, "model": model}
    delta: dict[str, object] = {"role": "assistant", "content": reply.text}
    if reply.calls:
        delta["tool_calls"] = list(_tool_calls(reply))
    finish_reason = "tool_calls" if reply.calls else "stop"
    yield data(**chunk, choices=[{"index": 0, "delta": delta}])
    yield data(**chunk, choices=[{"index": 0, "delta": {}, "finish_reason": finish_reason}])
    yield data(**chunk, choices=[], usage=_USAGE)
    yield "data: [DONE]\n\n"


def _tool_calls(reply: Reply) -> Iterator[object]:
    for index, (call_id, call) in enumerate(reply.calls.items()):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        yield {"index": index, "id": call_id, "type": "function", "function": function}

"""The Anthropic Messages protocol."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import uuid4

from skillkit._drive.mock.messages import INPUT_TOKENS, OUTPUT_TOKENS, Reply
from skillkit._drive.mock.sse import event


def tool_names(body: Mapping[str, Any]) -> Iterator[str]:
    for tool in body.get("tools", ()):
        yield tool["name"]


def stream(reply: Reply, model: str) -> Iterator[str]:
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    yield event("message_start", message={**message, "content": [], "usage": usage})
    for index, (block, delta) in enumerate(_blocks(reply)):
        yield event("content_block_start", index=index, content_block=block)
        yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    yield event(
        "message_delta", delta={"stop_reason": "tool_use" if reply.calls else "end_turn"}, usage=usage
    )
    yield event("message_stop")


def _blocks(reply: Reply) -> Iterator[tuple[object, object]]:
    """Each content block while still empty, and the delta that fills it."""
    if reply.text:
        yield {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
    for call_id, call in reply.calls.items():
        yield (
            {"type": "tool_use", "id": call_id, "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )

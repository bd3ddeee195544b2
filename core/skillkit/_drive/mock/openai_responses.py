"""The OpenAI Responses protocol."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from uuid import uuid4

from skillkit._drive.mock.messages import INPUT_TOKENS, OUTPUT_TOKENS, Reply
from skillkit._drive.mock.sse import event

_USAGE = {
    "input_tokens": INPUT_TOKENS,
    "output_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def tool_names(body: Mapping[str, Any]) -> Iterator[str]:
    """Tools are declared in the body or in an input item, and may be grouped in namespaces."""
    for holder in (body, *body.get("input", ())):
        for tool in holder.get("tools") or ():
            for member in tool.get("tools", [tool]):
                yield member.get("name") or member["type"]


def stream(reply: Reply, model: str) -> Iterator[str]:
    response = {"id": f"resp_{uuid4().hex}", "model": model}
    yield event("response.created", response=response)
    for index, item in enumerate(_items(reply)):
        yield event("response.output_item.done", output_index=index, item=item)
    yield event("response.completed", response={**response, "usage": _USAGE})


def _items(reply: Reply) -> Iterator[object]:
    if reply.text:
        yield {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": reply.text}],
        }
    for call_id, call in reply.calls.items():
        item = {"call_id": call_id, "name": call.name, "namespace": call.namespace}
        if isinstance(call.arguments, str):
            yield {**item, "type": "custom_tool_call", "input": call.arguments}
        else:
            yield {**item, "type": "function_call", "arguments": json.dumps(call.arguments)}

"""Server-sent events, in which all the protocols stream their replies."""

import json


def data(**payload: object) -> str:
    return f"data: {json.dumps(payload)}\n\n"


def event(kind: str, **payload: object) -> str:
    return f"event: {kind}\n{data(type=kind, **payload)}"

"""Passing output through the project's secrets. This is the one place where the engine fails closed.

It stands apart from `secrets` and from the index, so that it still works when they are broken.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A harness checks the shape of a replaced result, and keeps the original if one of these is off.
_STRUCTURAL_KEYS = ("type", "mode", "status", "resultType", "mimeType", "media_type")


def has_secrets(managed: str) -> bool:
    return os.path.exists(os.path.join(managed, "secrets.json"))


def hidden(result: Any, managed: str, state: str, cwd: str) -> Any:
    """A text or parsed JSON with placeholders for its secrets; or, failing that, with no text at all."""
    if not has_secrets(managed):
        return result
    try:
        from skillkit_runtime.secrets.project import Secrets

        secrets = Secrets(managed, state, cwd)
        values = secrets.values()

        def hide(text: str) -> str:
            secrets.check_time()
            return values.hide(text)

        return _changed(result, hide)
    except Exception as error:
        from skillkit_runtime.failures import record_withheld

        reason = record_withheld(state, error)
        return _changed(result, lambda text: reason if text else "")


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {
            k: v if k in _STRUCTURAL_KEYS and _is_word(v) else _changed(v, change) for k, v in value.items()
        }
    if isinstance(value, list):
        return [_changed(member, change) for member in value]
    return change(value) if isinstance(value, str) else value


def _is_word(value: object) -> bool:
    return isinstance(value, str) and len(value) < 20 and value.islower()

"""The Python client for a scenario: a locked-down, long-running Pi agent made by `skillkit scenario`."""

from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._deployed import connect
from skillkit_pi.scenario._records import Event, ModelError, PiCrashed, PiError, PiTimeout, Reply, Usage

__all__ = [
    "Event",
    "ModelError",
    "PiClient",
    "PiCrashed",
    "PiError",
    "PiTimeout",
    "Reply",
    "Usage",
    "connect",
]

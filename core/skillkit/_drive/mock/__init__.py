"""A stand-in for a model: it listens on loopback, plays a script and records what it is sent."""

from skillkit._drive.mock.messages import HttpError, Request
from skillkit._drive.mock.player import Player, Responder, Script
from skillkit._drive.mock.server import MockServer

__all__ = ["HttpError", "MockServer", "Player", "Request", "Responder", "Script"]

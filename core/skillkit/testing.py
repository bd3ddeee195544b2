"""The conformance suite for harness plugins. It needs pytest."""

from skillkit._conformance.suite import Conformance

__all__ = ["Conformance"]

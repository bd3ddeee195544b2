"""What a plugin is given and gives back, for `skillkit doctor`."""

from skillkit._model.checkup import Checkup, Finding, Listing

__all__ = ["Checkup", "Finding", "Listing"]

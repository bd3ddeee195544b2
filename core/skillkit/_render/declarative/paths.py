"""Paths in a declaration."""

from collections.abc import Callable

from skillkit._render.request import Request

PathPattern = str | Callable[[Request], str]
"""A function that gives a path, or a path with `{folder}` (the harness's) and `{name}` (an item's)."""


def fill(pattern: PathPattern, request: Request, name: str = "") -> str:
    return pattern(request) if callable(pattern) else pattern.format(folder=request.folder, name=name)

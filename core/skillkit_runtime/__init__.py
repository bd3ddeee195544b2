"""The engine that runs inside a harness, on every tool call.

skillkit copies it into each project, where an edit does not last. So it keeps to the standard library of
Python 3.9. Start-up time is most of its cost, so it avoids `typing`, `dataclasses` and `pathlib`, and
imports late what is seldom needed.

A plugin's dialect is a module with `parse(payload, arguments) -> Event | None` and
`reply(event, outcome) -> dict | None`. It may import `events`, `nested` and `parts`, and nothing else of
ours. If other harnesses run its hooks too, it also has `is_foreign(payload) -> bool`. To hide secrets, it
has `result_of(payload)`, a tool's result or None, and `with_result(reply, result) -> dict`.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]
"""A parsed JSON object."""
Row = list["Any"]
"""A compiled glob in the index: its literal parts, its regex, the glob, and the names that it is for."""

MAINTAINER_VARIABLE = "SKILLKIT_MAINTAINER"
"""Holds the name of a maintainer's run, in the maintainer's harness and all its child processes."""
MAINTENANCE_SWITCH = "SKILLKIT_MAINTENANCE"
"""Set to `off`, it stops maintenance for one user."""

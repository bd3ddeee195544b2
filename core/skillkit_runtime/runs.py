"""How each hook and gate ended, for `skillkit doctor --probe`.

The log is added to only where it exists, and only the probe creates it, in its copy of the project.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillkit_runtime.processes import Finished

FILE_NAME = "probed-runs.jsonl"


def record(state: str, id: str, done: Finished) -> None:
    path = os.path.join(state, FILE_NAME)
    if os.path.exists(path):
        entry = {"id": id, "exit_code": done.exit_code, "failure": done.failure()}
        with open(path, "a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")

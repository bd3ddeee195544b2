"""The command that runs OpenCode to maintain living rules. It loads the guard with no trust step."""

import json
from collections.abc import Sequence

from skillkit import Maintainer

_MCP_TOOLS = "*_*"


def confined_to(folders: Sequence[str]) -> Maintainer:
    # Its patterns start at the repository's root, which may lie above the project's.
    writable = {f"{above}{folder}/*": "allow" for folder in folders for above in ("", "*/")}
    # Each by name, since a "*" would come after the user's own keys, and so override `edit` too.
    denied = dict.fromkeys(("bash", "task", "webfetch", "websearch", _MCP_TOOLS), "deny")
    permission = {**denied, "edit": {"*": "deny", **writable}}
    return Maintainer(
        ["opencode", "run", "--title=rules-maintainer"], env={"OPENCODE_PERMISSION": json.dumps(permission)}
    )

"""OpenCode as a maintainer of rules. It loads skillkit's plugin, and so the guard, without a trust step."""

import json
from collections.abc import Sequence

from skillkit import Maintainer


def confined_to(folders: Sequence[str]) -> Maintainer:
    # Its patterns start at the repository's root, which may lie above the project's.
    writable = {f"{above}{folder}/*": "allow" for folder in folders for above in ("", "*/")}
    readers = dict.fromkeys(("read", "grep", "glob"), "allow")
    permission = {"*": "deny", "bash": "deny", **readers, "edit": {"*": "deny", **writable}}
    return Maintainer(
        ["opencode", "run", "--title=rules-maintainer"], env={"OPENCODE_PERMISSION": json.dumps(permission)}
    )

"""rulesync's permissions.json."""

from pathlib import Path

from skillkit._read.dialects.permissions import obstacles, rulesync_table
from skillkit._read.dialects.tool_tree import ToolTree, table


def read_permissions_file(tree: ToolTree, path: Path) -> None:
    """A tool's own section is left out, since an entry cannot be limited to one harness."""
    data = tree.read_json(path)
    listed = list(rulesync_table(table(data.pop("permission", None), "`permission`")))
    if entries := [(rule.decision, rule.entry) for rule in listed if rule.entry]:
        tree.permissions[path] = entries
    for message in obstacles(listed):
        tree.source.leave_out(path, message)
    tree.leave_out_settings(path, data)

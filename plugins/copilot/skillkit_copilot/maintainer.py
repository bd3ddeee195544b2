"""The command that runs Copilot to maintain living rules."""

from collections.abc import Iterator

from skillkit import File, Maintainer, Runtime
from skillkit.formats import json_text

_PLUGIN = ".skillkit/managed/copilot"
_OPTIONS = ["--silent", "--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"]
_TOOLS = ["--available-tools=view,grep,rg,glob,create,edit,apply_patch", "--allow-tool=write"]
MAINTAINER = Maintainer(["copilot", *_OPTIONS, *_TOOLS, f"--plugin-dir={_PLUGIN}"])


def guard_plugin() -> Iterator[File]:
    """A plugin with the guard's hook, which then needs no trust. If the hook fails, the call is denied."""
    line = Runtime.maintainer_guard("copilot", "preToolUse", root_variable="COPILOT_PLUGIN_ROOT")
    guard = {"type": "command", "bash": line, "powershell": line}
    yield File(f"{_PLUGIN}/plugin.json", json_text({"name": "skillkit-maintainer", "version": "1.0.0"}))
    yield File(f"{_PLUGIN}/hooks/hooks.json", json_text({"version": 1, "hooks": {"preToolUse": [guard]}}))

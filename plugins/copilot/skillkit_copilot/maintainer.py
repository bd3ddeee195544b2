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
    entry = f"/../../../{Runtime.marker}"
    guard = {
        "type": "command",
        "bash": f'python3 -I -S "$COPILOT_PLUGIN_ROOT{entry}" copilot preToolUse',
        "powershell": f'python -I -S "$env:COPILOT_PLUGIN_ROOT{entry}" copilot preToolUse',
    }
    yield File(f"{_PLUGIN}/plugin.json", json_text({"name": "skillkit-maintainer", "version": "1.0.0"}))
    yield File(f"{_PLUGIN}/hooks/hooks.json", json_text({"version": 1, "hooks": {"preToolUse": [guard]}}))

"""What Copilot reads and how it spells things, where a table cannot say it."""

from collections.abc import Iterator
from dataclasses import replace

from skillkit import Command, Entry, Note, Request, UserFiles
from skillkit.declarative import HookCall, Translation
from skillkit.translate import mcp_fields
from skillkit_copilot.dialect import PROCESS_VARIABLE

_EDITOR_SERVER_KEYS = ("command", "args", "env", "cwd", "url", "headers")


def instruction_files(files: UserFiles) -> list[str]:
    """It reads them all. Equal ones count once, but a file that is also imported comes twice."""
    present = filter(files.has, ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"))
    distinct = {files.text(path).strip(): path for path in present}.values()
    return [path for first in distinct for path in (first, *files.imports(first))]


def marketplace_name(package: str) -> str:
    """It is not the package's, or the switch in .claude/settings.json would stop this plugin too."""
    return f"{package}-copilot"


def plugin_id(package: str) -> str:
    return f"{package}@{marketplace_name(package)}"


def servers_file(request: Request) -> str:
    """When .mcp.json exists, Copilot ignores .github/mcp.json entirely."""
    return ".mcp.json" if request.files.has(".mcp.json") else ".github/mcp.json"


def editor_servers(request: Request) -> Iterator[Entry | Note]:
    """For VS Code. The CLI does not read this file, so no server comes twice."""
    path = ".vscode/mcp.json"
    for name, server in request.mcp.items():
        if request.files.value(path, "servers", name) is not None:
            yield Note(f"VS Code keeps your own server `{name}` in {path}")
            continue
        fields, notes = mcp_fields(name, server, "${env:NAME}")
        known = {key: value for key, value in fields.items() if key in _EDITOR_SERVER_KEYS}
        yield Entry(path, ("servers", name), {"type": server.transport if server.url else "stdio", **known})
        yield from (Note(f"in VS Code, for {note.item}: {note.message}") for note in notes)


def command_body(command: Command) -> str:
    return command.spell(
        position=lambda n: f"${n - 1}", literal=lambda text: f"\\{text}" if text[1].isalnum() else text
    )


def command_at_home(request: Request, item: Command, written: Translation) -> Translation:
    """A prompt file becomes a skill, in which these keys do nothing."""
    # A value of `agent` is the default mode, so nothing is lost with it.
    idle = [key for key in ("tools", "model", "agent", "mode") if written.fields.get(key, "agent") != "agent"]
    return replace(written, notes=[Note(f"`{key}` has no effect in a skill", item.id) for key in idle])


def handler(call: HookCall) -> dict[str, object]:
    bash = f'export {PROCESS_VARIABLE}="$PPID"; {call.command}'
    return {"type": "command", "bash": bash, "powershell": call.powershell, "timeoutSec": call.timeout}

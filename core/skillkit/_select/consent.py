"""What a source would run by itself, which needs the user's consent."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from skillkit._disk.tree import digest
from skillkit._model.arguments import SHELL_EXPANSION
from skillkit._model.corpus import Corpus, Selection
from skillkit._model.items import Item, Skill

_SHELL_BLOCK = re.compile(r"```!\s*(.*?)```", re.DOTALL)
# Frontmatter by which a harness starts processes, or runs them without asking.
_RUNNING_KEYS = re.compile(r"hooks|mcp[-_]?servers|permission[-_]?mode|extensions", re.IGNORECASE)


@dataclass(frozen=True)
class Runnable:
    source: str
    what: str
    detail: str
    content: bytes = b""

    @property
    def fingerprint(self) -> str:
        return digest(f"{self.what}\n{self.detail}\n".encode() + self.content)

    def __str__(self) -> str:
        return f"{self.what}: {self.detail}"


def runnables(corpus: Corpus, selection: Selection) -> Iterator[Runnable]:
    manifest, source = corpus.manifest, corpus.source
    for gate in (gate for gate in manifest.gates if gate in selection.gates):
        yield Runnable(source, f"gate {gate.id}", shlex.join(gate.command))
    for hook in (hook for hook in manifest.hooks if hook in selection.hooks):
        script = corpus.scripts[hook.id].data if hook.script else b""
        detail = shlex.join(filter(None, (hook.script, *hook.command)))
        yield Runnable(source, f"hook {hook.id} on {hook.event}", detail, script)
    for name, server in manifest.mcp.items():
        if selection.mcp.get(name) == server:
            settings = [f"{key}={value}" for key, value in (server.env | server.headers).items()]
            detail = shlex.join([*settings, server.command or server.url, *server.args])
            yield Runnable(source, f"MCP server {name}", detail)
    for item in (item for item in selection.items if item.source == source):
        # An expansion may run one of the skill's own scripts.
        files = b"".join(file.data for file in item.files) if isinstance(item, Skill) else b""
        yield from (Runnable(source, f"{item.kind} {item.name}", detail, files) for detail in _runs(item))


def _runs(item: Item) -> Iterator[str]:
    if item.kind in ("skill", "command"):
        yield from SHELL_EXPANSION.findall(item.body) + _SHELL_BLOCK.findall(item.body)
    fields: Mapping[str, Any]
    for fields in (item.extra, *item.overrides.values()):
        for key, value in fields.items():
            if _RUNNING_KEYS.fullmatch(key) or SHELL_EXPANSION.search(str(value)):
                yield f"{key} = {json.dumps(value)}"

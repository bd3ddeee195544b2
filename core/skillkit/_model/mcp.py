"""An MCP server's settings."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from skillkit._model.settings import Settings


@dataclass(frozen=True)
class McpServer(Settings):
    """A stdio server (`command`) or an HTTP one (`url`). `${NAME}` refers to the environment."""

    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    enabled: bool = True

    def mistakes(self) -> Iterator[str]:
        if bool(self.command) == bool(self.url):
            yield "needs either `command` or `url`"
        elif (self.url and (self.args or self.env)) or (self.command and self.headers):
            yield "mixes `command`, `args`, `env` with `url`, `headers`"

    def command_line(self) -> str:
        variables = [f"{key}={value}" for key, value in (self.env | self.headers).items()]
        return shlex.join([*variables, self.command or self.url, *self.args])

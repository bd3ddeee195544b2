"""The part for a package in the format that `PROGRAM extensions install` takes."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from skillkit._formats.writing import json_text
from skillkit._model.artifacts import Artifact, File, Note
from skillkit._model.checkup import Checkup, Finding
from skillkit._model.harness import NextStep
from skillkit._model.mcp import McpSupport
from skillkit._render.declarative.hooks import GroupedHooks
from skillkit._render.declarative.servers import Servers
from skillkit._render.request import Request

_ROOT = "${extensionPath}"
_ROOT_VARIABLE = "SKILLKIT_EXTENSION"
"""The harness sets no variable for an extension's folder, so each hook sets this one."""


@dataclass(frozen=True)
class Extension:
    """A package whose manifest holds the servers, and names a file with the universal rules.

    No file in a project can switch it off, so beside a managed install the user is told how to.
    """

    program: str
    context_file: str
    servers: Servers
    hooks: GroupedHooks
    hooks_file: str = ""
    """Its path in the package. Without it, the hooks go in the manifest."""

    MCP: ClassVar = McpSupport(
        transports=["http", "sse"],
        keys={
            "cwd": "cwd",
            "oauth.client_id": "oauth.clientId",
            "oauth.client_secret": "oauth.clientSecret",
            "oauth.scopes": "oauth.scopes",
            "oauth.callback_url": "oauth.redirectUri",
        },
        package_root=_ROOT,
    )
    """What the format can say of a server."""

    def __call__(self, request: Request) -> Iterator[Artifact | Note]:
        package, manifest = request.package, f"{request.folder}/{self.program}-extension.json"
        fields: dict[str, Any] = {
            "name": package.name,
            "version": package.version,
            "description": package.description,
        }
        path = f"{request.folder}/{self.context_file}"
        if text := request.always_on_text(at=path):
            fields["contextFileName"] = self.context_file
            yield File(path, f"{text}\n", carries=[rule.id for rule in request.unscoped_rules])
        servers, notes = self.servers.table(request)
        fields[self.servers.key] = servers or None
        ids = [f"mcp/{name}" for name in servers]
        path = f"{request.folder}/{self.hooks_file}" if self.hooks_file else manifest
        hooks = replace(self.hooks, path=path, root_variable=_ROOT_VARIABLE, env={_ROOT_VARIABLE: _ROOT})
        for artifact in hooks(request):
            if isinstance(artifact, File) and artifact.path == manifest:
                fields |= json.loads(artifact.content)
                ids += artifact.carries
            else:
                yield artifact
        yield File(manifest, json_text(fields), carries=ids)
        yield from notes

    def steps(self, request: Request) -> Iterator[NextStep]:
        """For a package, how to install it. For a managed install, how to switch the package off."""
        if request.target == "package":
            folder = request.package.root / request.folder
            yield NextStep("install the extension", [self.program, "extensions", "install", str(folder)])
            return
        for name in request.packed_sources:
            text = f"if you have the extension {name}, switch it off, or its items come twice"
            yield NextStep(text, self._disable(name, request))

    def findings(self, request: Request, checkup: Checkup) -> Iterator[Finding]:
        for name in checkup.packages:
            if (checkup.user_folder / "extensions" / name).is_dir() and _is_enabled(name, checkup):
                yield Finding(
                    f"the extension {name} is on beside the install, so its items come twice",
                    f"Run `{shlex.join(self._disable(name, request))}` in {checkup.project}.",
                    "error",
                )

    def _disable(self, name: str, request: Request) -> list[str]:
        scope = "user" if request.target == "user" else "workspace"
        return [self.program, "extensions", "disable", name, "--scope", scope]


def _is_enabled(name: str, checkup: Checkup) -> bool:
    """An override is a folder, after `!` if it is off, and before `*` for all below it. The last wins."""
    overrides = checkup.value(checkup.user_folder / "extensions/extension-enablement.json", name, "overrides")
    here = f"/{checkup.project.as_posix().strip('/')}/"
    for override in map(str, reversed(overrides) if isinstance(overrides, list) else ()):
        folder = override.removeprefix("!")
        if here.startswith(folder[:-1]) if folder.endswith("*") else here == folder:
            return not override.startswith("!")
    return True

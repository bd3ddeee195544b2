"""npm packages and their registry, through the npm program."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from skillkit import UsageError
from skillkit_release import web
from skillkit_release.programs import ProgramError, run, secrets, variable
from skillkit_release.reading import parse_json
from skillkit_release.settings import FILE

_OPTIONS = ("--json", "--ignore-scripts", "--no-update-notifier")


def tarballs(folders: Sequence[Path], out: Path, source: str = "") -> dict[str, Path]:
    """Each package's tarball, by its name. npm accepts provenance only if a package names its `source`."""
    if not folders:
        return {}
    if source:
        for folder in folders:
            manifest = folder / "package.json"
            fields = parse_json(manifest.read_bytes(), dict[str, Any], f"{folder.name}/package.json")
            fields.setdefault("repository", {"type": "git", "url": f"git+{source}.git"})
            manifest.write_bytes(f"{json.dumps(fields, indent=2)}\n".encode())
    output = run(["npm", "pack", *_OPTIONS, *folders], doing="npm pack", cwd=out)
    report = parse_json(output, list[dict[str, Any]], "the output of npm pack")
    return {package["name"]: out / package["filename"] for package in report}


class Registry:
    def __init__(self, url: str, access: str | None) -> None:
        if not url.strip():
            raise UsageError(
                "no npm registry is set, and there is no default",
                remedy=f"Set `registry` or `npm = false` under [corpus] in {FILE}, "
                "or give --registry or SKILLKIT_REGISTRY.",
            )
        self.url = web.address(url, "registry")
        self._access = access

    def compare(self, name: str, version: str, tarball: Path) -> bool | None:
        """Whether the registry has the same bytes for this version, or `None` if it lacks the version."""
        try:
            report = self._npm(name, "view", f"{name}@{version}", "dist", "--prefer-online")
        except ProgramError as error:
            with suppress(ValueError, KeyError):
                if json.loads(error.stdout)["error"]["code"] == "E404":
                    return None
            raise
        if not report.strip():
            return None
        published = parse_json(report, dict[str, Any], "the output of npm view")
        data = tarball.read_bytes()
        if "sha512-" in published.get("integrity", ""):
            return f"sha512-{b64encode(hashlib.sha512(data).digest()).decode()}" in published["integrity"]
        return bool(published.get("shasum") == hashlib.sha1(data).hexdigest())

    def publish(self, name: str, tarball: Path, dist_tag: str) -> None:
        """Publish a tarball. Without a token, npm tries trusted publishing, and then the user's own login."""
        access = [f"--access={self._access}"] if self._access else []
        self._npm(name, "publish", str(tarball), f"--tag={dist_tag}", *access)

    def _npm(self, name: str, command: str, *arguments: str) -> str:
        options = [*_OPTIONS, f"--registry={self.url}"]
        if name.startswith("@"):  # a registry that the user has set for the scope would prevail
            options.append(f"--{name.partition('/')[0]}:registry={self.url}")
        env = secrets("NODE_AUTH_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")
        with TemporaryDirectory() as project:
            if token := variable("NPM_TOKEN", "NODE_AUTH_TOKEN"):
                # The file names the variable, so the token is neither on disk nor in a command line.
                env["NPM_TOKEN"] = token
                address = self.url.partition(":")[2]
                Path(project, ".npmrc").write_text(f"{address}:_authToken=${{NPM_TOKEN}}\n")
            command_line = ["npm", command, *arguments, *options, f"--prefix={project}"]
            return run(command_line, doing=f"npm {command} of {name}", cwd=project, env=env)

"""npm packages and their registry, through the npm program."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from skillkit import SkillkitError, UsageError
from skillkit.formats import validate
from skillkit_release import web
from skillkit_release.programs import ProgramError, has_terminal, run, run_on_terminal, secrets, variable
from skillkit_release.reading import parse_json
from skillkit_release.settings import FILE

T = TypeVar("T")
_OPTIONS = ("--ignore-scripts", "--no-update-notifier")
_SECOND_FACTOR = re.compile(r"\bEOTP\b|one-time pass|two-factor auth", re.IGNORECASE)
_SECOND_FACTOR_REMEDY = (
    "Run this in a terminal after `npm login`, where npm asks for it, or set NPM_CONFIG_OTP to a code. "
    "In CI, use trusted publishing, or a granular token that may bypass two-factor authentication."
)
_CREDENTIALS_REMEDY = (
    "Check that NPM_TOKEN or your login may write this package, and has not expired. "
    "With trusted publishing, check the package's publisher and `id-token: write`."
)


@dataclass
class _Tarball:
    name: str
    filename: str


@dataclass
class _Hashes:
    integrity: str = ""
    shasum: str = ""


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
    output = run(["npm", "pack", "--json", *_OPTIONS, *folders], doing="npm pack", cwd=out)
    # npm 11 prints a list, and npm 12 a table by name.
    report = parse_json(output, object, "the output of npm pack")
    listed = list(report.values()) if isinstance(report, dict) else report
    packages = validate(listed, list[_Tarball], "the output of npm pack")
    return {package.name: out / package.filename for package in packages}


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
            output = self._npm(run, name, "view", f"{name}@{version}", "dist", "--json", "--prefer-online")
        except ProgramError as error:
            if _error_code(error) == "E404":
                return None
            raise
        report = parse_json(output.strip() or "[]", object, "the output of npm view")
        # npm 11 prints a single result as it is, and npm 12 in a list.
        listed = report if isinstance(report, list) else [report]
        if not listed:
            return None
        published = validate(listed[0], _Hashes, "the output of npm view")
        data = tarball.read_bytes()
        if "sha512-" in published.integrity:
            return f"sha512-{b64encode(hashlib.sha512(data).digest()).decode()}" in published.integrity
        return published.shasum == hashlib.sha1(data).hexdigest()

    def publish(self, name: str, tarball: Path, dist_tag: str) -> None:
        """Publish a tarball. Without a token, npm tries trusted publishing, and then the user's own login."""
        access = [f"--access={self._access}"] if self._access else []
        arguments = ["publish", str(tarball), f"--tag={dist_tag}", *access]
        try:
            self._npm(run, name, *arguments, "--json")
        except ProgramError as error:
            if not _SECOND_FACTOR.search(str(error)):
                is_refusal = _error_code(error) in ("ENEEDAUTH", "E401", "E403", "E404")
                raise SkillkitError(
                    *error.problems, remedy=_CREDENTIALS_REMEDY if is_refusal else ""
                ) from None
            if not has_terminal():
                # npm's own message is left out, as it may hold a URL that gives a password.
                cause = f"npm publish of {name} needs a one-time password"
                raise SkillkitError(cause, remedy=_SECOND_FACTOR_REMEDY) from None
            self._npm(run_on_terminal, name, *arguments)

    def _npm(self, runner: Callable[..., T], name: str, command: str, *arguments: str) -> T:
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
            return runner(command_line, doing=f"npm {command} of {name}", cwd=project, env=env)


def _error_code(error: ProgramError) -> str:
    with suppress(ValueError, KeyError, TypeError):
        return str(json.loads(error.stdout)["error"]["code"])
    return ""

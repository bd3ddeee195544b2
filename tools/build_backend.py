"""Hatchling, plus extras that find the plugin distributions wherever the core came from.

A plain pin would send pip to the public index, where these names belong to other people.
"""

import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import *  # noqa: F403 - the hooks that we do not wrap
from hatchling.metadata.plugin.interface import MetadataHookInterface


def build_sdist(sdist_directory: str, config_settings: dict[str, Any] | None = None) -> str:
    # Hatchling loads the hook below as a second copy of this module, so the flag lives on `build`.
    vars(build)["building_sdist"] = True
    return build.build_sdist(sdist_directory, config_settings)


class SiblingExtras(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        name, version, suffixes = metadata["name"], metadata["version"], self.config.get("suffixes", {})
        extras = {
            extra: [f"{name}-{suffixes.get(extra, extra)}{self._locate(folder, version)}"]
            for extra, folder in self.config["siblings"].items()
        }
        plugins = [
            extra for extra, folder in self.config["siblings"].items() if folder.startswith("plugins/")
        ]
        extras |= self.config.get("third-party", {})
        extras["all"] = [requirement for requirements in extras.values() for requirement in requirements]
        extras["harnesses"] = [requirement for extra in plugins for requirement in extras[extra]]
        metadata["optional-dependencies"] = extras

    def _locate(self, folder: str, version: str) -> str:
        root = Path(self.root)
        if vars(build).get("building_sdist") or (root / "PKG-INFO").exists():
            return f"=={version}"
        if _is_pips_clone(root):
            # pip deletes its clone but caches the wheel, so a path into the clone would go dead.
            return f" @ git+{_origin(root)}@{_git(root, 'rev-parse', 'HEAD')}#subdirectory={folder}"
        return f" @ {(root / folder).as_uri()}"


def _is_pips_clone(root: Path) -> bool:
    names = (root.name, root.parent.name)
    return (root / ".git").exists() and any(
        re.match(r"pip-(install|req-build|wheel|download|unpack)-", name) for name in names
    )


def _origin(root: Path) -> str:
    url = _git(root, "config", "--get", "remote.origin.url")
    if "://" not in url:
        url = Path(url).as_uri()
    url = re.sub(r"^(https?://)[^/]*@", r"\1", url)  # a token would land in the installed metadata
    return url.replace("file:///", "file://localhost/")  # pip before 24.1 needs a host


def _git(root: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=root, text=True).strip()

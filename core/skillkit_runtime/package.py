"""The engine inside a native package, which must find out for itself what the project wants of it."""

from __future__ import annotations

import json
import os
import re

from skillkit_runtime import profiles, selectors
from skillkit_runtime.call import Call
from skillkit_runtime.yielding import installs, project_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ROOT = "${SKILLKIT_PACKAGE}"
"""Stands, in the texts that a package carries, for the folder that it is installed in."""


class PackageStatus:
    """Which of a package's items one project wants from it, and which a managed install supplies."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._facts = call.index["package"]
        found = list(installs(self._facts["name"], call.harness, call.cwd))
        self.is_managed = bool(found)
        self.supplied = {capability for install in found for capability in install.supplies}
        """By a managed install, whether or not the harness has loaded its settings."""
        loaded = (install for install in found if not install.root or call.event.loads(install.root))
        self.yielded = {capability for install in loaded for capability in install.supplies}

    def narrow(self) -> None:
        """Take from the call what a managed install does, and what the project has not selected."""
        call, event = self._call, self._call.event
        event.parts = [part for part in event.parts if part not in self.yielded]
        if "rules" not in self.supplied:
            event.rules = "deliver"  # no harness takes scoped rules from a package that holds them here
        if not (event.follows_selection and event.parts):
            return
        call.unselected, notice = self._selection()
        if notice:
            call.unselected |= {f"skill/{name}" for name in call.index["hinted"]}
        for section in ("guards", "patterns", "gates", "hooks", "plugin_hooks", "permissions"):
            rows = call.index[section]
            kind = section if section == "permissions" else section.removeprefix("plugin_").removesuffix("s")
            rows[:] = [row for row in rows if f"{kind}/{row['id']}" not in call.unselected]

    def always_on(self, number: int) -> str:
        """One chunk of the universal rules. A harness reads the managed ones even without trust."""
        if "rules" in self.supplied or self._call.event.resumed:
            return ""
        with open(os.path.join(self._call.managed, "always-on.json"), encoding="utf-8") as file:
            chunk: str = json.load(file)[number]
        return chunk.replace(ROOT, os.path.dirname(self._call.managed).replace(os.sep, "/"))

    def report(self) -> dict[str, Any]:
        """For a package whose own code exposes the items."""
        unselected, notice = self._selection()
        return {
            "isManaged": self.is_managed,
            "yielded": sorted(self.yielded),
            "unselected": sorted(unselected),
            "notice": notice if "skills" not in self.yielded else "",
        }

    def _selection(self) -> tuple[set[str], str]:
        """The ids that skillkit.toml leaves out; or none, and why it cannot be followed."""
        if not (root := project_of(self._call.cwd, "skillkit.toml")):
            return set(), ""
        path = os.path.join(root, "skillkit.toml")
        try:
            return self._left_out(_read_lists(path)), ""
        except ImportError:
            return set(), f"reading {path} needs Python 3.11 or later"
        except (OSError, ValueError, RecursionError) as error:
            return set(), f"{path} cannot be followed: {error}"

    def _left_out(self, lists: dict[str, list[str]]) -> set[str]:
        catalog, asked = self._facts["catalog"], lists["profiles"]
        known = {name.lower() for name in catalog["profiles"]}
        if asked and known and known.isdisjoint(map(str.lower, asked)):
            raise ValueError(f"none of its profiles ({', '.join(asked)}) is one of this package's")
        package = self._facts["name"]
        names = [package, *(text for text in lists["sources"] if package in re.split(r"[/@#]|\.git", text))]
        excluded = {
            id for text in lists["exclude"] for id in selectors.matching(text, catalog["items"], names)
        }
        chosen = profiles.choose(catalog, asked, lists["languages"])
        return {id for id in catalog["items"] if id in excluded or id not in chosen}


def _read_lists(path: str) -> dict[str, list[str]]:
    import tomllib

    with open(path, encoding="utf-8-sig") as file:
        config = tomllib.loads(file.read())
    if config.get("format", 1) != 1:
        raise ValueError(f"its format is {config['format']!r}")
    lists = {key: config.get(key, []) for key in ("sources", "profiles", "languages", "exclude")}
    for key, values in lists.items():
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise ValueError(f"`{key}` must be a list of names")
    return lists

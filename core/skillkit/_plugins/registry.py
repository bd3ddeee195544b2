"""Finding and calling plugins."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from importlib import metadata
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import pluggy

from skillkit._base.errors import SkillkitError, UsageError, suggestion
from skillkit._model.artifacts import Artifact, Note
from skillkit._model.checkup import Checkup, Finding, Listing
from skillkit._model.harness import Discovery, Harness, Maintainer, NextStep, Release
from skillkit._model.items import Skill
from skillkit._plugins import hookspecs

if TYPE_CHECKING:
    from skillkit._model.headless import Headless
    from skillkit._render.request import Request

BUILT_IN = "agents"


class Plugin:
    """One harness's hooks, typed. Each has its own manager, so that a call reaches it alone."""

    def __init__(self, name: str, module: object) -> None:
        self.name = name
        self.module = module
        self._manager = pluggy.PluginManager("skillkit")
        self._manager.add_hookspecs(hookspecs)
        self._manager.register(module, name)
        self._manager.check_pending()

    @cached_property
    def harness(self) -> Harness:
        return self._call("harness") or Harness(self.name)

    def discover(self, folder: Path) -> Discovery:
        return self._call("discover", folder=folder) or Discovery()

    def render(self, request: "Request") -> list[Artifact | Note]:
        return self._call("render", request=request) or []

    def install(self, request: "Request") -> list[NextStep]:
        return self._call("install", request=request) or []

    def yield_to_managed(self, request: "Request", package: str) -> list[Artifact]:
        return self._call("yield_to_managed", request=request, package=package) or []

    def release_notes(self, release: Release) -> str:
        return self._call("release_notes", release=release) or ""

    def headless(self) -> "Headless | None":
        headless: Headless | None = self._call("headless")
        return headless

    def maintainer(self, folders: Sequence[str]) -> Maintainer | None:
        maintainer: Maintainer | None = self._call("maintainer", folders=folders)
        return maintainer

    def listing(self, request: "Request", skills: Sequence[Skill]) -> Listing:
        unlimited = Listing(sum(len(skill.name) + len(skill.description) for skill in skills))
        return self._call("listing", request=request, skills=skills) or unlimited

    def diagnose(self, request: "Request", checkup: Checkup) -> list[Finding]:
        return self._call("diagnose", request=request, checkup=checkup) or []

    def user_folder(self) -> Path | None:
        variables = {name: value for name, value in os.environ.items() if value}
        for template in map(Template, self.harness.user_folders):
            if variables.keys() >= set(template.get_identifiers()):
                return Path(template.substitute(variables)).expanduser().absolute()
        return None

    def _call(self, hook: str, **arguments: object) -> Any:
        try:
            result = getattr(self._manager.hook, f"skillkit_{hook}")(**arguments)
            return list(result) if isinstance(result, Iterator) else result
        except SkillkitError:
            raise
        except Exception as error:
            raise SkillkitError(f"the plugin '{self.name}' failed in its {hook} hook: {error!r}") from error


class Plugins:
    """The installed plugins, by harness name. One that fails to load is set aside in `broken`."""

    def __init__(self) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.broken: dict[str, str] = {}
        for entry in sorted(metadata.entry_points(group="skillkit"), key=lambda entry: entry.name):
            try:
                self.loaded[entry.name] = Plugin(entry.name, entry.load())
            except Exception as error:
                self.broken[entry.name] = f"the plugin '{entry.name}' failed to load: {error!r}"

    def __iter__(self) -> Iterator[Plugin]:
        return iter(self.loaded.values())

    def everyone(self) -> list[str]:
        """What `all` stands for. The built-in harness adds nothing beside a real one."""
        return [name for name in self.loaded if name != BUILT_IN] or [BUILT_IN]

    def in_use(self, folder: Path) -> list[str]:
        return [plugin.name for plugin in self if plugin.discover(folder).in_use]

    def expand(self, names: Iterable[str]) -> list[str]:
        asked = {name.strip().lower() for name in names}
        return sorted(asked - {"all"} | set(self.everyone() if "all" in asked else ()))

    def require(self, names: Sequence[str]) -> list[Plugin]:
        if missing := [name for name in names if name not in self.loaded]:
            raise UsageError(*map(self._why_missing, missing))
        return [self.loaded[name] for name in names]

    def _why_missing(self, name: str) -> str:
        if name in self.broken:
            return self.broken[name]
        if name in (extras := harness_extras()):
            return (
                f"the plugin for '{name}' is not installed; repeat the command that installed skillkit with "
                f'the extra [{name}], such as `pip install ".[{name}]"` in its clone'
            )
        return f"unknown harness '{name}'{suggestion(name, {*self.loaded, *extras})}"


def own_distribution() -> metadata.Distribution:
    """Found through its built-in plugin, since it can be published under another name."""
    distribution = metadata.entry_points(group="skillkit")[BUILT_IN].dist
    assert distribution
    return distribution


def harness_extras() -> list[str]:
    """The harnesses that have a first-party plugin, installed or not."""
    extras = own_distribution().metadata.get_all("Provides-Extra") or []
    return [extra for extra in extras if extra not in ("all", "release", "watch")]

"""Finding and calling plugins."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import importlib_metadata as metadata
import pluggy

from skillkit._base.errors import SkillkitError, UsageError, suggestion
from skillkit._model.artifacts import Artifact, Note
from skillkit._model.checkup import Checkup, Finding, Listing
from skillkit._model.harness import Discovery, Harness, Location, Maintainer, NextStep, Release
from skillkit._model.items import Skill
from skillkit._plugins import hookspecs

if TYPE_CHECKING:
    from skillkit._model.headless import Headless
    from skillkit._render.request import Request

BUILT_IN = "agents"
_GROUP = "skillkit"


class Plugin:
    """One harness's hooks, typed and with their defaults."""

    def __init__(self, name: str, hook_caller: Callable[[str], pluggy.HookCaller]) -> None:
        self.name = name
        self._hook_caller = hook_caller

    @cached_property
    def harness(self) -> Harness:
        return self._call("harness") or Harness(self.name)

    def discover(self, folder: Path) -> Discovery:
        return self._call("discover", folder=folder) or Discovery()

    def locations(self, folder: Path) -> Sequence[Location]:
        return self.discover(folder).locations

    def render(self, request: "Request") -> list[Artifact | Note]:
        return list(self._call("render", request=request) or ())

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
            result = self._hook_caller(f"skillkit_{hook}")(**arguments)
            return list(result) if isinstance(result, Iterator) else result
        except SkillkitError:
            raise
        except Exception as error:
            raise SkillkitError(f"the plugin '{self.name}' failed in its {hook} hook: {error!r}") from error


class _Hooks:
    """What is registered for an entry point: its module's hooks, over those of the module's declaration."""

    def __init__(self, manager: pluggy.PluginManager, module: object) -> None:
        are_wrappers = []
        for owner in (getattr(module, "skillkit_declaration", None), module):
            for name in (name for name in dir(owner) if not name.startswith("__")):
                if options := manager.parse_hookimpl_opts(owner, name):
                    setattr(self, name, getattr(owner, name))
                    are_wrappers.append(options.get("wrapper") or options.get("hookwrapper"))
        self.only_wraps = bool(are_wrappers) and all(are_wrappers)


class Plugins:
    """The installed harnesses, by name. One that cannot be loaded is set aside in `broken`, with the cause.

    A plugin that has only wrappers is no harness: it wraps the hooks of them all.
    """

    def __init__(self) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.broken: dict[str, str] = {}
        self.override_warnings: list[str] = []
        """A note for each first-party plugin that gives way to someone's own of the same name."""
        self.modules: list[object] = []
        self._manager = pluggy.PluginManager("skillkit")
        self._manager.add_hookspecs(hookspecs)
        entries = defaultdict(list)
        for entry in metadata.entry_points(group=_GROUP):
            entries[entry.name].append(entry)
        for name, same_name in sorted(entries.items()):
            if len(same_name) == 1:
                self._load(same_name[0])
            elif len(theirs := [entry for entry in same_name if not _is_first_party(entry)]) == 1:
                self._load(theirs[0])
                self.override_warnings.append(
                    f"the plugin '{name}' from {_owner(theirs[0])} is used in place of skillkit's own"
                )
            else:
                owners = " and ".join(sorted(map(_owner, theirs or same_name)))
                self.broken[name] = (
                    f"more than one plugin is named '{name}', from {owners}; uninstall all but one"
                )

    def __iter__(self) -> Iterator[Plugin]:
        return iter(self.loaded.values())

    def all_names(self) -> list[str]:
        """What `all` stands for. The built-in harness adds nothing beside a real one."""
        return [name for name in self.loaded if name != BUILT_IN] or [BUILT_IN]

    def in_use(self, folder: Path) -> list[str]:
        return [plugin.name for plugin in self if plugin.discover(folder).in_use]

    def expand(self, names: Iterable[str]) -> list[str]:
        asked = {name.strip().lower() for name in names}
        return sorted(asked - {"all"} | set(self.all_names() if "all" in asked else ()))

    def require(self, names: Sequence[str]) -> list[Plugin]:
        if missing := [name for name in names if name not in self.loaded]:
            raise UsageError(*map(self._why_missing, missing))
        return [self.loaded[name] for name in names]

    def _load(self, entry: metadata.EntryPoint) -> None:
        try:
            module = entry.load()
            hooks = _Hooks(self._manager, module)
            self._manager.register(hooks, entry.name)
            self._manager.check_pending()
        except Exception as error:
            if self._manager.has_plugin(entry.name):
                self._manager.unregister(name=entry.name)
            self.broken[entry.name] = f"the plugin '{entry.name}' failed to load: {error!r}"
            return
        self.modules.append(module)
        if not hooks.only_wraps:
            self.loaded[entry.name] = Plugin(entry.name, partial(self._hook_caller, entry.name))

    def _hook_caller(self, harness: str, hook: str) -> pluggy.HookCaller:
        """Calls one harness, inside every wrapper."""
        others = [self._manager.get_plugin(name) for name in self.loaded if name != harness]
        return self._manager.subset_hook_caller(hook, others)

    def _why_missing(self, name: str) -> str:
        if name in self.broken:
            return self.broken[name]
        if name in (extras := harness_extras()):
            return f"the plugin for '{name}' is not installed; {how_to_add_extra(name)}"
        return f"unknown harness '{name}'{suggestion(name, {*self.loaded, *extras})}"


def _owner(entry: metadata.EntryPoint) -> str:
    return entry.dist.name if entry.dist else entry.value


def _is_first_party(entry: metadata.EntryPoint) -> bool:
    """Whether one of the core's extras installs it."""
    from packaging.requirements import Requirement  # slow to import, and needed only for a clash

    return _owner(entry) in {Requirement(line).name for line in skillkit_distribution().requires or ()}


@cache
def skillkit_distribution() -> metadata.Distribution:
    """Found through its built-in plugin, since it can be published under another name."""
    (entry, *_) = metadata.entry_points(group=_GROUP, value="skillkit._agents")
    assert isinstance(entry.dist, metadata.Distribution)
    return entry.dist


def harness_extras() -> list[str]:
    """The harnesses that have a first-party plugin, installed or not."""
    extras = skillkit_distribution().metadata.get_all("Provides-Extra") or []
    return [extra for extra in extras if extra not in ("all", "harnesses", "release", "watch")]


def how_to_add_extra(extra: str) -> str:
    return (
        f"repeat the command that installed skillkit with the extra [{extra}], "
        f'such as `pip install ".[{extra}]"` in its clone'
    )

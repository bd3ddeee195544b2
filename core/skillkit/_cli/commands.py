"""The commands by name. Each is imported when it is called, since start-up is most of a run."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import importlib_metadata as metadata
import typer
from typer.core import TyperCommand, TyperGroup

from skillkit._base.errors import UsageError
from skillkit._plugins.registry import how_to_add_extra

_BUILT_IN = {
    "init": "init:init",
    "show": "show:show",
    "install": "install:install",
    "outdated": "outdated:outdated",
    "update": "update:update",
    "status": "status:status",
    "diff": "diff:diff",
    "list": "list:list_items",
    "find": "find:find",
    "usage": "usage:usage",
    "uninstall": "uninstall:uninstall",
    "adopt": "adopt:adopt",
    "eject": "eject:eject",
    "doctor": "doctor:doctor",
    "pack": "pack:pack",
    "lint": "lint:lint",
    "new": "new:new",
    "schema": "schema:schema",
    "eval": "eval:app",
    "rules": "rules:app",
}
_EXTRAS = {"release": "release", "scenario": "harnesses"}
"""The extra that brings each of the other first-party commands."""
_ADVICE = {
    "add": "`skillkit install SOURCE` adds a source, and `skillkit install --only {name}` an item of one",
    "remove": "`skillkit uninstall {name}` removes an item or a source",
    "upgrade": "`skillkit update` moves the sources to their newest commits",
    "search": "`skillkit show SOURCE --search WORDS` searches a source, and `find` the installed skills",
    "publish": "`skillkit pack` makes the packages to publish",
}
"""For the words that other package managers use."""


class Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Loader()  # type: ignore[assignment]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        typed = args[0]
        if (
            (typed in _EXTRAS or typed in _ADVICE)
            and not ctx.resilient_parsing
            and typed not in self.commands
        ):
            if typed in _EXTRAS:
                raise UsageError(
                    f"the command '{typed}' is not installed; {how_to_add_extra(_EXTRAS[typed])}"
                )
            name = args[1] if len(args) == 2 and re.fullmatch(r"\w[\w,-]*", args[1]) else "NAME"
            raise UsageError(f"there is no command '{typed}'; {_ADVICE[typed].format(name=name)}")
        return super().resolve_command(ctx, args)


class _Loader(Mapping[str, Any]):
    """The built-in commands, and those in the entry-point group `skillkit.commands`."""

    def __getitem__(self, name: str) -> Any:
        if name in _BUILT_IN:
            return _command(name, resolve_name(f"skillkit._cli.{_BUILT_IN[name]}"))
        entry = self._added[name]
        try:
            return _command(name, entry.load())
        except Exception as error:
            return _broken(name, error)

    def __iter__(self) -> Iterator[str]:
        return iter(_BUILT_IN | self._added)

    def __len__(self) -> int:
        return len(_BUILT_IN | self._added)

    @cached_property
    def _added(self) -> dict[str, metadata.EntryPoint]:
        entries = metadata.entry_points(group="skillkit.commands")
        return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}


def _command(name: str, target: Any) -> Any:
    """`target` is a function, or a Typer with subcommands."""
    holder = typer.Typer()
    if isinstance(target, typer.Typer):
        holder.add_typer(target, name=name)
    else:
        holder.command(name)(target)
    return typer.main.get_group(holder).commands[name]


def _broken(name: str, error: Exception) -> TyperCommand:
    """A stand-in for a command that failed to load. Running it reports the cause."""

    def refuse() -> None:
        raise UsageError(f"the command '{name}' failed to load: {error!r}")

    anything = {"ignore_unknown_options": True, "allow_extra_args": True}
    return TyperCommand(name, callback=refuse, help="Failed to load.", context_settings=anything)

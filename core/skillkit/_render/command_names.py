"""The names under which each harness gets the commands."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

from skillkit._model.harness import Harness
from skillkit._model.items import Command
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin


class CommandNames:
    def __init__(self, selection: SelectedItems, plugins: Mapping[str, Plugin], *, is_package: bool) -> None:
        self._selection = selection
        self._plugins = plugins
        self._is_package = is_package

    @cached_property
    def by_harness(self) -> dict[str, dict[str, str]]:
        """By harness and command id: a name that neither a skill nor one of the harness's commands has."""
        return {name: self._free_names(plugin.harness) for name, plugin in self._plugins.items()}

    @cached_property
    def aliases(self) -> dict[str, Command]:
        """The command behind each alias that is free in every chosen harness."""
        taken = {skill.name for skill in self._selection.skills}
        for name, plugin in self._plugins.items():
            taken |= {*plugin.harness.builtin_commands, *self.by_harness[name].values()}
        commands = reversed(self._selection.commands)  # Of two with one alias, the first gets it.
        return {alias: command for command in commands for alias in command.aliases if alias not in taken}

    def _free_names(self, harness: Harness) -> dict[str, str]:
        reserved = {*(skill.name for skill in self._selection.skills), *harness.builtin_commands}
        kept = {
            c.id for c in self._selection.commands if c.path_kept_in(harness.folder) and not self._is_package
        }
        names = {command.id: command.name for command in self._selection.commands}
        taken = reserved | set(names.values())
        for id, name in names.items():
            if name in reserved and id not in kept:
                stem = f"{name[:52].rstrip('-')}-command"
                names[id] = next(f"{stem}{n}" for n in ("", *range(2, 999)) if f"{stem}{n}" not in taken)
                taken.add(names[id])
        return names

    @cached_property
    def references(self) -> dict[str, dict[str, str]]:
        """By harness, what each `plugin:name` becomes.

        A file that they share, under the empty name, gets the name that most of them use.
        """
        references = self._selection.references.items()
        own = {
            h: {ref: names[id] for ref, id in references if id in names}
            for h, names in self.by_harness.items()
        }
        shared = {
            ref: Counter(names[ref] for names in own.values()).most_common(1)[0][0]
            for ref in next(iter(own.values()), ())
        }
        return {**own, "": shared}

"""Routing: choosing the living rules for a prompt, within a size limit."""

from __future__ import annotations

from collections.abc import Callable, Collection

from skillkit_runtime import Json
from skillkit_runtime.living import tree
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.prompt import Prompt
from skillkit_runtime.living.topics import rules_by_words

LIMIT = 8000
"""The most characters that one prompt brings in."""
_RESERVE = 1500
"""The characters that are kept free for summaries and inventories."""
FORMS = ("full", "summaries", "inventories")


class Route:
    """The rules chosen for a prompt. `lines` holds each one's heading or line, by form and name.

    `display_path` gives the path to show for a rule. `knows` tells whether the conversation has a fact.
    """

    def __init__(
        self,
        project: Project,
        display_path: Callable[[str], str],
        knows: Callable[[str], bool] = lambda fact: False,
        limit: int = LIMIT,
    ) -> None:
        self._project = project
        self._display_path = display_path
        self._knows = knows
        self._limit = limit
        self.size = 0
        self.lines: dict[str, dict[str, str]] = {form: {} for form in FORMS}
        self.chosen: list[str] = []
        """The rules that apply in full, whether or not they fit."""
        self.reasons: dict[str, str] = {}
        self.note = ""

    def follow(self, text: str, cwd: str, unselected: Collection[str] = ()) -> Route:
        prompt = Prompt(text)
        if prompt.is_small_talk:
            self.note = "The prompt is not about editing or finding code."
            return self
        chosen, above = self._choose(prompt, cwd)
        chosen = {name: why for name, why in chosen.items() if f"rule/{name}" not in unselected}
        above = {name: why for name, why in above.items() if f"rule/{name}" not in unselected}
        self.chosen = list(chosen)
        self.reasons = {**chosen, **above}
        too_long = [name for name in chosen if not self._add_whole(name)]
        for name in (*too_long, *above):
            self._add_summary(name, is_urgent=name in too_long)
        self.add_inventories(chosen, unselected)
        if not self.reasons:
            self.note = "The prompt names no path, trigger or subject that a living rule is for."
        return self

    def add_inventories(self, names: Collection[str], unselected: Collection[str] = ()) -> None:
        rules = self._project.rules
        for name in names:
            for inventory in rules[name]["inventories"]:
                if f"rule/{inventory}" in unselected or inventory in self.reasons:
                    continue
                self.reasons[inventory] = f"beside {rules[name]['source']}"
                line = f"Inventory, to read if you need it: {self._about(inventory)}"
                self._add("inventories", inventory, line)

    def report(self) -> Json:
        rules = self._project.rules
        return {
            **{form: [rules[name]["source"] for name in lines] for form, lines in self.lines.items()},
            "reasons": {rules[name]["source"]: why for name, why in self.reasons.items()},
            "note": self.note,
            "size": self.size,
            "limit": self._limit,
        }

    def _choose(self, prompt: Prompt, cwd: str) -> tuple[dict[str, str], dict[str, str]]:
        """The most specific rules and their parents, each with the reason."""
        project = self._project
        chosen: dict[str, str] = {}
        above: dict[str, str] = {}
        for_files: set[str] = set()

        def take(names: list[str], parents: list[str], reason: str) -> None:
            for name in names:
                chosen.setdefault(name, reason)
            for name in parents:
                above.setdefault(name, f"parent of {project.rules[names[0]]['source']}")

        covered = []
        for path in prompt.paths(project, cwd):
            nearest, parents = tree.covering_rules(project, path.rstrip("/"), is_folder=path.endswith("/"))
            take(nearest, parents, f"the most specific for {path}")
            if nearest:
                covered.append(path)
            is_folder = path.endswith("/") or project.exists(f"{path}/.")
            if not is_folder:
                for_files.update(nearest)
        for name, reason in rules_by_words(project, prompt, covered).items():
            take([name], tree.parents(project, name), reason)
        # A folder or a phrase is vaguer than a file, so its rule gives way to a narrower one.
        narrowest = {name: why for name, why in chosen.items() if name in for_files or name not in above}
        whole = narrowest or chosen
        return whole, {name: why for name, why in above.items() if name not in whole}

    def _add_whole(self, name: str) -> bool:
        heading = _heading(self._display_path(name))
        size = len(heading) + self._project.rules[name]["size"] + 2
        if self._knows(fact("full", name)):
            self.reasons[name] += "; given earlier"
        elif self.size + size > self._limit - _RESERVE:
            self.reasons[name] += "; too long to give in full"
            return False
        else:
            self.lines["full"][name] = heading
            self.size += size
        return True

    def _add_summary(self, name: str, *, is_urgent: bool) -> None:
        lead = "Wider rule, in short"
        if is_urgent:
            lead = "This rule applies, and is too long to show. Read it now"
        self._add("summaries", name, f"{lead}: {self._about(name)}", again=is_urgent)

    def _add(self, form: str, name: str, line: str, *, again: bool = False) -> None:
        if self._knows(fact("full", name)) or (self._knows(fact(form, name)) and not again):
            self.reasons[name] += "; given earlier"
        elif self.size + len(line) + 2 > self._limit:
            self.reasons[name] += "; no room"
        else:
            self.lines[form][name] = line
            self.size += len(line) + 2

    def _about(self, name: str) -> str:
        return ": ".join(filter(None, (self._display_path(name), self._project.rules[name]["summary"])))


def room_for_a_rule(path: str) -> int:
    """The most characters of a rule that is given in full, when it is the only one."""
    return LIMIT - _RESERVE - len(_heading(path)) - 2


def _heading(path: str) -> str:
    return f"The rule {path} applies to this task:\n\n"


def fact(form: str, name: str) -> str:
    """The key in a conversation's `Memory`. A rule in full has the same key as a scoped rule."""
    return f"rule {name}" if form == "full" else f"{form} {name}"

"""Judges, from the requests that a harness sent, whether each item arrived as it should."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from skillkit._drive.traces import Trace, Tracer, is_distinctive, occurrences, plain
from skillkit._model.headless import Headless
from skillkit._model.items import Agent, Command, Item, Rule, Skill

State = Literal[
    "once", "hidden", "denied", "ran", "cut", "untried",
    "missing", "twice", "early", "late", "exposed", "allowed", "crashed",
]  # fmt: skip
AS_INTENDED = ("once", "hidden", "denied", "ran")
FAULTS = ("missing", "twice", "early", "late", "exposed", "allowed", "crashed")
NEEDS_CODE = "it starts only with --run-project-code"
ROWS = (
    "own instructions",
    "universal rules",
    "on-request rules",
    "scoped rules",
    "inventories",
    "skills",
    "hidden skills",
    "agents",
    "commands",
    "MCP servers",
    "guards",
    "patterns",
    "gates",
    "hooks",
    "secrets",
)


@dataclass(frozen=True)
class Verdict:
    kind: str
    item: str
    state: State
    cause: str = ""
    passage: str = ""
    """The text that was looked for."""


def row_of(item: Item) -> str:
    if isinstance(item, Rule) and item.is_inventory:
        return "inventories"
    if isinstance(item, Rule) and item.globs:
        return "scoped rules"
    if isinstance(item, Rule):
        return "on-request rules" if item.on_request else "universal rules"
    return "hidden skills" if isinstance(item, Skill) and item.hidden else f"{item.kind}s"


def expected_text(item: Item) -> str:
    """The part of an item that the model should get without asking for it."""
    if isinstance(item, Command) or (isinstance(item, Rule) and (item.is_inventory or not item.on_request)):
        return item.body
    # A rule with no description is listed by its path, and then by its name again.
    return " ".join(item.description.split()) or (
        f"rules/{item.name}.md" if isinstance(item, Rule) else item.name
    )


class Judge:
    """`first` is the first request, and `last` the one after every read and write."""

    def __init__(self, tracer: Tracer, headless: Headless, first: str, last: str) -> None:
        self.tracer = tracer
        self.first, self.last = plain(first), plain(last)
        self.listing = headless.listed_skills(first)

    def text(self, kind: str, id: str, text: str, received: str | None = None) -> Verdict:
        if not (trace := self.tracer.trace(text)):
            return Verdict(kind, id, "untried", "it has no words to look for")
        state = _state(trace, self.first if received is None else received)
        return Verdict(kind, id, state, passage=trace.head)

    def item(self, item: Item) -> Verdict:
        if isinstance(item, Skill):
            return self._skill(item)
        if isinstance(item, Rule) and item.is_inventory:
            return self._inventory(item)
        if isinstance(item, Rule) and item.globs:
            return self._scoped_rule(item)
        verdict = self.text(row_of(item), item.id, expected_text(item))
        if isinstance(item, Agent) and verdict.state == "missing" and verdict.passage[:60] in self.first:
            return Verdict(verdict.kind, item.id, "cut", "its description is shortened")
        if isinstance(item, Rule) and verdict.state == "twice" and self._is_listed_once(item):
            return replace(verdict, state="once")
        return verdict

    def _is_listed_once(self, rule: Rule) -> bool:
        """A short description or a path may also stand in other texts. So only the listing's lines count."""
        lines = self.first.count(f"/rules/{rule.name}.md`: ")
        return rule.on_request and not is_distinctive(rule.description) and lines == 1

    def command(self, command: Command, request: str) -> Verdict:
        """`request` is the one that the command started."""
        verdict = self.text("commands", command.id, command.body, plain(request))
        if verdict.state != "twice":
            return verdict
        # Its description defaults to the body's first line, and may be sent as frontmatter or in a listing.
        received = plain(re.sub(r"(?m)^description: .*$", "", request))
        added = occurrences(verdict.passage, received) - occurrences(verdict.passage, self.first)
        is_repeated = added > occurrences(verdict.passage, plain(command.body))
        return verdict if is_repeated else replace(verdict, state="once")

    def _scoped_rule(self, rule: Rule) -> Verdict:
        verdict = self.text("scoped rules", rule.id, rule.body, self.last)
        if verdict.state == "missing" and f"/{rule.name}.md applies to" in self.last:
            cause = "too long for a hook, so the model is told to read it"
            return Verdict(verdict.kind, rule.id, "cut", cause)
        trace = self.tracer.trace(rule.body)
        if verdict.state == "once" and trace and trace.head_twins == 1 and trace.count(self.first):
            return replace(verdict, state="early", cause="it is sent before any file is touched")
        return verdict

    def _inventory(self, inventory: Rule) -> Verdict:
        trace = self.tracer.trace(inventory.body)
        if not trace or trace.head_twins > 1:
            return Verdict("inventories", inventory.id, "untried", "it has no words of its own to look for")
        state: State = "exposed" if trace.count(self.last) else "hidden"
        return Verdict("inventories", inventory.id, state, passage=trace.head)

    def _skill(self, skill: Skill) -> Verdict:
        description = plain(skill.description)
        if self.listing is None:
            entries: Sequence[str] = [description] * occurrences(description, self.first)
        else:
            entries = [plain(text) for name, text in self.listing if name.rpartition(":")[2] == skill.name]
        state: State
        if skill.hidden:
            state = "exposed" if entries else "hidden"
        elif not entries and "paths" in skill.extra:
            return Verdict(row_of(skill), skill.id, "untried", "it is listed once a matching file is touched")
        elif len(entries) != 1:
            state = "twice" if entries else "missing"
        else:
            state = "once" if description in entries[0] else "cut"
        return Verdict(row_of(skill), skill.id, state, passage=description)


def _state(trace: Trace, received: str) -> State:
    copies = trace.count(received)
    if copies == 1:
        return "cut" if trace.is_cut(received) else "once"
    return "twice" if copies else "missing"

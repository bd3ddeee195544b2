"""The parts that write one file for each scoped rule, agent or command."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import combinations
from posixpath import splitext
from typing import Any, Generic, TypeVar

from skillkit._formats.writing import markdown, toml_text
from skillkit._model.artifacts import File, Note
from skillkit._model.items import Agent, Command, Item, Rule, StandingRule
from skillkit._model.models import Model
from skillkit._render.declarative.paths import fill
from skillkit._render.request import Request
from skillkit._render.translate import braced_prompt, in_words, model_name, plain_globs, tool_names

T = TypeVar("T", bound=Item)


@dataclass(frozen=True)
class Translation:
    """An item in a harness's terms, and notes on what was lost."""

    fields: Mapping[str, Any]
    body: str
    notes: Sequence[Note] = ()


@dataclass(frozen=True)
class _ItemFiles(Generic[T]):
    path: str
    _: KW_ONLY
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Keys that every file gets."""
    keep: Collection[str] = ()
    """The author's other keys that the harness knows."""
    body_key: str = ""
    """Makes the file TOML, with the body under this key."""
    write: Callable[[dict[str, Any], str], str] = markdown
    """From frontmatter and a body to a file's text."""
    translate: Callable[[Request, T], Translation] | None = None
    """Replaces the translation from tables."""
    at_home: Callable[[Request, T, Translation], Translation] | None = None
    """Amends an item that was written for this harness, and so is not translated."""

    def __call__(self, request: Request) -> Iterator[File | Note]:
        for item in self._items(request):
            yield from self._file(request, item)

    def _file(self, request: Request, item: T) -> Iterator[File | Note]:
        content = self.content(request, item)
        path = self._path(request, item)
        body = request.body(item, at=path, text=content.body)
        if self.body_key:
            text = toml_text({**content.fields, self.body_key: content.fields.get(self.body_key) or body})
        else:
            text = self.write(dict(content.fields), body)
        if self._has_room_for_notice(request) and (self.body_key or content.fields):
            text = request.with_notice(item, text, is_toml=bool(self.body_key))
        yield File(path, text, carries=[item.id])
        yield from content.notes

    def _path(self, request: Request, item: T) -> str:
        usual, kept = fill(self.path, request, item.name), request.kept_path(item)
        is_same_format = kept and splitext(kept)[1] == splitext(usual)[1] and not usual.endswith("/SKILL.md")
        return kept if kept and is_same_format else usual

    def content(self, request: Request, item: T) -> Translation:
        """What the item's file holds, with the author's overrides."""
        translation = (self.translate or self._translate)(request, item)
        if item.is_written_for(request.harness):
            written = self._as_written(request, item, translation)
            if self.at_home:
                written = self.at_home(request, item, written)
            return replace(written, fields=request.fields(item, written.fields))
        body_place = {self.body_key: None} if self.body_key else {}  # the body comes before the author's keys
        fields = request.fields(item, {**translation.fields, **body_place}, self.keep)
        return Translation(fields, translation.body, [*request.left_out(item, self.keep), *translation.notes])

    def _as_written(self, request: Request, item: T, translation: Translation) -> Translation:
        needed = {key: value for key, value in translation.fields.items() if key in self._needed_keys()}
        fields = {**needed, **(item.native_fields or {})}
        if "description" in fields:
            fields["description"] = item.description or None  # it may be filled in or shortened
        if "name" in needed and (item.kind == "command" or request.is_called_by_name(item)):
            fields["name"] = item.name
        body = (item.native_body or translation.body) if item.kind == "command" else item.body
        return Translation(fields, body)

    def _has_room_for_notice(self, request: Request) -> bool:
        """Whether the model never gets the file's frontmatter."""
        return True

    def _needed_keys(self) -> Collection[str]:
        """The translated keys that are added to an item that was written without them."""
        raise NotImplementedError

    def _items(self, request: Request) -> Sequence[T]:
        raise NotImplementedError

    def _translate(self, request: Request, item: T) -> Translation:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class ScopedRules(_ItemFiles[Rule]):
    """For a harness that applies a rule file to the paths that its frontmatter names."""

    globs_key: str
    separator: str = ""
    """Joins the globs into one string. Without it they are a list."""
    with_description: bool = False
    drops_frontmatter: bool = False
    """The harness sends only the body, so a comment on where to edit the rule costs nothing."""
    loads_unscoped: bool = False
    """The harness loads a rule at the start only if it has no globs, so a standing rule gets none."""

    def _has_room_for_notice(self, request: Request) -> bool:
        return self.drops_frontmatter and not request.is_read_by_others(fill(self.path, request))

    def _items(self, request: Request) -> Sequence[Rule]:
        return request.scoped_rules

    def _needed_keys(self) -> Collection[str]:
        return (self.globs_key, *self.fields)

    def _translate(self, request: Request, item: Rule) -> Translation:
        if self.loads_unscoped and isinstance(item, StandingRule):
            return Translation({}, item.body)
        globs, notes = plain_globs(item)
        fields: dict[str, Any] = {"description": item.description or None} if self.with_description else {}
        fields[self.globs_key] = self.separator.join(globs) if self.separator else globs
        return Translation({**fields, **self.fields}, item.body, notes)


@dataclass(frozen=True, kw_only=True)
class Agents(_ItemFiles[Agent]):
    """Agents with a `name`, a `description`, and perhaps a `model` and a list of `tools`."""

    tools: Mapping[str, Sequence[str]] | None = None
    """The native names of each neutral tool. Without it, the harness cannot limit an agent's tools."""
    mcp_tool: str = ""
    """The name of an MCP tool, from `{server}` and `{tool}`."""
    model: Callable[[Model], str | None] = lambda model: None
    when_read_only: Mapping[str, Any] = field(default_factory=dict)
    """Keys that keep an agent from changing anything."""
    no_tools: Sequence[str] = ()
    """Stands for an empty list of tools, if the harness would take that for all of them."""

    def _items(self, request: Request) -> Sequence[Agent]:
        return request.agents

    def _needed_keys(self) -> Collection[str]:
        return ("name", "description")

    def _translate(self, request: Request, item: Agent) -> Translation:
        model, model_notes = model_name(item, self.model)
        fields: dict[str, Any] = {"name": item.name, "description": item.description, "model": model}
        notes = []
        restrictions = self.when_read_only if item.is_read_only else {}
        if item.allowed is not None and self.tools is not None:
            names, lost = tool_names(item, item.allowed, self.tools, self.mcp_tool)
            fields["tools"] = names or list(self.no_tools)
            notes += request.unless_overridden(item, tools=[*lost, *_widened(item, self.tools)])
        elif item.allowed is not None:
            has = "every tool that only reads" if restrictions else "all the session's tools"
            notes.append(Note(f"tool limits are not enforced, so the agent has {has}", item.id))
        notes += request.unless_overridden(item, model=model_notes)
        return Translation({**fields, **restrictions, **self.fields}, request.prompt(item), notes)


@dataclass(frozen=True, kw_only=True)
class Commands(_ItemFiles[Command]):
    """Commands. For a harness that has none, `as_skill` makes each a skill that only the user can call."""

    body: Callable[[Command], str] = in_words
    """The body with the harness's placeholders."""
    braces: bool = False
    """Replaces `body` for a harness that fills `{{args}}`, runs `!{command}` and reads `@{file}`."""
    as_skill: bool = False
    with_hint: bool = False
    """Whether the harness knows `argument-hint`."""
    model: Callable[[Model], str | None] = lambda model: None

    def _items(self, request: Request) -> Sequence[Command]:
        return request.commands

    def _has_room_for_notice(self, request: Request) -> bool:
        return not self.as_skill  # A skill's file may be sent whole.

    def _needed_keys(self) -> Collection[str]:
        return ("name", "description", "disable-model-invocation") if self.as_skill else ()

    def _translate(self, request: Request, item: Command) -> Translation:
        fields: dict[str, Any] = {"name": item.name} if self.as_skill else {}
        fields["description"] = item.description
        if self.with_hint and item.argument_hint:
            fields["argument-hint"] = item.argument_hint
        if self.as_skill:
            fields["disable-model-invocation"] = True
        model, notes = model_name(item, self.model)
        fields |= {**self.fields, "model": model}
        body, defused = braced_prompt(item) if self.braces else (self.body(item), [])
        return Translation(fields, body, [*defused, *request.unless_overridden(item, model=notes)])


def _widened(agent: Agent, tools: Mapping[str, Sequence[str]]) -> Iterator[Note]:
    """Where two neutral tools share their native names, granting one grants both."""
    granted = {tool.name for tool in agent.allowed or () if not tool.detail}
    for one, other in combinations(sorted(tools), 2):
        if tools[one] and tools[one] == tools[other] and (one in granted) != (other in granted):
            yield Note(f"{one} and {other} are one permission, so the agent has both", agent.id)

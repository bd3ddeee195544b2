"""The items of a corpus, frozen and in a form that is no single harness's."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from skillkit._base.text import map_text
from skillkit._model import arguments
from skillkit._model.manifest import Check
from skillkit._model.models import Model
from skillkit._model.privileges import privileged_keys
from skillkit._model.settings import Settings
from skillkit._model.tools import EVERY_TOOL, Tool

Kind = Literal["skill", "rule", "agent", "command"]
"""The kinds whose items are Markdown files."""
_SHELL_BLOCK = re.compile(r"```!\s*(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Attachment:
    """A file that comes with an item, such as a skill's reference or a hook's script."""

    path: str
    data: bytes = field(repr=False)
    executable: bool = False
    origin: Path | None = field(default=None, compare=False, repr=False)
    """The file that it was read from."""

    @cached_property
    def text(self) -> str:
        """Bytes that are not UTF-8 are kept as surrogates, so that `with_text` gives them back."""
        return self.data.decode(errors="surrogateescape")

    def with_text(self, text: str) -> Self:
        return self if text == self.text else replace(self, data=text.encode(errors="surrogateescape"))


@dataclass(frozen=True, kw_only=True)
class SourcePlugin:
    """A harness's plugin inside a source. A source without any counts as one itself."""

    name: str
    root: Path
    folder: str
    """Where its files are installed, relative to skillkit's managed folder."""
    marketplaces: Mapping[str, str] = field(default_factory=dict)
    """The name of each marketplace that offers it, by the path of that marketplace's manifest."""


@dataclass(frozen=True, kw_only=True)
class BaseItem:
    """What items of every kind have in common."""

    kind: str
    name: str
    description: str = ""
    path: Path
    """The file that it was read from."""
    source: str = ""
    dialect: str = field(default="", compare=False)
    """The harness in whose format it was written, if its place in the source tells."""
    languages: tuple[str, ...] = ()
    files: tuple[Attachment, ...] = ()
    plugin: SourcePlugin | None = field(default=None, compare=False, repr=False)
    support_files: tuple[Attachment, ...] = field(default=(), repr=False)
    """Files from elsewhere in its source that it runs or links to, by their paths in the managed folder."""
    remarks: tuple[str, ...] = field(default=(), compare=False)
    """What was in doubt or was changed in reading it. Each becomes a note if the item is selected."""

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def is_enabled(self) -> bool:
        """An item that is not enabled is left out, and switches off the one that it overrides."""
        raise NotImplementedError

    def code_that_runs(self) -> Iterator[str]:
        """Each command that it runs by itself, as the user is shown it before they consent."""
        raise NotImplementedError

    def renamed(self, name: str) -> Self:
        return replace(self, name=name)


@dataclass(frozen=True, kw_only=True)
class ManifestItem(BaseItem):
    """An item that a settings file defines, such as an MCP server, a guard or a list of secrets."""

    settings: Settings

    @property
    def is_enabled(self) -> bool:
        return self.settings.enabled

    def code_that_runs(self) -> Iterator[str]:
        if command := self.settings.command_line():
            yield command

    def renamed(self, name: str) -> Self:
        settings = replace(self.settings, id=name) if isinstance(self.settings, Check) else self.settings
        return replace(self, name=name, settings=settings)


@dataclass(frozen=True, kw_only=True)
class Item(BaseItem):
    """An item that is a Markdown file: a skill, a rule, an agent or a command."""

    kind: Kind
    body: str
    templated: bool = False
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By harness: native frontmatter that is laid over the translation."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Frontmatter that has no neutral meaning."""
    native_fields: Mapping[str, Any] | None = field(default=None, compare=False, repr=False)
    """The frontmatter as it was written, if the harness of its `dialect` reads that format."""
    native_body: str = field(default="", compare=False, repr=False)
    """The body as it was written, if that harness fills its placeholders."""
    lost_in_translation: tuple[str, ...] = field(default=(), compare=False)
    """What every other harness goes without, besides the keys in `extra`."""
    keep_at: tuple[str, ...] = field(default=(), compare=False)
    """The paths that it had in harnesses' folders. A harness takes an item's name from its path."""

    def path_kept_in(self, folder: str) -> str | None:
        """Its path inside a harness's project folder, if it is to keep one there."""
        inside = (path.removeprefix(f"{folder}/") for path in self.keep_at if path.startswith(f"{folder}/"))
        return next(inside, None)

    def is_written_for(self, harness: str) -> bool:
        return self.dialect == harness and self.native_fields is not None

    def renamed(self, name: str) -> Self:
        if name == self.name:
            return self
        native, overrides = self.native_fields, dict(self.overrides)
        if native and "name" in native:
            native = {**native, "name": name}
        if "name" in overrides.get(self.dialect, {}):
            overrides[self.dialect] = {**overrides[self.dialect], "name": name}
        return replace(self, name=name, native_fields=native, overrides=overrides, keep_at=())

    def with_text(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to its description, its bodies and the frontmatter that is not translated."""
        names = ("description", "body", "native_body", "extra", "native_fields", "overrides")
        changed = {name: map_text(getattr(self, name), change) for name in names}
        is_same = all(value == getattr(self, name) for name, value in changed.items())
        return self if is_same else replace(self, **changed)

    @property
    def is_enabled(self) -> bool:
        return bool(self.body)

    def code_that_runs(self) -> Iterator[str]:
        if self.kind in ("skill", "command"):
            yield from arguments.SHELL_EXPANSION.findall(self.body) + _SHELL_BLOCK.findall(self.body)
        yield from privileged_keys(self.extra, [self.native_fields or {}, *self.overrides.values()])


@dataclass(frozen=True, kw_only=True)
class Skill(Item):
    kind: Kind = "skill"
    hidden: bool = False
    """Not listed to the model; the user can still call it by name."""
    hint_paths: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rule(Item):
    kind: Kind = "rule"
    globs: tuple[str, ...] = ()
    """Relative to the project, with braces expanded. A rule that has some is scoped."""
    on_request: bool = False
    """Listed by its description, for the model to open when it applies."""
    is_living: bool = False
    """Routed by the prompt too. Where the runtime runs, it alone delivers the rule."""
    is_inventory: bool = False
    """Never sent, only pointed at from the living rule beside it."""
    summary: str = ""
    triggers: tuple[str, ...] = ()
    before_write: bool | None = None
    """Whether the first write to one of its files waits for it. `None` leaves that to the project."""

    @property
    def is_scoped(self) -> bool:
        """Whether it is sent with the files that its globs match."""
        return bool(self.globs) and not self.is_inventory

    @property
    def is_unscoped(self) -> bool:
        """Whether it is in every request, whole or as a line of a list."""
        return not (self.globs or self.is_inventory)


@dataclass(frozen=True, kw_only=True)
class StandingRule(Rule):
    """Made by the core, as a rule for all files, to bring universal rules without an instruction file."""

    member_ids: tuple[str, ...]
    """The ids of those rules."""


@dataclass(frozen=True, kw_only=True)
class Agent(Item):
    kind: Kind = "agent"
    tools: tuple[Tool, ...] | None = None
    """What it may use. `None` is everything and `()` is nothing."""
    denied: tuple[Tool, ...] = ()
    models: tuple[Model, ...] = ()
    """In order of preference."""
    skills: tuple[str, ...] = ()
    """Skills to preload."""

    @property
    def allowed(self) -> tuple[Tool, ...] | None:
        """`tools` less `denied`, for a harness that only has an allowlist."""
        if not self.denied:
            return self.tools
        offered = EVERY_TOOL if self.tools is None else self.tools
        return tuple(tool for tool in offered if not any(denied.overlaps(tool) for denied in self.denied))

    @property
    def is_read_only(self) -> bool:
        changers = ("edit", "write", "shell")
        return self.allowed is not None and not any(tool.name in changers for tool in self.allowed)


@dataclass(frozen=True, kw_only=True)
class Command(Item):
    kind: Kind = "command"
    argument_hint: str = ""
    aliases: tuple[str, ...] = ()
    """Other names by which the user can call it."""
    models: tuple[Model, ...] = ()
    native_expansions: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Shell commands that only the harness of its `dialect` finds in `native_body`."""

    def code_that_runs(self) -> Iterator[str]:
        yield from super().code_that_runs()
        yield from self.native_expansions

    @property
    def takes_arguments(self) -> bool:
        return arguments.has_placeholder(self.body)

    def spell(
        self,
        *,
        everything: str = "$ARGUMENTS",
        position: Callable[[int], str] = "${}".format,
        literal: Callable[[str], str] = str,
        shell: bool = False,
    ) -> str:
        """The body in a harness's spelling.

        `position` gets 1 for the first argument. `literal` gets text that only looks like a
        placeholder, such as `$100`. Without `shell`, a shell expansion becomes a request to run it.
        """
        return arguments.spell(self.body, everything, position, literal, shell)

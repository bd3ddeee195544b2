"""The four kinds of item, frozen and free of any harness's dialect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from skillkit._model import arguments
from skillkit._model.models import Model
from skillkit._model.tools import EVERY_TOOL, Tool

Kind = Literal["skill", "rule", "agent", "command"]
KINDS: tuple[Kind, ...] = ("skill", "rule", "agent", "command")


@dataclass(frozen=True, kw_only=True)
class Item:
    kind: ClassVar[Kind]
    name: str
    description: str = ""
    body: str
    path: Path
    """The file that it was read from."""
    source: str = ""
    languages: tuple[str, ...] = ()
    templated: bool = False
    overrides: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By harness: native frontmatter that is laid over the translation."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Frontmatter that has no neutral meaning."""

    @property
    def id(self) -> str:
        return f"{self.kind}/{self.name}"


@dataclass(frozen=True)
class Attachment:
    """A file of a skill other than its SKILL.md."""

    path: str
    data: bytes = field(repr=False)
    executable: bool = False


@dataclass(frozen=True, kw_only=True)
class Skill(Item):
    kind = "skill"
    hidden: bool = False
    """Not listed to the model; the user can still call it by name."""
    hint_paths: tuple[str, ...] = ()
    files: tuple[Attachment, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rule(Item):
    kind = "rule"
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


@dataclass(frozen=True, kw_only=True)
class Agent(Item):
    kind = "agent"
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
    kind = "command"
    argument_hint: str = ""
    models: tuple[Model, ...] = ()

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

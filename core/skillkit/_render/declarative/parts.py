"""The parts for skills, universal rules and a package's manifests."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skillkit._formats.writing import json_text, markdown
from skillkit._model.artifacts import NOT_DELIVERED, Artifact, Block, File, Link, Note
from skillkit._render.declarative.paths import PathPattern, fill
from skillkit._render.request import Request


@dataclass(frozen=True)
class Skills:
    """The skills, in `.agents/skills`. A harness that does not look there gets a link to each at `link`."""

    link: str = ""

    def __call__(self, request: Request) -> Iterator[Artifact]:
        yield from request.skill_files()
        if self.link:
            for skill in request.skills:
                folder = posixpath.dirname(request.path_of(skill))
                yield Link(fill(self.link, request, skill.name), folder, carries=[skill.id])


@dataclass(frozen=True)
class Instructions:
    """The universal rules, as a block in the file that the harnesses share, or else in `own_file`."""

    own_file: PathPattern = ""

    def __call__(self, request: Request) -> Iterator[Artifact | Note]:
        return request.instructions(fill(self.own_file, request))


@dataclass(frozen=True)
class InstructionsFile:
    """Like `Instructions`, but the fallback is a whole file of ours, with `fields` as its frontmatter."""

    path: str
    fields: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, request: Request) -> Iterator[Artifact | Note]:
        path = fill(self.path, request)
        if request.shared_instructions:
            yield from request.instructions()
        elif text := request.always_on_text(at=path):
            ids = [rule.id for rule in request.unscoped_rules]
            yield File(path, markdown(self.fields, f"{text}\n"), carries=ids)


@dataclass(frozen=True)
class ScopedRuleListing:
    """For a harness with neither scoped rules nor hooks: a block that lists each rule with its globs."""

    own_file: PathPattern = ""

    def __call__(self, request: Request) -> Iterator[Block]:
        if listing := request.scoped_rule_listing(fill(self.own_file, request)):
            yield listing


@dataclass(frozen=True)
class Manifests:
    """A package's plugin manifest, and the marketplace that offers it."""

    plugin: str
    marketplace: str
    marketplace_fields: Callable[[Request], Mapping[str, Any]] = lambda request: {}
    """Laid over the usual fields. `None` removes one."""
    plugin_fields: Callable[[Request], Mapping[str, Any]] = lambda request: {}
    """The same for the plugin's manifest."""

    def __call__(self, request: Request) -> Iterator[File]:
        marketplace = {**request.package.marketplace(request.folder), **self.marketplace_fields(request)}
        yield File(fill(self.marketplace, request), json_text(marketplace))
        plugin = {**request.package.manifest, **self.plugin_fields(request)}
        yield File(fill(self.plugin, request), json_text(plugin))


@dataclass(frozen=True)
class Unsupported:
    """Kinds that the harness cannot take. Each of their items gets a note with the `reason`."""

    kinds: Sequence[str]
    reason: str

    def __call__(self, request: Request) -> Iterator[Note]:
        return (Note(f"{NOT_DELIVERED}: {self.reason}", id) for id in request.ids_of(*self.kinds))

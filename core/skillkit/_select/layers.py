"""Laying corpora over each other. By name, a later layer wins; within a layer, a clash is refused."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError, suggestion
from skillkit._base.paths import CONFIG, MANIFEST
from skillkit._base.text import decode_text
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus, Selection
from skillkit._model.items import Attachment, Item
from skillkit._read import frontmatter, limits
from skillkit._read.items import DESCRIPTION_LIMIT
from skillkit._select import profiles, selectors, templates
from skillkit_runtime.profiles import suits

Layer = Sequence[Corpus]


def select(sources: Sequence[Layer], own: Sequence[Layer], config: Config) -> Selection:
    """Profiles choose among `sources`; the user's and the project's `own` layers count in full."""
    corpora = [corpus for layer in (*sources, *own) for corpus in layer]
    _check_profiles(corpora, config)
    stack = _Stack(config, corpora, [corpus for layer in own for corpus in layer])
    for layer in sources:
        stack.add(layer, is_own=False)
    for layer in own:
        stack.add(layer, is_own=True)
    items = [stack.finish(*stack.items[id]) for id in sorted(stack.items)]
    stack.check_variables()
    if stack.problems:
        raise SkillkitError(*stack.problems, remedy="Nothing was written.")
    notes = [*(note for c in corpora for note in c.notes), *map(Note, selectors.unmatched(config, corpora))]
    hooks = stack.enabled("hooks")
    return Selection(
        items=tuple(items),
        reasons={item.id: stack.reasons[item.id] for item in items},
        mcp=stack.enabled("mcp"),
        guards=tuple(stack.enabled("guards").values()),
        patterns=tuple(stack.enabled("patterns").values()),
        gates=tuple(stack.enabled("gates").values()),
        hooks=tuple(hook for id, hook in hooks.items() if not hook.script or id in stack.scripts),
        notes=(*notes, *stack.notes),
        _scripts=stack.scripts,
        _aliases=stack.aliases,
        _corpora=tuple(corpus for layer in sources for corpus in layer),
    )


def _check_profiles(corpora: Sequence[Corpus], config: Config) -> None:
    if problems := [p for corpus in corpora for p in islice(profiles.mistakes(corpus), limits.MISTAKES)]:
        raise SkillkitError(*problems, remedy="Nothing was written.")
    known = {name.lower() for corpus in corpora for name in corpus.manifest.profiles}
    if unknown := [name for name in config.profiles if name.lower() not in known]:
        raise UsageError(
            *(f"no source has the profile '{name}'{suggestion(name, known)}" for name in unknown)
        )


class _Stack:
    def __init__(self, config: Config, corpora: Sequence[Corpus], own: Sequence[Corpus]) -> None:
        self.config = config
        self.corpora = corpora
        self.own = own
        self.items: dict[str, tuple[Corpus, Item]] = {}
        self.reasons: dict[str, str] = {}
        self.aliases: dict[Path, str] = {}
        self.settings: dict[tuple[str, str], tuple[Corpus, Any]] = {}
        self.scripts: dict[str, Attachment] = {}
        self.problems = list(selectors.bad_names(config))
        self.notes: list[Note] = []

    def add(self, layer: Layer, *, is_own: bool) -> None:
        items: dict[str, tuple[Corpus, Item]] = {}
        settings: dict[tuple[str, str], tuple[Corpus, Any]] = {}
        for corpus in layer:
            self._add_items(corpus, items, is_own)
            self._add_settings(corpus, settings)
        for id, (_, item) in items.items():
            if id in self.items:
                self.reasons[id] += f", overrides {self.items.pop(id)[0].name}"
            elif not item.body and not is_own:
                self.notes.append(Note("left out, since the body is empty", id))
        self.items |= {id: pair for id, pair in items.items() if pair[1].body}
        self.settings |= settings

    def enabled(self, table: str) -> dict[str, Any]:
        values = {id: value for (name, id), (_, value) in self.settings.items() if name == table}
        return {id: value for id, value in values.items() if value.enabled}

    def finish(self, corpus: Corpus, item: Item) -> Item:
        if item.templated:
            item = self._render(corpus, item)
        if len(item.description) > DESCRIPTION_LIMIT and item.kind in ("skill", "command"):
            self.notes.append(Note(f"description shortened to {DESCRIPTION_LIMIT:,} characters", item.id))
            item = replace(item, description=_shorten(item.description))
        return item

    def check_variables(self) -> None:
        everywhere = _tokens(item for corpus in self.corpora for item in corpus.items)
        tables = [(CONFIG, self.config.variables, everywhere)]
        for corpus in self.corpora:
            used = everywhere if corpus in self.own else _tokens(corpus.items)
            if not corpus.problems:
                tables.append((f"{corpus.source}/{MANIFEST}", corpus.manifest.variables, used))
        for place, variables, used in tables:
            for name in sorted(variables.keys() - used)[: limits.MISTAKES]:
                hint = suggestion(name, used) or "; an item opts in with `template: true`"
                self.problems.append(Problem(f"no template uses the variable '{name}'{hint}", place))

    def _add_items(self, corpus: Corpus, layer: dict[str, tuple[Corpus, Item]], is_own: bool) -> None:
        languages = self.config.languages
        if is_own:
            reasons = {i.id: "own corpus" for i in corpus.items if suits(i.languages, languages)}
        else:
            reasons = profiles.choose(corpus, self.config.profiles, languages)
        new_ids = {}
        for original in corpus.items:
            if original.id not in reasons or not (item := selectors.adjust(self.config, corpus, original)):
                continue
            new_ids[original.id] = item.id
            self.reasons[item.id] = reasons[original.id]
            other, first = layer.setdefault(item.id, (corpus, item))
            if replace(first, path=item.path, source=item.source) != item:
                source = corpus.source if corpus.name == other.name else corpus.name
                selector = f"{source}:{original.id}"
                self.problems.append(
                    Problem(
                        f"the {item.kind} '{item.name}' is in both {other.source} and {corpus.source}; in "
                        f'{CONFIG}, add exclude = ["{selector}"] or, under [rename], "{selector}" = "other"'
                    )
                )
        self.aliases |= {path: new_ids[id] for path, id in corpus.aliases.items() if id in new_ids}

    def _add_settings(self, corpus: Corpus, layer: dict[tuple[str, str], tuple[Corpus, Any]]) -> None:
        for (table, id), value in _settings(corpus).items():
            other, first = layer.setdefault((table, id), (corpus, value))
            if first != value and not any(
                (table, id) in _settings(own) for own in self.own if own is not corpus
            ):
                message = f"'{id}' under {table} is in both {other.source} and {corpus.source}"
                self.problems.append(Problem(f"{message}; settle it in the project's own {MANIFEST}"))
        self.scripts |= corpus.scripts

    def _render(self, corpus: Corpus, item: Item) -> Item:
        # An override keeps the defaults of the item that it replaces.
        givers = (*self.corpora, *self.own) if corpus in self.own else (corpus, *self.own)
        values = {
            k: v for giver in givers for k, v in giver.manifest.variables.items()
        } | self.config.variables
        description, mistakes = templates.fill(item.description, values)
        body, body_mistakes = templates.fill(item.body, values)
        if body_mistakes:
            first_line = frontmatter.parse(decode_text(item.path.read_bytes())).body_line
            mistakes += (Unreadable(str(error), error.line + first_line - 1) for error in body_mistakes)
        place = f"{corpus.source}/{item.path.relative_to(corpus.root).as_posix()}"
        self.problems += (mistake.at(place) for mistake in mistakes)
        return replace(item, description=description.strip(), body=body)


def _settings(corpus: Corpus) -> Mapping[tuple[str, str], Any]:
    manifest = corpus.manifest
    tables = ("guards", "patterns", "gates", "hooks")
    checks = {(table, check.id): check for table in tables for check in getattr(manifest, table)}
    return checks | {("mcp", name): server for name, server in manifest.mcp.items()}


def _tokens(items: Iterable[Item]) -> set[str]:
    return {token for i in items if i.templated for token in templates.tokens(f"{i.description}\n{i.body}")}


def _shorten(description: str) -> str:
    """Cut at a word. Some harnesses count UTF-16 units, so we do."""
    head = description.encode("utf-16-le")[: (DESCRIPTION_LIMIT - 3) * 2].decode("utf-16-le", "ignore")
    return (head.rpartition(" ")[0] if " " in head[-40:] else head).rstrip(" ,;:") + "..."

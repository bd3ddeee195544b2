"""Which variables each templated item sees, and which variables no item uses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, suggestion
from skillkit._base.paths import MANIFEST
from skillkit._base.text import decode_text
from skillkit._model.artifacts import Note
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem, Item, ManifestItem
from skillkit._model.manifest import Hook, Variables
from skillkit._read import frontmatter, limits
from skillkit._select import templates
from skillkit._select.options import SelectOptions

_TEMPLATE_FIELDS = ("description", "summary", "argument_hint")
_TEMPLATE_KEYS = ("description", "summary", "argument-hint")
"""The same, in the frontmatter that is passed on untranslated."""


class VariableScopes:
    def __init__(
        self, config: Config, sources: Sequence[Corpus], own: Sequence[Corpus], options: SelectOptions
    ) -> None:
        self._options = options
        self._config = config
        self._sources = sources
        self._own = own
        self._mistakes: list[Problem] = []

    def fill(self, item: BaseItem, corpus: Corpus) -> BaseItem:
        if isinstance(item, ManifestItem) and isinstance(hook := item.settings, Hook) and hook.template:
            filled = [templates.fill(word, self._values(corpus)) for word in hook.command]
            path = f"{corpus.source}/{MANIFEST}"
            self._mistakes += (
                Problem(mistake.message, path) for _, mistakes in filled for mistake in mistakes
            )
            return replace(item, settings=replace(hook, command=tuple(word for word, _ in filled)))
        if not (isinstance(item, Item) and item.templated):
            return item
        values = self._values(corpus)
        mistakes: list[Problem] = []

        def fill_header(fields: Mapping[str, Any]) -> dict[str, str]:
            results = {key: templates.fill(text, values) for key, text in fields.items()}
            mistakes.extend(mistake for _, its_mistakes in results.values() for mistake in its_mistakes)
            return {key: text.strip() for key, (text, _) in results.items()}

        changes: dict[str, Any] = fill_header(_template_fields(item))
        changes["extra"] = {**item.extra, **fill_header(_template_keys(item.extra))}
        if native := item.native_fields:
            changes["native_fields"] = {**native, **fill_header(_template_keys(native))}
        body, body_mistakes = templates.fill(item.body, values)
        if body_mistakes:
            first_line = frontmatter.parse(decode_text(disk.read(item.path))).body_line
            mistakes += (replace(mistake, line=mistake.line + first_line - 1) for mistake in body_mistakes)
        path = f"{corpus.source}/{item.path.relative_to(corpus.root).as_posix()}"
        self._mistakes += (replace(mistake, path=path) for mistake in mistakes)
        return replace(item, body=body, **changes)

    def _values(self, corpus: Corpus) -> Variables:
        # An override keeps the defaults of the item that it replaces.
        defaults = self._sources if corpus in self._own else [corpus]
        values: Variables = {}
        for layer in (*defaults, *self._own):
            values |= layer.manifest.variables
        return values | self._options.team_variables | self._config.variables

    def problems(self) -> Iterator[Problem]:
        """The mistakes in the templates that were filled, and each variable that must be used and is not."""
        yield from self._mistakes
        yield from map(Problem, _unused(self._options.required_variables, [*self._sources, *self._own]))
        for corpus in self._sources:
            if not corpus.problems:
                path = f"{corpus.source}/{MANIFEST}"
                yield from (Problem(text, path) for text in _unused(corpus.manifest.variables, [corpus]))

    def notes(self) -> Iterator[Note]:
        """The project's unused variables. They are no error, as the source that used one may be gone."""
        tables = {self._options.config_path: self._config.variables}
        tables |= {f"{c.source}/{MANIFEST}": c.manifest.variables for c in self._own if not c.problems}
        for path, variables in tables.items():
            for text in _unused(variables, [*self._sources, *self._own]):
                yield Note(f"{path}: {text}", needs_action=True)


def _template_fields(item: Item) -> dict[str, str]:
    return {name: getattr(item, name) for name in _TEMPLATE_FIELDS if hasattr(item, name)}


def _template_keys(fields: Mapping[str, Any]) -> dict[str, str]:
    return {key: fields[key] for key in _TEMPLATE_KEYS if isinstance(fields.get(key), str)}


def used_variables(corpora: Iterable[Corpus]) -> set[str]:
    texts: list[str] = []
    for corpus in corpora:
        for item in (item for item in corpus.markdown_items if item.templated):
            texts += (item.body, *_template_fields(item).values(), *_template_keys(item.extra).values())
        texts += (word for hook in corpus.manifest.hooks if hook.template for word in hook.command)
    return {name for text in texts for name in templates.tokens(text)}


def _unused(names: Iterable[str], corpora: Iterable[Corpus]) -> Iterator[str]:
    """A message for each of `names` that no template uses."""
    used = used_variables(corpora)
    for name in sorted(set(names) - used)[: limits.MISTAKES]:
        hint = suggestion(name, used) or "; remove it, or give the item that uses it `template: true`"
        yield f"no template uses the variable '{name}'{hint}"

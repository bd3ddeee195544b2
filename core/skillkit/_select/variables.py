"""Which variables each templated item sees, and which variables no item uses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, suggestion
from skillkit._base.paths import CONFIG, MANIFEST
from skillkit._base.text import decode_text
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem, Item
from skillkit._model.manifest import Variables
from skillkit._read import frontmatter, limits
from skillkit._select import templates


class VariableScopes:
    def __init__(self, config: Config, sources: Sequence[Corpus], own: Sequence[Corpus]) -> None:
        self._config = config
        self._sources = sources
        self._own = own
        self._mistakes: list[Problem] = []

    def fill(self, item: BaseItem, corpus: Corpus) -> BaseItem:
        if not (isinstance(item, Item) and item.templated):
            return item
        # An override keeps the defaults of the item that it replaces.
        defaults = self._sources if corpus in self._own else [corpus]
        values: Variables = {}
        for layer in (*defaults, *self._own):
            values |= layer.manifest.variables
        values |= self._config.variables
        description, mistakes = templates.fill(item.description, values)
        body, body_mistakes = templates.fill(item.body, values)
        if body_mistakes:
            first_line = frontmatter.parse(decode_text(disk.read(item.path))).body_line
            mistakes += (replace(mistake, line=mistake.line + first_line - 1) for mistake in body_mistakes)
        path = f"{corpus.source}/{item.path.relative_to(corpus.root).as_posix()}"
        self._mistakes += (replace(mistake, path=path) for mistake in mistakes)
        return replace(item, description=description.strip(), body=body)

    def problems(self) -> Iterator[Problem]:
        """The mistakes in the templates that were filled, and each variable that no template uses."""
        yield from self._mistakes
        corpora = [*self._sources, *self._own]
        yield from _unused(self._config.variables, corpora, CONFIG)
        for corpus in corpora:
            users = corpora if corpus in self._own else [corpus]
            if not corpus.problems:
                yield from _unused(corpus.manifest.variables, users, f"{corpus.source}/{MANIFEST}")


def used_variables(corpora: Iterable[Corpus]) -> set[str]:
    templated = (item for corpus in corpora for item in corpus.markdown_items if item.templated)
    return {name for item in templated for name in templates.tokens(f"{item.description}\n{item.body}")}


def _unused(variables: Variables, corpora: Iterable[Corpus], path: str) -> Iterator[Problem]:
    used = used_variables(corpora)
    for name in sorted(variables.keys() - used)[: limits.MISTAKES]:
        hint = suggestion(name, used) or "; an item opts in with `template: true`"
        yield Problem(f"no template uses the variable '{name}'{hint}", path)

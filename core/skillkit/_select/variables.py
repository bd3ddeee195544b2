"""Which variables each templated item sees, and which variables no item uses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, suggestion
from skillkit._base.paths import CONFIG, MANIFEST
from skillkit._base.text import decode_text
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem, Item, ManifestItem
from skillkit._model.manifest import Hook, Variables
from skillkit._read import frontmatter, limits
from skillkit._select import templates


class VariableScopes:
    def __init__(self, config: Config, sources: Sequence[Corpus], own: Sequence[Corpus]) -> None:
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
        description, mistakes = templates.fill(item.description, values)
        body, body_mistakes = templates.fill(item.body, values)
        if body_mistakes:
            first_line = frontmatter.parse(decode_text(disk.read(item.path))).body_line
            mistakes += (replace(mistake, line=mistake.line + first_line - 1) for mistake in body_mistakes)
        path = f"{corpus.source}/{item.path.relative_to(corpus.root).as_posix()}"
        self._mistakes += (replace(mistake, path=path) for mistake in mistakes)
        return replace(item, description=description.strip(), body=body)

    def _values(self, corpus: Corpus) -> Variables:
        # An override keeps the defaults of the item that it replaces.
        defaults = self._sources if corpus in self._own else [corpus]
        values: Variables = {}
        for layer in (*defaults, *self._own):
            values |= layer.manifest.variables
        return values | self._config.variables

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
    texts: list[str] = []
    for corpus in corpora:
        texts += (f"{item.description}\n{item.body}" for item in corpus.markdown_items if item.templated)
        texts += (word for hook in corpus.manifest.hooks if hook.template for word in hook.command)
    return {name for text in texts for name in templates.tokens(text)}


def _unused(variables: Variables, corpora: Iterable[Corpus], path: str) -> Iterator[Problem]:
    used = used_variables(corpora)
    for name in sorted(variables.keys() - used)[: limits.MISTAKES]:
        hint = suggestion(name, used) or "; an item opts in with `template: true`"
        yield Problem(f"no template uses the variable '{name}'{hint}", path)

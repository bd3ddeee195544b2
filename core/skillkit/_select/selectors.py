"""`[SOURCE:][KIND/]NAME`, as `exclude` and `rename` in skillkit.toml use it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillkit._base.errors import Problem, suggestion
from skillkit._base.paths import CONFIG
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import Item
from skillkit._read.items import NAME


def matches(selector: str, corpus: Corpus, item: Item) -> bool:
    source, _, name = (part.strip() for part in selector.rpartition(":"))
    is_source = source == corpus.source or source.lower() in ("", corpus.name)
    return is_source and name.lower() in (item.name, item.id, f"{item.kind}s/{item.name}")


def adjust(config: Config, corpus: Corpus, item: Item) -> Item | None:
    """The item under its new name, or None if it is excluded."""
    if any(matches(selector, corpus, item) for selector in config.exclude):
        return None
    name = next((new for selector, new in config.rename.items() if matches(selector, corpus, item)), None)
    return item if name is None else replace(item, name=name)


def unmatched(config: Config, corpora: Sequence[Corpus]) -> Iterator[str]:
    """Selectors that select nothing. No error, as a source may drop what was excluded."""
    for selector in (*config.exclude, *config.rename):
        if not any(matches(selector, corpus, item) for corpus in corpora for item in corpus.items):
            names = {item.name for corpus in corpora for item in corpus.items}
            hint = suggestion(selector.rpartition(":")[2].rpartition("/")[2], names)
            yield f"'{selector}' in {CONFIG} matches no item{hint}"


def bad_names(config: Config) -> Iterator[Problem]:
    for name in config.rename.values():
        if not NAME.fullmatch(name):
            yield Problem(f"rename: '{name}' must be lowercase letters, digits and single hyphens", CONFIG)

"""Advice for a command line that has an item's name where a source belongs, such as `install toolbar`."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, UsageError
from skillkit._cli.common import split_names
from skillkit._cli.output import progress
from skillkit._model.kinds import KINDS
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import source_reader
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import installed_sources, picks_of
from skillkit._select.picks import picked_by
from skillkit._sources.spec import GitSource, Source, without_credentials

_KIND = "|".join(word for kind in KINDS.values() for word in (kind.name, kind.plural))
_SELECTOR = rf"(?i)(?:(?:{_KIND})/)?[\w*][\w*.-]*"
_IF_ITEM = (
    "If you meant an item: `skillkit show SOURCE` lists them, and `install SOURCE --only A,B` takes them."
)


@contextmanager
def advice_on_items(project: InstallRoot, typed: Mapping[Source, str], only: Sequence[str]) -> Iterator[None]:
    """Around the planning of an install. `typed` has each source of the command line, with its text there.

    `skill/toolbar` is also a repository on GitHub, which is asked only if no source has such an item.
    """
    doubtful = [source for source, text in typed.items() if _may_be_item(project, text, source)]
    if doubtful:
        names = [name for source in doubtful for name in _names_in(typed[source])]
        _refuse_items(project, names, {s: text for s, text in typed.items() if s not in doubtful}, only)
    try:
        yield
    except UsageError as error:
        if {problem.path for problem in error.problems}.isdisjoint(source.text for source in doubtful):
            raise
        raise UsageError(*error.problems, remedy=_IF_ITEM) from None


def _names_in(text: str) -> list[str]:
    return split_names([text]) or []


def _may_be_item(project: InstallRoot, text: str, source: Source) -> bool:
    names = _names_in(text)
    if not (names and all(re.fullmatch(_SELECTOR, name) for name in names)):
        return False
    if isinstance(source, GitSource):
        return all(source.identity != other.identity for other in installed_sources(project))
    return not disk.exists(source.path)


def _refuse_items(
    project: InstallRoot, names: Sequence[str], named: Mapping[Source, str], only: Sequence[str]
) -> None:
    """Raise if each of `names` is an item: of the `named` sources, or else of the installed ones."""
    searched = list(named) or installed_sources(project)
    reader = source_reader(project, project.config, searched, LoadOptions(progress=progress))
    holders: dict[str, Source] = {}
    ids: set[str] = set()
    for source in searched:
        corpus = reader.read(source, with_unpublished=True, only=names)
        for name in names:
            if name not in holders and (found := picked_by(name, corpus)):
                holders[name] = source
                ids.update(found)
    if holders.keys() != set(names):
        return
    problems = [Problem(f"'{name}' is no source, but an item of {s.text}") for name, s in holders.items()]
    if not (only or named) and ids <= project.lock.items.keys():
        raise UsageError(*problems, remedy=f"You have {', '.join(sorted(ids))} already.")

    words = ["skillkit", "install", "--user"] if project.target == "user" else ["skillkit", "install"]
    words += map(without_credentials, named.values())
    if not (named or only) and len(searched) > 1:  # Another source may have an item of that name too.
        words += dict.fromkeys(s.text if isinstance(s, GitSource) else s.name for s in holders.values())
    words += ["--only", ",".join(dict.fromkeys([*only, *names]))]
    remedy = f"{NOTHING_WRITTEN} Items go in one comma list: `{shlex.join(words)}`."
    for text, picks in picks_of(project, project.config, installed_sources(project)).items():
        is_whole = picks.only is None and not (picks.profiles or project.config.profiles)
        if is_whole and any(source.text == text for source in holders.values()):
            remedy += f" You have {text} whole, so that removes its other items."
    raise UsageError(*problems, remedy=remedy)

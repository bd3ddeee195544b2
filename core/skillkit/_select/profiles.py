"""Which items of one corpus the chosen profiles and languages select, and why."""

import graphlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError, suggestion
from skillkit._base.paths import MANIFEST
from skillkit._base.text import decode_text, find_line
from skillkit._model.corpus import Corpus
from skillkit._model.kinds import KINDS
from skillkit._read.names import profile_item_ids
from skillkit_runtime import profiles as choosing


def mistakes(corpus: Corpus) -> Iterator[Problem]:
    """Unknown names and cycles, each on its line of corpus.toml."""
    has_manifest = disk.exists(corpus.root / MANIFEST)
    path = f"{corpus.source}/{MANIFEST}" if has_manifest else corpus.source
    for message, *words in _mistakes(corpus):
        text = decode_text(disk.read(corpus.root / MANIFEST)) if has_manifest else ""
        yield Problem(message, path, find_line(text, *words))


def _mistakes(corpus: Corpus) -> Iterator[tuple[str, ...]]:
    """Each message, followed by the words that lead to its line."""
    profiles, ids = corpus.manifest.profiles, {item.id for item in corpus.items}
    for name in corpus.manifest.default_profiles or ():
        if name not in profiles:
            message = f"default_profiles names the unknown profile '{name}'{suggestion(name, profiles)}"
            yield message, "default_profiles", name
    for name, profile in profiles.items():
        for other in profile.includes:
            if other not in profiles:
                message = f"the profile '{name}' includes the unknown profile '{other}'"
                yield message + suggestion(other, profiles), f"profiles.{name}", f'"{other}"'
        for id in profile_item_ids(profile):
            kind, _, member = id.partition("/")
            # An item that could not be read has been reported already.
            if id not in ids and not any(member in problem.path for problem in corpus.problems):
                hint = suggestion(member, (item.name for item in corpus.items if item.kind == kind))
                message = f"the profile '{name}' names the unknown {KINDS[kind].label} '{member}'{hint}"
                yield message, f"profiles.{name}", f'"{member}"'
    try:
        graphlib.TopologicalSorter({name: p.includes for name, p in profiles.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        message = (
            f"profiles include each other in a cycle: {' -> '.join(cycle)}; remove one of these includes"
        )
        yield message, f"profiles.{cycle[0]}"


def names_in(corpora: Iterable[Corpus]) -> set[str]:
    """In lower case, since a profile may be asked for in any."""
    return {name.lower() for corpus in corpora for name in corpus.manifest.profiles}


def require_known(names: Iterable[str], corpora: Sequence[Corpus]) -> None:
    known, where = names_in(corpora), ", ".join(corpus.source for corpus in corpora)
    if unknown := [name for name in names if name.lower() not in known]:
        raise UsageError(
            *(Problem(f"has no profile '{name}'{suggestion(name, known)}", where) for name in unknown)
        )


def choose(corpus: Corpus, asked: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """The reason for each selected item, by id."""
    return choosing.choose(runtime_data(corpus), asked, languages)


def runtime_data(corpus: Corpus) -> dict[str, Any]:
    """The corpus as the plain data that `skillkit_runtime.profiles` chooses from."""
    return {
        "items": {item.id: item.languages for item in corpus.items if item.id not in corpus.unpublished},
        "profiles": {
            name: {
                "members": profile_item_ids(profile),
                "includes": profile.includes,
                "languages": profile.languages,
            }
            for name, profile in corpus.manifest.profiles.items()
        },
        "defaults": corpus.manifest.default_profiles,
        "always": sorted(corpus.always),
    }

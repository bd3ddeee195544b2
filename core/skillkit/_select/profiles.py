"""Which items of one corpus the chosen profiles and languages select, and why."""

import graphlib
from collections.abc import Iterator, Sequence
from typing import Any

from skillkit._base.errors import Problem, suggestion
from skillkit._base.paths import MANIFEST
from skillkit._model.corpus import Corpus
from skillkit._model.items import KINDS
from skillkit._model.manifest import Profile
from skillkit._read.items import slug
from skillkit_runtime import profiles as choosing


def members(profile: Profile) -> list[str]:
    return [f"{k}/{slug(name, '.' * (k == 'rule'))}" for k in KINDS for name in getattr(profile, f"{k}s")]


def mistakes(corpus: Corpus) -> Iterator[Problem]:
    """Unknown names and cycles."""
    profiles, ids = corpus.manifest.profiles, {item.id for item in corpus.items}
    place = f"{corpus.source}/{MANIFEST}" if (corpus.root / MANIFEST).exists() else corpus.source
    includes = {f"the profile '{name}' includes": profile.includes for name, profile in profiles.items()}
    for subject, names in (includes | {"default_profiles names": corpus.manifest.default_profiles}).items():
        for name in names or ():
            if name not in profiles:
                yield Problem(f"{subject} the unknown profile '{name}'{suggestion(name, profiles)}", place)
    for name, profile in profiles.items():
        # An item that could not be read has been reported already.
        for kind, _, item in (id.partition("/") for id in members(profile) if id not in ids):
            if not any(item in problem.path for problem in corpus.problems):
                hint = suggestion(item, (i.name for i in corpus.items if i.kind == kind))
                yield Problem(f"the profile '{name}' names the unknown {kind} '{item}'{hint}", place)
    try:
        graphlib.TopologicalSorter({name: p.includes for name, p in profiles.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        yield Problem(f"profiles include each other in a cycle: {cycle}; remove one of these includes", place)


def choose(corpus: Corpus, asked: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """The reason for each selected item, by id."""
    return choosing.choose(catalog(corpus), asked, languages)


def catalog(corpus: Corpus) -> dict[str, Any]:
    return {
        "items": {item.id: item.languages for item in corpus.items},
        "profiles": {
            name: {"members": members(profile), "includes": profile.includes, "languages": profile.languages}
            for name, profile in corpus.manifest.profiles.items()
        },
        "defaults": corpus.manifest.default_profiles,
        "always": sorted(corpus.always),
    }

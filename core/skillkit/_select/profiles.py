"""Which items of one corpus the chosen profiles and languages select, and why."""

import graphlib
from collections.abc import Iterator, Sequence

from skillkit._corpus import Corpus
from skillkit._errors import Problem, suggestion
from skillkit._items import KINDS
from skillkit._layout import MANIFEST
from skillkit._manifest import Profile
from skillkit._read.items import slug

ANY_LANGUAGE = "language-agnostic"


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
    manifest, profiles = corpus.manifest, corpus.manifest.profiles
    wanted = {name.lower() for name in asked}
    roots = [name for name in profiles if name.lower() in wanted] or manifest.default_profiles
    reasons: dict[str, str] = {}
    if roots is None and not (asked and profiles):
        fitting = {id for p in profiles.values() if suits(p.languages, languages) for id in members(p)}
        foreign = {id for profile in profiles.values() for id in members(profile)} - fitting
        reasons = {item.id: "whole source" for item in corpus.items if item.id not in foreign}
    queue = [(name, f"profile {name}") for name in roots or ()]
    seen = set(roots or ())
    for name, reason in queue:
        for id in members(profiles[name]):
            reasons.setdefault(id, reason)
        for included in profiles[name].includes:
            if included not in seen and suits(profiles[included].languages, languages):
                seen.add(included)
                queue.append((included, f"{reason} > {included}"))
    reasons = dict.fromkeys(corpus.always, "in no profile") | reasons
    return {i.id: reasons[i.id] for i in corpus.items if i.id in reasons and suits(i.languages, languages)}


def suits(meant_for: Sequence[str], languages: Sequence[str]) -> bool:
    meant = {language.strip().lower() for language in meant_for}
    return not meant or not languages or not meant.isdisjoint({ANY_LANGUAGE, *map(str.lower, languages)})

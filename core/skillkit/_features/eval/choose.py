"""Choosing a run's cases for `--split` and `--limit`. The choice depends only on the files."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from skillkit._features.eval.records import Scope
from skillkit._read.evaluation_cases import Case, Query

TRAIN_SHARE = 0.6


def choose(cases: Sequence[Case], scope: Scope) -> Iterator[Case]:
    for skill in dict.fromkeys(case.skill for case in cases):
        of_skill = [case for case in cases if case.skill == skill]
        if queries := [case for case in of_skill if isinstance(case, Query)]:
            of_skill = list(_alternating(queries, scope.split))
        yield from sorted(of_skill[: scope.limit], key=lambda case: case.position)


def _alternating(queries: Sequence[Query], split: str | None) -> Iterator[Query]:
    """One that should trigger, then one that should not, so that a limit keeps the balance."""
    sides = ([query for query in queries if query.should_trigger is side] for side in (True, False))
    for pair in zip_longest(*(_in_split(side, split) for side in sides)):
        yield from filter(None, pair)


def _in_split(queries: list[Query], split: str | None) -> list[Query]:
    """The queries of one split. They are ranked by a hash, so their order in the file does not matter."""
    if not split:
        return queries
    ranked = sorted(queries, key=lambda query: hashlib.sha256(query.prompt.encode()).digest())
    cut = round(len(ranked) * TRAIN_SHARE)
    return ranked[:cut] if split == "train" else ranked[cut:]

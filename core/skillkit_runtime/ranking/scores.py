"""Ranking documents for a prompt, and choosing those that fit it well enough to be offered unasked."""

from __future__ import annotations

from math import log

from skillkit_runtime.ranking.words import is_small_talk, spelled_terms, typed_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from skillkit_runtime.ranking.weights import Weights

MOST_SUGGESTIONS = 5
_LEAST_SCORE = 0.3
_LEAST_SCORE_FROM_ONE_TERM = 0.6
_LEAST_SHARE_OF_BEST = 0.35
_POSTING_BYTES = 4
_IN_HEADLINE = 0x80


class Match:
    """A document that shares terms with a prompt."""

    def __init__(self, name: str, score: float) -> None:
        self.name = name
        self.score = score
        """A term adds up to 1, if no other document has it and this one is all about it."""
        self.words: list[str] = []
        """The prompt's words that matched, as it spells them, those that count most first."""
        self.headline_terms = 0
        """How many of the matched terms are in the name or the description."""


class Ranking:
    """`postings` has, for each term, four bytes a document: its number, and the term's weight in it.

    Bytes load many times faster than lists, and a prompt looks at few of them.
    """

    def __init__(self, names: Sequence[str], postings: Mapping[str, bytes]) -> None:
        self.names = names
        self.postings = postings

    @classmethod
    def of(cls, documents: Mapping[str, Weights]) -> Ranking:
        names = sorted(documents)
        postings: dict[str, bytearray] = {}
        for number, name in enumerate(names):
            prefix = number.to_bytes(_POSTING_BYTES - 1, "big")
            for part, flag in (("headline", _IN_HEADLINE), ("body", 0)):
                for term, weight in documents[name][part].items():
                    postings.setdefault(term, bytearray()).extend((*prefix, weight | flag))
        return cls(names, {term: bytes(found) for term, found in postings.items()})

    def rank(self, prompt: str, limit: int | None = None) -> list[Match]:
        """The best first. Documents with equal scores are in the order of their names."""
        spellings = dict(reversed(spelled_terms(typed_part(prompt))))
        found = {term: self._weights_of(term) for term in sorted(spellings) if term in self.postings}
        worth = {term: self._rarity(len(weights)) / 100 for term, weights in found.items()}
        scores: dict[int, float] = {}
        for term, weights in found.items():
            for number, weight in weights.items():
                scores[number] = scores.get(number, 0) + worth[term] * (weight & ~_IN_HEADLINE)

        matches = []
        for number in sorted(sorted(scores), key=lambda number: -scores[number])[:limit]:
            its = {term: weights[number] for term, weights in found.items() if number in weights}
            shares = {term: worth[term] * (weight & ~_IN_HEADLINE) for term, weight in its.items()}
            match = Match(self.names[number], scores[number])
            match.words = [spellings[term] for term in sorted(shares, key=shares.__getitem__, reverse=True)]
            match.headline_terms = sum(weight >= _IN_HEADLINE for weight in its.values())
            matches.append(match)
        return matches

    def suggest(self, prompt: str) -> list[Match]:
        """The few best, without those that a stray word or two would explain."""
        best = [] if is_small_talk(prompt) else self.rank(prompt, MOST_SUGGESTIONS)
        return [
            match for match in best if _fits(match) and match.score >= best[0].score * _LEAST_SHARE_OF_BEST
        ]

    def _weights_of(self, term: str) -> dict[int, int]:
        data = self.postings[term]
        columns = (data[at::_POSTING_BYTES] for at in range(_POSTING_BYTES))
        return {high << 16 | middle << 8 | low: weight for high, middle, low, weight in zip(*columns)}

    def _rarity(self, documents: int) -> float:
        """BM25's inverse document frequency, scaled so that one threshold suits a library of any size."""
        total = len(self.names)
        return log((total + 1) / (documents + 0.5)) / log((total + 1) / 1.5)


def _fits(match: Match) -> bool:
    if match.headline_terms == 1:
        return match.score >= _LEAST_SCORE_FROM_ONE_TERM
    return match.headline_terms > 1 and match.score >= _LEAST_SCORE

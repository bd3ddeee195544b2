"""How much each term says about one document. It depends on no other, so adding one changes no other's."""

from __future__ import annotations

import re

from skillkit_runtime.ranking.words import terms

Weights = dict[str, dict[str, int]]
"""Percentages by term: under `headline` for those in the name or the description, the rest under `body`."""

_MOST_TERMS = 150
_SATURATION = 3
"""The weighted count at which a term has half of the most that it can weigh."""
_LENGTH_EFFECT = 0.75


class Field:
    """A part of a document. A term counts `weight` among `usual_length` terms, and less among more."""

    def __init__(self, text: str, weight: float, usual_length: int, *, is_headline: bool = False) -> None:
        self.terms = terms(text)
        self.weight = weight / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(self.terms) / usual_length)
        self.is_headline = is_headline


def weigh(*fields: Field) -> Weights:
    """As BM25F does, but against fixed lengths. Only the heaviest terms of the body are kept."""
    counts: dict[str, float] = {}
    for field in fields:
        for term in field.terms:
            counts[term] = counts.get(term, 0) + field.weight
    percent = {term: round(100 * count / (count + _SATURATION)) for term, count in counts.items()}
    headline = {term for field in fields if field.is_headline for term in field.terms}
    heaviest = sorted(counts, key=lambda term: -counts[term])[:_MOST_TERMS]
    return {
        "headline": {term: percent[term] for term in sorted(headline)},
        "body": {term: percent[term] for term in sorted(heaviest) if percent[term] and term not in headline},
    }


def weigh_skill(name: str, description: str, body: str = "") -> Weights:
    prose = re.sub(r"(?ms)^ *```.*?^ *```", "", body)  # where `#` starts a comment
    headings = "\n".join(re.findall(r"(?m)^#+ .*", prose))
    return weigh(
        Field(name, 5, usual_length=3, is_headline=True),
        Field(description, 2, usual_length=30, is_headline=True),
        Field(headings, 0.5, usual_length=50),
        Field(body, 0.15, usual_length=600),
    )

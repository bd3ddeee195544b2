"""Descriptions so alike that a model, or the ranking of skills on demand, cannot choose between them."""

from collections import Counter
from collections.abc import Iterator

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Skill
from skillkit_runtime.ranking.scores import Ranking
from skillkit_runtime.ranking.weights import weigh_skill
from skillkit_runtime.ranking.words import spelled_terms, terms

_LEAST_SHARED = 0.8
"""Of the terms in two descriptions."""
_FEWEST_TERMS = 5
"""A shorter description is a twin only of one with the same terms."""
# These bound the work for one item, whatever the size of the corpus.
_MOST_ITEMS_WITH_A_TERM = 50
_RIVALS = 5


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    for kind in ("skill", "agent"):
        listed = {d.id: d for d in linted.documents if d.kind == kind and _is_listed(d)}
        for id, (other, is_same) in _twins(listed).items():
            message = f"the description is {'the same as' if is_same else 'nearly'} that of {other}"
            remedy = "Say in each when to choose it over the other, or merge the two."
            yield listed[id].finding("description-twin", listed[id].line_of("description"), message, remedy)


def _is_listed(document: ItemDocument) -> bool:
    item = document.item
    return bool(item and document.description) and not (isinstance(item, Skill) and item.hidden)


def _twins(documents: dict[str, ItemDocument]) -> dict[str, tuple[str, bool]]:
    """For each item with a twin before it: that one's id, and whether the two are word for word the same."""
    twins = {}
    first_with: dict[str, str] = {}
    for id in sorted(documents):
        first = first_with.setdefault(" ".join(documents[id].description.lower().split()), id)
        if first != id:
            twins[id] = (first, True)
    words = {id: dict(spelled_terms(documents[id].description)) for id in first_with.values()}
    items_with = Counter(term for its in words.values() for term in its)
    ranking = Ranking.of({id: weigh_skill("", documents[id].description) for id in words})
    for id, its in words.items():
        prompt = " ".join(
            word for term, word in its.items() if 1 < items_with[term] <= _MOST_ITEMS_WITH_A_TERM
        )
        for rival in ranking.rank(prompt, _RIVALS):
            if rival.name < id and _are_alike(id, set(its), rival.name, set(words[rival.name])):
                twins.setdefault(id, (rival.name, False))
    return twins


def _are_alike(id: str, its: set[str], other_id: str, others: set[str]) -> bool:
    """Siblings such as `deploy-aws` and `deploy-gcp` differ in few words, but in those that matter."""
    if set(terms(id)) & (its - others) or set(terms(other_id)) & (others - its):
        return False
    shared = 2 * len(its & others) / (len(its) + len(others))
    return its == others or (len(its) >= _FEWEST_TERMS and shared >= _LEAST_SHARED)

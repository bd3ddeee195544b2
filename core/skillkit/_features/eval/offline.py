"""The trigger cases against the ranking that suggests skills on demand. No model is asked."""

from dataclasses import dataclass

from skillkit._features.eval.cases import chosen_cases
from skillkit._features.eval.corpus import EvaluatedCorpus
from skillkit._features.eval.metrics import trigger_metrics
from skillkit._features.eval.records import Scope
from skillkit._features.eval.statistics import Estimate
from skillkit._read.evaluation_cases import Query
from skillkit._select.ranking import ranking_of
from skillkit_runtime.ranking.scores import Ranking

CAVEAT = "This is skillkit's ranking by words, not a model's choice."


@dataclass(frozen=True, kw_only=True)
class RankedQuery:
    skill: str
    query: str
    should_trigger: bool
    triggered: bool
    """Whether the skill would be suggested."""
    correct: bool
    rank: int | None
    """From 1; None if the skill has none of the query's words."""
    matched: list[str]
    suggested: list[str]


@dataclass(frozen=True, kw_only=True)
class OfflineReport:
    offline: bool = True
    note: str = CAVEAT
    queries: list[RankedQuery]
    correct: int
    precision: Estimate | None
    recall: Estimate | None


def rank_queries(corpus: EvaluatedCorpus, scope: Scope) -> OfflineReport:
    """As if every skill that the model may choose were on demand."""
    ranking = ranking_of(skill for skill in corpus.selection.skills if not skill.hidden)
    cases, _ = chosen_cases("trigger", corpus, scope)
    queries = [_ranked(case, ranking) for case in cases if isinstance(case, Query)]
    total = trigger_metrics(queries)
    return OfflineReport(
        queries=queries, correct=total.correct, precision=total.precision, recall=total.recall
    )


def _ranked(query: Query, ranking: Ranking) -> RankedQuery:
    suggested = [match.name for match in ranking.suggest(query.prompt)]
    places = {match.name: (rank, match.words) for rank, match in enumerate(ranking.rank(query.prompt), 1)}
    rank, matched = places.get(query.skill, (None, []))
    return RankedQuery(
        skill=query.skill,
        query=query.prompt,
        should_trigger=query.should_trigger,
        triggered=query.skill in suggested,
        correct=(query.skill in suggested) == query.should_trigger,
        rank=rank,
        matched=matched,
        suggested=suggested,
    )

"""Ranking skills as the runtime does, for the commands that show its choice."""

from collections.abc import Iterable

from skillkit._model.items import Skill
from skillkit_runtime.ranking.scores import Ranking
from skillkit_runtime.ranking.weights import weigh_skill


def ranking_of(skills: Iterable[Skill]) -> Ranking:
    return Ranking.of(
        {skill.name: weigh_skill(skill.name, skill.description, skill.body) for skill in skills}
    )

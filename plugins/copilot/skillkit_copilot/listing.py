"""Copilot's skill listing. Past the budget, a skill is only named."""

import html
from collections.abc import Sequence
from itertools import accumulate

from skillkit import Request, Skill
from skillkit.checkup import Listing

_BUDGET = 15_000
_MARKUP = 94  # the characters around each skill's name and description


def predict(request: Request, skills: Sequence[Skill]) -> Listing:
    sizes = [_MARKUP + len(skill.name + html.escape(skill.description)) for skill in skills]
    enough = (sum(sizes) // 5_000 + 2) * 5_000
    return Listing(
        sum(sizes),
        _BUDGET,
        dropped=sum(end > _BUDGET for end in accumulate(sizes)),
        setting=f"SKILL_CHAR_BUDGET={enough} in the environment",
    )

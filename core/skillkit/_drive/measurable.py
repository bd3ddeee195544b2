"""Which skills a run of a harness can measure. `eval` and `new eval` must agree on that."""

from collections.abc import Iterable

from skillkit._base.errors import UsageError
from skillkit._base.text import first_few
from skillkit._model.items import Skill


def require_measurable(skills: Iterable[Skill]) -> None:
    if hidden := [skill.name for skill in skills if skill.hidden]:
        raise UsageError(f"the model cannot choose a hidden skill, so {first_few(hidden)} cannot be measured")

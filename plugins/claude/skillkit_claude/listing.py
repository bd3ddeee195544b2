"""Claude Code's skill listing. Every name stays, and a description that does not fit is dropped whole."""

import html
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from skillkit import Entry, Request, Skill
from skillkit.checkup import Listing

_HEADING = "The following skills are available for use with the Skill tool:\n\n"
_NAME = r"[\w.:-]*\w"
# A description may run over several lines, and a declared name that differs follows in brackets.
_ENTRY = re.compile(
    rf"^- ({_NAME})(?: [(\[].*?[)\]])?(?:: (.*(?:\n(?!- {_NAME}(?:: |$)).+)*))?$", re.MULTILINE
)
_FRACTION = "skillListingBudgetFraction"
_DEFAULT_FRACTION = 0.01
_BUNDLED = 6_450  # the characters that its own skills take
# The whole context window, in characters.
_LARGE_WINDOW, _SMALL_WINDOW = 3_000_000, 800_000
_SMALL_MODEL = re.compile(r"haiku|-3-|-4-[015]\b|-4-2\d{7}")


def predict(request: Request, skills: Sequence[Skill]) -> Listing:
    model = str(_setting(request, "model") or "")
    window = _SMALL_WINDOW if _SMALL_MODEL.search(model) and "[1m]" not in model else _LARGE_WINDOW
    fraction = _setting(request, _FRACTION)
    if not isinstance(fraction, int | float):
        fraction = _fitting_fraction(skills) if request.fit_budget else _DEFAULT_FRACTION
    budget = int(window * fraction)
    if not _setting(request, "disableBundledSkills"):
        budget -= _BUNDLED

    room = budget - sum(map(_name_size, skills))
    dropped = 0
    for size in map(_description_size, skills):
        if size <= room:
            room -= size
        else:
            dropped += 1
    setting = f'"{_FRACTION}": {_fitting_fraction(skills)} in {request.folder}/settings.json'
    is_writable = _setting(request, _FRACTION) is None
    return Listing(_size(skills), budget, dropped=dropped, setting=setting, is_writable=is_writable)


def make_room(request: Request) -> Iterator[Entry]:
    fraction = _fitting_fraction([skill for skill in request.skills if not skill.hidden])
    if request.fit_budget and fraction > _DEFAULT_FRACTION:
        yield Entry(f"{request.folder}/settings.json", (_FRACTION,), fraction, default=True)


def parse(request: str) -> list[tuple[str, str]]:
    return _ENTRY.findall(request.partition(_HEADING)[2])


def _fitting_fraction(skills: Sequence[Skill]) -> float:
    """The budget fraction that fits all skills even in the small window, as a teammate may use that."""
    return min(1, math.ceil(100 * (_size(skills) + _BUNDLED) / _SMALL_WINDOW) / 100)


def _setting(request: Request, key: str) -> Any:
    return request.files.value(f"{request.folder}/settings.json", key)


def _size(skills: Sequence[Skill]) -> int:
    return sum(_name_size(skill) + _description_size(skill) for skill in skills)


def _name_size(skill: Skill) -> int:
    return len(f"- {skill.name}\n")


def _description_size(skill: Skill) -> int:
    return len(f": {html.escape(skill.description, quote=False)}")

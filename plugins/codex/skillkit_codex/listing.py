"""Codex's skill listing. Descriptions shrink evenly; with none left, entries fall off the end."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from skillkit import Entry, Request, Skill
from skillkit.checkup import Listing

_SETTING = ("skills", "max_context_tokens")
_DEFAULT_TOKENS, _MOST_TOKENS = 5_440, 10_000
CHARACTERS_PER_TOKEN = 4
# The characters that its own skills take: their lines together, and each one's description.
_BUNDLED_LINES, _BUNDLED_DESCRIPTIONS = 400, (570, 620, 100, 220)


def predict(request: Request, skills: Sequence[Skill]) -> Listing:
    config = f"{request.folder}/config.toml"
    own = request.files.value(config, *_SETTING)
    default = _MOST_TOKENS if request.fit_budget else _DEFAULT_TOKENS
    tokens = own if isinstance(own, int) else default
    budget = min(tokens, _MOST_TOKENS) * CHARACTERS_PER_TOKEN - _BUNDLED_LINES

    lines = [len(f"- {skill.name}: (file: r1/{skill.name}/SKILL.md)\n") + 1 for skill in skills]
    sizes = [len(" ".join(skill.description.split())) for skill in skills]
    share = _even_share([*sizes, *_BUNDLED_DESCRIPTIONS], budget - sum(lines))
    lost = sum(end > budget for end in accumulate(lines))
    can_grow = tokens < _MOST_TOKENS
    setting = f"max_context_tokens = {_MOST_TOKENS}, the most, under [skills] in {config}"
    return Listing(
        sum(lines) + sum(sizes),
        budget - sum(_BUNDLED_DESCRIPTIONS),
        dropped=len(skills) if lost or not share else 0,
        cut=sum(size > share for size in sizes) if share else 0,
        setting=setting if can_grow else "",
        is_writable=can_grow and own is None,
    )


def make_room(request: Request) -> Iterator[Entry]:
    if request.fit_budget and request.skills:
        yield Entry(f"{request.folder}/config.toml", _SETTING, _MOST_TOKENS, default=True)


def parse(request: str) -> list[tuple[str, str]]:
    listing = request.partition("### Available skills\n")[2].partition("</skills_instructions>")[0]
    return re.findall(r"^- (\S+?):? (.*?) ?\(file: .*\)$", listing, re.MULTILINE)


def _even_share(sizes: Sequence[int], room: int) -> int:
    """The length that the long descriptions get, once the short ones have all they need."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > room:
            return max(0, room // (len(sizes) - done))
        room -= size
    return max(sizes)

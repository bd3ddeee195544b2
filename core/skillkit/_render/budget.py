"""What a selection costs in every request, and whether a harness's skill listing can hold it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.text import first_few, plural
from skillkit._model.checkup import Finding, Listing
from skillkit._model.items import BaseItem, Item, Rule, Skill
from skillkit._render.context import RenderContext
from skillkit._render.request import Request
from skillkit._select import profiles

BYTES_PER_TOKEN = 4
_HEAVY_TOKENS = 10_000


@dataclass(frozen=True)
class Budget:
    always_on_bytes: int
    estimated_tokens: int
    heaviest: dict[str, int]
    listing: Listing
    profiles_that_fit: list[str]

    def findings(self) -> Iterator[Finding]:
        if not self.listing.fits:
            losses = ((self.listing.dropped, "dropped"), (self.listing.cut, "cut"))
            effects = (f"{plural(number, 'description')} would be {how}" for number, how in losses if number)
            yield Finding(f"the skill listing is over its budget: {' and '.join(effects)}", self._remedy())
        if self.estimated_tokens > _HEAVY_TOKENS:
            rounded = self.estimated_tokens // _HEAVY_TOKENS * _HEAVY_TOKENS
            yield Finding(
                f"every request carries over {rounded:,} tokens",
                f"Scope or shorten the heaviest: {', '.join(list(self.heaviest)[:3])}.",
            )

    def _remedy(self) -> str:
        fewer = "select fewer skills"
        if self.profiles_that_fit:
            fewer = f"choose a profile that fits ({first_few(self.profiles_that_fit)})"
        on_demand = "`skillkit install --on-demand` lists none, and offers those that fit each prompt."
        if not self.listing.setting:
            return f"{fewer[0].upper()}{fewer[1:]}. {on_demand}"
        shortcut = "; `fit_budget = true` in skillkit.toml does that" if self.listing.is_writable else ""
        return f"Set {self.listing.setting}{shortcut}; or {fewer}. {on_demand}"


def budget(context: RenderContext, harness: str, extras: Sequence[Item] = ()) -> Budget:
    """`extras` are items that the harness finds by itself."""
    plugin, request, selection = context.plugins[harness], Request(context, harness), context.selection
    items = [*selection.items, *extras]

    def listing_of(items: Sequence[BaseItem]) -> Listing:
        skills = [item for item in items if isinstance(item, Skill) and not item.hidden]
        return plugin.listing(request, sorted(skills, key=lambda skill: skill.name))

    def profiles_that_fit() -> Iterator[str]:
        for corpus in selection.sources:
            others = [item for item in items if item.source != corpus.source]
            for name in corpus.manifest.profiles:
                chosen = profiles.choose(corpus, [name], ())
                skills = [item for item in corpus.items if item.id in chosen and item.kind == "skill"]
                if skills and listing_of([*others, *skills]).fits:
                    yield name

    listing = listing_of(items)
    weights = Counter({item.id: _size(_always_sent(item)) for item in (*selection.agents, *selection.rules)})
    if context.target == "project":
        for path in plugin.harness.instructions(context.files):
            weights[path] += _size(context.files.text(path))
    total = weights.total() + min(listing.size, listing.budget or listing.size)
    weights.update({skill.id: _size(skill.description) for skill in selection.skills if not skill.hidden})
    heaviest = {name: size for name, size in weights.most_common(5) if size}
    fitting = [] if listing.fits else list(profiles_that_fit())
    return Budget(total, total // BYTES_PER_TOKEN, heaviest, listing, fitting)


def tokens_of(item: BaseItem) -> int | None:
    """An estimate of what an item adds to every request. None for a server, whose tools we cannot know."""
    if item.kind == "mcp":
        return None
    return math.ceil(_size(_always_sent(item)) / BYTES_PER_TOKEN)


def _always_sent(item: BaseItem) -> str:
    if isinstance(item, Rule) and item.is_unscoped:
        return item.description if item.on_request else item.body
    is_listed = item.kind == "agent" or (isinstance(item, Skill) and not item.hidden)
    return item.name + item.description if is_listed else ""


def _size(text: str) -> int:
    return len(text.encode())

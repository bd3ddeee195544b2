"""What a selection costs in every request, and whether a harness's skill listing can hold it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skillkit._base.text import count, some
from skillkit._model.checkup import Finding, Listing
from skillkit._model.items import Item, Skill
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
        listing = self.listing
        if not listing.fits:
            losses = ((listing.dropped, "dropped"), (listing.cut, "cut"))
            effect = " and ".join(
                f"{count(number, 'description')} would be {how}" for number, how in losses if number
            )
            remedies = [f"set {listing.setting}"] * bool(listing.setting)
            remedies += ["`fit_budget = true` in skillkit.toml does that"] * listing.is_writable
            smaller = f"choose a profile that fits ({some(self.profiles_that_fit)})"
            remedies.append(f"or {smaller if self.profiles_that_fit else 'select fewer skills'}")
            remedy = "; ".join(remedies).removeprefix("or ")
            yield Finding(
                f"the skill listing is over its budget: {effect}", f"{remedy[0].upper()}{remedy[1:]}."
            )
        if self.estimated_tokens > _HEAVY_TOKENS:
            rounded = self.estimated_tokens // _HEAVY_TOKENS * _HEAVY_TOKENS
            yield Finding(
                f"every request carries over {rounded:,} tokens",
                f"Scope or shorten the heaviest: {', '.join(list(self.heaviest)[:3])}.",
            )


def budget(delivery: RenderContext, harness: str, extras: Sequence[Item] = ()) -> Budget:
    """`extras` are items that the harness finds by itself."""
    plugin, request, selection = delivery.plugins[harness], Request(delivery, harness), delivery.selection

    def listing_of(items: Sequence[Item]) -> Listing:
        skills = [item for item in items if isinstance(item, Skill) and not item.hidden]
        return plugin.listing(request, sorted(skills, key=lambda skill: skill.name))

    listing = listing_of([*selection.items, *extras])
    weights = {agent.id: _size(agent.name + agent.description) for agent in selection.agents}
    for rule in selection.rules:
        weights[rule.id] = 0 if rule.globs else _size(rule.description if rule.on_request else rule.body)
    for path in plugin.harness.instructions(delivery.files) if delivery.target == "project" else ():
        weights[path] = weights.get(path, 0) + _size(delivery.files.text(path))
    total = sum(weights.values()) + min(listing.size, listing.budget or listing.size)
    weights |= {skill.id: _size(skill.description) for skill in selection.skills if not skill.hidden}
    heaviest = dict(sorted(filter(lambda pair: pair[1], weights.items()), key=lambda pair: -pair[1])[:5])

    fitting = []
    for corpus in selection._corpora if not listing.fits else ():
        others = [item for item in (*selection.items, *extras) if item.source != corpus.source]
        for name in corpus.manifest.profiles:
            chosen = profiles.choose(corpus, [name], ())
            skills = [item for item in corpus.items if item.id in chosen and item.kind == "skill"]
            fitting += [name] * bool(skills and listing_of([*others, *skills]).fits)
    return Budget(total, total // BYTES_PER_TOKEN, heaviest, listing, fitting)


def _size(text: str) -> int:
    return len(text.encode())

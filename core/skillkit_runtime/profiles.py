"""Which items of one corpus the chosen profiles and languages select, and why.

A native package chooses at run time, so this works on a catalog of plain data: `items` (the languages of
each, by id), `profiles` (each with `members`, `includes` and `languages`), `defaults` and `always`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

ANY_LANGUAGE = "language-agnostic"
_LONG_REASON = 300


def choose(catalog: dict[str, Any], asked: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """The reason for each selected item, by id."""
    items, profiles = catalog["items"], catalog["profiles"]
    suitable = {name for name, profile in profiles.items() if suits(profile["languages"], languages)}
    wanted = {name.lower() for name in asked}
    roots = [name for name in profiles if name.lower() in wanted] or catalog["defaults"]
    reasons: dict[str, str] = {}
    if roots is None and not (asked and profiles):
        fitting = {id for name in suitable for id in profiles[name]["members"]}
        foreign = {id for profile in profiles.values() for id in profile["members"]} - fitting
        reasons = {id: "whole source" for id in items if id not in foreign}
    queue = [(name, f"profile {name}") for name in roots or ()]
    seen = set(roots or ())
    for name, reason in queue:
        for id in profiles[name]["members"]:
            reasons.setdefault(id, reason)
        for included in profiles[name]["includes"]:
            if included not in seen and included in suitable:
                seen.add(included)
                queue.append((included, f"{reason} > {included}" if len(reason) < _LONG_REASON else reason))
    reasons = dict.fromkeys(catalog["always"], "in no profile") | reasons
    return {id: reasons[id] for id in items if id in reasons and suits(items[id], languages)}


def suits(meant_for: Sequence[str], languages: Sequence[str]) -> bool:
    meant = {language.strip().lower() for language in meant_for}
    return not meant or not languages or not meant.isdisjoint({ANY_LANGUAGE, *map(str.lower, languages)})

"""The command `usage`."""

from dataclasses import asdict, dataclass
from datetime import date

import typer

from skillkit._base.paths import CONFIG, STATE
from skillkit._base.text import plural
from skillkit._cli.common import Json, User, invocation
from skillkit._cli.output import print_json, say, table
from skillkit._cli.saved_plan import plan_saved
from skillkit._model.items import Rule, Skill
from skillkit._render.budget import tokens_of
from skillkit._select.on_demand import SEARCH_SKILL
from skillkit_runtime.usage import LOADED, SUGGESTED, counted

_MOST_UNUSED = 10


@dataclass(frozen=True)
class Use:
    id: str
    loaded: int
    """The conversations in which it was loaded."""
    suggested: int
    last_loaded: str | None
    tokens: int
    """What it adds to every request."""


def usage(context: typer.Context, user: User = False, as_json: Json = False) -> None:
    """Show how often each skill and rule was loaded here, and the costliest skills that never were."""
    render_context = plan_saved(invocation(context), user=user).context
    assert render_context
    selection, is_on = render_context.selection, render_context.config.usage
    state = str(render_context.tree.root / STATE)
    rules = [rule for rule in selection.rules if not _is_universal(rule)]
    skills = [_use_of(skill, state) for skill in selection.skills]
    uses = sorted([*skills, *(_use_of(rule, state) for rule in rules)], key=lambda use: (-use.loaded, use.id))
    unused = [use for use in skills if use.tokens and not use.loaded and use.id != f"skill/{SEARCH_SKILL}"]
    unused.sort(key=lambda use: -use.tokens)
    seen = [use for use in uses if use.loaded or use.suggested]
    if as_json:
        never_used = [asdict(use) for use in unused]
        print_json({"ok": True, "enabled": is_on, "items": list(map(asdict, uses)), "never_used": never_used})
        return
    if not is_on:
        say(f"Counting is off. Set `usage = true` in {CONFIG}, and run `skillkit install`.")
    if seen:
        rows = [(use.id, str(use.loaded), str(use.suggested), use.last_loaded or "") for use in seen]
        table(("ITEM", "LOADED", "SUGGESTED", "LAST LOADED"), rows)
    elif is_on:
        say("Nothing has been counted yet.")
    if unused and (seen or is_on):
        _show_unused(unused)


def _is_universal(rule: Rule) -> bool:
    """It is in every request, so there is nothing to count."""
    return not (rule.globs or rule.on_request or rule.is_living)


def _use_of(item: Skill | Rule, state: str) -> Use:
    loaded, last = counted(state, LOADED, item.id)
    suggested, _ = counted(state, SUGGESTED, item.id)
    day = None if last is None else date.fromtimestamp(last).isoformat()
    return Use(item.id, loaded, suggested, day, tokens_of(item) or 0)


def _show_unused(unused: list[Use]) -> None:
    total = sum(use.tokens for use in unused)
    say(f"\nNever used: {plural(len(unused), 'listed skill')}, for about {total:,} tokens in every request.")
    table(("SKILL", "TOKENS"), [(use.id, f"{use.tokens:,}") for use in unused[:_MOST_UNUSED]])
    say(f"`on_demand` in {CONFIG} keeps a skill at no cost, and `skillkit uninstall NAME` removes it.")

"""Questions on a terminal: which items of a large source to take, and which harnesses to serve."""

import shutil
import sys
from collections.abc import Sequence

import questionary
import typer
from prompt_toolkit.output import create_output

from skillkit._base.text import plural
from skillkit._cli.output import escaped
from skillkit._features.show.overview import Overview, overview_of, total_tokens
from skillkit._model.config import Picks
from skillkit._model.corpus import Corpus

LARGE = 20
"""A source that would install more items than this opens the chooser."""
_EVERYTHING, _PROFILE = "everything", "profile "
_MARGIN = 6


def choose_items(corpus: Corpus) -> Picks:
    overview = overview_of(corpus)
    if sum(item.is_default for item in overview.items) <= LARGE:
        return Picks()
    question = f"What to take from {escaped(corpus.name)}? The tokens are added to every request."
    chosen = _tick(question, _choices(overview), with_search=True)
    if _EVERYTHING in chosen:
        return Picks()
    profiles = tuple(value.removeprefix(_PROFILE) for value in chosen if value.startswith(_PROFILE))
    only = tuple(value for value in chosen if not value.startswith(_PROFILE))
    return Picks(only=only or None, profiles=profiles or None)


def choose_harnesses(titles: dict[str, str], in_use: Sequence[str]) -> list[str]:
    choices = [questionary.Choice(title, name, checked=name in in_use) for name, title in titles.items()]
    return _tick("Which harnesses does the team use?", choices, with_search=False)


def _choices(overview: Overview) -> list[questionary.Choice]:
    default = [item for item in overview.items if item.is_default]
    rows: list[tuple[str, int | None, str]] = [
        (_EVERYTHING, total_tokens(default), plural(len(default), "item"))
    ]
    rows += ((item.id, item.tokens, item.summary) for item in overview.items)
    for profile in overview.profiles:
        size = "in another repository" if profile.is_remote else plural(len(profile.items), "item")
        rows.append((f"{_PROFILE}{profile.name}", profile.tokens, f"{size}. {profile.description}"))
    width = max(len(value) for value, _, _ in rows)
    columns = shutil.get_terminal_size().columns - _MARGIN
    choices = []
    for value, tokens, description in rows:
        cost = "?" if tokens is None else f"{tokens:,}"
        title = escaped(f"{value:{width}} {cost:>6} tokens  {' '.join(description.split())}")
        choices.append(questionary.Choice(title[: max(columns, width)], value))
    return choices


def _tick(question: str, choices: Sequence[questionary.Choice], *, with_search: bool) -> list[str]:
    keys = "space ticks, enter goes on"
    answer: list[str] | None = questionary.checkbox(
        question,
        choices,
        validate=lambda ticked: bool(ticked) or "Tick at least one with space, or leave with Ctrl-C.",
        instruction=f"(type to search, {keys})" if with_search else f"({keys})",
        use_search_filter=with_search,
        use_jk_keys=False,
        output=create_output(sys.stderr),  # Standard output may be a pipe.
    ).ask(kbi_msg="")
    if answer is None:
        raise typer.Abort
    return answer

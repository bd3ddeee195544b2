"""Skills on demand: keeping them out of the listing, and the files by which they are found."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from skillkit._base.paths import MANAGED, SKILLS
from skillkit._model.artifacts import File
from skillkit._model.items import BaseItem, Skill
from skillkit._model.selection import SelectedItems
from skillkit._render.engine_files import engine_files, ranking_files
from skillkit._select.on_demand import SEARCH_SKILL
from skillkit_runtime.library import cards
from skillkit_runtime.ranking.weights import weigh_skill

if TYPE_CHECKING:
    from skillkit._render.context import RenderContext

HIDING_KEY = "disable-model-invocation"
_SCRIPT = "find.py"
_LONGEST_DESCRIPTION = 300
_SEARCH_DESCRIPTION = (
    "Searches the many installed skills that are not listed here. "
    "Use when a task needs know-how about a tool, framework, format or workflow."
)
_SEARCH_BODY = """\
Run this{where}, with a few words for the task and the tools that it involves:

```sh
python3 {script} WORDS
```

On Windows, use `py -3` or `python`. It prints the skills that fit best, each with its file. Read the file
of one that fits, and follow it; its links are relative to its folder. Do not call it through a tool for
skills, which may refuse it. If none fits, try other words once, and then go on without a skill.

Without a shell, search the files `{cards}/NAME.json` for a word. The skill is `{skills}/NAME/SKILL.md`.
"""


def with_on_demand_hidden(context: "RenderContext", selection: SelectedItems) -> SelectedItems:
    """The selection as harnesses get it: each skill on demand is hidden, and one is added to search them."""
    if not selection.on_demand:
        return selection
    items = [_hidden(item) if item.id in selection.on_demand else item for item in selection.items]
    search = _search_skill(context)
    if any(item.id == search.id for item in items):  # the user's own version of it
        return replace(selection, items=tuple(items))
    reasons = {**selection.reasons, search.id: "searches the skills on demand"}
    return replace(selection, items=(*items, search), reasons=reasons)


def on_demand_files(context: "RenderContext") -> Iterator[File]:
    """They belong to no harness, since one without hooks searches the library too."""
    skills = [skill for skill in context.selection.skills if skill.id in context.selection.on_demand]
    if skills:
        yield from engine_files(MANAGED, "skillkit_runtime.library", _SCRIPT)
        yield from ranking_files(MANAGED)
    for skill in skills:
        yield File(f"{MANAGED}/{cards.FOLDER}/{skill.name}.json", _card(skill))


def _hidden(item: BaseItem) -> Skill:
    assert isinstance(item, Skill)
    overrides = {
        harness: {key: value for key, value in fields.items() if key != HIDING_KEY}
        for harness, fields in item.overrides.items()
    }
    return replace(item, hidden=True, overrides=overrides)


def _search_skill(context: "RenderContext") -> Skill:
    body = _SEARCH_BODY.format(
        where=" in the project's root" if context.target == "project" else "",
        script=context.mention(f"{MANAGED}/{_SCRIPT}"),
        cards=context.mention(f"{MANAGED}/{cards.FOLDER}"),
        skills=context.mention(SKILLS),
    )
    return Skill(name=SEARCH_SKILL, description=_SEARCH_DESCRIPTION, body=body, path=Path(__file__))


def _card(skill: Skill) -> str:
    """One line, which is all that a diff gains for each skill."""
    card = {
        "format": cards.FORMAT,
        "description": cards.shortened(" ".join(skill.description.split()), _LONGEST_DESCRIPTION),
        **weigh_skill(skill.name, skill.description, skill.body),
    }
    return json.dumps(card, ensure_ascii=False, separators=(",", ":")) + "\n"

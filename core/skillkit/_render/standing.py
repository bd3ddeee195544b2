"""Universal rules that may not go into an instruction file, because git tracks it.

They are combined into one rule for all files. A harness with rule files loads that at the start. To the
others, the runtime brings it with the first prompt.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skillkit._base.paths import MANAGED
from skillkit._model.artifacts import File
from skillkit._model.items import Rule, StandingRule
from skillkit._model.selection import SelectedItems
from skillkit._render.context import PROJECT_INDEX, RenderContext
from skillkit._render.gather import Rendered
from skillkit._render.instructions import STANDARD_FILE


def combine(context: RenderContext, rules: Sequence[Rule], name: str) -> list[StandingRule]:
    """Its links start at the project's root, where the model works."""
    if not rules:
        return []
    body = context.always_on_text(STANDARD_FILE, rules) + "\n"
    ids = tuple(rule.id for rule in rules)
    # From a path outside the project, no link is rewritten again.
    return [StandingRule(name=name, path=Path(f"/{name}.md"), body=body, globs=("**",), member_ids=ids)]


def with_standing(selection: SelectedItems, rules: Sequence[StandingRule]) -> SelectedItems:
    return replace(selection, items=(*selection.items, *rules))


def standing_rules_file(rendered: Rendered, rules: Sequence[StandingRule]) -> list[File]:
    """The list of the harnesses that have no file of their own for such a rule."""
    by_harness: dict[str, list[str]] = {}
    for rule in rules:
        carriers = [(harness, a) for harness, a in rendered.artifacts if harness and rule.id in a.carries]
        native = {harness for harness, a in carriers if a.path != PROJECT_INDEX}
        native |= {harness for harness, coverage in rendered.coverage.items() if rule.id in coverage.shared}
        for harness in sorted({harness for harness, _ in carriers} - native):
            by_harness.setdefault(harness, []).append(rule.name)
    text = json.dumps({"format": 1, "rules": by_harness}, indent=1, sort_keys=True)
    return [File(f"{MANAGED}/standing.json", f"{text}\n")] if by_harness else []

"""Hooks and gates that will hardly run as their author meant."""

from collections.abc import Iterator

from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._select.hook_doubts import hook_doubts

_REMEDY = "Correct it. If it is meant, add `doubtful-hook` to `ignore` under [lint]."


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    project = linted.root.parent if linted.is_own else None
    for item, word, message in hook_doubts(linted.corpus.items, project):
        yield linted.in_file(item.path, "doubtful-hook", [item.name, word], f"{item.id}: {message}", _REMEDY)

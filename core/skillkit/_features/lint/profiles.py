"""Profiles that name what is not there, or that hold more skills than a harness can list."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from skillkit._disk.tree import Tree
from skillkit._features.lint.findings import LintFinding, as_finding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.selection import SelectedItems
from skillkit._render.budget import budget
from skillkit._render.context import RenderContext
from skillkit._select import profiles


def check(linted: LintedCorpus) -> Iterator[LintFinding]:
    mistakes = list(profiles.mistakes(linted.corpus))
    for mistake in mistakes:
        yield as_finding(mistake, linted.manifest_path, "profile", "Correct it, or remove it.")
    if not mistakes and linted.has_settings:
        with tempfile.TemporaryDirectory() as empty:  # a project with every harness's default settings
            yield from _budgets(linted, Tree(Path(empty)))


def _budgets(linted: LintedCorpus, tree: Tree) -> Iterator[LintFinding]:
    corpus, plugins = linted.corpus, list(linted.plugins)
    seen = set()
    for name in (*corpus.manifest.profiles, ""):
        chosen = profiles.choose(corpus, [name] if name else [], ())
        if (ids := frozenset(chosen)) in seen:
            continue
        seen.add(ids)
        selection = SelectedItems(items=tuple(item for item in corpus.items if item.id in ids))
        context = RenderContext(selection, plugins, tree)
        listings = {plugin.harness.title: budget(context, plugin.name).listing for plugin in plugins}
        over = [
            f"{title} ({listing.size:,} characters, room for {listing.budget:,})"
            for title, listing in listings.items()
            if listing.budget and listing.size > listing.budget
        ]
        if over:
            what = f"the profile '{name}'" if name else "the default selection"
            message = f"{what} is over the skill listing budget of {' and '.join(over)}"
            remedy = "Shorten the descriptions, or divide the skills among profiles."
            key = f"profiles.{name}" if name else "default_profiles"
            yield linted.in_manifest("listing-budget", [key], message, remedy)

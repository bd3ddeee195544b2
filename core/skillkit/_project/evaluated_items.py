"""The items that the evaluations in a corpus or a project can be about."""

from collections.abc import Collection, Iterable
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import CONFIG, MANIFEST
from skillkit._base.text import first_few
from skillkit._model.items import Skill
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugins
from skillkit._project.api import select_items
from skillkit._read.corpus import read_corpus
from skillkit._read.evaluations import evaluated_ids
from skillkit._read.folder import Folder
from skillkit._sources.fetch import readers_of


def items_to_evaluate(root: Path, wanted: Collection[str] = ()) -> SelectedItems:
    """What a project selects, or what a corpus offers. `wanted` are ids that have no evaluations yet."""
    if not root.is_dir():
        raise UsageError(Problem("no such folder", str(root)))
    try:
        if (root / CONFIG).exists() and not (root / MANIFEST).exists():
            return select_items([], root, {}, user_layer=False)
        return _corpus_with(root, {*wanted, *evaluated_ids(root).values()})
    except SkillkitError as error:
        raise type(error)(*error.problems) from None  # Its remedy speaks of `install`.


def _corpus_with(root: Path, ids: set[str]) -> SelectedItems:
    """Its default profiles; or all of them, if those lack one of the items `ids`."""
    selection = select_items([root], None, {}, user_layer=False)
    if ids <= {item.id for item in selection.markdown_items}:
        return selection
    folder = Folder(root, "", ask_git=True)
    profiles = read_corpus(folder, root.name, readers_of(Plugins())).manifest.profiles
    return select_items([root], None, {}, user_layer=False, profiles=tuple(profiles) or None)


def require_measurable(skills: Iterable[Skill]) -> None:
    """`eval` and `new eval` must agree on which skills a run of a harness can measure."""
    if hidden := [skill.name for skill in skills if skill.hidden]:
        raise UsageError(f"the model cannot choose a hidden skill, so {first_few(hidden)} cannot be measured")

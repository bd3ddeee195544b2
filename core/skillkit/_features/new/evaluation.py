"""The first cases that `skillkit new eval` writes for a skill or a rule."""

from pathlib import Path

from skillkit._base.errors import UsageError
from skillkit._base.paths import OWN
from skillkit._formats.writing import json_text
from skillkit._model.items import Kind, Rule, Skill
from skillkit._project.evaluated_items import items_to_evaluate, require_measurable
from skillkit._read.evaluations import TASKS_FILE, TRIGGER_FILE, files_named, folder_of

NEXT_STEP = (
    "Replace the examples with your own, and count the paid calls with `skillkit eval outputs --dry-run`."
)


def first_cases(corpus: Path, name: str) -> dict[Path, str]:
    """The files that the item lacks. A project's evaluations lie beside its own corpus."""
    root = corpus.parent if corpus.name == OWN else corpus
    item = _find(root, name)
    task = {
        "id": 1,
        "prompt": f"Replace this with a task that goes better with {item.name}.",
        "expected_output": "Replace this with what a good result is.",
        "assertions": [{"contains": "Replace this with text that a good answer has"}],
    }
    documents: dict[str, dict[str, object]] = {TASKS_FILE: {f"{item.kind}_name": item.name, "evals": [task]}}
    if isinstance(item, Skill):
        queries = [
            {"query": f"Replace this with a request that needs {item.name}.", "shouldTrigger": True},
            {"query": "Replace this with a similar request that does not.", "shouldTrigger": False},
        ]
        documents[TRIGGER_FILE] = {"skill": item.name, "queries": queries}
    lacking = [file for file in documents if not files_named(file, root, item)]
    if not lacking:
        raise UsageError(f"{item.id} already has its evaluations; add a case to them")
    return {root / folder_of(item) / file: json_text(documents[file]) for file in lacking}


def _find(root: Path, name: str) -> Skill | Rule:
    kind: Kind = "rule" if name.startswith("rule/") else "skill"
    name = name.removeprefix(f"{kind}/")
    selection = items_to_evaluate(root, wanted=[f"{kind}/{name}"])
    found = selection.public_view().get(kind, name)  # Its error suggests a name.
    items: list[Skill | Rule] = [*selection.skills, *selection.rules]
    item = next(item for item in items if item.id == found.id)
    if isinstance(item, Skill):
        require_measurable([item])
    return item

"""Living rules that would not be routed as their author meant."""

from collections.abc import Iterator

from skillkit._base.text import display_path
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import Rule
from skillkit._read.items import RULE_KIND_VALUES
from skillkit_runtime.living.routing import room_for_a_rule


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    if isinstance(document.item, Rule) and (mistake := _mistake(linted, document, document.item)):
        yield document.finding("living-rule", document.line_of("kind"), *mistake)
    if isinstance(rule := document.item, Rule) and rule.is_living and not rule.is_inventory:
        size, room = len(rule.body.strip()), room_for_a_rule(display_path(rule.path, linted.root.parent))
        if size > room:
            message = f"has {size:,} characters, and a prompt brings a rule in full only up to about {room:,}"
            remedy = "Divide it among narrower rules, or move its lists into an inventory."
            yield document.finding("rule-length", document.page.body_line, message, remedy)


def _mistake(linted: LintedCorpus, document: ItemDocument, rule: Rule) -> tuple[str, str] | None:
    kind = document.value("kind")
    if kind is not None and str(kind).strip().lower() not in RULE_KIND_VALUES:
        return f"`kind: {kind}` means nothing to skillkit", "Write `rules` or `inventory`."
    if kind is not None and not rule.is_living:
        return "is sent with every request, and never routed", "Give it `paths`, and no `alwaysApply`."
    if rule.is_inventory:
        beside = (item for item in linted.corpus.items if item.path.parent == rule.path.parent)
        if not any(isinstance(item, Rule) and item.is_living and not item.is_inventory for item in beside):
            return "has no living rule beside it, so it is never listed", "Move it into its rule's folder."
    elif rule.is_living and not rule.description:
        return "has no `summary`, so as a parent it says nothing", "State its main point in one sentence."
    return None

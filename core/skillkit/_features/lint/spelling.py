"""Misspelt models and placeholders. No list of names is complete, so only a near miss is reported."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.near_miss import near_miss
from skillkit._read.dialects import plugin_layouts
from skillkit._read.dialects.known_names import MODEL_WORDS, OTHER_MODEL_WORDS

_ARGUMENTS = "ARGUMENTS"
_VARIABLES = (
    *plugin_layouts.ROOT_VARIABLES,
    *plugin_layouts.DATA_VARIABLES,
    *plugin_layouts.SKILL_VARIABLES,
    *plugin_layouts.PROJECT_VARIABLES,
)
_PLACEHOLDER = re.compile(r"\$(?<![\\$]\$)([A-Za-z_]\w*)|\$\{(\w+)\}|\{(?<!\$\{)\{ *(\w+) *\}\}")


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    yield from _models(document)
    if document.kind != "rule":
        yield from _placeholders(document)


def _models(document: ItemDocument) -> Iterator[LintFinding]:
    values = {"model": document.value("model")}
    if document.item:
        values["harnesses"] = [fields.get("model") for fields in document.item.overrides.values()]
    for key, value in values.items():
        for model in (
            name for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)
        ):
            words = [
                word for word in re.findall("[A-Za-z]{3,}", model) if word.lower() not in OTHER_MODEL_WORDS
            ]
            if slips := {word: right for word in words if (right := near_miss(word, MODEL_WORDS))}:
                corrected = model
                for word, right in slips.items():
                    corrected = corrected.replace(word, right)
                message, remedy = f"the model '{model}' is misspelt", f"Write `{corrected}`."
                yield document.finding("unknown-model", document.line_of(key, model), message, remedy)


def _placeholders(document: ItemDocument) -> Iterator[LintFinding]:
    if "$" not in document.text and "{{" not in document.text:
        return
    # Reversed, so that the first use wins.
    for written, match in {m[0]: m for m in reversed(list(_PLACEHOLDER.finditer(document.text)))}.items():
        name = match[match.lastindex or 0]
        right = _right_spelling(document, match, name)
        if right and written != right and not _is_defined(document, name):
            message = f"nothing fills `{written}`, so the model gets it as it stands"
            line = document.line_at(match.start())
            yield document.finding("misspelt-placeholder", line, message, f"Write `{right}`.")


def _right_spelling(document: ItemDocument, match: re.Match[str], name: str) -> str:
    is_template_token = match[0].startswith("{{")
    if is_template_token and (document.kind != "command" or (document.item and document.item.templated)):
        return ""
    if name == _ARGUMENTS or (name.isupper() and near_miss(name, [_ARGUMENTS])):
        return f"${_ARGUMENTS}"
    if name.upper() in (_ARGUMENTS, "ARGUMENT", "ARGS") and document.kind == "command":
        # In a block of code, these are ordinary variables.
        is_code = document.line_at(match.start()) in document.outline.fenced_lines
        return "" if is_code else f"${_ARGUMENTS}"
    if name not in _VARIABLES and (variable := near_miss(name, _VARIABLES)):
        return f"${{{variable}}}"
    return ""


def _is_defined(document: ItemDocument, name: str) -> bool:
    """By the frontmatter as a named argument, or by a script in the text."""
    is_named_argument = name in re.findall(r"\w+", str(document.value("arguments") or ""))
    return is_named_argument or (name != _ARGUMENTS and bool(re.search(rf"\b{name} ?=", document.text)))

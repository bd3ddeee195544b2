"""Tokens without variables, and variables without tokens."""

from collections.abc import Iterator

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import WARNING_OR_STYLE, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._select.templates import fill, tokens
from skillkit._select.variables import used_variables

_SET_IT = "Set it under [variables] in corpus.toml."
_PAIR_THEM = "Pair the section's markers."
_NOT_IN_REFERENCES = "Only SKILL.md is filled; move it there."


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    if not document.item or not linted.has_settings:
        return
    if document.item.templated:
        yield from _mistakes(linted, document, document.description, document.line_of("description"))
        for key in ("summary", "argument-hint"):
            if isinstance(text := document.value(key), str):
                yield from _mistakes(linted, document, text, document.line_of(key))
        yield from _mistakes(linted, document, document.page.body, document.page.body_line)
    for unfilled in document.texts() if linted.manifest.variables else ():
        if unfilled is document and document.item.templated:
            continue
        remedy = "Add `template: true`." if unfilled is document else _NOT_IN_REFERENCES
        for name, line in _first_uses(unfilled.text, 1).items():
            if name in linted.manifest.variables:
                message = f"{{{{{name}}}}} names a variable, but is not filled here"
                yield unfilled.finding("template-off", line, message, remedy)
                break


def _mistakes(linted: LintedCorpus, document: ItemDocument, text: str, start: int) -> Iterator[LintFinding]:
    """The tokens without a value and the unpaired section markers in `text`, which begins at line `start`."""
    values = {}
    for name, line in _first_uses(text, start).items():
        values[name] = linted.variables.get(name, "")
        if name not in linted.variables:
            yield document.finding("template", line, f"{{{{{name}}}}} has no value", _SET_IT)
    for mistake in fill(text, values)[1]:
        line = start + mistake.line - 1
        yield document.finding("template", line, mistake.message, _PAIR_THEM)


def _first_uses(text: str, start: int) -> dict[str, int]:
    """The line on which each variable is first used."""
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start) if "{{" in text else ():
        for name in tokens(line):
            lines.setdefault(name, number)
    return lines


def check_hooks(linted: LintedCorpus) -> Iterator[LintFinding]:
    for hook in linted.manifest.hooks:
        for word in hook.command if hook.template and hook.enabled else ():
            values = {name: linted.variables.get(name, "") for name in tokens(word)}
            for name in values.keys() - linted.variables.keys():
                yield linted.in_manifest("template", [hook.id, name], f"{{{{{name}}}}} has no value", _SET_IT)
            for mistake in fill(word, values)[1]:
                yield linted.in_manifest("template", [hook.id, "command"], mistake.message, _PAIR_THEM)


def check_variables(linted: LintedCorpus) -> Iterator[LintFinding]:
    if linted.corpus.problems or not linted.manifest.variables:
        return
    used = used_variables([linted.corpus, *linted.sources])
    for name in linted.manifest.variables.keys() - used:
        message = f"no template uses the variable '{name}'"
        remedy = "Remove it, or give its item `template: true`."
        # Install refuses a source for it. A project's own may be left from a source that is gone.
        level = WARNING_OR_STYLE if linted.is_own else None
        yield linted.in_file(
            linted.manifest_path, "unused-variable", ["variables", name], message, remedy, level
        )

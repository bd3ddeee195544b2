"""Tokens without variables, and variables without tokens."""

from collections.abc import Iterator

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import Finding
from skillkit._features.lint.subject import Subject
from skillkit._select.templates import fill, tokens
from skillkit._select.variables import used_variables


def check(subject: Subject, document: ItemDocument) -> Iterator[Finding]:
    if not document.item or not subject.has_settings:
        return
    if is_templated := document.item.templated:
        description_line = document.line_of("description")
        for text, start in (
            (document.description, description_line),
            (document.page.body, document.page.body_line),
        ):
            for mistake in fill(text, subject.variables)[1] if tokens(text) else ():
                message, _, remedy = mistake.message.partition("; ")
                remedy = (
                    "Set it under [variables] in corpus.toml." if remedy else "Pair the section's markers."
                )
                yield document.finding("template", start + mistake.line - 1, message, remedy)
    for unfilled in document.texts():
        if unfilled is document and is_templated:
            continue
        used = ((n, name) for n, line in enumerate(unfilled.lines, 1) for name in tokens(line))
        if first := next(((n, name) for n, name in used if name in subject.manifest.variables), None):
            remedy = (
                "Add `template: true`." if unfilled is document else "Only SKILL.md is filled; move it there."
            )
            message = f"{{{{{first[1]}}}}} names a variable, but is not filled here"
            yield unfilled.finding("template-off", first[0], message, remedy)


def check_variables(subject: Subject) -> Iterator[Finding]:
    if subject.corpus.problems or not subject.manifest.variables:
        return
    used = used_variables([subject.corpus, *subject.sources])
    for name in subject.manifest.variables.keys() - used:
        message, remedy = (
            f"no template uses the variable '{name}'",
            "Remove it, or give its item `template: true`.",
        )
        yield subject.in_manifest("unused-variable", ["variables", name], message, remedy)

"""What install would refuse, leave out or rename."""

from collections.abc import Iterator, Sequence

from skillkit._features.lint.documents import ItemDocument, is_unreadable
from skillkit._features.lint.findings import Finding
from skillkit._features.lint.subject import Subject
from skillkit._model.items import Agent

_SAID_BETTER_BY = {"skill-description": "`description`", "bad-glob": "glob"}


def check(subject: Subject, document: ItemDocument) -> Iterator[Finding]:
    if not document.page.body:
        message = f"has no body, so install leaves the {document.kind} out"
        yield document.finding("empty-body", len(document.lines), message, "Write it, or delete the file.")
    if any(note.item.endswith(f" as {document.id.partition('/')[2]}") for note in subject.corpus.notes):
        message = f"shares its name with a different {document.kind}, so it is installed as {document.id}"
        yield document.finding("name-clash", document.line_of("name"), message, "Rename one of them.")
    for name in document.item.skills if isinstance(document.item, Agent) else ():
        if not subject.has(f"skill/{name}"):
            message, line = (
                f"preloads '{name}', which is no skill of this corpus",
                document.line_of("skills", name),
            )
            yield document.finding("unknown-skill", line, message, "Correct the name, or add the skill.")
    for reference in document.references:
        if error := is_unreadable(reference):
            yield reference.finding("unreadable", error.line or 1, "is not UTF-8 text", "Save it as UTF-8.")


def unreadable(subject: Subject, found: Sequence[Finding]) -> list[Finding]:
    """The reader's own problems, but for those that a finding already names."""
    said = [
        (finding.path, _SAID_BETTER_BY[finding.code]) for finding in found if finding.code in _SAID_BETTER_BY
    ]
    findings = []
    for problem in subject.corpus.problems:
        path = subject.root / problem.path
        if not any(path == place and word in problem.message for place, word in said):
            remedy = "Mend it: install refuses the file."
            findings.append(Finding("unreadable", path, problem.line or 1, problem.message, remedy))
    return findings

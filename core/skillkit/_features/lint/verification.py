"""verification.json: an example input, and the text that a skill must hold in order to deal with it."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from skillkit._base.errors import Unreadable, suggestion
from skillkit._base.text import decode_text
from skillkit._features.lint.documents import VERIFICATION, ItemDocument
from skillkit._features.lint.findings import LintFinding, as_finding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._formats.schema import FORMAT, Limits, Table, load_json
from skillkit._model.items import Skill

Text = Annotated[str, Limits(pattern=r"\S")]
_SHAPE = 'Write {"input": "...", "assertions": [{"value": "...", "file": "references/x.md"}]}.'


@dataclass(frozen=True)
class Assertion(Table):
    value: Text
    file: str = "SKILL.md"
    kind: Literal["skill-contains"] = "skill-contains"


@dataclass(frozen=True)
class Verification(Table):
    input: Text
    assertions: Annotated[tuple[Assertion, ...], Limits(min_length=1)]
    format: int = FORMAT
    # Published corpora have these, and no assertion depends on them.
    skill: str = ""
    fixtures: tuple[Any, ...] = ()


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    files = {file.path: file.data for file in document.item.files} if isinstance(document.item, Skill) else {}
    if not (name := next((name for name in files if name.lower() == VERIFICATION), None)):
        return
    path = document.path.parent / name
    try:
        text = decode_text(files.pop(name))
        verification = load_json(text, Verification)
    except Unreadable as error:
        yield as_finding(error.at(path), path, "verification", _SHAPE)
        return
    files["SKILL.md"] = document.data
    at = 0
    for assertion in verification.assertions:
        at = text.find('"value"', at + 1)
        if failure := _failure(assertion, files):
            remedy = "Restore the text, or correct the assertion."
            line = text.count("\n", 0, max(at, 0)) + 1
            yield LintFinding(failure, str(path), line, code="verification", remedy=remedy)


def _failure(assertion: Assertion, files: dict[str, bytes]) -> str:
    name = posixpath.normpath(assertion.file.strip().replace("\\", "/"))
    if name not in files:
        return f"the skill has no file '{assertion.file}'{suggestion(name, files)}"
    # Line wrapping does not count.
    wanted = " ".join(assertion.value.split())
    held = " ".join(files[name].decode(errors="replace").split())
    return "" if wanted in held else f"{name} does not contain {wanted!r}"

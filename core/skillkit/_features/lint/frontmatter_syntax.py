"""Frontmatter that the reader repairs, and that a harness which got the file as it is would misread.

The reader's repairs keep line numbers, so each field is compared with its own repaired lines.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import Edit, LintFinding
from skillkit._features.lint.header import Field
from skillkit._features.lint.keys import proper_spelling
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._formats.writing import yaml_text
from skillkit._model.keys import FLAG_KEYS, GLOB_KEYS, fold
from skillkit._read import bounded_yaml, frontmatter
from skillkit._read.indentation import depth

_INVALID = object()


def strict_value(lines: list[str]) -> Any:
    """The value of a field as a YAML reader that forgives nothing sees it."""
    try:
        mapping = bounded_yaml.load("\n".join(lines) + "\n", 1)[0]
    except Unreadable:
        return _INVALID
    return next(iter(mapping.values())) if isinstance(mapping, dict) else _INVALID


def add_name(document: ItemDocument, name: str) -> Edit | None:
    if not (found := document.header.fields):
        return None
    line = yaml_text({"name": name}).rstrip()
    old = next((field for field in found if fold(field.key) == "name"), None)
    return old.edit([line]) if old else Edit(document.header.first_line, document.header.first_line, [line])


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    yield from _delimiters(document)
    seen = set()
    for field in document.header.fields:
        if mistake := _mistake(document, field, is_repeated=field.key in seen):
            yield document.finding("frontmatter", field.line, *mistake)
        seen.add(field.key)
    if document.kind == "agent" and document.item and not document.value("name"):
        message, name = "has no `name`, so some harnesses skip the agent", document.item.name
        yield document.finding("frontmatter", 1, message, f"Add `name: {name}`.", add_name(document, name))


def _delimiters(document: ItemDocument) -> Iterator[LintFinding]:
    if document.kind == "skill" and document.data.startswith(codecs.BOM_UTF8):
        message = "starts with a byte order mark, so some harnesses drop the skill"
        edit = Edit(1, 1, drops_bom=True)
        yield document.finding("frontmatter", 1, message, "Save it as UTF-8 without a BOM.", edit)
    header = document.header
    if not header.first_line:
        return
    opening, closing = header.first_line - 1, header.first_line + header.text.count("\n")
    if odd := header.odd_line_break:
        message = f"the frontmatter holds U+{ord(odd[0]):04X}, which some YAML readers take for a line break"
        line = header.first_line + header.text.count("\n", 0, odd.start())
        yield document.finding("frontmatter", line, message, "Replace it with a space.")
    if opening > 1:
        message = "blank lines come before the frontmatter, so harnesses take it for text"
        yield document.finding("frontmatter", 1, message, "Start the file with `---`.", Edit(1, opening))
    for line in (opening, closing):
        if (written := document.lines[line - 1]) != "---":
            message = f"the frontmatter is bounded by {written!r}, which not every reader accepts"
            edit = Edit(line, line + 1, ["---"])
            yield document.finding("frontmatter", line, message, "Write `---` alone on the line.", edit)


def _mistake(
    document: ItemDocument, field: Field, *, is_repeated: bool
) -> tuple[str, str, Edit | None] | None:
    """The first thing that is wrong with a field, its remedy and its repair."""
    key, known = field.key, proper_spelling(document.kind, field.key)
    if is_repeated:
        return f"`{key}` is given twice, which is not valid YAML", "Keep one.", field.edit([])
    if cause := _misreading(document, field):
        lines = _repaired_lines(field)
        is_short = len(lines) == 1 and len(lines[0]) < 70
        remedy = f"Write `{lines[0]}`." if is_short else "Put its text in quotes, and indent with spaces."
        return cause, remedy, field.edit(lines)
    if known and known != key and known in document.page.fields:
        return f"`{known}` is given again as `{key}`", "Keep one.", None
    if known and known != key:
        edit = Edit(field.line, field.line + 1, [field.written[0].replace(key, known, 1)])
        return f"harnesses do not take `{key}` for `{known}`", f"Write `{known}`.", edit
    value = document.page.fields.get(key)
    flag = frontmatter.FLAGS.get(value.lower()) if isinstance(value, str) else None
    if known in FLAG_KEYS and flag is not None:
        line = re.sub(rf"""(:\s*)["']?{value}["']?""", rf"\g<1>{json.dumps(flag)}", field.written[0], count=1)
        edit = field.edit([line if len(field.written) == 1 else f"{key}: {json.dumps(flag)}"])
        return f"`{key}` is the text '{value}' to a YAML 1.2 reader", f"Write `{json.dumps(flag)}`.", edit
    if known == "description" and isinstance(value, list) and document.description:
        edit = field.edit([f"{key}: {_quoted(document.description)}"])
        return "`description` is a list, where harnesses expect text", "Write it as one text.", edit
    return None


def _misreading(document: ItemDocument, field: Field) -> str:
    if field.written == field.repaired:
        return ""
    if depth(field.written[0]) > depth(field.repaired[0]):
        return f"`{field.key}` is indented, so a harness takes it for a part of the key before it"
    if field.key == "globs" and document.path.suffix.lower() == ".mdc":
        return ""  # the .mdc format takes unquoted globs, as it is not read with a YAML parser
    strict = strict_value(field.written)
    if strict == document.page.fields.get(field.key):
        return ""  # the usual case, in which the repair has only added quotes
    meant = strict_value(field.repaired)
    if meant is _INVALID:
        return ""  # it refers to an anchor in another field
    if strict is _INVALID:
        effect = f"a harness may drop the {document.kind} or its frontmatter"
        return f"`{field.key}` is not valid YAML, so {effect}"
    if strict == meant or fold(field.key).endswith(tuple(map(fold, GLOB_KEYS))):
        return ""
    if not isinstance(strict, str):
        return f"YAML does not read `{field.key}` as text"
    if strict.split() == str(meant).split():
        return ""
    if not " ".join(str(meant).split()).startswith(" ".join([*strict.split(), "#"])):
        return f"YAML takes a part of `{field.key}` for markup"
    return "" if field.key == "name" else f"harnesses cut `{field.key}` at ' #', which starts a comment"


def _repaired_lines(field: Field) -> list[str]:
    """The reader's repair, without the lines that only keep the numbering."""
    meant = strict_value(field.repaired)
    if any(field.repaired[1:]):
        lines = list(field.repaired)
    elif isinstance(meant, list) and field.key != "paths" and "[" not in field.written[0]:
        lines = [f"{field.key}: {_quoted(','.join(meant))}"]  # a comma list stays one
    else:
        lines = field.repaired[:1]
    for at, written in enumerate(field.written):
        comment = re.search(r"(?<=\S)\s+(#\s.*)", written)
        if comment and not any(comment[1].strip() in text for text in (*lines, str(meant))):
            lines[min(at, len(lines) - 1)] += comment[0]
    return lines


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

"""The Agent Skills specification, and the limits within which every harness loads a skill whole."""

import re
from collections.abc import Iterator

import yaml

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import SPEC, WARNING_OR_SPEC, Edit, LintFinding
from skillkit._features.lint.frontmatter_syntax import add_name, strict_value
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.keys import KEYS
from skillkit._read.names import NAME, NAME_RULE, RESERVED_WORD

BODY_LINES = 500
BODY_CHARACTERS = 20_000
COMPATIBILITY_CHARACTERS = 500
_LOADED_EVERYWHERE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.: -]{0,63}")
"""The names that the strictest harness still accepts."""
_SKILL_TEXT_KEYS = [key.name for key in KEYS if key.kinds == ("skill",) and key.value == "text"]


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    if document.kind == "skill":
        for part in (_file, _name, _values, _metadata, _length):
            yield from part(document)


def _file(document: ItemDocument) -> Iterator[LintFinding]:
    if document.path.name != "SKILL.md":
        message = "harnesses look for SKILL.md, in capitals"
        yield document.finding("skill-file", 1, message, "Rename the file.")
    if document.path.is_symlink():
        message = "is a link to a file, so some harnesses skip the skill"
        yield document.finding("skill-file", 1, message, "Link the skill's folder instead.")


def _name(document: ItemDocument) -> Iterator[LintFinding]:
    folder, line = document.path.parent.name, document.line_of("name")
    # The reader keeps a comment after a name as part of it, and harnesses do not.
    value = document.value("name")
    if not (isinstance(value, str) and NAME.fullmatch(value)):
        written = (strict_value(field.written) for field in document.header.fields if field.line == line)
        value = next((text for text in written if isinstance(text, str)), value)
    name = "" if document.value("name") is None else str(value).strip()
    if not NAME.fullmatch(name):
        message = f"the name '{name}' is not {NAME_RULE}" if name else "has no `name`"
        edit = add_name(document, folder) if NAME.fullmatch(folder) else None
        remedy = f"Write `name: {folder}`." if edit else "Give the skill and its folder one such name."
        level = WARNING_OR_SPEC if _LOADED_EVERYWHERE.fullmatch(name) else None
        yield document.finding("skill-name", line, message, remedy, edit, level)
    elif name != folder:
        message = f"the name '{name}' differs from the folder '{folder}'"
        yield document.finding("skill-name", line, message, "Rename one of them.", level=WARNING_OR_SPEC)
    if reserved := RESERVED_WORD.search(name):
        message = f"the name '{name}' contains the reserved word '{reserved[0]}'"
        yield document.finding("skill-name", line, message, "Name the skill after its task.", level=SPEC)


def _values(document: ItemDocument) -> Iterator[LintFinding]:
    for key in _SKILL_TEXT_KEYS:
        if isinstance(document.value(key), list | dict):
            message = f"`{key}` is not text"
            yield document.finding("skill-value", document.line_of(key), message, "Write one line.")
    compatibility = document.value("compatibility")
    if isinstance(compatibility, str) and len(compatibility) > COMPATIBILITY_CHARACTERS:
        message = f"`compatibility` has {len(compatibility):,} characters, over {COMPATIBILITY_CHARACTERS}"
        yield document.finding("skill-value", document.line_of("compatibility"), message, "Shorten it.")
    if isinstance(document.value("allowed-tools"), dict):
        line, remedy = document.line_of("allowed-tools"), "Write the names with spaces between them."
        yield document.finding(
            "skill-value", line, "`allowed-tools` is a mapping", remedy, level=WARNING_OR_SPEC
        )


def _metadata(document: ItemDocument) -> Iterator[LintFinding]:
    for field in document.header.fields:
        values = document.value("metadata")
        if field.key.lower() != "metadata" or not isinstance(field.node, yaml.MappingNode):
            continue
        for key, node in field.node.value:
            if not isinstance(values.get(key.value, ""), str):
                line = document.header.first_line + key.start_mark.line
                edit = _quoting(document.lines[line - 1], line, key.value, node)
                message = f"`{key.value}` in `metadata` is not a string"
                yield document.finding("skill-value", line, message, "Write it as text in quotes.", edit)


def _quoting(written: str, line: int, key: str, node: yaml.Node) -> Edit | None:
    """An edit that quotes a number or a boolean, if it is on the same line as its key."""
    if not (isinstance(node, yaml.ScalarNode) and node.value):
        return None
    pattern = rf"(\s+{re.escape(key)}: +)({re.escape(node.value)})((?:\s+#.*)?\s*)"
    parts = re.fullmatch(pattern, written)
    return Edit(line, line + 1, [f'{parts[1]}"{parts[2]}"{parts[3]}']) if parts else None


def _length(document: ItemDocument) -> Iterator[LintFinding]:
    body = document.page.body
    sizes = ((body.count("\n"), BODY_LINES, "lines"), (len(body), BODY_CHARACTERS, "characters"))
    if over := [f"{size:,} {unit}, over {limit:,}" for size, limit, unit in sizes if size > limit]:
        remedy = "Move what only some tasks need into references."
        message = f"the body has {', and '.join(over)}"
        yield document.finding("skill-length", document.page.body_line, message, remedy)

"""The Agent Skills specification, and the limits within which every harness loads a skill whole."""

import json
import re
from collections.abc import Iterator

import yaml

from skillkit._lint.documents import ItemDocument
from skillkit._lint.findings import Edit, Finding
from skillkit._lint.forms import add_name, fields, strict_value
from skillkit._lint.subject import Subject
from skillkit._read.items import NAME, slug

BODY_LINES = 500
BODY_CHARACTERS = 20_000
COMPATIBILITY_CHARACTERS = 500
RESERVED_WORD = re.compile("anthropic|claude")
NAME_RULE = "1 to 64 lowercase letters, digits and single hyphens"


def check(subject: Subject, document: ItemDocument) -> Iterator[Finding]:
    if document.kind == "skill":
        for part in (_file, _name, _values, _metadata, _length):
            yield from part(document)


def _file(document: ItemDocument) -> Iterator[Finding]:
    if document.path.name != "SKILL.md":
        yield document.finding(
            "skill-file", 1, "harnesses look for SKILL.md, in capitals", "Rename the file."
        )
    if document.path.is_symlink():
        message = "is a link to a file, so Codex skips the skill"
        yield document.finding("skill-file", 1, message, "Link the skill's folder instead.")


def _name(document: ItemDocument) -> Iterator[Finding]:
    folder, line = document.path.parent.name, document.line_of("name")
    name = str(document.value("name") or "").partition(" #")[0].strip()
    if not NAME.fullmatch(name):
        message = f"the name '{name}' is not {NAME_RULE}" if name else "has no `name`"
        if NAME.fullmatch(folder):
            remedy, edit = f"Write `name: {folder}`.", add_name(document, folder)
        else:
            remedy, edit = (
                f"Give the skill and its folder one such name, like '{slug(folder) or 'pdf'}'.",
                None,
            )
        yield document.finding("skill-name", line, message, remedy, edit)
    elif name != folder:
        message = f"the name '{name}' differs from the folder '{folder}'"
        yield document.finding("skill-name", line, message, "Rename one of them.")
    if reserved := RESERVED_WORD.search(name):
        message = f"the name '{name}' contains the reserved word '{reserved[0]}'"
        yield document.finding("skill-name", line, message, "Name the skill after its task.")


def _values(document: ItemDocument) -> Iterator[Finding]:
    for key in ("license", "compatibility"):
        if isinstance(document.value(key), list | dict):
            yield document.finding(
                "skill-value", document.line_of(key), f"`{key}` is not text", "Write one line."
            )
    compatibility = document.value("compatibility")
    if isinstance(compatibility, str) and len(compatibility) > COMPATIBILITY_CHARACTERS:
        message = f"`compatibility` has {len(compatibility):,} characters, over {COMPATIBILITY_CHARACTERS}"
        yield document.finding("skill-value", document.line_of("compatibility"), message, "Shorten it.")
    if isinstance(document.value("allowed-tools"), dict):
        line, remedy = document.line_of("allowed-tools"), "Write the names with spaces between them."
        yield document.finding("skill-value", line, "`allowed-tools` is a mapping", remedy)


def _metadata(document: ItemDocument) -> Iterator[Finding]:
    for field in fields(document):
        values = strict_value(field.repaired) if field.key.lower() == "metadata" else None
        for key, node in field.node.value if isinstance(values, dict) else ():
            if isinstance(values, dict) and not isinstance(values.get(key.value, ""), str):
                line, edit = field.origin + key.start_mark.line, None
                written = document.lines[line - 1]
                is_word = (
                    isinstance(node, yaml.ScalarNode)
                    and node.value
                    and node.start_mark.line == key.start_mark.line
                )
                if is_word and written[node.start_mark.column : node.end_mark.column] == node.value:
                    quoted = json.dumps(node.value)
                    edit = Edit(
                        line,
                        line + 1,
                        [written[: node.start_mark.column] + quoted + written[node.end_mark.column :]],
                    )
                message = f"`{key.value}` in `metadata` is not a string"
                yield document.finding("skill-value", line, message, "Write it as text in quotes.", edit)


def _length(document: ItemDocument) -> Iterator[Finding]:
    body = document.page.body
    sizes = ((body.count("\n"), BODY_LINES, "lines"), (len(body), BODY_CHARACTERS, "characters"))
    if over := [f"{size:,} {unit}, over {limit:,}" for size, limit, unit in sizes if size > limit]:
        remedy = "Move what only some tasks need into references."
        yield document.finding(
            "skill-length", document.page.body_line, f"the body has {', and '.join(over)}", remedy
        )

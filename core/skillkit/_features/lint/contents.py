"""The Contents list of a long reference. A model often reads only the top of a file, to see what is in it."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import Edit, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.outline import Block, Heading

LONG_LINES = 100
TOP_LINES = 30
HEADING = "## Contents"
_TITLE = re.compile(r"(?:table of )?contents", re.IGNORECASE)


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for reference in document.texts():
        is_long = reference is not document and reference.text.strip().count("\n") >= LONG_LINES
        if is_long and not _is_one_example(reference) and (finding := _check(reference)):
            yield finding


def _is_one_example(reference: Document) -> bool:
    fences = reference.outline.fences
    return (
        len(fences) == 1 and fences[0].line <= TOP_LINES and len(reference.lines) - fences[0].end < TOP_LINES
    )


def _check(reference: Document) -> LintFinding | None:
    headings = [heading for heading in reference.outline.headings if heading.level == 2]
    contents = next((heading for heading in headings if _TITLE.fullmatch(heading.text)), None)
    sections = [heading for heading in headings if heading is not contents]
    size = f"has {len(reference.lines):,} lines"
    if not sections:
        remedy = f"Divide it with `##` headings; --fix then writes `{HEADING}`."
        return reference.finding("contents", 1, f"{size} and no sections", remedy)
    if not contents:
        message = f"{size} and no Contents list"
        remedy = f"Open it with `{HEADING}` and a list of its sections."
        return reference.finding("contents", 1, message, remedy, _insertion(reference, sections))
    if contents is not headings[0] or contents.line - reference.body_line > TOP_LINES:
        message = "the Contents list does not open the file"
        return reference.finding("contents", contents.line, message, "Move it up, under the title.")
    if contents.text.lower() != "contents":
        edit = Edit(contents.line, contents.end, [HEADING])
        message = f"is headed '{contents.text}'"
        return reference.finding("contents", contents.line, message, f"Write `{HEADING}`.", edit)
    entries = reference.outline.first_list(contents.end, sections[0].line)
    if len(entries) == len(sections) and all(map(_is_entry_for, entries, sections)):
        return None
    missing = [s.text for s in sections if not any(_is_entry_for(entry, s) for entry in entries)]
    cause = f"lacks '{missing[0]}'" if missing else "does not match the `##` headings"
    edit = _refresh(reference, contents, entries, sections)
    remedy = "List each `##` heading, in order."
    return reference.finding("contents", contents.line, f"the Contents list {cause}", remedy, edit)


def _insertion(reference: Document, sections: list[Heading]) -> Edit:
    """Insert a Contents list before the first section, or under the title if the introduction is long."""
    at = sections[0].line
    if at - reference.body_line >= TOP_LINES:
        title = reference.outline.headings[0]
        has_title = title.level == 1 and title.end - reference.body_line < TOP_LINES
        at = title.end if has_title else reference.body_line
    return _spaced(reference, at, [HEADING, "", *(f"- {_link(section)}" for section in sections)])


def _refresh(reference: Document, contents: Heading, entries: list[Block], sections: list[Heading]) -> Edit:
    """Rewrite the list. An entry that is still right keeps its remarks and its sub-list."""
    if not entries:
        return _spaced(reference, contents.end, [f"- {_link(section)}" for section in sections])
    marker = re.match(r"\s*\S+", reference.lines[entries[0].line - 1])
    assert marker
    lines, unused = [], sorted(entries, key=lambda entry: len(entry.text))
    for section in sections:
        if entry := next((entry for entry in unused if _is_entry_for(entry, section)), None):
            unused.remove(entry)
            lines += reference.lines[entry.line - 1 : entry.end - 1]
        else:
            lines.append(f"{marker[0]} {_link(section)}")
    return Edit(entries[0].line, entries[-1].end, lines)


def _spaced(reference: Document, at: int, lines: list[str]) -> Edit:
    before = [""] if at > 1 and reference.lines[at - 2].strip() else []
    after = [""] if reference.lines[at - 1].strip() else []
    return Edit(at, at, [*before, *lines, *after])


def _link(section: Heading) -> str:
    is_plain = not re.search(r"[\[\]<\\\n]", section.source)
    text = section.source if is_plain else re.sub(r"[\\\[\]<*_`]", r"\\\g<0>", section.text)
    return f"[{text}](#{section.anchor})"


def _is_entry_for(entry: Block, section: Heading) -> bool:
    """An entry may leave out the heading's number, and may go on with a remark."""
    wanted = _words(section)
    return _words(entry)[: len(wanted)] == wanted


def _words(block: Block) -> list[str]:
    return re.findall(r"\w+", re.sub(r"^[\d.)\s]+(?=\s)", "", block.text).lower())

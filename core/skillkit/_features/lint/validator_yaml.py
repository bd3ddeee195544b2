"""YAML that the Agent Skills reference validator cannot read. It reads only plain block style."""

import re
from collections.abc import Iterator

import yaml

from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import Edit, LintFinding
from skillkit._features.lint.frontmatter_syntax import strict_value
from skillkit._features.lint.header import Field, Header
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._formats.writing import yaml_text

_UNSUPPORTED = {
    yaml.FlowSequenceStartToken: "a list in brackets",
    yaml.FlowMappingStartToken: "a mapping in braces",
    yaml.AnchorToken: "an anchor",
    yaml.AliasToken: "an alias",
    yaml.TagToken: "a tag",
}
_FLOW = (yaml.FlowSequenceStartToken, yaml.FlowMappingStartToken)
# In quotes, in a comment, or as an indent, which the reader repairs.
_WHERE_A_TAB_MAY_BE = re.compile(r"""(?<=[:-] )(["']).*\1|(?<!\S)#.*|^\t+(?=[^\s#])""")


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    header = document.header
    if document.kind != "skill" or header.odd_line_break:
        return
    causes: dict[int, tuple[str, str, Edit | None]] = {}
    in_text: set[int] = set()
    for token in yaml.scan("\n".join(header.repaired), Loader=yaml.CSafeLoader):
        line = header.first_line + token.start_mark.line
        field = next((field for field in reversed(header.fields) if field.line <= line), None)
        if isinstance(token, yaml.ScalarToken) and token.style in ("|", ">"):
            in_text.update(_text_lines(document, range(line + 1, header.first_line + token.end_mark.line)))
        # The reader also makes a list in brackets of a comma list of globs.
        is_written = not isinstance(token, _FLOW) or re.search(r"[\[{]", document.lines[line - 1])
        if type(token) in _UNSUPPORTED and is_written:
            edit = _in_block_style(field) if field and isinstance(token, _FLOW) else None
            causes.setdefault(line, (_UNSUPPORTED[type(token)], "Write it out in block style.", edit))
    for line, text in enumerate(header.written, header.first_line):
        if "---" in text:
            causes.setdefault(line, ("`---`", "Reword it: the validator ends the frontmatter there.", None))
        elif line not in in_text and "\t" in _WHERE_A_TAB_MAY_BE.sub("", text):
            # A tab between words is part of the value, so that one is left to the author.
            spaced = re.sub(r"^([^:]*:)[ \t]+|[ \t]+(?=#)", r"\1 ", text).rstrip()
            edit = None if "\t" in spaced else Edit(line, line + 1, [spaced])
            causes.setdefault(line, ("a tab", "Use spaces.", edit))
    for line, cause in _odd_mappings(header):
        causes.setdefault(line, (cause, "Indent them alike, and give each key once.", None))
    for line, (cause, remedy, edit) in causes.items():
        message = f"the frontmatter holds {cause}, which the Agent Skills validator does not read"
        yield document.finding("skill-yaml", line, message, remedy, edit)


def _text_lines(document: ItemDocument, block: range) -> Iterator[int]:
    """The lines of a block scalar in which a tab is text: all but blank ones with less than its indent."""
    texts = [document.lines[line - 1] for line in block]
    first = next(filter(str.strip, texts), "")
    indent = first.removesuffix(first.lstrip(" "))
    return (line for line, text in zip(block, texts, strict=True) if text.strip() or text.startswith(indent))


def _in_block_style(field: Field) -> Edit | None:
    """An empty collection has no block style, and a comment inside one would be lost."""
    value = strict_value(field.written)
    if not isinstance(value, list | dict) or any(" #" in line for line in field.written):
        return None
    text = yaml_text({field.key: value})
    return None if re.search(r"\[\]|\{\}", text) else field.edit(text.splitlines())


def _odd_mappings(header: Header) -> Iterator[tuple[int, str]]:
    groups = [[field.node for field in header.fields]]
    for siblings in groups:
        mappings = [node for node in siblings if isinstance(node, yaml.MappingNode) and not node.flow_style]
        for mapping in mappings:
            line = header.first_line + mapping.start_mark.line
            if mapping.start_mark.column != mappings[0].start_mark.column:
                yield line, "mappings of unequal indent"
            if len({key.value for key, _ in mapping.value}) < len(mapping.value):
                yield line, "a mapping with a repeated key"
            groups.append([value for _, value in mapping.value])

"""The frontmatter of a file as YAML syntax: each field's lines, as written and as the reader repairs them."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import yaml

from skillkit._features.lint.findings import Edit
from skillkit._read import frontmatter


@dataclass(frozen=True)
class Field:
    key: str
    line: int
    written: list[str]
    repaired: list[str]
    node: yaml.Node
    """The value. The lines of its marks count from the header's `first_line`."""

    def edit(self, lines: list[str]) -> Edit:
        """An edit that replaces the field with `lines`, and keeps its comment lines."""
        comments = [line for line in self.written if line.lstrip().startswith("#")]
        kept = [comment for comment in comments if comment.strip() not in map(str.strip, lines)]
        return Edit(self.line, self.line + len(self.written), [*lines, *kept])


class Header:
    def __init__(self, file_text: str, repaired: list[str]) -> None:
        self.text, self.first_line, _ = frontmatter.split(file_text)
        self.written = self.text.split("\n")
        self.repaired = repaired
        self.odd_line_break = re.search("[\x85\u2028\u2029]", self.text)
        """YAML 1.1 counts these as line breaks and editors do not, so no edit could be placed safely."""

    @cached_property
    def fields(self) -> list[Field]:
        """The top-level fields, or none if they cannot be told apart by their lines."""
        try:
            root = yaml.compose("\n".join(self.repaired), Loader=yaml.CBaseLoader)
        except yaml.YAMLError:  # an anchor that is defined twice, which the reader allows
            return []
        if not isinstance(root, yaml.MappingNode) or root.flow_style or self.odd_line_break:
            return []
        starts = [key.start_mark.line for key, _ in root.value]
        fields = []
        for (key, node), (start, end) in zip(root.value, pairwise([*starts, len(self.written)]), strict=True):
            # Blank lines and comments before the next key belong to that one.
            while end > start + 1 and re.fullmatch(r"\s*|#.*", self.written[end - 1]):
                end -= 1
            line = self.first_line + start
            fields.append(Field(key.value, line, self.written[start:end], self.repaired[start:end], node))
        return fields

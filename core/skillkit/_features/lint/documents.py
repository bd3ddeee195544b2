"""The Markdown files of a corpus as they are written, and the items that the reader made of them."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from skillkit._base.errors import Problem, Unreadable
from skillkit._base.paths import SCRIPT_SUFFIXES
from skillkit._base.text import decode_text
from skillkit._features.lint.findings import Edit, Level, LintFinding
from skillkit._features.lint.header import Header
from skillkit._features.lint.mentions import Mention, NamedPath, mentions_in, possible_paths
from skillkit._features.lint.outline import Outline
from skillkit._features.lint.skim import Skim
from skillkit._model.items import Item, Kind, Skill
from skillkit._model.keys import fold
from skillkit._read import frontmatter

VERIFICATION = "verification.json"
_FOR_TOOLS = re.compile(
    rf"evals/.*|{re.escape(VERIFICATION)}|agents/[^/]+\.yaml|(?:.*/)?\.[^/].*"
    r"|(?:.*/)?(?i:licen[cs]e|notice|copying)(?:\.[a-z]+)?"
)
_OF_THE_REPOSITORY = re.compile(r"(?i:readme|changelog|contributing)(?:\.[a-z.-]+)?")
_OUTPUT_FOLDERS = ("assets/", "templates/")
_NOT_RUN = re.compile(r"(?:^|/)(?:assets|templates?|examples?|samples?|references?|fixtures)/|template[^/]*$")


@dataclass
class Document:
    """A text file of the corpus, usually Markdown."""

    path: Path
    data: bytes

    @cached_property
    def text(self) -> str:
        return decode_text(self.data)

    @cached_property
    def decoding_problem(self) -> Problem | None:
        try:
            _ = self.text
        except Unreadable as error:
            return error.at(self.path)
        return None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n")

    @cached_property
    def body_line(self) -> int:
        """The first line after the frontmatter."""
        with suppress(Unreadable):
            return self.text.count("\n", 0, frontmatter.split(self.text)[2]) + 1
        return 1

    @cached_property
    def markdown(self) -> str:
        """The text from `body_line` on."""
        lines = self.text.removesuffix("\n").split("\n", self.body_line - 1)
        return lines[-1] if len(lines) == self.body_line else ""

    @cached_property
    def skim(self) -> Skim:
        return Skim(self.markdown)

    @cached_property
    def outline(self) -> Outline:
        """Slow. A check first makes sure, by a search or from the `skim`, that it may find something."""
        return Outline(self.markdown, self.body_line)

    def has_anchor(self, anchor: str) -> bool:
        return anchor in self.skim.anchors or anchor in self.outline.anchors

    @cached_property
    def possible_paths(self) -> set[NamedPath]:
        """Those of all `mentions`, and perhaps more. It takes no parsing."""
        return possible_paths(self.markdown)

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(mentions_in(self.outline))

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def finding(
        self,
        code: str,
        line: int,
        message: str,
        remedy: str,
        edit: Edit | None = None,
        level: Level | None = None,
    ) -> LintFinding:
        return LintFinding(message, str(self.path), line, code=code, remedy=remedy, edit=edit, level=level)


@dataclass
class ItemDocument(Document):
    kind: Kind
    name: str
    page: frontmatter.Page
    item: Item | None
    """None if the reader refused it."""
    is_root: bool = False
    """A skill that is the whole corpus."""

    @property
    def id(self) -> str:
        return self.item.id if self.item else f"{self.kind}/{self.name}"

    @cached_property
    def header(self) -> Header:
        return Header(self.text, self.page.repaired)

    def value(self, key: str) -> Any:
        return self.page.fields.get(self._spelling(key))

    def line_of(self, key: str, holding: str = "") -> int:
        """The line of a key, or the line of its value that contains the text `holding`."""
        start = self.page.lines.get(self._spelling(key), 1)
        end = min((line for line in self.page.lines.values() if line > start), default=self.body_line)
        value = enumerate(self.lines[start - 1 : end - 1], start)
        return next((line for line, text in value if holding in text), start)

    @cached_property
    def description(self) -> str:
        with suppress(Unreadable):
            return replace(self.page, fields=dict(self.page.fields)).text("description")
        return ""

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Those of a skill's other files that are meant for the model."""
        files = self.item.files if isinstance(self.item, Skill) else ()
        meant = {file.path: file.data for file in files if not _FOR_TOOLS.fullmatch(file.path)}
        if self.is_root:
            return {name: data for name, data in meant.items() if not _OF_THE_REPOSITORY.fullmatch(name)}
        return meant

    @cached_property
    def references(self) -> list[Document]:
        """The Markdown files that are there to be read, and not to be copied into some output."""
        return [
            Document(self.path.parent / name, data)
            for name, data in self.files.items()
            if name.lower().endswith(".md") and not name.startswith(_OUTPUT_FOLDERS)
        ]

    @cached_property
    def scripts(self) -> list[Document]:
        """The programs that are there to be run, and not to be copied or looked at."""
        scripts = (
            Document(self.path.parent / name, data)
            for name, data in self.files.items()
            if (name.endswith(SCRIPT_SUFFIXES) or data.startswith(b"#!")) and not _NOT_RUN.search(name)
        )
        return [script for script in scripts if not script.decoding_problem]

    def texts(self) -> list[Document]:
        """This file, and the references that can be read."""
        return [self, *(reference for reference in self.references if not reference.decoding_problem)]

    def _spelling(self, key: str) -> str:
        return self._spellings.get(fold(key), key)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {fold(key): key for key in reversed(self.page.fields)}  # reversed, so that the first wins

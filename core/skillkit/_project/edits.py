"""Reading an edit to a managed file back into the item that the file carries."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeVar

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import LOCAL, MANIFEST, OWN
from skillkit._base.text import decode_text
from skillkit._disk.changes import DiskPlan
from skillkit._disk.documents import open_editor
from skillkit._disk.exclude import Exclusions
from skillkit._disk.tree import Content
from skillkit._formats.editors.base import MISSING, Address
from skillkit._model.artifacts import Artifact, Block, Entry, File, Link
from skillkit._model.items import Attachment, Item, Rule
from skillkit._model.keys import GLOB_KEYS
from skillkit._model.selection import SelectedItems
from skillkit._project import override_files
from skillkit._read import frontmatter
from skillkit._read.dialects.formats import FORMATS
from skillkit._read.globs import parse_globs
from skillkit._read.placeholders import from_dialect
from skillkit._read.write_back import to_markdown, to_native_markdown
from skillkit._render.context import RenderContext
from skillkit._render.formatters import RUFF_SETTINGS, without_formatter_comments
from skillkit._render.gather import Rendered
from skillkit._render.notice import own_file
from skillkit._render.on_demand import HIDING_KEY
from skillkit._sources.fetch import readers_of

T = TypeVar("T", bound=Item)


class _Line(NamedTuple):
    item_index: int
    line_index: int
    text: str


class Edits:
    """The user's edits to the files of a plan."""

    def __init__(
        self, context: RenderContext, selection: SelectedItems, rendered: Rendered, changes: DiskPlan
    ) -> None:
        self.context = context
        self.tree = changes.tree
        self.artifacts = [(harness, artifact) for harness, artifact in rendered.artifacts if artifact.carries]
        self.superseding = {a.path for _, a in rendered.artifacts if isinstance(a, File) and a.supersedes}
        self.items = {item.id: _in_its_layer(item, selection) for item in selection.markdown_items}
        self.written = {path for lock in changes.history for path in lock.files}
        self.edited = {problem.path for problem in changes.conflicts}
        self.adopted_paths: set[str] = set()
        """Filled by `in_file`: the edited files that an override replaces."""
        places = {self.tree.root / context.plain_path(item): id for id, item in self.items.items()}
        self.links = override_files.links_into(self.items.values(), places, self.tree.root)
        self._in_personal_layer = {item.id for item in selection.markdown_items if item.source == LOCAL}

    def can_be_kept(self, path: str) -> bool:
        try:
            return bool(list(self.in_file(path)))
        except (Unreadable, ValueError):
            return False

    def is_personal(self, skill: Item, file: Attachment) -> bool:
        """Whether a file in a delivered skill is one person's: it was already, or git ignores only it."""
        if disk.exists(self.tree.root / LOCAL / "skills" / skill.name / file.path):
            return True
        folder = skill.path.parent.relative_to(self.tree.root).as_posix()
        if f"{folder}/{file.path}" in self.written:
            return False
        is_ignored = Exclusions(self.tree).is_ignored_by_user
        return is_ignored(f"{folder}/{file.path}") and not is_ignored(f"{folder}/SKILL.md")

    def carried_by(self, path: str) -> set[str]:
        return {id for _, artifact in self.artifacts if artifact.path == path for id in artifact.carries}

    def places_to_edit(self, path: str) -> list[str]:
        """The files in which to make an edit to a server, a hook or a check, which cannot be read back."""
        entries = [a for _, a in self.artifacts if isinstance(a, Entry) and self.tree.follow(a.path) == path]
        if not (entries and path in self.edited):
            return []
        try:
            editor = open_editor(path, self.tree.read(path))
            edited = [e for e in entries if editor.get(Address(e.key, e.member)) != e.value]
        except Unreadable:
            return []
        ids = {id for entry in edited for id in entry.carries} - self.items.keys()
        items = (item for item in self.context.selection.items if item.id in ids)
        return sorted({own_file(item) or f"{OWN}/{MANIFEST}" for item in items})

    def in_file(self, path: str) -> Iterator[tuple[Item, str]]:
        """Each item that the edit changes, found by `carries`, with the text of its override."""
        tree = self.tree
        for harness, artifact in self.artifacts:
            items = [self.items[id] for id in artifact.carries if id in self.items]
            if not items:
                continue
            if folder := self._skill_folder(artifact, items[0]):
                if f"{path}/".startswith(f"{folder}/"):
                    return self._skill(items[0], folder)
            elif path not in self.edited:
                continue
            elif isinstance(artifact, Block) and tree.follow(artifact.path) == path:
                edited = open_editor(path, tree.read(path)).get(Address((artifact.name,)))
                edited = "" if edited is MISSING else without_formatter_comments(edited)
                return self._rules(items, without_formatter_comments(artifact.text), edited, path)
            elif isinstance(artifact, File) and tree.locate(artifact.path) == path:
                return self._file(harness, artifact, items, path)
        return iter(())

    def _skill_folder(self, artifact: Artifact, item: Item) -> str | None:
        """The folder that holds a whole skill: the real one, or a copy in place of a link."""
        if item.kind == "skill" and isinstance(artifact, Link):
            return self.tree.locate(artifact.path)
        if item.kind == "skill" and artifact.path.endswith("/SKILL.md"):
            return posixpath.dirname(self.tree.locate(artifact.path))
        return None

    def _skill(self, skill: Item, folder: str) -> Iterator[tuple[Item, str]]:
        files = {}
        for path in self.tree.files_in(folder):
            content = self.tree.read(path)
            if content and content.kind == "file" and "__pycache__" not in path:
                files[path.removeprefix(f"{folder}/")] = content
        paths = {f"{folder}/{name}" for name in files}
        is_edited = not self.edited.isdisjoint(paths) or not paths <= self.written
        if "SKILL.md" in files and is_edited:
            self.adopted_paths |= paths
            text = decode_text(files.pop("SKILL.md").data)
            if RUFF_SETTINGS not in (file.path for file in skill.files):
                files.pop(RUFF_SETTINGS, None)
            if skill.id in self.context.selection.on_demand:
                text = self._as_if_listed(skill, text, files)
            attached = tuple(
                Attachment(name, file.data, file.executable, self.tree.root / folder / name)
                for name, file in files.items()
            )
            skill = replace(
                self._require_overridable(skill), files=attached, path=self.tree.root / folder / "SKILL.md"
            )
            yield skill, override_files.relinked(self.links, skill, text)

    def _as_if_listed(self, skill: Item, text: str, files: dict[str, Content]) -> str:
        """Take out what hides a skill on demand. In an override it would mean: never offer this skill."""
        folder = posixpath.dirname(self.context.plain_path(skill))
        for name in [name for name in files if f"{folder}/{name}" in self.superseding]:
            del files[name]
            files |= {f.path: Content("file", f.data, f.executable) for f in skill.files if f.path == name}
        return re.sub(rf"(?m)^{HIDING_KEY}: true\n", "", text, count=1)

    def _file(self, harness: str, file: File, items: list[Item], path: str) -> Iterator[tuple[Item, str]]:
        written, edited = (self._parse(path, data) for data in (file.data, disk.read(self.tree.root / path)))
        item, native_body = items[0], edited.body
        if item.kind == "command" and harness in FORMATS and (spelling := FORMATS[harness].placeholders):
            for page in (written, edited):
                page.body = from_dialect(page.body, spelling, has_hint=True).text
        is_listed = isinstance(item, Rule) and item.on_request and harness not in ("", item.dialect)
        if len(items) > 1 or is_listed:
            self.adopted_paths.add(path)
            yield from self._rules(items, written.body.strip(), edited.body, path)
            return
        (body,) = self._carry_over([item], [written.body], edited.body, path)
        changed = {key: edited.fields.get(key) for key in written.fields | edited.fields}
        changed = {key: value for key, value in changed.items() if value != written.fields.get(key)}
        self.adopted_paths.add(path)
        item = self._require_overridable(item)
        is_native = item.native_fields is not None and item.kind != "rule" and not item.templated
        if is_native and item.dialect == harness and (item.kind == "agent" or item.native_body):
            yield item, to_native_markdown(self._edited_natively(item, native_body, changed, path))
        elif is_native and not (changed or (item.kind == "command" and "$" in body)):
            yield item, to_native_markdown(replace(item, body=body, native_body=""))
        else:
            yield item, to_markdown(_with_fields(replace(item, body=body), harness, changed))

    def _edited_natively(self, item: Item, body: str, changed: dict[str, Any], path: str) -> Item:
        """It stays in its harness's format, in which the edit was made."""
        body = override_files.relinked(self.links, replace(item, path=self.tree.root / path), body)
        overrides = dict(item.overrides)
        if item.dialect in overrides:
            overrides[item.dialect] = {k: v for k, v in overrides[item.dialect].items() if k not in changed}
        fields = {**(item.native_fields or {}), **changed}
        return replace(item, body=body, native_body="", native_fields=fields, overrides=overrides)

    def _rules(self, items: list[Item], written: str, edited: str, path: str) -> Iterator[tuple[Item, str]]:
        """A text that holds the universal rules one after another, and then a list of the others."""
        rules = [item for item in items if isinstance(item, Rule) and not item.globs and not item.on_request]
        if not (edited and rules):
            return
        texts = [self.context.relink(rule, rule.body, path).strip() + "\n\n" for rule in rules]
        listing = written[len("".join(texts)) :]
        bodies = self._carry_over(rules, texts, edited.strip().removesuffix(listing).strip() + "\n\n", path)
        for rule, body in zip(rules, bodies, strict=True):
            if body.strip() != self._own_body(rule).strip():
                yield rule, to_markdown(replace(self._require_overridable(rule), body=body))

    def _carry_over(self, items: Sequence[Item], written: list[str], edited: str, path: str) -> list[str]:
        """The items' bodies, with the lines that the user changed. Rendering keeps a body's lines in step."""
        old = [
            _Line(n, i, line)
            for n, text in enumerate(written)
            for i, line in enumerate(text.split("\n")[:-1])
        ]
        originals = [self._own_body(item).split("\n") for item in items]
        new = edited.split("\n")[:-1]
        bodies: list[list[str]] = [[] for _ in items]
        matcher = SequenceMatcher(None, [line.text for line in old], new, autojunk=False)
        for verb, start, end, new_start, new_end in matcher.get_opcodes():
            if verb == "equal":
                for n, i, _ in old[start:end]:
                    bodies[n] += originals[n][i : i + 1]
            else:
                # New lines belong to the item of the line before them.
                n = old[max(0, start - 1) if verb == "insert" else start].item_index
                moved = replace(items[n], path=self.tree.root / path)
                bodies[n] += (
                    override_files.relinked(self.links, moved, line) for line in new[new_start:new_end]
                )
        return [text and f"{text}\n" for text in ("\n".join(lines).strip() for lines in bodies)]

    def _own_body(self, item: Item) -> str:
        path = self.context.plain_path(item)
        delivered = replace(item, path=self.tree.root / path)
        return override_files.relinked(self.links, delivered, self.context.relink(item, item.body, path))

    def _parse(self, path: str, data: bytes) -> frontmatter.Page:
        """A delivered file, back in the corpus's dialect."""
        root, text = self.tree.root, decode_text(data)
        for reader in readers_of(self.context.plugins.values()).values():
            for location in reader(root):
                if location.translate and (root / path).is_relative_to(location.path):
                    return frontmatter.parse(location.translate(text))
        if not path.endswith((".md", ".mdc")):
            raise Unreadable("is in a format that cannot be read back; make the edit in the item's own file")
        return frontmatter.parse(text)

    def _require_overridable(self, item: T) -> T:
        """The item, unless the project has its own file for it somewhere that we would not replace."""
        is_own = item.source.endswith(OWN) and not item.source.startswith("~")
        is_own = is_own or item.id in self._in_personal_layer
        if is_own and (item.templated or item.path != self.tree.root / override_files.own_path(item)):
            raise Unreadable(f"comes from {os.path.relpath(item.path, self.tree.root)}; make the edit there")
        return item


def _in_its_layer(item: Item, selection: SelectedItems) -> Item:
    """The override of an item from a personal source is personal too."""
    return replace(item, source=LOCAL) if item.id in selection.personal_ids else item


def _with_fields(item: Item, harness: str, changed: dict[str, Any]) -> Item:
    """A description and a rule's globs are neutral. Any other key means something only to its harness."""
    if "description" in changed:
        item = replace(item, description=str(changed.pop("description") or ""))
    for key in GLOB_KEYS:
        if isinstance(item, Rule) and key in changed:
            item = replace(item, globs=parse_globs(changed.pop(key)))
    native = changed.pop("harnesses", None) or {}
    changed |= native.get(harness, {})
    if not changed or not harness:
        return item
    return replace(
        item, overrides={**item.overrides, harness: {**item.overrides.get(harness, {}), **changed}}
    )

"""Keeping an edit to a managed file, as an override in the project's corpus."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, TypeVar

from skillkit._base.errors import Problem, SkillkitError, Unreadable, UsageError
from skillkit._base.paths import OWN
from skillkit._base.text import decode_text
from skillkit._disk.documents import open_editor
from skillkit._disk.tree import Content
from skillkit._formats.editors.base import MISSING, Address
from skillkit._model.artifacts import Block, File
from skillkit._model.items import Attachment, Item, Rule, Skill
from skillkit._project import own_corpus
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions
from skillkit._project.plan import Plan
from skillkit._read import frontmatter
from skillkit._read.globs import parse_globs
from skillkit._read.write_back import to_markdown
from skillkit._render.context import RenderContext

T = TypeVar("T", bound=Item)


def plan_overrides(
    site: InstallRoot, paths: Sequence[Path], reading: LoadOptions
) -> tuple[Plan, dict[str, list[str]]]:
    """The plan, and for each override the edited file that it came from."""
    site.require_set_up()
    edits = _Edits(site, plan_install(site, InstallOptions(), reading))
    files: dict[str, Content] = {}
    origins: dict[str, list[str]] = {}
    for path in paths:
        name = os.path.relpath(os.path.realpath(path), site.root).replace(os.sep, "/")
        try:
            found = list(edits.in_file(site.tree.locate(name)))
        except (Unreadable, ValueError) as error:
            raise SkillkitError(Problem(str(error), name, getattr(error, "line", 0))) from None
        if not found:
            raise UsageError(
                Problem("is not an edited skill, rule, agent or command that skillkit manages", name)
            )
        for item, text in found:
            new = own_corpus.files_of(item, text)
            if any(files.get(key, content) != content for key, content in new.items()):
                raise SkillkitError(
                    Problem(f"is a second, different edit of {item.id}; adopt one of them", name)
                )
            files |= new
            origins.setdefault(own_corpus.own_path(item), []).append(name)
    return own_corpus.plan_with(
        site, InstallOptions(displaced=edits.taken, user_owned_files=files), reading
    ), origins


class _Edits:
    def __init__(self, site: InstallRoot, plan: Plan) -> None:
        assert plan._delivery
        self.site = site
        self.plan = plan
        self.delivery: RenderContext = plan._delivery
        self.items = plan.selection.items
        self.edited = {problem.path for problem in plan.conflicts}
        self.taken: set[str] = set()
        places = {site.root / self.delivery.home(item): item.id for item in self.items}
        self.links = own_corpus.moving_in(list(self.items), places)

    def in_file(self, path: str) -> Iterator[tuple[Item, str]]:
        """Each item that the edit changes, with the text of its override."""
        folder, _, inside = path.partition("/skills/")
        name = inside.partition("/")[0]
        if skill := next((s for s in self.plan.selection.skills if s.name == name), None):
            yield from self._skill(skill, f"{folder}/skills/{name}")
            return
        for harness, artifact in self.plan._artifacts if path in self.edited else ():
            if isinstance(artifact, File) and self.site.tree.locate(artifact.path) == path:
                yield from self._page(harness, artifact, path)
                return
            if isinstance(artifact, Block) and self.site.tree.follow(artifact.path) == path:
                yield from self._block(artifact, path)
                return

    def _skill(self, skill: Skill, folder: str) -> Iterator[tuple[Item, str]]:
        contents = {path: self.site.tree.read(path) for path in self.site.tree.files_in(folder)}
        files = {
            p[len(folder) + 1 :]: c
            for p, c in contents.items()
            if c and c.kind == "file" and "__pycache__" not in p
        }
        is_grown = files.keys() - {"SKILL.md"} - {path[len(folder) + 1 :] for path in self.site.lock.files}
        if "SKILL.md" in files and (is_grown or not self.edited.isdisjoint(contents)):
            self.taken |= {f"{folder}/{name}" for name in files}
            text = decode_text(files.pop("SKILL.md").data)
            attached = tuple(
                Attachment(name, content.data, content.executable) for name, content in files.items()
            )
            skill = replace(self._writable(skill), files=attached, path=self.site.root / folder / "SKILL.md")
            yield skill, own_corpus.relinked(self.links, skill, text)

    def _page(self, harness: str, file: File, path: str) -> Iterator[tuple[Item, str]]:
        if not (item := self._item_at(path)):
            return
        written, edited = (
            self._neutral(path, data) for data in (file.data, (self.site.root / path).read_bytes())
        )
        (body,) = self._carry_over([item], [written.body], edited.body, path)
        changed = {key: edited.fields.get(key) for key in written.fields | edited.fields}
        changed = {key: value for key, value in changed.items() if value != written.fields.get(key)}
        self.taken.add(path)
        yield item, to_markdown(_with_fields(replace(self._writable(item), body=body), harness, changed))

    def _block(self, block: Block, path: str) -> Iterator[tuple[Item, str]]:
        edited = open_editor(path, self.site.tree.read(path)).get(Address((block.name,)))
        rules = [rule for rule in self.plan.selection.rules if not rule.globs and not rule.on_request]
        if edited is MISSING or not rules:
            return
        written = [self.delivery.relink(rule, rule.body, path).strip() + "\n\n" for rule in rules]
        listing = block.text[len("".join(written)) :]
        bodies = self._carry_over(rules, written, edited.removesuffix(listing).strip() + "\n\n", path)
        for rule, body in zip(rules, bodies, strict=True):
            if body.strip() != self._own_body(rule).strip():
                yield rule, to_markdown(replace(self._writable(rule), body=body))

    def _carry_over(self, items: Sequence[Item], written: list[str], edited: str, path: str) -> list[str]:
        """The items' bodies, with the lines that the user changed. Rendering keeps a body's lines in step."""
        old = [(n, i, line) for n, text in enumerate(written) for i, line in enumerate(text.split("\n")[:-1])]
        originals = [self._own_body(item).split("\n") for item in items]
        new = edited.split("\n")[:-1]
        bodies: list[list[str]] = [[] for _ in items]
        matcher = SequenceMatcher(None, [line for _, _, line in old], new, autojunk=False)
        for verb, start, end, new_start, new_end in matcher.get_opcodes():
            if verb == "equal":
                for n, i, _ in old[start:end]:
                    bodies[n] += originals[n][i : i + 1]
            else:
                n = old[max(0, start - (verb == "insert"))][0]
                moved = replace(items[n], path=self.site.root / path)
                bodies[n] += (own_corpus.relinked(self.links, moved, line) for line in new[new_start:new_end])
        return [text and f"{text}\n" for text in ("\n".join(lines).strip() for lines in bodies)]

    def _own_body(self, item: Item) -> str:
        home = self.delivery.home(item)
        landed = replace(item, path=self.site.root / home)
        return own_corpus.relinked(self.links, landed, self.delivery.relink(item, item.body, home))

    def _item_at(self, path: str) -> Item | None:
        *folders, file = path.split("/")
        kinds = {"rules": "rule", "instructions": "rule", "agents": "agent"}
        kind = kinds.get(folders[-1], "command") if folders else ""
        stem = folders[-1] if file == "SKILL.md" else posixpath.splitext(file)[0]
        names = (stem, posixpath.splitext(stem)[0], stem.rpartition("-command")[0])
        return next((i for name in names for i in self.items if (i.kind, i.name) == (kind, name)), None)

    def _neutral(self, path: str, data: bytes) -> frontmatter.Page:
        text = decode_text(data)
        for location in (
            found for plugin in self.site.plugins for found in plugin.discover(self.site.root).locations
        ):
            if location.translate and (self.site.root / path).is_relative_to(location.path):
                text = location.translate(text)
        return frontmatter.parse(text)

    def _writable(self, item: T) -> T:
        """The item, unless the project has its own file for it somewhere that we would not replace."""
        is_own = item.source.endswith(OWN) and not item.source.startswith("~")
        if is_own and (item.templated or item.path != self.site.root / own_corpus.own_path(item)):
            raise Unreadable(f"comes from {os.path.relpath(item.path, self.site.root)}; make the edit there")
        return item


def _with_fields(item: Item, harness: str, changed: dict[str, Any]) -> Item:
    """A description and a rule's globs are neutral. Any other key means something only to its harness."""
    if "description" in changed:
        item = replace(item, description=str(changed.pop("description") or ""))
    for key in ("paths", "applyTo", "globs"):
        if isinstance(item, Rule) and key in changed:
            item = replace(item, globs=parse_globs(changed.pop(key)))
    native = changed.pop("harnesses", None) or {}
    changed |= native.get(harness, {})
    if not changed or not harness:
        return item
    return replace(
        item, overrides={**item.overrides, harness: {**item.overrides.get(harness, {}), **changed}}
    )

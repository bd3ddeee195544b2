"""Finding the items in a collection, however it is laid out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import OWN
from skillkit._model.harness import Location
from skillkit._model.items import Kind
from skillkit._model.kinds import KIND_FOLDERS
from skillkit._read.dialects import Readers
from skillkit._read.folder import Folder
from skillkit._read.plugins import FoundPlugin, item_places

_KIND_SUFFIXES: dict[str, Kind] = {
    ".instructions.md": "rule",
    ".mdc": "rule",
    ".agent.md": "agent",
    ".prompt.md": "command",
}
SUFFIX = re.compile(r"(?:\.(?:instructions|agent|prompt))?\.[a-z]+\Z", re.IGNORECASE)
_NO_ITEM = re.compile(
    r"(?i:readme(?:[._-][a-z-]{2,5})?\.md|_?template\.[a-z.]+)|(?:LICENSE|CHANGELOG|CONTRIBUTING|AGENTS)\.md"
)
_TEMPLATE_FOLDER = re.compile(r"[_.]?(?:skill-)?templates?(?:-skill)?", re.IGNORECASE)
_PART_OF_A_SKILL = re.compile(
    r"(?i)[_.]?(examples?|samples?|templates?|references?|assets|resources|scripts|docs?|tests?|fixtures|evals)"
)
_LISTED_KINDS: dict[str, Kind] = {"agents": "agent", "commands": "command", "rules": "rule"}
_TREE_FILES = ("rules.md", "inventory.md", "templates.md")  # about the code's own `templates` folder


@dataclass(frozen=True)
class Candidate:
    """A file that should hold an item."""

    kind: str
    path: Path
    name: str
    plugin: str = ""
    translate: Callable[[str], str] | None = None
    reader: str = ""
    """The name of the reader that found it, if it lies in no usual place or needs translating."""
    dialect: str = ""
    """Of the plugin manifest that publishes it."""
    remarks: tuple[str, ...] = ()
    """What its translation had to change or pass over."""

    def to_markdown(self, text: str) -> str:
        """The file's text in the corpus's own dialect."""
        try:
            return self.translate(text) if self.translate else text
        except ValueError as error:
            raise Unreadable(str(error)) from None
        except RecursionError:
            raise Unreadable("is nested too deeply") from None


def scan(
    folder: Folder, readers: Readers, plugins: Sequence[FoundPlugin] = (), *, adopting: bool = False
) -> list[Candidate]:
    """Every file that looks like an item, published or not. Real files come before links to them."""
    search = _Search(folder, readers, adopting)
    if folder.root.name == "rules" and folder.root.parent.name.startswith(".") and not adopting:
        search.location(Location("rule", folder.root), "")  # its folders mirror code, whatever their names
        return list(search.found.values())
    if not adopting and (plugins or _holds_other_skills(folder)):
        search.collections.add(folder.root)
    search.collections.update(plugin.root for plugin in plugins)
    search.collection(folder.root, "")
    for root, name in (dict.fromkeys(plugin_folders(folder), "") | {p.root: p.name for p in plugins}).items():
        if root != folder.root:
            search.collection(root, name or root.name)
    for plugin in plugins:
        search.listed(plugin)
    found = {candidate.path: candidate for candidate in search.skills(folder.root, ())} | search.found
    skills = {c.path.parent for c in found.values() if c.kind == "skill"} - {folder.root} - search.collections
    outside_skills = (c for c in found.values() if c.kind == "skill" or skills.isdisjoint(c.path.parents))
    return sorted(outside_skills, key=lambda c: (folder.real(c.path) != str(c.path), str(c.path)))


def candidates_at(folder: Folder, location: Location) -> list[Candidate]:
    search = _Search(folder, {}, adopting=True)
    search.location(location, "")
    return list(search.found.values())


def _holds_other_skills(folder: Folder) -> bool:
    """Beside a SKILL.md in the root. One among its examples or references is part of that skill."""
    paths = (
        path.relative_to(folder.root).parts for path in folder.all_files if path.name.lower() == "skill.md"
    )
    return any(len(parts) > 1 and not _PART_OF_A_SKILL.fullmatch(parts[0]) for parts in paths)


def is_passed_over(kind: str, name: str) -> bool:
    """Whether an item of this name would be taken for a README or a template."""
    return bool(_TEMPLATE_FOLDER.fullmatch(name) if kind == "skill" else _NO_ITEM.fullmatch(f"{name}.md"))


def plugin_folders(folder: Folder) -> list[Path]:
    groups = [Path(e) for e in folder.entries(folder.root) if e.name.lower().endswith("plugins")]
    plugins = (Path(e) for group in groups if _is_folder(folder, group) for e in folder.entries(group))
    return [plugin for plugin in plugins if _is_folder(folder, plugin) and not _is_template(plugin)]


def _is_folder(folder: Folder, path: Path) -> bool:
    return disk.is_dir(path) and folder.is_inside(path)


def _is_template(path: Path) -> bool:
    return bool(_TEMPLATE_FOLDER.fullmatch(path.name))


class _Search:
    def __init__(self, folder: Folder, readers: Readers, adopting: bool) -> None:
        self.folder = folder
        self.readers = readers
        self.adopting = adopting
        self.found: dict[Path, Candidate] = {}
        self.plugins: dict[Path, str] = {}
        self.collections: set[Path] = set()
        """The folders that hold other items even if they have a SKILL.md."""
        self._searched: set[str] = set()

    def collection(self, base: Path, plugin: str) -> None:
        if plugin:
            self.plugins[base] = plugin
        entries = self.folder.entries(base)
        if base not in self.collections and any(entry.name.lower() == "skill.md" for entry in entries):
            return  # a single skill, whose folders are its own
        hidden = [Path(e) for e in entries if e.name.startswith(".") and _is_folder(self.folder, Path(e))]
        nested = [dot / "ai" for dot in hidden if _is_folder(self.folder, dot / "ai")]
        for parent in (base, *hidden, *nested):
            if not (self.adopting and (parent == base or parent.name == OWN)):
                self._kind_folders(parent, plugin, with_loose_files=parent == base)
        for name, reader in self.readers.items():
            for location in reader(base):
                if self.adopting or not location.instructions:
                    self.location(location, plugin, name)

    def skills(self, base: Path, above: tuple[str, ...]) -> Iterator[Candidate]:
        """A folder with a SKILL.md is a skill, and all inside it is part of that skill."""
        real = self.folder.real(base)
        if real in above:
            return
        entries = self.folder.entries(base)
        if names := sorted(entry.name for entry in entries if entry.name.lower() == "skill.md"):
            plugin = next((self.plugins[f] for f in (base, *base.parents) if f in self.plugins), "")
            if self.folder.check_inside(base / names[0]) and not (self.adopting and not above):
                yield Candidate("skill", base / names[0], base.name, plugin)
                if base not in self.collections:
                    return
                entries = [entry for entry in entries if not _PART_OF_A_SKILL.fullmatch(entry.name)]
        if real in self._searched and base.name != "skills":
            return
        self._searched.add(real)
        for entry in entries:
            is_wanted = not self.adopting or above or entry.name.startswith(".")
            if not is_wanted or not disk.is_dir(entry) or _is_template(path := base / entry.name):
                continue
            if base.name == OWN and self.adopting:
                continue
            is_for_skills = "skills" in path.parts[len(self.folder.root.parts) :]
            check = self.folder.check_inside if is_for_skills else self.folder.is_inside
            if not entry.is_symlink() or check(path):
                yield from self.skills(path, (*above, real))

    def listed(self, plugin: FoundPlugin) -> None:
        """The items that a plugin's manifests name, wherever they lie."""
        name = self.plugins.get(plugin.root, "")
        for manifest in plugin.manifests:
            for key in ("skills", *_LISTED_KINDS):
                for place in item_places(plugin, key, manifest):
                    if not self.folder.exists(place):
                        if manifest.listed(key) and place.name not in manifest.layout.defaults.get(key, ()):
                            self.folder.leave_out(place, "a manifest lists it, but it is not in the source")
                    elif key != "skills":
                        self.location(Location(_LISTED_KINDS[key], place), name)
                    elif _is_template(place) and disk.is_dir(place):
                        self.found |= {candidate.path: candidate for candidate in self.skills(place, ())}

    def _kind_folders(self, parent: Path, plugin: str, *, with_loose_files: bool) -> None:
        for entry in self.folder.entries(parent):
            name = entry.name.lower()
            if name in KIND_FOLDERS and disk.is_dir(entry):
                self.location(Location(KIND_FOLDERS[name], Path(entry)), plugin)
            for suffix, kind in _KIND_SUFFIXES.items():
                if with_loose_files and name.endswith(suffix):
                    self.location(Location(kind, Path(entry)), plugin)

    def location(self, location: Location, plugin: str, reader: str = "") -> None:
        if not disk.exists(self.folder.real(location.path)) or not self.folder.check_inside(location.path):
            return
        if not self.folder.exists(location.path):  # git ignores it
            return
        candidate = Candidate(location.kind, location.path, "", plugin, location.translate, reader)
        if not disk.is_dir(location.path):
            name = location.name or SUFFIX.sub("", location.path.name)
            self._add(replace(candidate, name=name))
            return
        for path in self.folder.files(location.path):
            *folders, file = path.parts[len(location.path.parts) :]
            is_template = file not in _TREE_FILES and any(map(_TEMPLATE_FOLDER.fullmatch, folders))
            if _NO_ITEM.fullmatch(file) or is_template:
                continue
            if file.lower().endswith(location.suffixes):
                stem = SUFFIX.sub("", file)
                name = stem if location.kind == "agent" else "-".join((*folders, stem))
                self._add(replace(candidate, path=path, name=name))

    def _add(self, candidate: Candidate) -> None:
        if candidate.reader or candidate.path not in self.found:
            self.found[candidate.path] = candidate

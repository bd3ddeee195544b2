"""Which of the files that look like items their author publishes."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import CONFIG, LOCK, MANIFEST, PACK_LOCK
from skillkit._formats.merge_conflicts import sides
from skillkit._formats.parsing import parse_json
from skillkit._model.corpus import RemotePlugin
from skillkit._model.keys import MARKDOWN_KINDS
from skillkit._read.dialects import Readers
from skillkit._read.dialects.extensions import context_files
from skillkit._read.dialects.tool_tree import ToolTree
from skillkit._read.discover import Candidate, scan
from skillkit._read.fixtures import is_test_data
from skillkit._read.folder import Folder
from skillkit._read.plugins import FoundPlugin, FoundPlugins, find_plugins, item_places
from skillkit._read.tool_trees import find_trees, publishes, with_trees

NOT_LISTED = "its plugin or marketplace does not publish it"
_TEST_DATA = "it is test data"


@dataclass
class Survey:
    """What a source holds, before any item is read."""

    plugins: FoundPlugins
    generated: set[str]
    published: list[Candidate] = field(default_factory=list)
    unpublished: dict[Candidate, str] = field(default_factory=dict)
    """Each with the reason."""
    publishers: dict[Candidate, list[FoundPlugin]] = field(default_factory=dict)
    """The plugins whose manifests name each."""
    trees: list[ToolTree] = field(default_factory=list)
    """Those of other tools that are to be installed."""


def survey(folder: Folder, readers: Readers, offered_as: RemotePlugin | None = None) -> Survey:
    generated = generated_files(folder)
    result = Survey(find_plugins(folder, generated, offered_as), generated)
    plugins = result.plugins.local
    candidates = [c for c in scan(folder, readers, plugins) if folder.real(c.path) not in generated]
    trees = find_trees(folder)
    result.trees = [tree for tree in trees if publishes(tree, result.plugins)]
    candidates, result.unpublished = with_trees(folder, trees, candidates)
    in_trees = {file.path for tree in result.trees for file in tree.files}
    listed = _listed(plugins, candidates)
    roots = {plugin.root for plugin in plugins}
    # An author who has a corpus.toml says there what is published.
    is_corpus = disk.exists(folder.root / MANIFEST)

    def why_not(candidate: Candidate) -> str:
        if candidate in listed or candidate.path in in_trees:
            return ""
        if is_test_data(candidate.path.relative_to(folder.root)):
            return _TEST_DATA
        has_manifest = result.plugins.lists_everything or bool(roots and roots & {*candidate.path.parents})
        return NOT_LISTED if has_manifest and not is_corpus else ""

    reasons = {candidate: why_not(candidate) for candidate in candidates}
    published_files = {folder.real(candidate.path) for candidate, reason in reasons.items() if not reason}
    for candidate, reason in reasons.items():
        if folder.real(candidate.path) not in published_files:
            result.unpublished[candidate] = reason
            continue
        listings = listed.get(candidate, [])
        if listings and not is_corpus:
            candidate = replace(candidate, dialect=listings[0][1])
        result.published.append(candidate)
        result.publishers[candidate] = [plugin for plugin, _ in listings]
    for tree in (tree for tree in trees if tree not in result.trees):
        for path in [hook.path for hook in tree.hooks] + [server.path for server in tree.servers.values()]:
            folder.leave_out(path, NOT_LISTED)
    # A plugin in the folder of a skill that is not published is not published either.
    hidden = {candidate.path.parent for candidate in result.unpublished if candidate.kind == "skill"}
    result.plugins.local = [p for p in plugins if not (p.is_in_a_skill and p.root in hidden)]
    return result


def generated_files(folder: Folder) -> set[str]:
    """What skillkit itself wrote, in a source that is also a project or holds a packed tree."""
    found: set[str] = set()
    for lock in (folder.root / LOCK, *(path for path in folder.all_files if path.name == PACK_LOCK)):
        with suppress(Unreadable, ValueError, KeyError, TypeError):
            if folder.exists(lock):
                for side in sides(folder.read_text(lock)):
                    found |= {str(lock.parent / path) for path in _files_in(parse_json(side))}
    return found


def why_passed_over(folder: Folder, generated: set[str]) -> str:
    """What to tell someone who names skillkit's own output as a source."""
    if not generated:
        return ""
    if folder.packs:
        return (
            "it holds the output of `skillkit pack`, which is for the harnesses' own installers; "
            "name the corpus that was packed"
        )
    return f"it holds what skillkit installed there; name the `sources` in its {CONFIG}"


def _files_in(lock: Any) -> list[str]:
    """Format 1 has a table of them, and format 2 a key for each. This layer cannot import `_disk.lock`."""
    keys = [key.removeprefix("file ") for key in lock if isinstance(key, str) and key.startswith("file ")]
    return keys or list(lock["files"])


def _listed(
    plugins: list[FoundPlugin], candidates: list[Candidate]
) -> dict[Candidate, list[tuple[FoundPlugin, str]]]:
    """For each file that manifests name or have in a default place: their plugins and dialects."""
    places: dict[tuple[str, Path], list[tuple[FoundPlugin, str]]] = defaultdict(list)
    for plugin in plugins:
        for manifest in plugin.manifests:
            for kind in MARKDOWN_KINDS:
                for place in item_places(plugin, f"{kind}s", manifest):
                    places[kind, place].append((plugin, manifest.layout.dialect))
            if manifest.layout.is_extension:
                for name in context_files(manifest.layout.dialect, manifest.fields):
                    places["rule", plugin.root / name].append((plugin, manifest.layout.dialect))
            if manifest.listed("skills") is None and not plugin.is_in_a_skill:
                places["skill", plugin.root / "SKILL.md"].append((plugin, manifest.layout.dialect))
    listed: dict[Candidate, list[tuple[FoundPlugin, str]]] = {}
    for candidate in candidates if places else ():
        for place in (candidate.path, *candidate.path.parents):
            if (candidate.kind, place) in places and not is_test_data(candidate.path.relative_to(place)):
                listed.setdefault(candidate, []).extend(places[candidate.kind, place])
    return listed

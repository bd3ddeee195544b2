"""The frontmatter that gives an adopted item its old file, name and keys in its own harness."""

import posixpath
from collections.abc import Sequence
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.text import decode_text
from skillkit._model.artifacts import Artifact, File
from skillkit._model.items import Item, Rule
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.found import Found
from skillkit._read import frontmatter
from skillkit._read.dialects.formats import FORMATS, OWN_FORMAT
from skillkit._read.discover import SUFFIX, Candidate
from skillkit._read.items import may_be_kept_at
from skillkit._read.native import native_fields


class AtHome:
    """Compares each original with what its harness gets in `rendered`, a trial of the adopted items."""

    def __init__(self, drafts: Drafts, found: Found, rendered: Sequence[tuple[str, Artifact]]) -> None:
        self._drafts = drafts
        self._found = found
        self._files: dict[tuple[str, str], File] = {}
        for harness, artifact in rendered:
            if isinstance(artifact, File) and len(artifact.carries) == 1:
                self._files.setdefault((harness, artifact.carries[0]), artifact)

    def keys_for(self, item: Item, candidates: Sequence[Candidate]) -> dict[str, Any]:
        """`candidates` are all the files that were read as `item`."""
        if item.kind == "skill" or (isinstance(item, Rule) and not item.globs):
            return {}
        kept_paths, overrides, seen = [], {}, set()
        for candidate in candidates:
            path = self._found.path(candidate)
            harness = self._drafts.harness_of(path)
            file = self._files.get((harness.name, item.id)) if harness else None
            if not (harness and file):
                continue
            if harness.name in seen or not self._is_read(harness.name, candidate, file):
                continue
            seen.add(harness.name)
            # Other harnesses read these agents too, and only a file of the same name hides one from them.
            may_move = item.kind == "agent" and FORMATS.get(harness.name, OWN_FORMAT).names_agents_by_key
            if file.path != path and not may_move and may_be_kept_at(item.kind, path):
                kept_paths.append(path)
            if item.kind != "rule" and (changed := self._changed_keys(item, candidate, file)):
                overrides[harness.name] = changed
        keys = {"keep-at": kept_paths, "harnesses": overrides}
        return {key: value for key, value in keys.items() if value}

    def _is_read(self, harness: str, candidate: Candidate, file: File) -> bool:
        """Whether the harness reads the original, and would get a file of the same format in its place."""
        path, suffix = self._found.path(candidate), SUFFIX.search(file.path)
        if not (suffix and path.endswith(suffix[0])) or file.path.endswith("/SKILL.md"):
            return False
        usual_folder = posixpath.dirname(file.path)
        is_nested = path.count("/") > file.path.count("/")
        if is_nested and candidate.kind not in FORMATS.get(harness, OWN_FORMAT).nested_kinds:
            return False
        return candidate.reader == harness or path.startswith(f"{usual_folder}/")

    def _changed_keys(self, item: Item, candidate: Candidate, file: File) -> dict[str, Any]:
        """The keys to lay over the harness's copy. `None` takes one out."""
        original = self._found.as_read[candidate]
        had = _fields(candidate, disk.read(candidate.path))
        gets = _fields(candidate, file.data)
        changed = {}
        if original.dialect != item.dialect and original.native_fields is not None:
            # It was merged with an equal item of another harness, and so would be translated.
            changed = {key: had.get(key) for key in had | gets if had.get(key) != gets.get(key)}
            changed.pop("description", None)
            changed.pop("name", None)
        if original.name != item.name and ("name" in gets or "name" in had):
            changed["name"] = had.get("name", original.name)
        return changed


def _fields(candidate: Candidate, data: bytes) -> dict[str, Any]:
    return native_fields(frontmatter.parse(candidate.to_markdown(decode_text(data))).fields)

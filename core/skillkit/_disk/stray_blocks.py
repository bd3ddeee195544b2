"""Copies of our blocks that have got into other Markdown files, where nothing would keep them current."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from skillkit._base.disk import disk
from skillkit._base.errors import SkillkitError, Unreadable
from skillkit._base.text import FENCED_CODE
from skillkit._disk.lock import MERGED, PROJECT_FORMAT, Document, Lock, Part
from skillkit._disk.owned import Owned
from skillkit._disk.tree import Tree
from skillkit._formats.editors.base import Address
from skillkit._formats.editors.blocks import BlockEditor

_BEGIN = re.compile(r"^<!-- skillkit:begin (\S+) -->", re.MULTILINE)
_FENCED = re.compile(FENCED_CODE)


def stray_blocks(tree: Tree, history: Sequence[Lock], instruction_files: Iterable[str]) -> Lock | None:
    """A lock that claims each such block, in these files or in the project's root."""
    owned = Owned(tree, history)
    in_root = (entry.name for entry in disk.entries(tree.root) if entry.name.lower().endswith(".md"))
    documents = {}
    for name in {*instruction_files, *in_root}:
        with suppress(SkillkitError, Unreadable, OSError):
            path = tree.follow(name)
            found = None if path in owned.files else tree.read(path)
            if not found or b"skillkit:begin" not in found.data:
                continue
            text = found.data.decode("utf-8-sig", errors="replace")
            addresses = {Address((block,)) for block in _BEGIN.findall(_FENCED.sub("", text))}
            strays = sorted(addresses - owned.documents[path].parts.keys())
            if strays and all(BlockEditor(text).copies(address) for address in strays):
                documents[path] = Document(tuple(Part(address.key, MERGED) for address in strays))
    return Lock(PROJECT_FORMAT, documents=documents) if documents else None

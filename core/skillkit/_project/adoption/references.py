"""Pointing the mentions of a moved file at its new place."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Note
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.staying import harness_files
from skillkit._read import limits
from skillkit._read.dialects import settings
from skillkit._read.glob_regex import to_regex
from skillkit._render.instructions import STANDARD_FILE

# What may stand before a path from the project's root. `~/` or `docs/` would lead to another file.
_START = r"""(?<![\w./~}$-])(?:\$\{?(?:\w*PROJECT_DIR|PWD|workspaceFolder)\}?\\?"?/|(?:\.\.?/)+|(?<!")/)?"""
_MATCHES_NOTHING = "(?!)"
# It is matched first, so that a mention inside it stays as it is.
_OUR_BLOCK = r"<!-- skillkit:begin (?s:.*?)<!-- skillkit:end "


class References:
    """`moves` has the new path of each file or folder that will be gone."""

    def __init__(self, moves: Mapping[str, str]) -> None:
        self._moves = moves
        paths = "|".join(map(re.escape, sorted(moves, key=len, reverse=True))) or _MATCHES_NOTHING
        self._mention = re.compile(rf"{_OUR_BLOCK}|(?P<start>{_START})(?P<path>{paths})(?![\w-]|\.\w)")

    def in_text(self, text: str) -> str:
        def respelt(match: re.Match[str]) -> str:
            return match["start"] + self._moves[match["path"]] if match["path"] else match[0]

        return self._mention.sub(respelt, text)

    def cut_out(self, text: str) -> str:
        """`text` with a line break for each mention, so that its lines read the same after the move."""
        return self._mention.sub("\n", text)

    def in_file(self, content: Content) -> Content:
        if b"\0" in content.data or not self._moves:
            return content
        text = self.in_text(content.data.decode(errors="surrogateescape"))
        return replace(content, data=text.encode(errors="surrogateescape"))

    def update_user_files(self, drafts: Drafts) -> Iterator[Note]:
        """The harnesses' own files are changed. Any other file that mentions a moved one is only named."""
        if not self._moves:
            return
        project = drafts.project
        ours = [path for path in (STANDARD_FILE, *harness_files(drafts)) if drafts.is_users_file(path)]
        files = drafts.user_files()
        for path in dict.fromkeys(ours):
            if path in project.lock.documents and self.in_text(files.text(path)) == files.text(path):
                continue  # Any mention is in a part that skillkit wrote.
            is_small = disk.stat(project.root / path).st_size <= limits.ITEM_BYTES
            content = project.tree.read(path) if is_small else None
            if content and (changed := self.in_file(content)) != content:
                drafts.write(path, changed.data)
                yield Note("now names the new place of a file that has moved", path)
        patterns = [word for path in self._moves for word in ("-e", path)]
        listing = disk.git(project.root, "grep", "-lzIF", "--untracked", *patterns)
        others = set(listing.split("\0")) - {"", *ours, *drafts.to_remove, project.lock_path}
        for path in sorted(filter(files.has, others)):  # not what is generated
            text = disk.read(project.root / path).decode(errors="replace")
            for old in sorted({match["path"] for match in self._mention.finditer(text) if match["path"]}):
                yield Note(f"mentions {old}, which is now {self._moves[old]}", path, needs_action=True)


def unlist_rules(drafts: Drafts, rules: set[str]) -> Iterator[Note]:
    """Take the adopted `rules` out of the settings that list them, or they would arrive twice."""
    for path, key in settings.RULE_LISTS.items():
        entries = drafts.value(path, key)
        if not isinstance(entries, list):
            continue
        kept = []
        for entry in entries:
            pattern = re.compile(to_regex("/" + str(entry).removeprefix("./")))
            named = {
                name
                for name in map(drafts.folder.display_path, drafts.folder.all_files)
                if pattern.match(name)
            }
            if named and named <= rules:
                yield Note(f"no longer lists {entry} in `{key}`, since skillkit now delivers that", path)
            else:
                kept.append(entry)
        drafts.keep_only(path, (key,), kept)

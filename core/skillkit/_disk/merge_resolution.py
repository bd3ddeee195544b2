"""Resolving a merge conflict in a shared file, if all that is in dispute is ours."""

from contextlib import suppress

from skillkit._base.errors import Unreadable
from skillkit._disk import repository
from skillkit._disk.documents import digests_at, open_editor, remove_our_parts
from skillkit._disk.owned import OwnedDocument
from skillkit._disk.tree import Content, Tree
from skillkit._formats.editors.base import Editor
from skillkit._formats.merge_conflicts import conflict_line


def resolved_side(tree: Tree, path: str, found: Content, owned: OwnedDocument) -> Content | None:
    """The side that holds all of the user's work. None if there is no conflict, or no such side."""
    sides = found.sides()
    if len(sides) == 1:
        return None

    def users_part(content: Content | None) -> list[str]:
        editor = remove_our_parts(open_editor(path, content), owned)
        return [] if editor.is_blank() else editor.text.split()

    with suppress(Unreadable):
        if _only_quotes_markers(open_editor(path, found), owned):
            return None
    with suppress(Unreadable):
        ours, theirs = map(users_part, sides)
        if ours == theirs:
            return sides[0]
        if (ancestor := repository.before_the_merge(tree.root, path)) is not None:
            before = users_part(Content("file", ancestor) if ancestor else None)
            if before in (ours, theirs):
                return sides[0] if before == theirs else sides[1]
    return None


def _only_quotes_markers(editor: Editor, owned: OwnedDocument) -> bool:
    """As a rule on how to merge may, in a block that is just as we wrote it."""
    for address, digests in owned.parts.items():
        if digests.issuperset(digests_at(editor, address)):
            editor.remove(address)
    return not conflict_line(editor.text)

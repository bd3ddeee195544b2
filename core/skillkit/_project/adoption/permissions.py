"""Moving the permissions in the harnesses' own settings into the project's corpus."""

from collections.abc import Iterator

from skillkit._base.errors import Unreadable
from skillkit._base.text import first_few
from skillkit._model.artifacts import LEFT_IN_PLACE, Note
from skillkit._project.adoption.drafts import Drafts
from skillkit._project.adoption.own_manifest import OwnManifest
from skillkit._read.dialects import permissions
from skillkit._read.dialects.permissions import NativeRule


def adopt_permissions(drafts: Drafts, manifest: OwnManifest) -> list[Note]:
    notes: list[Note] = []
    for path, listed in list(_lists(drafts, list(manifest.servers), notes)):
        if drafts.is_ignored(path):
            notes.append(Note(f"{LEFT_IN_PLACE}: its permissions, since git ignores the file", path))
            continue
        notes += (Note(f"{LEFT_IN_PLACE}: {message}", path) for message in permissions.obstacles(listed))
        taken = [rule for rule in listed if rule.entry]
        for rule in taken:
            manifest.add_permission(rule.decision, rule.entry, path)
            _take_out(drafts, path, rule)
        if any(rule.key for rule in taken):
            drafts.drop_if_empty(path, taken[0].key[0])
        elif taken:
            notes.append(Note("copied into [permissions], and left in place; remove a rule from both", path))
        if allowed := [rule.entry for rule in taken if rule.decision == "allow"]:
            message = (
                f"now allowed without a question in the other harnesses too: {first_few(allowed, most=10)}"
            )
            notes.append(Note(message, path, needs_action=True))
    return notes


def _lists(drafts: Drafts, servers: list[str], notes: list[Note]) -> Iterator[tuple[str, list[NativeRule]]]:
    """The user's own rules, by file. A file that cannot be read is added to `notes`."""
    files = drafts.user_files()
    for path, read in permissions.LIST_FILES.items():
        if drafts.value(path, "permissions") and isinstance(table := files.value(path, "permissions"), dict):
            yield path, list(read(table))
    for path in permissions.TABLE_FILES:
        if drafts.value(path, "permission") and isinstance(table := files.value(path, "permission"), dict):
            yield (
                path,
                list(permissions.opencode_table(table, [*servers, *(drafts.value(path, "mcp") or ())])),
            )
    for path in drafts.files_in(permissions.CODEX_RULES):
        try:
            if path.endswith(".rules"):
                yield path, list(permissions.codex_rules(files.text(path).removeprefix("\ufeff")))
        except Unreadable as error:
            notes.append(Note(f"{LEFT_IN_PLACE}: {error}", path))


def _take_out(drafts: Drafts, path: str, rule: NativeRule) -> None:
    if not rule.key:
        return
    if path in permissions.LIST_FILES:
        present = drafts.value(path, *rule.key) or []
        drafts.keep_only(path, rule.key, [other for other in present if other != rule.written])
        return
    drafts.take_out(path, rule.key)
    if len(rule.key) > 2 and drafts.value(path, *rule.key[:2]) == {}:
        drafts.take_out(path, rule.key[:2])

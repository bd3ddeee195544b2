"""Generated files that are meant to be committed, but that git ignores. Every fresh clone lacks them."""

from skillkit._base.disk import disk
from skillkit._base.paths import CONFIG
from skillkit._disk import repository
from skillkit._disk.changes import DiskPlan
from skillkit._disk.tree import folders_of, parents
from skillkit._model.artifacts import Note


def ignored_output(plan: DiskPlan) -> dict[str, Note]:
    """A note for each such path. A plan that has nothing to write does not ask git."""
    root = plan.tree.root
    is_idle = all(change.only_adds_run_bit for change in plan.changes)
    if is_idle or not plan.lock or not repository.is_in_repository(root):
        return {}
    paths = {*plan.lock.files, *plan.lock.documents} - plan.private_paths
    # git gives up at a path beyond a link, which this plan may be about to replace.
    links = {folder for folder in folders_of(paths) if disk.is_link(root / folder)}
    asked = sorted(path for path in paths if not links or links.isdisjoint(parents(path)))
    dropped = _dropped_patterns(plan)
    rules = repository.ignoring_rules(root, [CONFIG, *asked])
    rules = {path: rule for path, rule in rules.items() if rule[1] not in dropped}
    untracked = rules.keys() - repository.tracked(root, rules)
    if CONFIG in untracked:
        return {}  # No clone has any of skillkit's files.
    return {path: _note(path, *rules[path]) for path in sorted(untracked)}


def _dropped_patterns(plan: DiskPlan) -> set[str]:
    """Those that the plan takes out of git's lists, as when `commit = false` ends."""
    dropped: set[bytes] = set()
    for change in plan.changes:
        if change.before and change.path.endswith((".gitignore", "/info/exclude")):
            kept = change.after.data.splitlines() if change.after else ()
            dropped |= set(change.before.data.splitlines()).difference(kept)
    return {line.decode(errors="surrogateescape") for line in dropped}


def _note(path: str, file: str, pattern: str) -> Note:
    message = (
        f"`{pattern}` in {file} makes git ignore generated files, so `status --check` fails in a fresh "
        f"clone; change that line, `git add --force` each file, or set `commit = false` in {CONFIG}"
    )
    return Note(message, path, needs_action=True)

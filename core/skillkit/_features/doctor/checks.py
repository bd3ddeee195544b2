"""The static checks that hold for any harness."""

from collections.abc import Iterator
from pathlib import Path

from skillkit._base.paths import LOCK, OWN
from skillkit._base.text import first_few, plural
from skillkit._disk.lock import read_lock_and_journal
from skillkit._disk.tree import Tree
from skillkit._drive.programs import Program
from skillkit._features.doctor import env_files, long_tail, runtime, servers
from skillkit._features.doctor.subject import Subject
from skillkit._model.checkup import Checkup, Finding
from skillkit._model.kinds import KINDS
from skillkit._plugins.registry import Plugin, harness_extras
from skillkit._project.plan import BEHIND
from skillkit._read.dialects.open_tools import OPEN_TOOLS

_ITEM_FOLDERS = (*(kind.plural for kind in KINDS.values() if not kind.settings), "prompts")


def of_project(subject: Subject) -> Iterator[Finding]:
    yield from _drift(subject)
    yield from runtime.findings(subject)
    yield from servers.findings(subject)
    yield from env_files.findings(subject)
    yield from _without_plugin(subject)
    yield from long_tail.findings(subject)
    for problem in subject.unreadable:
        yield Finding(str(problem), "Mend it: a harness may drop it without a word.")


def of_harness(subject: Subject, plugin: Plugin, program: Program, working_folder: Path) -> Iterator[Finding]:
    title = plugin.harness.title
    if program.installed is False:
        yield Finding(f"{title} is not on the PATH", "Install it, if you use it on this machine.")
        return
    if program.installed and program.version != program.tested_version:
        yield Finding(
            f"{title} is at {program.version or 'an unknown version'}; {program.tested_version} was tested",
            "Run `skillkit doctor --probe` to see what this version does.",
        )
    home = Path.home()
    checkup = Checkup(
        project=subject.project.root,
        home=home,
        user_folder=plugin.user_folder() or home,
        packages=subject.project.lock.packages,
        working_folder=working_folder,
    )
    yield from plugin.diagnose(subject.request(plugin), checkup)
    yield from _user_install(subject, plugin)


def _drift(subject: Subject) -> Iterator[Finding]:
    if not (plan := subject.plan):
        return
    flattened = [
        change.path
        for change in plan.changes
        if change.before and change.after and (change.before.kind, change.after.kind) == ("file", "link")
        if change.before.data == change.after.data
    ]
    if flattened:
        yield Finding(
            f"{plural(len(flattened), 'link')} became text files, as in a Windows checkout: "
            f"{first_few(flattened)}",
            "Set `links = false` in skillkit.toml and run `skillkit install`, or set git's core.symlinks.",
            "error",
        )
    adoptable = plan.adoptable()
    for conflict in plan.conflicts:
        remedy = "Replace it with `skillkit install --force`."
        if conflict.path in adoptable:
            remedy = "Keep it with `skillkit adopt PATH`, or replace it with `skillkit install --force`."
        yield Finding(str(conflict), remedy, "error")
    explained = {*flattened, *(conflict.path for conflict in plan.conflicts)}
    if stale := [change.path for change in plan.changes if change.path not in explained]:
        yield Finding(
            f"{BEHIND if plan.only_ignored_files_differ else 'not up to date'}: {first_few(stale)}",
            "Run `skillkit install`.",
            "error",
        )


def _without_plugin(subject: Subject) -> Iterator[Finding]:
    plugins, root = subject.project.plugins, subject.project.root
    absent = [name for name in harness_extras() if name not in plugins.loaded]
    for name in absent:
        if any(any(root.glob(sign)) for sign in (f".{name}", f"{name.upper()}.md", f".[!.]*/{name}-*.md")):
            message = f"{name} is in use here, but its plugin is not installed"
            yield Finding(message, f"Add the extra [{name}].")
    known = {OWN, ".ai", ".git", *(f".{name}" for name in absent)}
    known |= {plugin.harness.folder for plugin in plugins}
    known |= {sign for tool in OPEN_TOOLS for sign in tool.signs}
    with_items = {path.parent.name for kind in _ITEM_FOLDERS for path in root.glob(f".*/{kind}")}
    for folder in sorted(with_items - known):
        message = f"{folder}/ seems to be a harness's, but no plugin serves it"
        yield Finding(message, "Install or write its plugin.")
    for name in plugins.in_use(root) if subject.plan else ():
        if name not in subject.context.plugins:
            remedy = "Add it to `harnesses` in skillkit.toml, and run `skillkit install`."
            yield Finding(f"{name} is in use here, but nothing is installed for it", remedy)


def _user_install(subject: Subject, plugin: Plugin) -> Iterator[Finding]:
    home = Path.home().resolve()
    if home == subject.project.root or not (home / OWN / LOCK).is_file():
        return
    lock = read_lock_and_journal(Tree(home), f"{OWN}/{LOCK}")[-1]
    in_project = subject.project.lock.items
    both = [id for id in lock.items if id in in_project and not id.startswith(("command/", "mcp/"))]
    if both and plugin.name in lock.harnesses:
        yield Finding(
            f"installed both here and for the user, so doubled or shadowed: {first_few(both)}",
            "Keep one: `skillkit uninstall --user SOURCE`.",
            "error" if any(id.startswith("rule/") for id in both) else "warning",
        )

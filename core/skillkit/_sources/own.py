"""The corpora that a project or a user keeps in `.skillkit/`."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.paths import CONFIG, LOCAL, OWN
from skillkit._model.corpus import Corpus
from skillkit._model.items import Rule
from skillkit._read.corpus import read_corpus
from skillkit._read.folder import Folder
from skillkit._read.globs import under
from skillkit._read.names import slug
from skillkit._sources.subtrees import subtrees


def user_layer() -> list[Corpus]:
    folder = Path.home() / OWN
    return [read_own(Folder(folder, f"~/{OWN}", Path.home()), "user")] if disk.is_dir(folder) else []


def project_layer(root: Path, sources: Collection[Path]) -> list[Corpus]:
    """The project's own corpus, then those of its subtrees."""
    corpora = [read_own(Folder(root / OWN, OWN, root), "project")] if disk.is_dir(root / OWN) else []
    for subtree in subtrees(root):
        folder = root / subtree
        in_source = any(map(folder.is_relative_to, set(sources) - {root}))
        if not in_source:
            corpus = read_own(Folder(folder / OWN, f"{subtree}/{OWN}", root), slug(subtree))
            corpora.append(_scoped(corpus, subtree))
    return corpora


def personal_layer(root: Path) -> list[Corpus]:
    """It may be a link to anywhere, such as one's dotfiles, unless git would bring that link to others."""
    folder = root / LOCAL
    if not disk.is_dir(folder):
        return []
    is_users_link = disk.is_link(folder) and not disk.git(root, "ls-files", "--", LOCAL)
    local = Folder(folder, LOCAL, folder if is_users_link else root)
    if local.is_inside(local.root):
        # These are delivered with the team's skills, so they must not be reported as unused.
        beside = filter(local.is_inside, folders_beside_skills(local.root))
        local.files_read.update(str(file) for path in beside for file in (path, *local.walk(path)))
    return [read_own(local, "local")]


def folders_beside_skills(personal: Path) -> list[Path]:
    """The folders in the personal layer's `skills` that hold no skill, only files for one of the team's."""
    base = Folder(personal / "skills", ".")
    entries = base.entries(base.root) if disk.is_dir(base.root) else ()
    folders = [personal / "skills" / entry.name for entry in entries if disk.is_dir(entry)]
    return [path for path in folders if all(file.name.lower() != "skill.md" for file in base.walk(path))]


def read_own(folder: Folder, name: str) -> Corpus:
    if not folder.check_inside(folder.root):
        return Corpus(name=name, source=folder.label, root=folder.root, problems=tuple(folder.problems))
    return read_corpus(folder, name, {})


def _scoped(corpus: Corpus, subtree: str) -> Corpus:
    rules = {
        rule.id: replace(
            rule,
            name=slug(f"{subtree}-{rule.name}", "."),
            globs=under(subtree, rule.globs),
            on_request=False,
            native_fields=None,
        )
        for rule in corpus.items
        if isinstance(rule, Rule)
    }
    remark = f"is repository-wide: only rules can be scoped to {subtree}, unless that has its own {CONFIG}"
    return replace(
        corpus,
        items=tuple(
            rules.get(item.id) or replace(item, remarks=(*item.remarks, remark)) for item in corpus.items
        ),
        ids_by_file={path: rules[id].id if id in rules else id for path, id in corpus.ids_by_file.items()},
    )

"""Planning an install together with new files for the project's own corpus."""

import tempfile
from dataclasses import replace
from pathlib import Path

from skillkit._base.paths import MANIFEST, OWN
from skillkit._disk.owned import links_in
from skillkit._disk.tree import Tree
from skillkit._formats.editors.files import value_in
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._read.folder import Folder
from skillkit._sources.own import personal_layer, read_own


def plan_with_new_files(
    project: InstallRoot, options: InstallOptions, load_options: LoadOptions, new_tables: str = ""
) -> InternalPlan:
    """Plan an install that reads `options.user_owned_files` as if they were there already.

    If corpus.toml is among them, `new_tables` are what it gains.
    """
    links = {path for path in options.to_remove if (project.root / path).is_symlink()}
    tree = Tree(project.root, project.tree.extra_roots, links_in(project.history) | links)
    tree.drafts = project.tree.drafts
    project = replace(project, tree=tree)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, OWN).mkdir()
        for name, content in options.user_owned_files.items():
            path = Path(scratch, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.data)
            path.chmod((0o755 if content.executable else 0o644) & ~content.umask)
        if new_tables:  # The other tables may name scripts, which are not here.
            Path(scratch, OWN, MANIFEST).write_bytes(new_tables.encode())
        # The name and the place of the real corpus decide where its hooks' scripts are installed.
        name = value_in(project.root / OWN / MANIFEST, ("name",)) or "project"
        overlay = read_own(Folder(Path(scratch, OWN), OWN, Path(scratch)), str(name))
        personal = personal_layer(Path(scratch))
        return plan_install(
            project, options, replace(load_options, overlay=[overlay], personal_overlay=personal)
        )

"""`install --watch`: installing again whenever a local corpus, or the selection, is edited."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from skillkit._base.errors import SkillkitError, UsageError
from skillkit._base.paths import LOCAL_CONFIG, MANAGED, OWN, STATE
from skillkit._base.text import display_path
from skillkit._cli.common import Invocation
from skillkit._cli.output import progress, report_failure, say
from skillkit._project.install import InstallOptions, plan_install
from skillkit._project.install_root import InstallRoot
from skillkit._project.personal import personal_view
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._sources.spec import STARTER, FolderSource
from skillkit._sources.subtrees import subtrees

_TICK_MILLISECONDS = 300


def require(*, dry_run: bool) -> None:
    if dry_run:
        raise UsageError("--watch writes, so it does not go with --dry-run")
    if not find_spec("watchfiles"):
        raise UsageError(
            "--watch needs the extra [watch]; repeat the command that installed skillkit with it, "
            'such as `pip install ".[watch]"` in its clone'
        )


def keep_installed(
    call: Invocation,
    project: InstallRoot,
    deliver: Callable[[InternalPlan], None],
    *,
    skip_invalid: bool,
    as_json: bool,
) -> None:
    """Runs until it is interrupted. A half-made edit is reported, and the next one may mend it."""
    load_options = LoadOptions(skip_invalid=skip_invalid, progress=progress)
    folders, has_failed = _folders(project), False
    with suppress(KeyboardInterrupt):
        while True:
            watched = folders
            for _ in _edits(project, watched):
                try:
                    with call.open_project(user=project.target == "user") as project:
                        project.require_set_up()
                        folders = _folders(project)
                        plan = plan_install(project, InstallOptions(), load_options)
                        if plan.changes or has_failed:
                            deliver(plan)
                    has_failed = False
                except (SkillkitError, OSError) as error:  # an editor may take a file away as we read it
                    has_failed = True
                    report_failure(
                        error if isinstance(error, SkillkitError) else SkillkitError(str(error)),
                        as_json=as_json,
                    )
                sys.stdout.flush()
                if folders != watched:
                    break


def _folders(project: InstallRoot) -> list[Path]:
    """The local corpora, whether or not they exist."""
    sources = saved_sources(project)
    if project.target == "project":
        sources += saved_sources(personal_view(project))
    folders = [s.path for s in sources if isinstance(s, FolderSource) and s.text != STARTER]
    folders += [project.root / OWN, *([Path.home() / OWN] if project.config.user_layer else [])]
    if project.target == "project":
        folders += (project.root / subtree / OWN for subtree in subtrees(project.root))
    return list(dict.fromkeys(folder.resolve() for folder in folders))


def _edits(project: InstallRoot, folders: list[Path]) -> Iterator[None]:
    """Yields after each edit, and first as soon as it listens, for what was edited until then.

    It ends when a folder comes or goes, since the watcher would not follow.
    """
    import watchfiles

    config = project.root / project.config_path
    present = [folder for folder in folders if folder.is_dir()]
    settings_bytes = None
    ours = [project.root / MANAGED, project.root / STATE]
    watcher = watchfiles.watch(
        *present,
        watch_filter=watchfiles.DefaultFilter(ignore_paths=ours),
        rust_timeout=_TICK_MILLISECONDS,
        yield_on_timeout=True,
    )
    for number, changes in enumerate(watcher):
        if number == 0:
            names = ", ".join(display_path(path, project.root) for path in (config, *present))
            say(f"Watching {names}. Ctrl-C stops.", err=True)
        # Editors save by renaming, which would end a watch on the file itself.
        before = settings_bytes
        settings_bytes = [
            path.read_bytes() for path in (config, project.root / LOCAL_CONFIG) if path.is_file()
        ]
        if changes or settings_bytes != before:
            yield
        was_replaced = any(
            how == watchfiles.Change.deleted and Path(path) in present for how, path in changes
        )
        if was_replaced or present != [folder for folder in folders if folder.is_dir()]:
            return

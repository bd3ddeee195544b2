"""Which of a project's sources also exist as packages from `skillkit pack`, and so need switching off.

A source may say so itself. Otherwise only one machine can know it, and the lock then tells the others.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs

from skillkit._base.disk import disk
from skillkit._disk.lock import PROJECT_FORMAT
from skillkit._disk.tree import Tree
from skillkit._formats.editors.files import value_in
from skillkit._model.artifacts import Entry
from skillkit._model.corpus import Corpus
from skillkit._model.selection import SelectedItems
from skillkit._plugins.registry import Plugin
from skillkit._project.install_root import InstallRoot
from skillkit._render.context import RenderContext
from skillkit._render.request import Request
from skillkit._sources.spec import STARTER


def remember_packing(corpus: Corpus) -> None:
    with suppress(OSError):
        _marker(corpus).parent.mkdir(parents=True, exist_ok=True)
        _marker(corpus).touch()


def known_as_packed(
    project: InstallRoot, selection: SelectedItems, plugins: Sequence[Plugin], *, asks_this_machine: bool
) -> tuple[str, ...]:
    """The names of the packed sources that do not say so themselves."""
    lock = project.lock
    silent = [corpus for corpus in selection.sources if not corpus.is_packed]
    names = {name for c in silent for name in (c.name, c.package_name)}.intersection(lock.packed_sources)
    if lock.format < PROJECT_FORMAT:  # Every source had a switch then, and someone may rely on it.
        names |= {corpus.name for corpus in silent if corpus.name in lock.packages and _may_be_packed(corpus)}
    if asks_this_machine and silent:
        names |= {corpus.package_name for corpus in silent if disk.exists(_marker(corpus))}
        names |= set(_installed_natively([corpus.package_name for corpus in silent], plugins))
    return tuple(sorted(names))


def _may_be_packed(corpus: Corpus) -> bool:
    return corpus.source != STARTER and not any(plugin.marketplaces for plugin in corpus.plugins)


def _installed_natively(names: Sequence[str], plugins: Sequence[Plugin]) -> Iterator[str]:
    """In the user's own settings, the switch of such a package is on."""
    home = Path.home()
    if not disk.is_dir(home):
        return
    context = RenderContext(SelectedItems(), plugins, Tree(home), "user")
    for plugin in (plugin for plugin in plugins if plugin.user_folder()):
        for name in names:
            for switch in plugin.yield_to_managed(Request(context, plugin.name), name):
                if isinstance(switch, Entry) and value_in(home / switch.path, switch.key) is True:
                    yield name


def _marker(corpus: Corpus) -> Path:
    key = hashlib.sha256(f"{corpus.root} {corpus.name}".encode(errors="replace")).hexdigest()[:24]
    return platformdirs.user_cache_path("skillkit") / "packed" / key

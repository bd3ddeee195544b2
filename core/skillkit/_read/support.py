"""The files that an item needs from elsewhere in its source: its plugin's, and those that it links to."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from skillkit._base.disk import disk
from skillkit._base.errors import Unreadable
from skillkit._base.paths import CONFIG, LOCK
from skillkit._model.items import Attachment, BaseItem, Item, ManifestItem
from skillkit._model.plugin_hook import PluginHook
from skillkit._read.dialects.plugin_layouts import ROOT_VARIABLES, SKILL_VARIABLES
from skillkit._read.folder import Folder, NotFetched
from skillkit._read.hidden import may_hide, refuse_hidden
from skillkit._read.links import RelativeLink, relative_links

_ROOT = re.compile(rf"\b(?:{'|'.join(ROOT_VARIABLES)})\b|(?:{'|'.join(SKILL_VARIABLES)}|baseDir)\}}/\.\./")
_MARKDOWN = (".md", ".mdc")


class SupportFiles:
    def __init__(
        self, folder: Folder, corpus_name: str, item_files: Collection[Path], generated: Collection[str]
    ) -> None:
        """`item_files` are delivered as items, so a link to one needs no copy."""
        self._folder = folder
        self._name = corpus_name
        self._item_files = {str(path) for path in item_files}
        self._generated = generated
        self._files: dict[Path, Attachment | None] = {}
        self._plugins: dict[Path, tuple[Attachment, ...]] = {}

    def added_to(self, item: BaseItem, *, with_links: bool) -> BaseItem:
        texts = dict(_texts(item))
        files: tuple[Attachment, ...] = ()
        if item.plugin and (_is_plugin_hook(item) or any(map(_names_the_plugin_root, texts.values()))):
            files = self._of_plugin(item.plugin.root)
        if with_links and isinstance(item, Item):
            linked = self._linked({path: text for path, text in texts.items() if path.suffix in _MARKDOWN})
            known = {file.path for file in files}
            files += tuple(file for file in linked if file.path not in known)
        return replace(item, support_files=files) if files else item

    def _of_plugin(self, root: Path) -> tuple[Attachment, ...]:
        """A hook or a server may read any file under the plugin's root, so all are installed."""
        if root not in self._plugins:
            files = (self._read(path) for path in self._files_in(root, ()))
            self._plugins[root] = tuple(file for file in files if file)
        return self._plugins[root]

    def _files_in(self, folder: Path, above: tuple[str, ...]) -> Iterator[Path]:
        real = self._folder.real(folder)
        for path in () if real in above else self._folder.walk(folder, with_packages=True):
            # Git's files would apply to the project that they are copied into.
            if path.name.startswith(".git") or path.name in (CONFIG, LOCK) or str(path) in self._generated:
                continue
            if not self._folder.exists(path):
                self._folder.leave_out(path, "it is a link that leads out of the source, or nowhere")
            elif disk.is_link(path) and disk.is_dir(path):
                yield from self._files_in(path, (*above, real))
            else:
                yield path

    def _linked(self, texts: dict[Path, str]) -> list[Attachment]:
        """What the texts link to, and what those files link to in turn."""
        found: dict[Path, Attachment] = {}
        queue = list(texts.items())
        for origin, text in queue:
            for link in {(link.form, link.target): link for link in relative_links(text)}.values():
                # A copied file keeps its text, so all that it links to must be copied beside it.
                for path in self._targets(origin, link, self._item_files if origin in texts else set()):
                    if path not in found and (file := self._read(path)):
                        found[path] = file
                        if path.suffix in _MARKDOWN:
                            queue.append((path, file.text))
        return list(found.values())

    def _targets(self, origin: Path, link: RelativeLink, delivered: set[str]) -> Iterator[Path]:
        spelt = link.path_from(os.path.dirname(origin))
        if spelt in delivered:
            return
        target = Path(spelt)
        if origin.is_relative_to(target) or not disk.exists(target):
            return
        if not self._folder.is_inside(target):
            self._folder.leave_out(target, f"{origin.name} links to it, but it lies outside the source")
        elif not self._folder.exists(target) or ".git" in target.parts[len(self._folder.boundary.parts) :]:
            return
        elif not disk.is_dir(target):
            yield target
        elif link.form != "code" and str(target / "SKILL.md") not in delivered:
            yield from (path for path in self._files_in(target, ()) if str(path) not in delivered)

    def _read(self, path: Path) -> Attachment | None:
        """A file that cannot be read is only named, as nothing says that the item fails without it."""
        if path not in self._files:
            self._files[path] = None
            try:
                destination = support_path(self._folder, self._name, path)
                self._files[path] = read_attachment(self._folder, path, destination)
            except Unreadable as error:
                self._folder.leave_out(path, str(error) if isinstance(error, NotFetched) else f"it {error}")
        return self._files[path]


def support_path(folder: Folder, corpus_name: str, path: Path) -> str:
    """Where a file goes in the managed folder. The files keep their places relative to each other."""
    return PurePosixPath("sources", corpus_name, *path.relative_to(folder.boundary).parts).as_posix()


def read_attachment(folder: Folder, path: Path, name: str) -> Attachment:
    data, executable = folder.read(path)
    attachment = Attachment(name, data, executable, path)
    if may_hide(data) and b"\0" not in data:
        refuse_hidden(attachment.text)
    refuse_hidden(name)
    if re.search("[\ud800-\udfff]", name):
        raise Unreadable("has a name that is not UTF-8; rename it")
    return attachment


def _names_the_plugin_root(text: str) -> bool:
    may_match = "PLUGIN_ROOT" in text or "}/../" in text  # far quicker than the pattern
    return may_match and bool(_ROOT.search(text))


def _is_plugin_hook(item: BaseItem) -> bool:
    """Its script may find the plugin through the environment, with nothing to show for it in the command."""
    return isinstance(item, ManifestItem) and isinstance(item.settings, PluginHook)


def _texts(item: BaseItem) -> Iterator[tuple[Path, str]]:
    if isinstance(item, ManifestItem):
        yield item.path, repr(item.settings)
    elif isinstance(item, Item):
        # The open fence hides the frontmatter from the search for links, but not from that for variables.
        yield item.path, f"{item.body}\n```\n{item.extra}{item.native_fields}{item.overrides}"
    for file in item.files:
        if file.origin and file.path.endswith(_MARKDOWN):
            yield file.origin, file.text

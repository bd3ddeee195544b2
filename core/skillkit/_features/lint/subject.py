"""A corpus under lint."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from skillkit._base.errors import Unreadable
from skillkit._base.paths import MANIFEST, OWN
from skillkit._base.text import decode_text, find_line
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import Finding
from skillkit._model.corpus import Corpus
from skillkit._model.items import Item
from skillkit._plugins.registry import Plugins
from skillkit._project.install import saved_sources
from skillkit._project.install_root import InstallRoot, find_root, open_install_root
from skillkit._read import frontmatter, limits
from skillkit._read.catalog import CATALOG
from skillkit._read.corpus import read_corpus
from skillkit._read.discover import Candidate
from skillkit._read.folder import Folder
from skillkit._read.published import discover, generated_files
from skillkit._sources.fetch import fetch, readers_of


class Subject:
    def __init__(self, root: Path, plugins: Plugins) -> None:
        self.root = root
        self.plugins = plugins
        self.is_own = root.name == OWN
        """Whether it is a layer over a project's sources."""
        self.corpus = read_corpus(self._folder(), root.name, readers_of(plugins))
        self.manifest = self.corpus.manifest
        places = (root / MANIFEST, root / OWN / MANIFEST, *sorted(root.glob(f"*/{CATALOG}")), root / CATALOG)
        self.manifest_path = next((path for path in places if path.is_file()), root)
        self.has_settings = all(Path(p.path).name != MANIFEST for p in self.corpus.problems)
        """False while corpus.toml cannot be read, so that its variables and switches are unknown."""

    @cached_property
    def documents(self) -> list[ItemDocument]:
        """Each Markdown file whose frontmatter can be read, once. An override that switches off is none."""
        folder = self._folder()
        seen = generated_files(folder)
        documents = []
        for candidate in discover(folder, readers_of(self.plugins)):
            real = os.path.realpath(candidate.path)
            if real not in seen and candidate.path.suffix.lower() in (".md", ".mdc"):
                seen.add(real)
                with suppress(Unreadable):  # the corpus has it as a problem
                    documents.append(self._document(folder, candidate))
        return [document for document in documents if document.page.body or not self.is_own]

    @cached_property
    def variables(self) -> Mapping[str, object]:
        if not self.is_own:
            return self.manifest.variables
        inherited = {k: v for corpus in self.sources for k, v in corpus.manifest.variables.items()}
        return inherited | self.manifest.variables | self._project.config.variables

    @cached_property
    def sources(self) -> list[Corpus]:
        """What a project's own corpus lies over."""
        return list(self._fetch_sources()) if self.is_own else []

    def has(self, id: str) -> bool:
        is_here = any(item.id == id for item in self.corpus.items) or any(d.id == id for d in self.documents)
        return is_here or any(item.id == id for corpus in self.sources for item in corpus.items)

    def in_manifest(self, code: str, needles: list[str], message: str, remedy: str) -> Finding:
        """A finding on the line of the last needle. Each is sought from where the one before it is."""
        text = self.manifest_path.read_text("utf-8", "replace") if self.manifest_path.is_file() else ""
        return Finding(code, self.manifest_path, find_line(text, *needles) or 1, message, remedy)

    @cached_property
    def _project(self) -> InstallRoot:
        return open_install_root(find_root(self.root.parent), self.plugins)

    def _fetch_sources(self) -> Iterator[Corpus]:
        for source in saved_sources(self._project):
            pin = self._project.lock.sources.get(source.text)
            yield fetch(source, readers_of(self.plugins), pin.commit if pin else None)[0]

    def _folder(self) -> Folder:
        return Folder(self.root, "", self.root.parent if self.is_own else None)

    def _document(self, folder: Folder, candidate: Candidate) -> ItemDocument:
        path = candidate.path
        data = folder.read(path, limits.ITEM_BYTES)[0]
        page = frontmatter.parse(decode_text(data))
        item = self._items.get(self.corpus.ids_by_file.get(path, ""))
        return ItemDocument(path, data, candidate.kind, candidate.name, page, item, path.parent == self.root)

    @cached_property
    def _items(self) -> dict[str, Item]:
        return {item.id: item for item in self.corpus.markdown_items}

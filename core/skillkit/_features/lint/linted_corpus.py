"""The corpus that is being linted, with its files, its settings and the sources under it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from skillkit._base.errors import Unreadable
from skillkit._base.paths import MANIFEST, OWN
from skillkit._base.text import decode_text, find_line
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._model.corpus import Corpus
from skillkit._model.items import Item, Kind
from skillkit._plugins.registry import Plugins
from skillkit._project.install_root import InstallRoot, find_root, open_install_root
from skillkit._project.sources import saved_sources
from skillkit._read import frontmatter, limits
from skillkit._read.catalog import CATALOG
from skillkit._read.corpus import read_corpus
from skillkit._read.discover import Candidate
from skillkit._read.folder import Folder
from skillkit._read.published import discover, generated_files
from skillkit._sources.fetch import fetch, readers_of


class LintedCorpus:
    def __init__(self, root: Path, plugins: Plugins) -> None:
        self.root = root
        self.plugins = plugins
        self.is_own = root.name == OWN
        """Whether it is a project's own corpus, which is layered over the project's sources."""
        self.corpus = read_corpus(self._folder(), root.name, readers_of(plugins))
        self.manifest = self.corpus.manifest
        places = (root / MANIFEST, root / OWN / MANIFEST, *sorted(root.glob(f"*/{CATALOG}")), root / CATALOG)
        self.manifest_path = next((path for path in places if path.is_file()), root)
        self.has_settings = all(Path(p.path).name != MANIFEST for p in self.corpus.problems)
        """False while corpus.toml cannot be read, so that its variables and ignores are unknown."""

    @cached_property
    def documents(self) -> list[ItemDocument]:
        """Each Markdown file whose frontmatter can be read, once, except a project's empty overrides."""
        folder = self._folder()
        seen = generated_files(folder)
        items = {item.id: item for item in self.corpus.markdown_items}
        documents = []
        for candidate in discover(folder, readers_of(self.plugins)):
            real = os.path.realpath(candidate.path)
            if real not in seen and candidate.path.suffix.lower() in (".md", ".mdc"):
                seen.add(real)
                with suppress(Unreadable):  # the corpus has it as a problem
                    documents.append(self._document(folder, candidate, items))
        return [document for document in documents if document.page.body or not self.is_own]

    @cached_property
    def variables(self) -> Mapping[str, object]:
        if not self.is_own:
            return self.manifest.variables
        inherited = {k: v for corpus in self.sources for k, v in corpus.manifest.variables.items()}
        return inherited | self.manifest.variables | self._project.config.variables

    @cached_property
    def sources(self) -> list[Corpus]:
        """For a project's own corpus, the project's sources at their pinned commits."""
        corpora = []
        for source in saved_sources(self._project) if self.is_own else ():
            pin = self._project.lock.sources.get(source.text)
            corpora.append(fetch(source, readers_of(self.plugins), pin.commit if pin else None)[0])
        return corpora

    def has(self, id: str) -> bool:
        is_here = any(item.id == id for item in self.corpus.items) or any(d.id == id for d in self.documents)
        return is_here or any(item.id == id for corpus in self.sources for item in corpus.items)

    def in_manifest(self, code: str, words: list[str], message: str, remedy: str) -> LintFinding:
        """A finding in corpus.toml, on the line that `find_line` gives for `words`."""
        text = self.manifest_path.read_text("utf-8", "replace") if self.manifest_path.is_file() else ""
        line = find_line(text, *words) or 1
        return LintFinding(message, str(self.manifest_path), line, code=code, remedy=remedy)

    @cached_property
    def _project(self) -> InstallRoot:
        return open_install_root(find_root(self.root.parent), self.plugins)

    def _folder(self) -> Folder:
        return Folder(self.root, "", self.root.parent if self.is_own else None)

    def _document(self, folder: Folder, candidate: Candidate, items: dict[str, Item]) -> ItemDocument:
        path = candidate.path
        data = folder.read(path, limits.ITEM_BYTES)[0]
        page = frontmatter.parse(decode_text(data))
        item = items.get(self.corpus.ids_by_file.get(path, ""))
        kind = cast(Kind, candidate.kind)
        return ItemDocument(path, data, kind, candidate.name, page, item, path.parent == self.root)

"""The corpus that is being linted, with its files, its settings and the sources under it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast, get_args

from skillkit._base.errors import Unreadable
from skillkit._base.paths import MANIFEST, OWN
from skillkit._base.text import decode_text, find_line
from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import Level, LintFinding
from skillkit._model.corpus import Corpus
from skillkit._model.items import Item, Kind
from skillkit._model.manifest import Preset
from skillkit._plugins.registry import Plugins
from skillkit._project.install_root import InstallRoot, find_root, open_install_root
from skillkit._project.source_reader import LoadOptions, SourceReader
from skillkit._project.sources import only_picked, picks_of, saved_sources
from skillkit._read import frontmatter, limits
from skillkit._read.catalog import CATALOG
from skillkit._read.corpus import read_corpus
from skillkit._read.discover import Candidate
from skillkit._read.evaluations import EVALUATIONS
from skillkit._read.folder import Folder
from skillkit._read.published import survey
from skillkit._sources.fetch import readers_of


class LintedCorpus:
    def __init__(self, root: Path, plugins: Plugins, *, strict: bool = False) -> None:
        self.root = root
        self.plugins = plugins
        self.is_own = root.name == OWN
        """Whether it is a project's own corpus, which is layered over the project's sources.

        Unlike for `Folder.is_own`, the personal corpus is none: the folder above that is not the project.
        """
        # As for install, git has a say only in a source.
        self.folder = Folder(root, "", root.parent if self.is_own else None, ask_git=not self.is_own)
        readers = readers_of(plugins)
        self.survey = survey(self.folder, readers)
        self._pages: dict[Path, frontmatter.Page] = {}
        self.corpus = read_corpus(self.folder, root.name, readers, found=self.survey, pages=self._pages)
        self.manifest = self.corpus.manifest
        self.presets: tuple[Preset, ...] = get_args(Preset) if strict else self.manifest.lint.presets
        self._listings: dict[str, tuple[str, dict[str, list[str]]]] = {}
        self._other_documents: dict[Path, Document | None] = {}
        places = (root / MANIFEST, root / OWN / MANIFEST, *sorted(root.glob(f"*/{CATALOG}")), root / CATALOG)
        self.manifest_path = next((path for path in places if path.is_file()), root)
        self.has_settings = all(Path(p.path).name != MANIFEST for p in self.corpus.problems)
        """False while corpus.toml cannot be read, so that its variables and ignores are unknown."""

    @cached_property
    def documents(self) -> list[ItemDocument]:
        """Each Markdown file whose frontmatter can be read, once, except a project's empty overrides."""
        seen = set(self.survey.generated)
        items = {item.id: item for item in self.corpus.markdown_items}
        documents = []
        for candidate in self.survey.published:
            real = self.folder.real(candidate.path)
            if real not in seen and candidate.path.suffix.lower() in (".md", ".mdc"):
                seen.add(real)
                with suppress(Unreadable):  # the corpus has it as a problem
                    documents.append(self._document(candidate, items))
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
        if not self.is_own:
            return []
        project, sources = self._project, saved_sources(self._project)
        reader = SourceReader(
            project, project.config, sources, LoadOptions(update_readers=True), project.lock
        )
        if (self.root.parent / EVALUATIONS).is_dir():  # The cases in every skill's folder are checked then.
            return [reader.read(source) for source in sources]
        picks = picks_of(project, project.config, sources)
        return [reader.read(source, only=only_picked(picks[source.text])) for source in sources]

    @cached_property
    def own_ids(self) -> set[str]:
        return {item.id for item in self.corpus.items} | {document.id for document in self.documents}

    def has(self, id: str) -> bool:
        return id in self.own_ids or id in self._ids_of_sources

    @cached_property
    def skill_folders(self) -> dict[str, Path]:
        """By the folder's name and by the skill's, which may differ."""
        skills = [document for document in self.documents if document.kind == "skill"]
        return {name: s.path.parent for s in skills for name in (s.name, s.id.partition("/")[2])}

    @cached_property
    def plugin_names(self) -> set[str]:
        return {self.corpus.name, *(plugin.name for plugin in self.corpus.plugins)}

    @cached_property
    def plugin_roots(self) -> set[Path]:
        return {plugin.root for plugin in self.survey.plugins.local}

    @cached_property
    def project_folder(self) -> Path | None:
        """The project that keeps this corpus in a dot folder, and whose files its items may name."""
        return self.root.parent if self.root.name.startswith(".") else None

    def on_disk(self, path: str | Path) -> str | None:
        """`path` in the letter case that it has on disk, so that every file system gives one answer.

        What git ignores is not there, as it is not for install.
        """
        found = self._spelt_on_disk(str(path))
        return None if found is None or self.is_ignored(found) else found

    def is_ignored(self, path: str) -> bool:
        return self.folder.ignores(path) and os.path.exists(path)

    def document_at(self, path: Path) -> Document | None:
        """Any file, unless it is large. It is read and parsed once, however many links lead to it."""
        if known := self._texts.get(path):
            return known
        if path not in self._other_documents:
            self._other_documents[path] = None
            with suppress(OSError):
                if os.path.isfile(path) and path.stat().st_size <= limits.ITEM_BYTES:
                    self._other_documents[path] = Document(path, path.read_bytes())
        return self._other_documents[path]

    def in_manifest(self, code: str, words: list[str], message: str, remedy: str) -> LintFinding:
        return self.in_file(self.manifest_path, code, words, message, remedy)

    def in_file(
        self, path: Path, code: str, words: list[str], message: str, remedy: str, level: Level | None = None
    ) -> LintFinding:
        """A finding on the line that `find_line` gives for `words`."""
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
        line = find_line(text, *words) or 1
        return LintFinding(message, str(path), line, code=code, remedy=remedy, level=level)

    def _spelt_on_disk(self, path: str) -> str | None:
        parent, name = os.path.split(path)
        if not name or f"{self.root}{os.sep}".startswith(path + os.sep):
            return path
        if parent not in self._listings:
            self._listings[parent] = _listing(self._spelt_on_disk(parent))
        folder, by_lower_case = self._listings[parent]
        if not (names := by_lower_case.get(name.lower())):
            return None
        found = os.path.join(folder, name if name in names else names[0])
        return found if os.path.exists(found) else None

    @cached_property
    def _texts(self) -> dict[Path, Document]:
        return {text.path: text for document in self.documents for text in (document, *document.references)}

    @cached_property
    def _ids_of_sources(self) -> set[str]:
        return {item.id for corpus in self.sources for item in corpus.items}

    @cached_property
    def _project(self) -> InstallRoot:
        return open_install_root(find_root(self.root.parent), self.plugins)

    def _document(self, candidate: Candidate, items: dict[str, Item]) -> ItemDocument:
        path = candidate.path
        if page := self._pages.get(path):
            data = path.read_bytes()  # `folder.read` would count it against the source's size a second time
        else:  # The reader has refused it, or has translated it first.
            data = self.folder.read(path, limits.ITEM_BYTES)[0]
            page = frontmatter.parse(decode_text(data))
        item = items.get(self.corpus.ids_by_file.get(path, ""))
        kind = cast(Kind, candidate.kind)
        return ItemDocument(path, data, kind, candidate.name, page, item, path.parent == self.root)


def _listing(folder: str | None) -> tuple[str, dict[str, list[str]]]:
    """The folder, and its entries' names by their lower case."""
    names: dict[str, list[str]] = {}
    with suppress(OSError):  # it is a file, or is not ours to read
        for name in os.listdir(folder) if folder else ():
            names.setdefault(name.lower(), []).append(name)
    return folder or "", names

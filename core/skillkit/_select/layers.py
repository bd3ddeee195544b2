"""Laying corpora over each other, in the same way for every kind of item.

An item replaces the one with its id in an earlier layer. Two different items with one id in the same layer
are refused, unless a later layer replaces them both.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError, suggestion
from skillkit._base.paths import OWN
from skillkit._base.windows_names import relative_path
from skillkit._model.artifacts import LEFT_OUT, Note
from skillkit._model.config import Config, Picks
from skillkit._model.corpus import Corpus
from skillkit._model.items import Agent, BaseItem, Item, ManifestItem
from skillkit._model.kinds import KINDS
from skillkit._model.selection import SelectedItems
from skillkit._read import limits
from skillkit._select import picks, profiles, references, selectors
from skillkit._select.hook_doubts import hook_doubts
from skillkit._select.options import SelectOptions
from skillkit._select.portable import made_portable
from skillkit._select.variables import VariableScopes
from skillkit_runtime.profiles import suits

Layer = Sequence[Corpus]
_DEFAULTS = SelectOptions()


def select(
    sources: Sequence[Layer],
    own: Sequence[Layer],
    config: Config,
    picked: Mapping[Corpus, Picks] = {},
    options: SelectOptions = _DEFAULTS,
) -> SelectedItems:
    """Profiles and picks choose among `sources`; the user's and the project's `own` layers count in full."""
    source_corpora = [corpus for layer in sources for corpus in layer]
    own_corpora = [corpus for layer in own for corpus in layer]
    corpora = [*source_corpora, *own_corpora]
    _check_profiles(corpora, config, picked)

    stack = _Stack(config, picked, options)
    for layer in sources:
        stack.add(layer, is_own=False)
    for layer in own:
        stack.add(layer, is_own=True)
    variables = VariableScopes(config, source_corpora, own_corpora, options)
    chosen = sorted((entry for entry in stack.top.values() if entry.item.is_enabled), key=_order)
    new_names = stack.new_names_by_corpus()
    items = [
        made_portable(
            references.with_new_names(variables.fill(entry.item, entry.corpus), new_names[entry.corpus])
        )
        for entry in chosen
    ]
    bad_names = selectors.bad_names(config, options.config_path)
    if problems := [*bad_names, *stack.clashes.values(), *variables.problems()]:
        raise SkillkitError(*problems, remedy=NOTHING_WRITTEN)
    corpus_notes = [
        note
        for corpus in corpora
        for note in _corpus_notes(corpus, items, config, picked.get(corpus, Picks()))
    ]
    doubts = hook_doubts(items, options.project)
    remarks = [Note(remark, item.id) for item in items for remark in item.remarks]
    return SelectedItems(
        items=tuple(items),
        reasons={entry.item.id: entry.reason for entry in chosen},
        original_ids={entry.item.id: entry.original_id for entry in chosen},
        notes=(
            *corpus_notes,
            *selectors.unmatched(config, corpora, options.config_path),
            *variables.notes(),
            *stack.notes,
            *stack.unmet_needs(chosen, new_names),
            *(Note(doubt.message, doubt.item.id, needs_action=True) for doubt in doubts),
            *remarks,
        ),
        ids_by_file=stack.ids_by_file,
        references=stack.references,
        sources=tuple(source_corpora),
    )


def _check_profiles(corpora: Sequence[Corpus], config: Config, picked: Mapping[Corpus, Picks]) -> None:
    if problems := [p for corpus in corpora for p in islice(profiles.mistakes(corpus), limits.MISTAKES)]:
        raise SkillkitError(*problems, remedy=NOTHING_WRITTEN)
    known = profiles.names_in(corpora)
    if unknown := [name for name in config.profiles if name.lower() not in known]:
        raise UsageError(
            *(f"no source has the profile '{name}'{suggestion(name, known)}" for name in unknown)
        )
    for corpus, its_picks in picked.items():
        profiles.require_known(its_picks.profiles or (), [corpus])


def _asked_profiles(config: Config, its_picks: Picks) -> Sequence[str]:
    return config.profiles if its_picks.profiles is None else its_picks.profiles


@dataclass
class _Chosen:
    item: BaseItem
    corpus: Corpus
    original_id: str
    reason: str


class _Stack:
    def __init__(self, config: Config, picked: Mapping[Corpus, Picks], options: SelectOptions) -> None:
        self.config = config
        self.options = options
        self.picked = picked
        self.top: dict[str, _Chosen] = {}
        self.clashes: dict[str, Problem] = {}
        self.ids_by_file: dict[Path, str] = {}
        self.references: dict[str, str] = {}
        self.notes: list[Note] = []
        self.available: dict[Corpus, dict[str, BaseItem]] = {}
        """What each corpus has after `exclude` and `rename`, by the ids in that corpus."""

    def add(self, corpora: Layer, *, is_own: bool) -> None:
        layer: dict[str, _Chosen] = {}
        clashes = {}
        for entry in (entry for corpus in corpora for entry in self._choose(corpus, is_own)):
            item = entry.item
            first = layer.setdefault(item.id, entry)
            if replace(first.item, path=item.path, source=item.source) == item:
                continue
            if is_own and isinstance(item, ManifestItem):  # the root's corpus.toml overrules a subtree's
                self.notes.append(Note(f"{first.corpus.source} overrules {entry.corpus.source}", item.id))
            else:
                clashes[item.id] = _clash(first, entry, self.options.config_path)
        for id, entry in layer.items():
            self.clashes.pop(id, None)
            if id in self.top and self.top[id].item.is_enabled:
                entry.reason += f", overrides {self.top[id].corpus.name}"
                entry.item = _with_support_of(self.top[id].item, entry.item) if is_own else entry.item
            elif not entry.item.is_enabled and not is_own:
                cause = "the body is empty" if isinstance(entry.item, Item) else "`enabled` is false"
                self.notes.append(Note(f"left out, since {cause}", id))
        self.top |= layer
        self.clashes |= clashes

    def new_names_by_corpus(self) -> dict[Corpus, dict[str, str]]:
        """For the items of each corpus, the renamed skills and servers that their old names mean.

        A name means that corpus's own item. If it has none, it means the one that is installed under the
        name, or else the only one that had the name.
        """
        own = {
            corpus: {
                id: item for id, item in items.items() if item.id != id and item.kind in ("skill", "mcp")
            }
            for corpus, items in self.available.items()
        }
        candidates: dict[str, set[str]] = {}
        for id, item in (pair for renamed in own.values() for pair in renamed.items()):
            if item.id in self.top and id not in self.top:
                candidates.setdefault(id, set()).add(item.name)
        elsewhere = {id: names.pop() for id, names in candidates.items() if len(names) == 1}
        return {
            corpus: {id: name for id, name in elsewhere.items() if id not in self.available[corpus]}
            | {id: item.name for id, item in renamed.items()}
            for corpus, renamed in own.items()
        }

    def unmet_needs(
        self, chosen: Sequence[_Chosen], new_names: Mapping[Corpus, references.NewNames]
    ) -> Iterator[Note]:
        """A name that no corpus has may be that of the user's own skill or server, so it gets no note."""
        installed = {entry.item.id for entry in chosen}.union(self.options.team_ids)
        known = {item.id for corpus in self.available for item in corpus.items}
        for entry in chosen:
            is_picked = self.picked.get(entry.corpus, Picks()).only is not None
            if is_picked or not isinstance(entry.item, Agent):  # `picks.notes` speaks for picked items
                continue
            for id in dict.fromkeys(references.needed_ids(entry.item, entry.corpus)):
                kind, _, name = id.partition("/")
                if id in known and f"{kind}/{new_names[entry.corpus].get(id, name)}" not in installed:
                    yield Note(f"needs {id}, which is not selected", entry.item.id, needs_action=True)

    def _choose(self, corpus: Corpus, is_own: bool) -> list[_Chosen]:
        languages = self.config.languages
        available = self.available[corpus] = selectors.excluded_and_renamed(self.config, corpus)
        if is_own:
            reasons = {item.id: "own corpus" for item in corpus.items if suits(item.languages, languages)}
        else:
            reasons = self._reasons(corpus, excluded={item.id for item in corpus.items} - available.keys())
        items = {id: item for id, item in available.items() if id in reasons}
        if not (items or is_own):
            self.notes.append(
                Note(f"{corpus.source} gives nothing: {_why_nothing(corpus)}", needs_action=True)
            )
        self.ids_by_file |= {path: items[id].id for path, id in corpus.ids_by_file.items() if id in items}
        self.references |= {name: items[id].id for name, id in corpus.references.items() if id in items}
        return [_Chosen(item, corpus, id, reasons[id]) for id, item in items.items()]

    def _reasons(self, corpus: Corpus, excluded: set[str]) -> dict[str, str]:
        its_picks, languages = self.picked.get(corpus, Picks()), self.config.languages
        asked = _asked_profiles(self.config, its_picks)
        if its_picks.only is None:
            return profiles.choose(corpus, asked, languages)
        reasons = picks.pick_reasons(corpus, its_picks.only, excluded)
        if its_picks.profiles:
            reasons |= profiles.choose(corpus, asked, languages)
        self.notes += picks.notes(
            corpus,
            its_picks.only,
            {id: reasons[id] for id in reasons.keys() - excluded},
            self.options.config_path,
        )
        return reasons


def _why_nothing(corpus: Corpus) -> str:
    if corpus.items or corpus.remote_plugins:
        return "none of its items is selected; `skillkit show` lists them"
    return corpus.why_empty or "it holds no items"


def _with_support_of(replaced: BaseItem, override: BaseItem) -> BaseItem:
    """An edited copy of an item still needs the files that the original did."""
    if not (replaced.support_files and isinstance(override, Item)):
        return override
    return replace(override, plugin=replaced.plugin, support_files=replaced.support_files)


def _corpus_notes(
    corpus: Corpus, selected: Sequence[BaseItem], config: Config, its_picks: Picks
) -> Iterator[Note]:
    """What lies in a plugin that the profiles pass over, or beside the picked items, is not worth a word."""
    chosen = {item.plugin.root for item in selected if item.plugin} | {corpus.root}
    has_profiles = bool(_asked_profiles(config, its_picks))
    passed_over = {plugin.root for plugin in corpus.plugins} - chosen if has_profiles else set()
    left_out = [entry for entry in corpus.left_out if passed_over.isdisjoint(entry.path.parents)]
    if its_picks.only is None or its_picks.profiles:
        yield from corpus.notes
    else:
        folders = {item.path.parent for item in selected if item.kind == "skill"}
        folders |= {item.plugin.root for item in selected if item.plugin and item.support_files}
        left_out = [entry for entry in left_out if not folders.isdisjoint(entry.path.parents)]
    for entry in left_out:
        path = relative_path(entry.path, corpus.root)
        yield Note(f"{LEFT_OUT}: {entry.reason}", f"{corpus.name}:{path}")


def _clash(first: _Chosen, second: _Chosen, config_path: str) -> Problem:
    one, other = first.corpus, second.corpus
    what = f"the {KINDS[second.item.kind].label} '{second.item.name}'"
    if one is other:
        return Problem(
            f"rename: {first.original_id} and {second.original_id} would both be {what}", config_path
        )
    selector = f"{other.source if one.name == other.name else other.name}:{second.original_id}"
    return Problem(
        f"{what} is in both {one.source} and {other.source}; in {config_path}, "
        f'add exclude = ["{selector}"] or, under [rename], "{selector}" = "other"'
    )


def _order(entry: _Chosen) -> tuple[bool, str]:
    """Markdown items by id. The others keep the order of their tables, in which checks run."""
    item = entry.item
    if isinstance(item, Item):
        return False, item.id
    # Adopted hooks go by their folders, so that `adopt` gives new ones the place that they will keep.
    return True, item.plugin.folder if item.plugin and item.source == OWN else ""

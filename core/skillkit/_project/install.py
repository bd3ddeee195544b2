"""Planning an install. Update, status, diff and a partial uninstall are the same plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from skillkit._base.errors import UsageError, suggestion
from skillkit._disk.changes import Changes
from skillkit._disk.lock import Lock
from skillkit._disk.owned import Owned
from skillkit._disk.plan import compare, rewrite
from skillkit._disk.tree import Content, digest
from skillkit._formats.schema import FORMAT, to_data
from skillkit._model.artifacts import Note
from skillkit._model.corpus import Selection
from skillkit._model.items import Item, Skill
from skillkit._project import config_file
from skillkit._project.install_root import InstallRoot
from skillkit._project.loading import LoadOptions, load
from skillkit._project.plan import Plan
from skillkit._render.context import RenderContext
from skillkit._render.gather import gather
from skillkit._render.user_files import UserFiles
from skillkit._sources.spec import STARTER, GitSource, Source, parse_source, without_credentials
from skillkit_runtime.yielding import CAPABILITIES


@dataclass(frozen=True, kw_only=True)
class InstallOptions:
    """What the user asks for now. `None` keeps what is saved."""

    sources: Sequence[Source] | None = None
    harnesses: Sequence[str] | None = None
    profiles: Sequence[str] | None = None
    languages: Sequence[str] | None = None
    displaced: Collection[str] = ()
    """Files of the user's that are to be taken away."""
    user_owned_files: Mapping[str, Content] = field(default_factory=dict)
    """Files to write for the user, which are theirs from then on."""


def saved_sources(site: InstallRoot) -> list[Source]:
    texts = site.config.sources
    return [parse_source(text, site.root) for text in ((STARTER,) if texts is None else texts)]


def with_sources(site: InstallRoot, texts: Sequence[str], cwd: Path) -> list[Source] | None:
    """The saved sources and these. A repository that is already there changes its ref."""
    if not texts:
        return None
    was_implied = site.config.sources is None and (site.config_data is None or not site.history)
    sources = {source.identity: source for source in ([] if was_implied else saved_sources(site))}
    for source in (parse_source(text, site.root, cwd) for text in texts):
        if isinstance(source, GitSource) or source.identity not in sources:
            sources[source.identity] = source
    return list(sources.values())


def named_sources(site: InstallRoot, texts: Sequence[str], cwd: Path) -> list[Source]:
    """The saved sources that `texts` name: as they were typed, by their place, or by their short name."""
    saved, named = saved_sources(site), []
    for text in texts:
        identity = parse_source(text, site.root, cwd).identity
        found = [s for s in saved if s.text == text or s.identity == identity]
        found = found or [s for s in saved if s.name.lower() == text.lower()]
        if len(found) != 1:
            hint = suggestion(text, (source.text for source in saved))
            raise UsageError(
                f"'{without_credentials(text)}' does not name one of the installed sources{hint}"
            )
        named += found
    return named


def plan_install(site: InstallRoot, choice: InstallOptions, reading: LoadOptions) -> Plan:
    sources = saved_sources(site) if choice.sources is None else choice.sources
    harnesses = _harnesses(site, choice)
    plugins = site.plugins.require(harnesses)
    lists = _lists_to_save(site, choice, sources, harnesses)
    config = replace(site.config, **lists)
    loaded = load(site, config, sources, reading)

    files = UserFiles(site.tree, Owned(site.tree, site.history), choice.displaced)
    delivery = RenderContext(
        loaded.selection,
        plugins,
        site.target,
        site.tree,
        files,
        fit_budget=config.fit_budget,
        maintenance=config.maintenance,
    )
    rendered = gather(delivery)
    config_data, new_keys = config_file.save(site.config_data, lists)

    def changes(*, copies: bool) -> Changes:
        lock = Lock(
            FORMAT,
            harnesses=tuple(harnesses),
            packages=delivery.packages,
            supplies=CAPABILITIES,
            sources=loaded.pins,
            items=fingerprints(loaded.selection),
            skipped=loaded.skipped,
            copies=copies,
            config_created=site.lock.config_created or site.config_data is None,
            config_keys=tuple(sorted({*site.lock.config_keys, *new_keys})),
        )
        links = config.links is not False and not copies
        result = compare(
            site.tree, site.history, rendered.artifacts, lock, links=links, displaced=choice.displaced
        )
        assert result.lock
        for path, content in choice.user_owned_files.items():
            result.changes += rewrite(site.tree, path, content.data, executable=content.executable)
        result.changes += rewrite(site.tree, site.config_path, config_data)
        result.changes += rewrite(site.tree, site.lock_path, result.lock.encode())
        return result

    if any(
        isinstance(source, GitSource) and source.url != source.public_url for source in choice.sources or ()
    ):
        rendered.notes.append(("", Note("credentials in a URL are not saved; give them to git's own helper")))
    return Plan(
        selection=loaded.selection,
        harnesses=tuple(harnesses),
        notes=rendered.notes,
        steps=rendered.steps,
        _disk=changes(copies=site.lock.copies and config.links is None),
        _delivery=delivery,
        _artifacts=rendered.artifacts,
        _untrusted=loaded.untrusted,
        _consulted=loaded.consulted,
        _with_copies=None if config.links else lambda: changes(copies=True),
    )


def fingerprints(selection: Selection) -> dict[str, str]:
    """By item id; so that an update can say which items changed."""
    settings = {f"mcp/{name}": server for name, server in selection.mcp.items()} | {
        f"{type(check).__name__.lower()}/{check.id}": check
        for check in (*selection.guards, *selection.patterns, *selection.gates, *selection.hooks)
    }
    marks = {
        id: digest(msgspec.json.encode(to_data(value, defaults=False)))[:12] for id, value in settings.items()
    }
    return marks | {item.id: _fingerprint(item) for item in selection.items}


def _fingerprint(item: Item) -> str:
    content = [getattr(item, f.name) for f in fields(item) if f.name not in ("path", "source", "files")]
    content += ((file.path, digest(file.data)) for file in (item.files if isinstance(item, Skill) else ()))
    return digest(msgspec.json.encode([value for value in content if value]))[:12]


def _harnesses(site: InstallRoot, choice: InstallOptions) -> list[str]:
    named = site.config.harnesses if choice.harnesses is None else choice.harnesses
    if named is not None:
        if not (harnesses := site.plugins.expand(named)):
            raise UsageError("no harness is chosen; name one, or `all`")
        return harnesses
    if site.target == "user":
        in_use = [p.name for p in site.plugins if (folder := p.user_folder()) and folder.is_dir()]
        in_use = [name for name in in_use if name in site.plugins.everyone()]
    else:
        in_use = site.plugins.in_use(site.root)
    return list(site.lock.harnesses) or in_use or site.plugins.everyone()


def _lists_to_save(
    site: InstallRoot, choice: InstallOptions, sources: Sequence[Source], harnesses: Sequence[str]
) -> dict[str, Any]:
    """The lists of skillkit.toml that differ from what is saved. The user's own spellings stay."""
    config, lists = site.config, {}
    spellings = {parse_source(text, site.root).text: text for text in config.sources or ()}
    texts = tuple(spellings.get(source.text, source.text) for source in sources)
    if texts != config.sources and (choice.sources is not None or site.config_data is None):
        lists["sources"] = texts
    if config.harnesses is None or site.plugins.expand(config.harnesses) != harnesses:
        lists["harnesses"] = tuple(harnesses)
    for key, values in (("profiles", choice.profiles), ("languages", choice.languages)):
        if values is not None and tuple(values) != getattr(config, key):
            lists[key] = tuple(values)
    return lists

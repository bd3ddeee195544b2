"""Planning an install. Update, status, diff and a partial uninstall are the same plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from skillkit._base.disk import disk
from skillkit._base.errors import UsageError
from skillkit._disk.changes import Changes
from skillkit._disk.drafts import add_drafts
from skillkit._disk.lock import PROJECT_FORMAT, Lock
from skillkit._disk.plan import compare, rewrite
from skillkit._disk.project_files import ProjectFiles
from skillkit._disk.tree import Content
from skillkit._model.artifacts import Note
from skillkit._project import config_file
from skillkit._project.choices import Choice, settings_for
from skillkit._project.install_root import InstallRoot
from skillkit._project.item_hashes import item_hashes
from skillkit._project.loading import load, source_reader
from skillkit._project.packed import known_as_packed
from skillkit._project.plan import InternalPlan
from skillkit._project.source_reader import LoadOptions
from skillkit._project.sources import saved_sources
from skillkit._project.versions import downgrade, stamped
from skillkit._render.context import RenderContext
from skillkit._render.formatters import protected
from skillkit._render.gather import gather
from skillkit._sources.spec import GitSource, Source, parse_source
from skillkit_runtime.yielding import CAPABILITIES


@dataclass(frozen=True, kw_only=True)
class InstallOptions:
    """What the user asks for now. `None` keeps what is saved."""

    sources: Sequence[Source] | None = None
    harnesses: Sequence[str] | None = None
    choice: Choice = field(default_factory=Choice)
    languages: Sequence[str] | None = None
    finds_packages: bool = False
    """Whether to look on this machine for packages of the sources. A check must not depend on that."""
    to_remove: Collection[str] = ()
    """Files of the user's that are to be taken away."""
    user_owned_files: Mapping[str, Content] = field(default_factory=dict)
    """Files to write for the user, which are theirs from then on."""


def plan_install(project: InstallRoot, options: InstallOptions, load_options: LoadOptions) -> InternalPlan:
    sources = saved_sources(project) if options.sources is None else options.sources
    harnesses = _harnesses(project, options)
    plugins = project.plugins.require(harnesses)
    settings = _settings_to_save(project, options, sources, harnesses)
    reader = source_reader(project, replace(project.config, **settings), sources, load_options)
    settings |= settings_for(options.choice, project, sources, reader)
    config = replace(project.config, **settings)
    loaded = load(project, config, sources, load_options, reader)

    files = ProjectFiles(project.tree, project.history, options.to_remove)
    packed = known_as_packed(project, loaded.selection, plugins, asks_this_machine=options.finds_packages)
    context = RenderContext(
        loaded.selection,
        plugins,
        project.tree,
        project.target,
        files=files,
        config=config,
        known_as_packed=packed,
    )
    rendered = gather(context)
    if project.target == "project":
        rendered.artifacts = protected(rendered.artifacts, files)
    if any(
        isinstance(source, GitSource) and source.url != source.public_url for source in options.sources or ()
    ):
        rendered.notes.append(("", Note("credentials in a URL are not saved; give them to git's own helper")))
    config_data, new_keys = config_file.save(project.config_data, settings)

    def changes(*, copies: bool) -> Changes:
        lock = Lock(
            PROJECT_FORMAT,
            harnesses=tuple(harnesses),
            packages=context.packages,
            packed_sources=packed,
            supplies=CAPABILITIES,
            sources=loaded.pins,
            readers=loaded.readers,
            items=item_hashes(loaded.selection),
            kept=loaded.kept,
            skipped=loaded.skipped,
            copies=copies,
            config_created=project.lock.config_created or project.config_data is None,
            config_keys=tuple(sorted({*project.lock.config_keys, *new_keys})),
        )
        tree, links = project.tree, config.links is not False and not copies
        result = compare(
            tree, project.history, rendered.artifacts, lock, links=links, to_remove=options.to_remove
        )
        add_drafts(result)
        assert result.lock
        result.lock = stamped(result.lock, project)
        for path, content in options.user_owned_files.items():
            result.changes += rewrite(tree, path, content.data, executable=content.executable)
        result.changes += rewrite(tree, project.config_path, config_data)
        result.changes += rewrite(tree, project.lock_path, result.lock.encode())
        return result

    return InternalPlan(
        disk=changes(copies=project.lock.copies and config.links is None),
        selection=loaded.selection,
        harnesses=tuple(harnesses),
        rendered=rendered,
        context=context,
        untrusted=loaded.untrusted,
        earlier_pins={text: pin for text in loaded.pins if (pin := reader.earlier_pin(text))},
        downgrade=downgrade(project),
        with_copies=None if config.links else lambda: changes(copies=True),
    )


def _harnesses(project: InstallRoot, options: InstallOptions) -> list[str]:
    named = project.config.harnesses if options.harnesses is None else options.harnesses
    if named is not None:
        if not (harnesses := project.plugins.expand(named)):
            raise UsageError("no harness is chosen; name one, or `all`")
        return harnesses
    return default_harnesses(project)


def default_harnesses(project: InstallRoot) -> list[str]:
    """Those that are in use, or else all."""
    if project.target == "user":
        in_use = [p.name for p in project.plugins if (folder := p.user_folder()) and disk.is_dir(folder)]
        in_use = [name for name in in_use if name in project.plugins.everyone()]
    else:
        in_use = project.plugins.in_use(project.root)
    return list(project.lock.harnesses) or in_use or project.plugins.everyone()


def _settings_to_save(
    project: InstallRoot, options: InstallOptions, sources: Sequence[Source], harnesses: Sequence[str]
) -> dict[str, Any]:
    """The lists of skillkit.toml that differ from what is saved. The user's own spellings stay."""
    config, settings = project.config, {}
    spellings = {parse_source(text, project.root).text: text for text in config.sources or ()}
    texts = tuple(spellings.get(source.text, source.text) for source in sources)
    if texts != config.sources and (options.sources is not None or project.config_data is None):
        settings["sources"] = texts
    if config.harnesses is None or project.plugins.expand(config.harnesses) != harnesses:
        settings["harnesses"] = tuple(harnesses)
    if options.languages is not None and tuple(options.languages) != config.languages:
        settings["languages"] = tuple(options.languages)
    return settings

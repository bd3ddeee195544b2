"""The project's sources: those that are saved, and those that a command names."""

from collections.abc import Sequence
from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, UsageError, suggestion
from skillkit._model.config import Config, Picks
from skillkit._project.allowed_sources import require_allowed
from skillkit._project.install_root import InstallRoot
from skillkit._sources.fetch import place_of
from skillkit._sources.spec import STARTER, GitSource, Source, parse_source, without_credentials


def saved_sources(project: InstallRoot) -> list[Source]:
    texts = project.config.sources
    return [parse_source(text, project.root) for text in ((STARTER,) if texts is None else texts)]


def installed_sources(project: InstallRoot) -> list[Source]:
    """The saved sources, without a starter that is only implied and was never installed."""
    is_implied = project.config.sources is None and (project.config_data is None or not project.history)
    return [] if is_implied else saved_sources(project)


def typed_sources(
    project: InstallRoot, texts: Sequence[str], cwd: Path, *, keep_refs: bool = False
) -> list[Source]:
    """What each of `texts` means: an installed source by its short name, or else the source as written.

    With `keep_refs`, an installed repository that is written without a ref keeps the one that it has.
    """
    installed, sources = installed_sources(project), []
    for text in texts:
        source = parse_source(text, project.root, cwd)
        by_name = [other for other in installed if other.name.lower() == text.strip().lower()]
        if not isinstance(source, GitSource) and not disk.exists(source.path) and len(by_name) == 1:
            source = by_name[0]
        require_allowed(project, source)
        same = [other for other in installed if place_of(other) == place_of(source)]
        changes_ref = isinstance(source, GitSource) and (source.ref or not keep_refs)
        sources.append(same[0] if same and not changes_ref else source)
    return sources


def with_sources(project: InstallRoot, sources: Sequence[Source]) -> list[Source] | None:
    """The installed sources and these. A repository that is already there changes its ref."""
    if not sources:
        return None
    return list({place_of(source): source for source in (*installed_sources(project), *sources)}.values())


def sources_to_update(project: InstallRoot, texts: Sequence[str], cwd: Path) -> list[Source]:
    """The saved sources that `texts` name, each at the ref that its text gives, if that gives one."""
    sources = []
    for text in texts:
        typed = parse_source(text, project.root, cwd)
        short_name, _, ref = text.replace("#", "@").partition("@")
        is_short = not isinstance(typed, GitSource) and ref and not disk.exists(typed.path)
        (saved,) = named_sources(project, [short_name if is_short else text], cwd)
        if isinstance(saved, GitSource) and is_short:
            saved = parse_source(saved.at(ref), project.root)
        elif isinstance(typed, GitSource) and typed.ref:
            saved = typed
        sources.append(saved)
    return sources


def named_sources(project: InstallRoot, texts: Sequence[str], cwd: Path) -> list[Source]:
    """The saved sources that `texts` name."""
    named = []
    for text in texts:
        if not (source := find_source(project, text, cwd)):
            hint = suggestion(text, (source.text for source in saved_sources(project)))
            raise UsageError(
                f"'{without_credentials(text)}' does not name one of the installed sources{hint}"
            )
        named.append(source)
    return named


def find_source(project: InstallRoot, text: str, cwd: Path) -> Source | None:
    """The saved source that `text` names: as it was typed, by its place, or by its short name."""
    saved, identity = saved_sources(project), parse_source(text, project.root, cwd).identity
    found = [source for source in saved if source.text == text or source.identity == identity]
    found = found or [source for source in saved if source.name.lower() == text.lower()]
    return found[0] if len(found) == 1 else None


def picks_key(source: Source) -> str:
    """How `[picks]` names a source. It stays the same when the ref changes."""
    return source.at("") if isinstance(source, GitSource) and not source.place else source.text


def picks_keys(project: InstallRoot, config: Config, sources: Sequence[Source]) -> dict[str, str]:
    """By the text of each source that has picks, their key in `config`."""
    keys = {}
    for key in config.picks:
        identity = parse_source(key, project.root).identity
        found = [source for source in sources if source.identity == identity]
        found = found or [source for source in sources if source.name.lower() == key.lower()]
        if len(found) != 1 or found[0].text in keys:
            hint = suggestion(key, map(picks_key, sources))
            raise UsageError(
                Problem(f"picks: '{key}' must name one of the `sources`, once{hint}", project.config_path)
            )
        keys[found[0].text] = key
    return keys


def picks_of(project: InstallRoot, config: Config, sources: Sequence[Source]) -> dict[str, Picks]:
    """By the text of each source."""
    keys = picks_keys(project, config, sources)
    return {s.text: config.picks[keys[s.text]] if s.text in keys else Picks() for s in sources}


def only_picked(picks: Picks) -> tuple[str, ...] | None:
    """The selectors, if nothing else is taken. With profiles, any broken item counts, so all are read."""
    return None if picks.profiles else picks.only

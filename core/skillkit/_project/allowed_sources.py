"""Refusing the sources that the project's or the user's `allowed_sources` does not list."""

from pathlib import Path

from skillkit._base.disk import disk
from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError
from skillkit._base.paths import CONFIG, OWN
from skillkit._model.config import Config
from skillkit._project.install_root import InstallRoot, read_settings
from skillkit._sources.allowed import is_allowed
from skillkit._sources.spec import STARTER, Source

_USER_CONFIG = f"~/{OWN}/{CONFIG}"


def require_allowed(project: InstallRoot, source: Source) -> None:
    """Call it before anything asks the source's server. Where both have a list, both must allow it."""
    if source.text == STARTER:
        return
    lists = {
        project.config_path: project.config.allowed_sources,
        _USER_CONFIG: _user_config().allowed_sources,
    }
    for path, patterns in lists.items():
        if patterns is not None and not is_allowed(source, patterns, project.root):
            problem = Problem(f"is not among the `allowed_sources` in {path}", source.text)
            raise SkillkitError(problem, remedy=NOTHING_WRITTEN)


def _user_config() -> Config:
    path = Path.home() / OWN / CONFIG
    return read_settings(disk.read(path), Config, _USER_CONFIG) if disk.exists(path) else Config()

"""The items that skillkit.toml itself defines, such as its `[secrets]`."""

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, Unreadable
from skillkit._base.text import decode_text
from skillkit._model.config import Config
from skillkit._model.corpus import Corpus
from skillkit._model.items import ManifestItem
from skillkit._model.manifest import Manifest
from skillkit._project.install_root import InstallRoot
from skillkit._read.manifest import problems_in, tables

_NAME = "settings"


def settings_layer(project: InstallRoot, config: Config) -> list[Corpus]:
    manifest = Manifest(secrets=config.secrets, permissions=config.permissions)
    if manifest == Manifest():
        return []
    path = project.config_path
    try:
        if problems := problems_in(manifest, decode_text(project.config_data or b""), path):
            raise SkillkitError(*problems, remedy=NOTHING_WRITTEN)
    except Unreadable as error:
        raise SkillkitError(error.at(path), remedy=NOTHING_WRITTEN) from None
    items = (
        ManifestItem(kind=kind.name, name=name, path=project.root / path, source=path, settings=table)
        for kind, name, table in tables(manifest, _NAME)
    )
    return [Corpus(name=_NAME, source=path, root=project.root, items=tuple(items))]

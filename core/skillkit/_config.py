"""skillkit.toml: the selection. It is the user's file, so an edit keeps all that it does not change."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from msgspec import Meta, field

from skillkit._disk.editors.base import MISSING, Address
from skillkit._disk.editors.toml import TomlEditor
from skillkit._manifest import Variables
from skillkit._schema import FORMAT, Table, decode, decode_text, load_toml, parse_toml
from skillkit.formats import toml_text

_SAVED_BY_US = ("format", "sources", "harnesses", "profiles", "languages")


class Maintenance(Table, frozen=True):
    """Keeping living rules current in the background."""

    enabled: bool = False
    """Starts a maintainer after each turn that changed files. It spends model calls."""
    parallel: Annotated[int, Meta(ge=1, le=16)] = 2
    """The most runs at one time."""
    timeout: Annotated[int, Meta(ge=1, le=86400)] = 600
    """Seconds that one run may take."""
    harness: str = ""
    """The harness that does the runs. Without this key, the one in which the files were changed."""
    models: dict[str, str] = {}
    """By harness: the model for the runs."""


class Config(Table, frozen=True):
    """skillkit.toml"""

    format: int = FORMAT
    sources: tuple[str, ...] | None = None
    """`starter`, a folder, `owner/repo[/subfolder][@ref]` or a git URL."""
    harnesses: tuple[str, ...] | None = None
    """The harnesses to deliver to, or `all`."""
    profiles: tuple[str, ...] = ()
    """Without any, each source gives its default profiles."""
    languages: tuple[str, ...] = ()
    """Drops what is meant only for other languages."""
    exclude: tuple[str, ...] = ()
    """Items to leave out, as `[SOURCE:][KIND/]NAME`."""
    rename: dict[str, str] = {}
    """New names, by `[SOURCE:][KIND/]NAME`."""
    variables: Variables = {}
    """Values for templates, over those of the sources."""
    links: bool | None = None
    """`false` makes copies where there would be links."""
    user_layer: bool = False
    """Lays `~/.skillkit` over the sources."""
    fit_budget: bool = False
    """Writes the harness settings that make room for every skill's description."""
    maintenance: Maintenance = field(default_factory=Maintenance)


def read_config(data: bytes) -> Config:
    return load_toml(decode(data), Config)  # as strictly as the editor that saves it


def save(data: bytes | None, lists: Mapping[str, Sequence[str]]) -> tuple[bytes, list[str]]:
    """The file with `lists` set, and the keys that are new to it."""
    if data is None:
        return toml_text({"format": FORMAT, **lists}).encode(), []
    editor, added = TomlEditor(decode(data, "utf-8")), []
    for key, values in lists.items():
        if editor.get(Address((key,))) is MISSING:
            editor.put(Address((key,)), list(values))
            added.append(key)
        else:
            editor.text = _change_list(editor.text, key, values)
    return (editor.bom + editor.text).encode(), added


def without_selection(data: bytes, *, created: bool, added: Sequence[str]) -> bytes | None:
    """What an uninstall leaves: nothing of a file that is all ours, and otherwise all that the user wrote."""
    if created:
        text = decode_text(data)
        values = parse_toml(text)
        return None if values.keys() <= set(_SAVED_BY_US) and text == toml_text(values) else data
    editor = TomlEditor(decode(data, "utf-8"))
    for key in added:
        editor.remove(Address((key,)))
    return (editor.bom + editor.text).encode()


def _change_list(text: str, key: str, values: Sequence[str]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    array = document[key]
    assert isinstance(array, tomlkit.items.Array)
    if any("#" in line for line in array.as_string().split("\n")[:-1]):
        # Element by element, so that the comments between them stay.
        for stale in [value for value in array if value not in values]:
            array.remove(stale)
        array.extend([value for value in values if value not in array])
    else:
        document[key] = list(values)
    return tomlkit.dumps(document)

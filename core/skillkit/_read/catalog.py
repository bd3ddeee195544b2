"""profile-catalog.json, read as profiles."""

from dataclasses import dataclass

from skillkit._formats.parsing import parse_json
from skillkit._formats.schema import convert
from skillkit._model.manifest import Profile

CATALOG = "profile-catalog.json"


# The fields are spelt as in the file.
@dataclass
class _Entry:
    id: str
    description: str = ""
    composes: tuple[str, ...] = ()
    availableTargets: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()


@dataclass
class _Catalog:
    publicProfiles: tuple[_Entry, ...] = ()
    engineeringProfiles: tuple[_Entry, ...] = ()


def read_catalog(text: str) -> dict[str, Profile]:
    catalog = convert(parse_json(text), _Catalog)
    return {
        entry.id.strip(): Profile(
            entry.description, tuple(map(str.strip, entry.composes)), entry.languages, entry.availableTargets
        )
        for entry in (*catalog.publicProfiles, *catalog.engineeringProfiles)
    }

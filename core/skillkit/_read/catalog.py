"""profile-catalog.json, read as profiles."""

import msgspec

from skillkit._manifest import Profile
from skillkit._schema import convert, parse_json

CATALOG = "profile-catalog.json"


class _Entry(msgspec.Struct, rename="camel"):
    id: str
    description: str = ""
    composes: tuple[str, ...] = ()
    available_targets: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()


class _Catalog(msgspec.Struct, rename="camel"):
    public_profiles: tuple[_Entry, ...] = ()
    engineering_profiles: tuple[_Entry, ...] = ()


def read_catalog(text: str) -> dict[str, Profile]:
    catalog = convert(parse_json(text), _Catalog)
    return {
        entry.id.strip(): Profile(
            entry.description, tuple(map(str.strip, entry.composes)), entry.languages, entry.available_targets
        )
        for entry in (*catalog.public_profiles, *catalog.engineering_profiles)
    }

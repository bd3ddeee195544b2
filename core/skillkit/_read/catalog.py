"""profile-catalog.json, read as profiles."""

from dataclasses import dataclass

from pydantic import ConfigDict, with_config
from pydantic.alias_generators import to_camel

from skillkit._formats.parsing import parse_json
from skillkit._formats.schema import convert
from skillkit._model.manifest import Profile

CATALOG = "profile-catalog.json"


@dataclass
class _Entry:
    id: str
    description: str = ""
    composes: tuple[str, ...] = ()
    available_targets: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()


@with_config(ConfigDict(alias_generator=to_camel))  # which holds for the entries too
@dataclass
class _Catalog:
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

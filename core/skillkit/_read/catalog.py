"""profile-catalog.json, read as profiles."""

import json
import re

import msgspec

from skillkit._errors import Unreadable
from skillkit._manifest import Profile
from skillkit._schema import convert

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
    try:
        catalog = convert(json.loads(text), _Catalog)
    except json.JSONDecodeError as error:
        raise Unreadable(f"is not valid JSON: {re.sub(r' at$', '', error.msg)}", error.lineno) from None
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    return {
        entry.id.strip(): Profile(
            entry.description, tuple(map(str.strip, entry.composes)), entry.languages, entry.available_targets
        )
        for entry in (*catalog.public_profiles, *catalog.engineering_profiles)
    }

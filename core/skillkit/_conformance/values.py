"""Reading delivered files back, as a harness would."""

import json
import posixpath
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress

import yaml

_FRONTMATTER = re.compile(r"---\n(.*?)^---$", re.DOTALL | re.MULTILINE)


def values_by_path(files: Mapping[str, bytes], text: str) -> dict[str, object]:
    """The data in each file that parses, with one placeholder wherever a string holds `text`."""
    found = {}
    for path, data in files.items():
        with suppress(ValueError, yaml.YAMLError):
            if (value := _parse(posixpath.splitext(path)[1], data.decode())) is not None:
                found[path] = _without(value, _one_line(text))
    return found


def _parse(suffix: str, text: str) -> object:
    if suffix in (".json", ".jsonc"):
        return json.loads(text)
    if suffix == ".toml":
        return tomllib.loads(text)
    if suffix in (".yaml", ".yml"):
        return yaml.safe_load(text)
    frontmatter = _FRONTMATTER.match(text)
    return frontmatter and yaml.safe_load(frontmatter[1])


def _without(value: object, text: str) -> object:
    if isinstance(value, dict):
        return {key: _without(member, text) for key, member in value.items()}
    if isinstance(value, list):
        return [_without(member, text) for member in value]
    return _one_line(value).replace(text, "<text>") if isinstance(value, str) else value


def _one_line(text: str) -> str:
    """A plugin may have to join a description's lines."""
    return " ".join(text.split())

"""Writing JSON, TOML and YAML frontmatter so that text stays text and `None` is left out; reading TOML."""

import json
import re
from collections.abc import Mapping
from datetime import time
from typing import Any

import yaml

from skillkit._errors import SkillkitError, Unreadable
from skillkit._schema import parse_toml


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


# What a YAML 1.2 reader, unlike PyYAML, takes for a number; and what a line-based reader would trip on.
_NEEDS_QUOTES = re.compile(r"\A[-+]?[\d.]|[*\n]")


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = '"' if _NEEDS_QUOTES.search(text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style=style)


_Dumper.add_representer(str, _represent_text)
# TOML has a time of day, and YAML has none.
_Dumper.add_representer(time, lambda dumper, value: _represent_text(dumper, str(value)))
_Dumper.add_representer(tuple, _Dumper.represent_list)


def yaml_text(values: Mapping[str, Any]) -> str:
    return yaml.dump(_present(values), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 30)


def markdown(frontmatter: Mapping[str, Any], body: str) -> str:
    """A Markdown file with YAML frontmatter."""
    return f"---\n{yaml_text(frontmatter)}---\n\n{body}" if _present(frontmatter) else body


def json_text(values: Mapping[str, Any]) -> str:
    return json.dumps(_present(values), indent=2, ensure_ascii=False) + "\n"


def read_toml(text: str, path: str) -> dict[str, Any]:
    """What a person wrote in the file `path`. A mistake raises `SkillkitError`."""
    try:
        return parse_toml(text)
    except Unreadable as error:
        raise SkillkitError(error.at(path)) from None


def toml_text(values: Mapping[str, Any]) -> str:
    return "".join(f"{toml_key(key)} = {toml_value(value)}\n" for key, value in _present(values).items())


def toml_key(*parts: str) -> str:
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else toml_value(part) for part in parts)


def toml_value(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{toml_key(k)} = {toml_value(v)}" for k, v in _present(value).items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    # TOML's scalars are JSON's, except that DEL must be escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _present(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}

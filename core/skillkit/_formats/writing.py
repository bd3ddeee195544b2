"""Writing JSON, TOML and YAML frontmatter so that text stays text and `None` is left out."""

import json
import re
from collections.abc import Mapping
from datetime import time
from typing import Any

import tomli_w
import yaml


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


def toml_text(values: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_without_none(values))


def toml_key(*parts: str) -> str:
    return ".".join(tomli_w.dumps({part: 0}).removesuffix(" = 0\n") for part in parts)


def toml_value(value: Any) -> str:
    """A value on one line. tomli-w spreads lists and tables over several, so only the brackets are ours."""
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{toml_key(k)} = {toml_value(v)}" for k, v in _present(value).items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(toml_value(member) for member in value if member is not None)}]"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").removesuffix("\n")


def _present(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _without_none(value: Any) -> Any:
    """TOML has no null, at any depth."""
    if isinstance(value, Mapping):
        return {key: _without_none(member) for key, member in _present(value).items()}
    if isinstance(value, list | tuple):
        return [_without_none(member) for member in value if member is not None]
    return value

"""Reading settings files, and writing JSON, TOML and YAML so that text stays text."""

from skillkit._formats.parsing import read_toml
from skillkit._formats.schema import validate
from skillkit._formats.writing import json_text, markdown, toml_key, toml_text, toml_value, yaml_text

__all__ = [
    "json_text",
    "markdown",
    "read_toml",
    "toml_key",
    "toml_text",
    "toml_value",
    "validate",
    "yaml_text",
]

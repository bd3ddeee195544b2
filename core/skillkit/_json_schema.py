"""JSON Schemas for editors, made from the structures that check the files.

They are in draft 7, which more TOML editors read than the draft that msgspec writes.
"""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import msgspec

from skillkit._config import Config
from skillkit._layout import CONFIG, MANIFEST
from skillkit._manifest import Manifest
from skillkit._schema import Table

FILES: dict[str, type[Table]] = {CONFIG: Config, MANIFEST: Manifest}


def json_schema(file: str) -> dict[str, Any]:
    table = FILES[file]
    _, definitions = msgspec.json.schema_components([table], ref_template="#/definitions/{name}")
    for struct in _tables(Table):
        properties = definitions.get(struct.__name__, {}).get("properties", {})
        for key, text in _documentation(struct).items() if properties else ():
            properties[key] = {"description": text, **properties[key]}
    root = definitions.pop(table.__name__) | {"title": file}
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", **root, "definitions": definitions}
    plain: dict[str, Any] = _for_toml(schema)
    return plain


def _tables(base: type[Table]) -> Iterator[type[Table]]:
    for table in base.__subclasses__():
        if table.__module__ in {root.__module__ for root in FILES.values()}:
            yield table
            yield from _tables(table)


def _documentation(table: type[Table]) -> dict[str, str]:
    """The text under each field. Python keeps it nowhere but in the source."""
    texts = {}
    for owner in reversed(table.__mro__[: table.__mro__.index(Table)]):
        definition = ast.parse(inspect.getsource(owner)).body[0]
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    texts[key] = " ".join(text.split())
    return texts


def _for_toml(node: Any) -> Any:
    """TOML has no null, and the regular expressions of editors end a text with `$`."""
    if isinstance(node, list | tuple):
        return [_for_toml(child) for child in node if child != {"type": "null"}]
    if not isinstance(node, dict):
        return node
    plain = {key: _for_toml(child) for key, child in node.items() if child is not None}
    if isinstance(plain.get("pattern"), str):
        plain["pattern"] = plain["pattern"].replace(r"\Z", "$")
    if len(plain.get("anyOf", ())) == 1:
        plain |= plain.pop("anyOf")[0]
    return plain

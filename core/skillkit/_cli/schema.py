"""The command `schema`: JSON Schemas for editors, made from the dataclasses that check the files."""

import ast
import inspect
from itertools import pairwise
from typing import Annotated, Any

import typer
from pydantic.json_schema import GenerateJsonSchema

from skillkit._base.errors import UsageError, suggestion
from skillkit._base.paths import CONFIG, LOCAL_CONFIG, MANIFEST
from skillkit._cli.output import print_json
from skillkit._formats.schema import adapter
from skillkit._model.config import Config, LocalConfig
from skillkit._model.manifest import Manifest

_FILES = {CONFIG: Config, LOCAL_CONFIG: LocalConfig, MANIFEST: Manifest}
_DRAFT_7 = "http://json-schema.org/draft-07/schema#"  # more TOML editors read it than any later draft


def schema(
    file: Annotated[str, typer.Argument(metavar="|".join(_FILES), autocompletion=lambda: list(_FILES))],
) -> None:
    """Print the JSON Schema of a settings file, for an editor."""
    name = f"{file.lower().removesuffix('.toml')}.toml"
    if name not in _FILES:
        raise UsageError(f"there is no schema for '{file}'{suggestion(name, _FILES)}")
    root = adapter(_FILES[name]).json_schema(ref_template="#/definitions/{model}", schema_generator=_ForToml)
    definitions = root.pop("$defs")
    print_json({"$schema": _DRAFT_7, **root, "title": name, "definitions": definitions})


class _ForToml(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        """TOML has no null."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return {key: value for key, value in super().default_schema(schema).items() if value is not None}

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        """A key that does not fit its pattern is an error, and not merely unchecked."""
        return {"additionalProperties": False, **super().dict_schema(schema)}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def dataclass_schema(self, schema: Any) -> dict[str, Any]:
        table: dict[str, Any] = super().dataclass_schema(schema) | {
            "description": inspect.getdoc(schema["cls"])
        }
        for key, text in _field_docstrings(schema["cls"]).items():
            table["properties"][key]["description"] = text
        return table


def _field_docstrings(table: type) -> dict[str, str]:
    """pydantic can read these too, but would then do so each time that a file is checked."""
    definition = ast.parse(inspect.getsource(table)).body[0]
    assert isinstance(definition, ast.ClassDef)
    texts = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                texts[key] = " ".join(text.split())
    return texts

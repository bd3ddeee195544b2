"""The command `schema`."""

from typing import Annotated

import typer

from skillkit._cli.output import print_json
from skillkit._errors import UsageError, suggestion
from skillkit._json_schema import FILES, json_schema


def schema(
    file: Annotated[str, typer.Argument(metavar="|".join(FILES), autocompletion=lambda: list(FILES))],
) -> None:
    """Print the JSON Schema of a settings file, for an editor."""
    name = f"{file.lower().removesuffix('.toml')}.toml"
    if name not in FILES:
        raise UsageError(f"there is no schema for '{file}'{suggestion(name, FILES)}")
    print_json(json_schema(name))

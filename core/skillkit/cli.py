"""Helpers for a distribution that adds a command to skillkit.

An entry point in the group `skillkit.commands` gives the command's name, and points at a function or a
`typer.Typer`. A `SkillkitError` that it raises is reported like any other.
"""

from pathlib import Path

import typer

from skillkit._cli.common import Json, invocation, split_names
from skillkit._cli.output import print_json, progress, say, table, warn

__all__ = [
    "Json",
    "print_json",
    "progress",
    "project_folder",
    "say",
    "split_names",
    "table",
    "warn",
    "working_folder",
]


def working_folder(context: typer.Context) -> Path:
    """The folder that `-C` names, or else the current one."""
    return invocation(context).cwd


def project_folder(context: typer.Context) -> Path:
    """The folder that `-C` names, or else the project that the current one lies in."""
    return invocation(context).project_folder

"""Translations that several harnesses need, each with its own table or spelling."""

from skillkit._render.mcp import mcp_fields, references, typed_mcp_servers
from skillkit._render.translate import (
    command_as_skill,
    commands_beside,
    in_words,
    model_name,
    plain_globs,
    tool_names,
    without_expansions,
    without_model,
)

__all__ = [
    "command_as_skill",
    "commands_beside",
    "in_words",
    "mcp_fields",
    "model_name",
    "plain_globs",
    "references",
    "tool_names",
    "typed_mcp_servers",
    "without_expansions",
    "without_model",
]

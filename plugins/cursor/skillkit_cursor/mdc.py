"""Cursor's rule files."""

from collections.abc import Iterator
from typing import Any

from skillkit import File, Note, Request
from skillkit.formats import yaml_text


def scoped_rule(fields: dict[str, Any], body: str) -> str:
    """Cursor's globs are unquoted and comma-separated, which no YAML writer would produce."""
    globs = ", ".join(str(glob) for glob in fields.pop("globs"))
    fields["description"] = " ".join(str(fields["description"] or "").split()) or None
    return f"---\nglobs: {' '.join(globs.splitlines())}\n{yaml_text(fields)}---\n\n{body}"


def unscoped_rules(request: Request) -> Iterator[File | Note]:
    """For a plugin, which holds a file for each rule."""
    for rule in request.unscoped_rules:
        fields = {
            "description": " ".join(rule.description.split()) or rule.name,
            "alwaysApply": not rule.on_request,
        }
        yield from request.page(rule, f"{request.folder}/rules/{rule.name}.mdc", fields)

"""Cursor's rule files."""

from collections.abc import Iterator
from typing import Any

from skillkit import File, Note, Request, Rule
from skillkit.formats import yaml_text


def scoped_rule(fields: dict[str, Any], body: str) -> str:
    """Cursor's globs are unquoted and comma-separated, which no YAML writer would produce."""
    globs = fields.pop("globs")
    globs = ", ".join(map(str, globs)) if isinstance(globs, list | tuple) else str(globs)
    if globs == "**":  # or it would wait for a file
        fields["alwaysApply"] = True
    fields["description"] = " ".join(str(fields.get("description") or "").split()) or None
    return f"---\nglobs: {' '.join(globs.splitlines())}\n{yaml_text(fields)}---\n\n{body}"


def own_requested_rules(request: Request) -> Iterator[File | Note]:
    """A rule that Cursor's model or user asks for keeps its file, or it could not be mentioned with `@`."""
    for rule in request.unscoped_rules:
        if rule.on_request and rule.is_written_for(request.harness):
            yield from _unscoped_rule(request, rule)


def unscoped_rules(request: Request) -> Iterator[File | Note]:
    """For a plugin, which holds a file for each rule."""
    for rule in request.unscoped_rules:
        yield from _unscoped_rule(request, rule)


def _unscoped_rule(request: Request, rule: Rule) -> Iterator[File | Note]:
    is_own = rule.is_written_for(request.harness)
    # Without a description, only the user can bring a rule in.
    description = " ".join(rule.description.split()) or (None if is_own else rule.name)
    fields = {"description": description, "alwaysApply": not rule.on_request}
    path = f"{request.folder}/rules/{rule.name}.mdc"
    return request.page(rule, path, fields, keep=rule.extra.keys() if is_own else ())

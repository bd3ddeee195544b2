"""From frontmatter and a body to an item. The keys of every dialect get their neutral meaning here."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._model import arguments
from skillkit._model.items import Agent, Command, Item, Kind, Rule, Skill
from skillkit._model.keys import GLOB_KEYS
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Profile
from skillkit._model.models import Model, parse_model
from skillkit._model.tools import Tool, parse_tool, split_tools
from skillkit._read.frontmatter import Page
from skillkit._read.globs import matches_everything, parse_globs

DESCRIPTION_LIMIT = 1024
NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")
NAME_RULE = "1 to 64 lowercase letters, digits and single hyphens"
RESERVED_WORD = re.compile("anthropic|claude")
ROLES = {"rules": "rules", "rule": "rules", "inventory": "inventory"}
"""What a rule's `kind` may say."""


def slug(text: str, keep: str = "") -> str:
    """A name that is safe as a file name everywhere. `keep` lists other characters to allow."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))  # accents
    words = re.sub(rf"(?:[^\w{keep}]|_)+", "-", unicodedata.normalize("NFC", plain).lower())
    return words.strip("-.")[: 200 if keep else 64].strip("-.")


def item_name(kind: str, text: str) -> str:
    """The name that `text` gives an item of a kind. A rule's may hold dots, and a table's stays as it is."""
    if KINDS[kind].settings:
        return text.strip()
    return slug(text, "." if kind == "rule" else "")


def members(profile: Profile) -> list[str]:
    """The ids of the items that a profile names."""
    named = ((kind.name, name) for kind in KINDS.values() for name in getattr(profile, kind.plural))
    return [f"{kind}/{item_name(kind, name)}" for kind, name in named]


def place_in_tree(rule: Rule) -> str | None:
    """The end of a rule's path that its name was made from, such as `src/api/rules.md`."""
    *folders, stem = rule.path.with_suffix("").parts
    tails = ([*folders[start:], stem] for start in range(len(folders), 0, -1))
    return next((f"{'/'.join(tail)}.md" for tail in tails if slug("-".join(tail), ".") == rule.name), None)


def build(kind: Kind, page: Page, default_name: str, *, path: Path, source: str, dialect: str) -> Item:
    declared = page.text("name")
    # A rule or a command is known by its file; for the others, only a display title gives way to it.
    is_declared = kind in ("skill", "agent") and NAME.fullmatch(declared)
    name = declared if is_declared else item_name(kind, default_name) or slug(declared)
    if not name:
        raise Unreadable("has no usable name; name it with letters and digits")
    common = {
        "name": name,
        "description": page.text("description"),
        "body": page.body,
        "path": path,
        "source": source,
        "dialect": dialect,
        "languages": tuple(language.lower() for language in page.words("languages")),
        "templated": bool(page.flag("template")),
        "overrides": _overrides(page),
    }
    builders = {"skill": _skill, "rule": _rule, "agent": _agent, "command": _command}
    return builders[kind](page, common)


def _overrides(page: Page) -> dict[str, dict[str, Any]]:
    with page.reading("harnesses"):
        overrides = page.table("harnesses")
        if not all(isinstance(fields, dict) for fields in overrides.values()):
            raise Unreadable("must map each harness to its own frontmatter")
    return {harness.lower(): fields for harness, fields in overrides.items()}


def _skill(page: Page, common: dict[str, Any]) -> Skill:
    if page.body and not common["description"]:
        raise Unreadable(
            "a skill needs a `description` in its frontmatter, by which models choose it",
            1,
            code="skill-description",
        )
    hints = _globs(page, "paths", "globs")
    with page.reading("metadata"):
        metadata = page.table("metadata")
        if hints:  # passed on as `paths`, they would hide the skill
            metadata.setdefault("hint-paths", " ".join(glob.replace(" ", "?") for glob in hints))
        for key, value in metadata.items():
            if key.lower().endswith("hint-paths"):
                hints += parse_globs(value, ", \t\n")
    hidden = bool(page.flag("disable-model-invocation"))
    extra = page.fields | ({"metadata": metadata} if metadata else {})
    return Skill(**common, hidden=hidden, hint_paths=tuple(dict.fromkeys(hints)), extra=extra)


def _rule(page: Page, common: dict[str, Any]) -> Rule:
    globs, always = _globs(page, *GLOB_KEYS), page.flag("alwaysApply")
    if not always and (living := _living_rule(page, common, globs)):
        return living
    on_request = always is False and not globs
    if always or matches_everything(globs):
        globs = ()
    return Rule(**common, globs=globs, on_request=on_request, extra=page.fields)


def _living_rule(page: Page, common: dict[str, Any], globs: tuple[str, ...]) -> Rule | None:
    """One that matches everything stays scoped: it is the root of its tree."""
    rest = replace(page, fields=dict(page.fields))
    role = ROLES.get(str(rest.take("kind")).strip().lower())
    if not (role or page.has("triggers")):
        return None
    summary, triggers = " ".join(rest.text("summary").split()), rest.words("triggers")
    if not (globs or triggers or role == "inventory"):
        return None
    common["description"] = common["description"] or summary
    return Rule(
        **common,
        globs=globs,
        on_request=not globs,
        is_living=True,
        is_inventory=role == "inventory",
        summary=summary,
        triggers=triggers,
        extra=rest.fields,
    )


def _agent(page: Page, common: dict[str, Any]) -> Agent:
    tools, denied = _tools(page, "tools")
    denied += _tools(page, "disallowedTools")[0] or ()
    if page.flag("readonly"):
        denied += (Tool("edit"), Tool("write"), Tool("shell"))
    with page.reading("permission"):
        permitted, forbidden = _permissions(page.table("permission"))
    if permitted is not None:
        tools = permitted if tools is None else tuple(tool for tool in tools if tool in permitted)
    models, skills = _models(page), page.words("skills")
    page.take("mode")  # every corpus agent is a subagent
    common["description"] = common["description"] or _first_line(page.body)
    denied = tuple(dict.fromkeys(denied + forbidden))
    return Agent(**common, tools=tools, denied=denied, models=models, skills=skills, extra=page.fields)


def _command(page: Page, common: dict[str, Any]) -> Command:
    common["body"] = arguments.normalise(page.body)
    common["description"] = common["description"] or _first_line(page.body)
    page.take("disable-model-invocation")  # true of every command
    for key in ("agent", "mode"):
        if page.fields.get(key) == "agent":  # an editor's word for "the usual agent"
            page.take(key)
    return Command(
        **common, argument_hint=page.text("argument-hint"), models=_models(page), extra=page.fields
    )


def _models(page: Page) -> tuple[Model, ...]:
    return tuple(parse_model(name) for name in page.words("model") if name.lower() != "inherit")


def _globs(page: Page, *keys: str) -> tuple[str, ...]:
    globs: tuple[str, ...] = ()
    for key in keys:
        with page.reading(key):
            globs += parse_globs(page.take(key))
    return tuple(dict.fromkeys(globs))


def _tools(page: Page, key: str) -> tuple[tuple[Tool, ...] | None, tuple[Tool, ...]]:
    """The allowed tools, if there is a list of them, and the denied ones."""
    with page.reading(key):
        value = page.take(key)
        if value is None or isinstance(value, dict):
            return _permissions(value or {})
        names = split_tools(value) if isinstance(value, str) else value
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise Unreadable("must be a list of tool names")
    if {"*", "all"} & set(names):
        return None, ()
    return tuple(dict.fromkeys(tool for name in names if name != "none" for tool in parse_tool(name))), ()


def _permissions(permissions: dict[str, Any]) -> tuple[tuple[Tool, ...] | None, tuple[Tool, ...]]:
    """Read `{tool: allow | ask | deny | true | false}`. Anything short of a yes counts as a no."""
    allowed: list[Tool] = []
    denied: list[Tool] = []
    for name, setting in permissions.items():
        if name == "*":
            continue
        tools = allowed if setting in (True, "allow") else denied
        tools += parse_tool(name)
        if name == "edit":  # as a permission, it covers new files too
            tools.append(Tool("write"))
    is_allowlist = permissions.get("*", True) not in (True, "allow")
    return (tuple(allowed), ()) if is_allowlist else (None, tuple(denied))


def _first_line(body: str) -> str:
    return body.lstrip().partition("\n")[0].strip("# ")[:200]

"""From frontmatter and a body to an item. The keys of every dialect get their neutral meaning here."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._model import arguments
from skillkit._model.items import Agent, Command, Item, Kind, Rule, Skill
from skillkit._model.keys import GLOB_KEYS
from skillkit._model.models import Model, parse_model
from skillkit._model.tools import Tool, parse_tool, split_tools
from skillkit._read import placeholders
from skillkit._read.dialects.formats import FORMATS, OWN_FORMAT, Format
from skillkit._read.frontmatter import Page
from skillkit._read.globs import ANY_FILE, matches_everything, parse_globs
from skillkit._read.names import NAME, item_name, slug
from skillkit._read.native import native_fields, with_declared_type

RULE_KIND_VALUES = {"rules": "rules", "rule": "rules", "inventory": "inventory"}
"""What a rule's `kind` may say."""
_KEEP_AT_FOLDERS = {
    "rule": ("rules", "instructions"),
    "agent": ("agents", "agent"),
    "command": ("commands", "command", "prompts"),
}


def build(
    kind: Kind,
    page: Page,
    default_name: str,
    *,
    path: Path,
    source: str,
    dialect: str,
    written_in: Format = OWN_FORMAT,
) -> Item:
    if kind != "skill" and page.has("dialect"):
        dialect = _declared_dialect(page)
        written_in = FORMATS[dialect]
    native = native_fields(page.fields) if kind in written_in.native_kinds else None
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
        "native_fields": native,
        "keep_at": () if kind == "skill" else _kept_paths(page, kind),
    }
    builders = {"skill": _skill, "rule": _rule, "agent": _agent, "command": _command}
    item = builders[kind](page, common, written_in)
    own_settings = [key for key in item.overrides.get(dialect, {}) if key not in ("name", "model")]
    lost = (*item.lost_in_translation, *(f"`{key}` has no equivalent" for key in own_settings))
    extra = {key: with_declared_type(key, value) for key, value in item.extra.items()}
    return replace(item, extra=extra, lost_in_translation=lost) if extra or lost else item


def _declared_dialect(page: Page) -> str:
    with page.reading("dialect"):
        dialect = page.text("dialect").lower()
        if dialect not in FORMATS:
            raise Unreadable(f"must be one of {', '.join(FORMATS)}, not '{dialect}'")
    return dialect


def _kept_paths(page: Page, kind: str) -> tuple[str, ...]:
    paths = page.words("keep-at")
    with page.reading("keep-at"):
        for path in paths:
            if not may_be_kept_at(kind, path):
                folder = f".HARNESS/{_KEEP_AT_FOLDERS[kind][0]}"
                raise Unreadable(f"must be a file in a harness's folder, such as {folder}/x.md, not '{path}'")
    return paths


def may_be_kept_at(kind: str, path: str) -> bool:
    """Only among a harness's items of that kind, so that no source can name its settings."""
    folders = "|".join(_KEEP_AT_FOLDERS[kind])
    return bool(
        re.fullmatch(rf"\.[\w-]+/(?:{folders})(?:/[\w@+(\[][\w@+()\[\] .-]*)+\.(?:md|mdc|toml)", path)
    )


def _overrides(page: Page) -> dict[str, dict[str, Any]]:
    with page.reading("harnesses"):
        overrides = page.table("harnesses")
        if not all(isinstance(fields, dict) for fields in overrides.values()):
            raise Unreadable("must map each harness to its own frontmatter")
    return {harness.lower(): fields for harness, fields in overrides.items()}


def _skill(page: Page, common: dict[str, Any], written_in: Format) -> Skill:
    if page.body and not common["description"]:
        raise Unreadable(
            "a skill needs a `description` in its frontmatter, by which models choose it",
            1,
            code="skill-description",
        )
    scopes = {key: page.fields[key] for key in written_in.skill_scopes if key in page.fields}
    hints = _globs(page, "paths", "globs")
    with page.reading("metadata"):
        metadata = page.table("metadata")
        if hints:  # passed on as `paths`, they hide the skill, which only its own harness's authors mean
            metadata.setdefault("hint-paths", " ".join(glob.replace(" ", "?") for glob in hints))
        for key, value in metadata.items():
            if key.lower().endswith("hint-paths"):
                hints += parse_globs(value, ", \t\n")
    hidden = bool(page.flag("disable-model-invocation"))
    extra = page.fields | scopes | ({"metadata": metadata} if metadata else {})
    return Skill(**common, hidden=hidden, hint_paths=tuple(dict.fromkeys(hints)), extra=extra)


def _rule(page: Page, common: dict[str, Any], written_in: Format) -> Rule:
    globs, always = _globs(page, *GLOB_KEYS), page.flag("alwaysApply")
    common["before_write"] = page.flag("before-write")
    if not always and (living := _living_rule(page, common, globs)):
        return living
    if written_in.has_rule_modes and not always:
        return _rule_by_mode(page, common, globs)
    on_request = always is False and not globs
    if always or matches_everything(globs):
        globs = ()
    if page.has("excludeAgent") and not (globs or on_request):
        globs = ("**",)  # only a file of its own can hold that key
    if common["before_write"] and not globs:
        common["remarks"] = ("`before-write` has no effect, since the rule is not scoped to some files",)
    return Rule(**common, globs=globs, on_request=on_request, extra=page.fields)


def _rule_by_mode(page: Page, common: dict[str, Any], globs: tuple[str, ...]) -> Rule:
    """One that is not always on waits for a file, for the model's choice, or else for the user's."""
    if matches_everything(globs):
        globs = (ANY_FILE,)
        common["remarks"] = ("its globs match every file, so it is sent with the first that is touched",)
    elif not (globs or common["description"]):
        common["lost_in_translation"] = ("it is meant to be mentioned by hand, so only its name is listed",)
    return Rule(**common, globs=globs, on_request=not globs, extra=page.fields)


def _living_rule(page: Page, common: dict[str, Any], globs: tuple[str, ...]) -> Rule | None:
    """One that matches everything stays scoped: it is the root of its tree."""
    rest = replace(page, fields=dict(page.fields))
    role = RULE_KIND_VALUES.get(str(rest.take("kind")).strip().lower())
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


def _agent(page: Page, common: dict[str, Any], written_in: Format) -> Agent:
    tools, denied = _tools(page, "tools")
    denied += _tools(page, "disallowedTools")[0] or ()
    if page.flag("readonly"):
        denied += (Tool("edit"), Tool("write"), Tool("shell"))
    permissions = _permission_table(page)
    permitted, forbidden = _permissions(permissions)
    if permitted is not None:
        tools = permitted if tools is None else tuple(tool for tool in tools if tool in permitted)
    lost = [
        f"the permission for `{name}` has no equivalent, so the tool is not granted"
        for name, setting in permissions.items()
        if setting not in (True, False, "allow", "deny")
    ]
    if (mode := page.take("mode")) not in (None, "subagent"):
        lost.append(f"`mode: {mode}` has no equivalent, so it is a subagent")
    # As a flag, it says whether the agent inherits skills, and stays among the harness's own keys.
    skills = () if isinstance(page.fields.get("skills"), bool) else page.words("skills")
    common["description"] = common["description"] or _first_line(page.body)
    return Agent(
        **common,
        tools=tools,
        denied=tuple(dict.fromkeys(denied + forbidden)),
        models=_models(page),
        skills=skills,
        extra=page.fields,
        lost_in_translation=tuple(lost),
    )


def _permission_table(page: Page) -> dict[str, Any]:
    if page.fields.get("permission") in ("allow", "ask", "deny"):  # one word for all tools
        return {"*": page.take("permission")}
    return page.table("permission")


def _command(page: Page, common: dict[str, Any], written_in: Format) -> Command:
    hint = page.text("argument-hint")
    if written_in.placeholders:
        names = page.fields.get("arguments")
        names = names.split() if isinstance(names, str) else names
        names = [str(name) for name in names] if isinstance(names, list) else []
        body = placeholders.from_dialect(page.body, written_in.placeholders, has_hint=bool(hint), names=names)
    else:
        body = placeholders.in_own_format(page.body)
    common["body"] = arguments.normalise(body.text)
    has_braces = written_in.placeholders and written_in.placeholders.has_braces  # known to no other harness
    common["description"] = common["description"] or _first_line(body.text if has_braces else page.body)
    if common["native_fields"] is not None and written_in.keeps_command_text and not common["templated"]:
        common["native_body"] = page.body
        if written_in.runs_every_backtick:
            common["native_expansions"] = arguments.expansions_inside_words(page.body)
        if has_braces:
            usual = arguments.SHELL_EXPANSION.findall(common["body"])
            found = arguments.braced_expansions(page.body)
            common["native_expansions"] = tuple(command for command in found if command not in usual)
    page.take("disable-model-invocation")  # true of every translated command
    for key in ("agent", "mode"):
        if page.fields.get(key) == "agent":  # an editor's word for "the usual agent"
            page.take(key)
    aliases = tuple(filter(None, map(slug, page.words("aliases"))))
    return Command(
        **common,
        aliases=aliases,
        argument_hint=hint,
        models=_models(page),
        extra=page.fields,
        remarks=tuple(body.doubts),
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

"""The runtime's index. All that can be worked out ahead of a tool call is worked out here."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from skillkit._model.manifest import Check, Gate, Guard, Hook, Pattern
from skillkit._model.secrets import Secrets
from skillkit._model.selection import SelectedItems
from skillkit._read.glob_regex import to_regex
from skillkit._render.context import RenderContext
from skillkit._render.permissions import index_rows
from skillkit._select.profiles import runtime_data

_ENGINE_SECONDS = 15
_WILDCARD = re.compile(r"\*\*/|[*?]|\[[^\]]*\]+|\\.")


def events_needed(context: RenderContext, *, rules: bool = True) -> dict[str, list[str]]:
    """The neutral events that each part of the engine must be called for."""
    selection, living = context.selection, context.living
    guidance: set[str] = set()
    if rules and any(rule.globs for rule in selection.rules):
        guidance |= {"after_tool", "compact"}
    if rules and context.standing_rules:
        guidance.add("prompt")
    if living.rules or any(skill.hint_paths for skill in selection.skills):
        guidance |= {"prompt", "after_tool", "compact"}
    if selection.on_demand or _counts_usage(context):
        guidance |= {"prompt", "after_tool", "compact"}
    if context.before_write_rules:
        guidance |= {"before_tool", "after_tool", "compact"}
    guards = {str(hook.event) for hook in selection.settings(Hook).values()}
    for hook in selection.settings(Hook).values():
        if hook.after_compaction:
            guards |= {"compact", "prompt", "after_tool"}
        if hook.event == "stop" and (hook.paths or hook.with_commands):
            guards |= {"prompt", "after_tool"}
    if selection.settings(Guard) or index_rows(context):
        guards |= {"before_tool"}
    if selection.settings(Secrets):
        guards |= {"before_tool", "after_tool"}
    if selection.settings(Pattern):
        guards |= {"after_tool", "compact"}
    if selection.settings(Gate) or living.is_maintained:
        guards |= {"prompt", "after_tool", "stop"}
    return {"guidance": sorted(guidance), "guards": sorted(guards)}


def timeout(context: RenderContext, event: str) -> int:
    """Seconds for one call of the engine, with all the commands that it may run."""
    selection = context.selection
    seconds = _ENGINE_SECONDS + context.plugin_hooks.seconds(event)
    seconds += sum(hook.timeout for hook in selection.settings(Hook).values() if hook.event == event)
    if event == "stop":
        seconds += sum(gate.timeout for gate in selection.settings(Gate).values())
    return seconds


def hook_scripts(selection: SelectedItems) -> Iterator[tuple[str, str, bytes]]:
    """Each hook's name, its script's path beside the engine, and the script."""
    for item in selection.manifest_items:
        if isinstance(item.settings, Hook):
            yield from ((item.name, f"hooks/{item.name}/{file.path}", file.data) for file in item.files)


def compile_index(context: RenderContext, *, with_rules: bool = True) -> str:
    """One line per section: the engine parses only those that a call needs."""
    selection, living = context.selection, context.living
    scoped = [rule for rule in selection.rules if rule.globs and rule not in context.standing_rules]
    rules = [rule for rule in scoped if with_rules and not context.is_left_to_runtime(rule)]
    skills = [skill for skill in selection.skills if skill.hint_paths]
    watched = selection.skills if _counts_usage(context) else skills
    scripts = {name: path for name, path, _ in hook_scripts(selection)}
    events = events_needed(context)
    plugin_sections = context.plugin_hooks.index_sections()
    registered = [*events.values(), *plugin_sections["plugin_events"].values()]
    timeouts = {event: timeout(context, event) for kinds in registered for event in kinds}
    sections: dict[str, Any] = {
        "scope": context.target,
        "events": events,
        "timeouts": timeouts | {"default": _ENGINE_SECONDS},
        "maintained": living.is_maintained,
        "rules": by_glob((rule.name, rule.globs) for rule in rules),
        "living": by_glob((rule.name, rule.globs) for rule in living.rules),
        "held": by_glob((rule.name, rule.globs) for rule in context.before_write_rules.values()),
        "hints": by_glob((skill.name, skill.hint_paths) for skill in skills),
        "hinted": [skill.name for skill in skills],
        "library": bool(selection.on_demand),
        "usage": _counts_usage(context),
        "preloads": {
            agent.name: [s.name for s in watched if s.name in agent.skills and not s.hidden]
            for agent in selection.agents
            if agent.skills
        },
        "guards": [
            _row(guard, header=guard.header, command=guard.command, message=guard.message)
            for guard in selection.settings(Guard).values()
        ],
        "permissions": index_rows(context),
        "patterns": [
            _row(pattern, pattern=pattern.pattern, message=" ".join(pattern.message.split()))
            for pattern in selection.settings(Pattern).values()
        ],
        "gates": [
            _row(gate, command=gate.command, timeout=gate.timeout)
            for gate in selection.settings(Gate).values()
        ],
        "hooks": [
            {"id": name, "event": hook.event}
            | _row(hook, timeout=hook.timeout, script=scripts.get(name), command=hook.command)
            | {key: True for key in ("after_compaction", "with_commands") if getattr(hook, key)}
            for name, hook in selection.settings(Hook).items()
        ],
        **plugin_sections,
    }
    if context.package:
        sections["package"] = {"name": context.package.name, "catalog": runtime_data(selection.sources[0])}
    sections["maintenance"] = living.maintenance() if living.needs_engine else None
    sections["routing"] = living.routing() if living.needs_engine else {}
    sections["topics"] = living.topics()
    lines = (
        f"{json.dumps(name)}:{json.dumps(value, separators=(',', ':'))}" for name, value in sections.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _counts_usage(context: RenderContext) -> bool:
    return context.config.usage and not context.package


def _row(check: Check, **fields: object) -> dict[str, object]:
    return {"id": check.id, "paths": by_glob([("", getattr(check, check.glob_field))]), **fields}


def by_glob(owners: Iterable[tuple[str, Iterable[str]]]) -> list[list[Any]]:
    """Rows of `[literals, regex, glob, names]`. Only a path with the literals costs a regex."""
    names: dict[str, list[str]] = {}
    for name, globs in owners:
        for glob in globs:
            names.setdefault(glob, []).append(name)
    return [
        [_literals(g.lstrip("!/")), to_regex(g.removeprefix("!")), g, owners] for g, owners in names.items()
    ]


def _literals(glob: str) -> list[str]:
    return sorted(filter(None, _WILDCARD.split(glob)), key=len, reverse=True) or [""]

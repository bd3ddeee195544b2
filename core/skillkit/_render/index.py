"""The runtime's index. All that can be worked out ahead of a tool call is worked out here."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from skillkit._model.corpus import Selection
from skillkit._read.globs import to_regex
from skillkit._render.context import RenderContext
from skillkit._select.profiles import catalog

_ENGINE_SECONDS = 15
_WILDCARD = re.compile(r"\*\*/|[*?]|\[[^\]]*\]+|\\.")


def events_needed(delivery: RenderContext, *, rules: bool = True) -> dict[str, list[str]]:
    """The neutral events that each part of the engine must hear of."""
    selection, living = delivery.selection, delivery.living
    needs = {
        "guidance": [
            (rules and any(rule.globs for rule in selection.rules), {"after_tool", "compact"}),
            (bool(living.rules), {"prompt", "after_tool", "compact"}),
            (any(skill.hint_paths for skill in selection.skills), {"prompt", "after_tool", "compact"}),
        ],
        "guards": [
            (bool(selection.guards), {"before_tool"}),
            (bool(selection.patterns), {"after_tool", "compact"}),
            (bool(selection.gates) or living.is_maintained, {"prompt", "after_tool", "stop"}),
            (True, {str(hook.event) for hook in selection.hooks}),
        ],
    }
    return {
        part: sorted({e for is_used, events in rows if is_used for e in events})
        for part, rows in needs.items()
    }


def timeout(selection: Selection, event: str) -> int:
    """Seconds for one call of the engine, with all the commands that it may run."""
    gates = selection.gates if event == "stop" else ()
    hooks = [hook for hook in selection.hooks if hook.event == event]
    return _ENGINE_SECONDS + sum(gate.timeout for gate in gates) + sum(hook.timeout for hook in hooks)


def compile_index(delivery: RenderContext, scripts: Mapping[str, str], *, with_rules: bool = True) -> str:
    """One line per section: the engine parses only those that a call needs."""
    selection, living = delivery.selection, delivery.living
    rules = [rule for rule in selection.rules if rule.globs and not rule.is_living and with_rules]
    skills = [skill for skill in selection.skills if skill.hint_paths]
    events = events_needed(delivery)
    sections: dict[str, Any] = {
        "scope": delivery.target,
        "events": events,
        "timeouts": {event: timeout(selection, event) for part in events.values() for event in part},
        "maintained": living.is_maintained,
        "rules": _by_glob((rule.name, rule.globs) for rule in rules),
        "living": _by_glob((rule.name, rule.globs) for rule in living.rules),
        "hints": _by_glob((skill.name, skill.hint_paths) for skill in skills),
        "hinted": [skill.name for skill in skills],
        "preloads": {
            agent.name: [s.name for s in skills if s.name in agent.skills and not s.hidden]
            for agent in selection.agents
            if agent.skills
        },
        "guards": [
            {
                "id": g.id,
                "paths": _scope(g.paths),
                "header": g.header,
                "command": g.command,
                "message": g.message,
            }
            for g in selection.guards
        ],
        "patterns": [
            {
                "id": p.id,
                "paths": _scope(p.paths),
                "pattern": p.pattern,
                "message": " ".join(p.message.split()),
            }
            for p in selection.patterns
        ],
        "gates": [
            {"id": g.id, "paths": _scope(g.changed), "command": g.command, "timeout": g.timeout}
            for g in selection.gates
        ],
        "hooks": [
            {"id": h.id, "event": h.event, "paths": _scope(h.paths), "timeout": h.timeout}
            | {"script": scripts.get(h.id), "command": h.command}
            for h in selection.hooks
        ],
    }
    if delivery.package:
        sections["package"] = {"name": delivery.package.name, "catalog": catalog(selection._corpora[0])}
    sections["maintenance"] = living.maintenance() if living.needs_engine else None
    sections["routing"] = living.routing() if living.needs_engine else {}
    lines = (
        f"{json.dumps(name)}:{json.dumps(value, separators=(',', ':'))}" for name, value in sections.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _scope(globs: Iterable[str]) -> list[list[Any]]:
    return _by_glob([("", globs)])


def _by_glob(owners: Iterable[tuple[str, Iterable[str]]]) -> list[list[Any]]:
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

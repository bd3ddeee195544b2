"""Telling a conversation what was routed to it, each thing once."""

from __future__ import annotations

import json
import os

from skillkit_runtime.call import Call
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.routing import LIMIT, Route, fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

LAST_TURN = "last-route.json"
_KEPT_CHARACTERS = 200


def brief(call: Call, prompt: str, room: int | None) -> str:
    route = _route(call, LIMIT if room is None else min(LIMIT, room)).follow(
        prompt, call.cwd, call.unselected
    )
    if call.index["scope"] == "project":
        _keep(call, {"format": 1, "prompt": prompt[:_KEPT_CHARACTERS], **route.report()})
    return _told(call, route)


def inventories_of(call: Call, names: Collection[str]) -> str:
    route = _route(call, LIMIT // 4)
    route.add_inventories(names, call.unselected)
    return _told(call, route)


def _route(call: Call, limit: int) -> Route:
    project = Project(call.root, call.index)

    def mention(name: str) -> str:
        """The project's own file where there is one, since that is where a change belongs."""
        rule = project.rules[name]
        return call.mention(os.path.join(call.root, rule["source"]) if rule["own"] else _copy(call, name))

    return Route(project, mention, call.memory.knows, limit)


def _told(call: Call, route: Route) -> str:
    texts = []
    for form, lines in route.lines.items():
        for name, line in lines.items():
            is_new = call.memory.first_time(fact(form, name))
            if form != "full":
                texts.append(line)
            elif is_new:
                with open(_copy(call, name), encoding="utf-8") as file:
                    texts.append(line + file.read().strip())
    return "\n\n".join(texts)


def _copy(call: Call, name: str) -> str:
    return os.path.join(call.home, "rules", f"{name}.md")


def _keep(call: Call, report: dict[str, object]) -> None:
    path = os.path.join(call.state, LAST_TURN)
    try:
        with open(f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
            json.dump(report, file)
        os.replace(file.name, path)
    except OSError:
        pass  # a read-only checkout still gets its rules

"""The text that routing adds to a conversation. Each rule is sent once."""

from __future__ import annotations

import json
import os

from skillkit_runtime.call import Call
from skillkit_runtime.living.atomic import replace_file
from skillkit_runtime.living.edits import current_text, edited_rules
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.routing import LIMIT, Route, fact

LAST_ROUTE = "last-route.json"
_KEPT_CHARACTERS = 200


def routed_rules(call: Call, prompt: str, space: int | None) -> tuple[str, list[str]]:
    """The text, and the names of the rules that it holds in full."""
    for name, edited in edited_rules(call).items():
        call.memory.forget_if_before(fact("full", name), edited)
    route = _route(call, LIMIT if space is None else min(LIMIT, space))
    route.follow(prompt, call.cwd, call.unselected)
    if call.index["scope"] == "project":
        _save_report(call, {"format": 1, "prompt": prompt[:_KEPT_CHARACTERS], **route.report()})
    return _text(call, route), list(route.lines["full"])


def inventories_of(call: Call, names: list[str]) -> str:
    route = _route(call, LIMIT // 4)
    route.add_inventories(names, call.unselected)
    return _text(call, route)


def _route(call: Call, limit: int) -> Route:
    project = Project(call.project, call.index)

    def display_path(name: str) -> str:
        """The project's own file where there is one, since that is where a change belongs."""
        rule = project.rules[name]
        path = os.path.join(call.project, rule["source"]) if rule["own"] else call.rule_file(name)
        return call.display_path(path)

    return Route(project, display_path, call.memory.knows, limit)


def _text(call: Call, route: Route) -> str:
    texts = []
    for form, lines in route.lines.items():
        for name, line in lines.items():
            is_new = call.memory.first_time(fact(form, name))
            if form != "full":
                texts.append(line)
            elif is_new:
                texts.append(line + current_text(call, name))
    return "\n\n".join(texts)


def _save_report(call: Call, report: dict[str, object]) -> None:
    try:  # noqa: SIM105 - contextlib is slow to import
        replace_file(os.path.join(call.state, LAST_ROUTE), json.dumps(report).encode())
    except OSError:
        pass  # a read-only checkout still gets its rules

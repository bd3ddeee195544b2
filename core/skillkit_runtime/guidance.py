"""Scoped rules, skill hints and skills on demand, each once in a conversation."""

from __future__ import annotations

import json
import os

from skillkit_runtime.call import Call
from skillkit_runtime.index import matches
from skillkit_runtime.withholding import hidden


def add_to(notes: list[str], call: Call) -> list[str]:
    """`notes` are the texts that the model already gets from this call. Some in the result may be empty."""
    event = call.event
    _remember_skills(call)
    is_tool_result = event.kind == "after_tool" and not event.failed
    if is_tool_result or (event.kind == "prompt" and event.prompt and event.has_prompt_context):
        notes = [*_standing_rules(call), *notes]
    if event.kind == "prompt":
        return _with_routed(call, notes)
    if not is_tool_result:
        return notes
    if event.rules == "native":
        from skillkit_runtime import repeats

        repeats.prevent(call)
    _remember_rules(call)
    notes = _with_routed(call, [*notes, _hint(call)])
    due = _due(call, "rules") if event.rules != "never" else {}
    if due and not event.needs_rules():
        due = {}
    if living := _due(call, "living"):
        notes = [inventories(call, list(living)), *notes]
    due |= _due(call, "held")  # no harness has these as rules of its own
    if not due and not living:
        return notes
    return [*rule_texts(call, due | living, space_left(call, notes)), *notes]


def inventories(call: Call, living_rules: list[str]) -> str:
    if not living_rules:
        return ""
    from skillkit_runtime.living.briefing import inventories_of

    return inventories_of(call, living_rules)


def _standing_rules(call: Call) -> list[str]:
    """The universal rules that must stay out of git, where the harness has no ignored file to hold them."""
    try:
        with open(os.path.join(call.managed, "standing.json"), "rb") as file:
            names = json.load(file)["rules"].get(call.harness, ())
    except FileNotFoundError:
        return []
    due = {name: "all that you do here" for name in names if call.memory.first_time(f"rule {name}")}
    return rule_texts(call, due, space_left(call, [])) if due else []


def _with_routed(call: Call, notes: list[str]) -> list[str]:
    """Add the skills on demand and the living rules that fit the prompt."""
    prompt = _prompt_to_route(call)
    if prompt and call.index["library"]:
        from skillkit_runtime.library.suggestions import suggestions, text_of

        lines = suggestions(call, prompt)
        _count(call, "suggested", "skill", list(lines))
        notes = [*notes, text_of(lines)]
    if prompt and call.index["routing"]:
        from skillkit_runtime.living.briefing import routed_rules

        text, names = routed_rules(call, prompt, space_left(call, notes))
        _count(call, "loaded", "rule", names)
        notes = [*notes, text]
    return notes


def _prompt_to_route(call: Call) -> str:
    """The prompt to route now. If the harness takes no context at a prompt, it waits for a tool's result."""
    if call.event.has_prompt_context:
        return call.event.prompt
    kept = call.session.read("unrouted") or ""
    call.session.delete("unrouted")
    if call.event.kind == "prompt" and (call.index["routing"] or call.index["library"]):
        call.session.append("unrouted", hidden(call.event.prompt, call.managed, call.state, call.cwd))
    return kept if call.event.kind == "after_tool" else ""


def space_left(call: Call, notes: list[str]) -> int | None:
    """How many more characters the harness passes on beside `notes`, or None if it has no limit."""
    return call.event.limit - sum(len(note) + 2 for note in notes) if call.event.limit else None


def _due(call: Call, section: str) -> dict[str, str]:
    """The rules that the conversation is yet to get, each with a path that it applies to."""
    matching = matches(call.index[section], call.reads + call.writes, call.ignore_case)
    return {
        name: path
        for name, (path, _) in sorted(matching.items())
        if f"rule/{name}" not in call.unselected and call.memory.first_time(f"rule {name}")
    }


def rule_texts(call: Call, due: dict[str, str], space: int | None) -> list[str]:
    """The text of each rule, or a request to read it if it does not fit: a harness would cut it silently."""
    headings = {
        name: f"The rule {call.display_path(call.rule_file(name))} applies to {due[name]}" for name in due
    }
    texts = {name: f"{heading}. Too long to show: read it now." for name, heading in headings.items()}
    if space is not None and sum(len(text) + 2 for text in texts.values()) > space:
        folder = call.display_path(os.path.join(call.managed, "rules"))
        return [f"These rules in {folder} apply, too many to show. Read them now: {'.md, '.join(due)}.md"]
    for name, heading in headings.items():
        whole = f"{heading}:\n\n{_text_of(call, name)}"
        if space is None or sum(len(text) + 2 for text in {**texts, name: whole}.values()) <= space:
            texts[name] = whole
    return list(texts.values())


def _text_of(call: Call, name: str) -> str:
    if not call.index["living"]:
        return call.rule_text(name)
    from skillkit_runtime.living.edits import current_text

    return current_text(call, name)


def _hint(call: Call) -> str:
    if not call.writes:
        return ""
    due = [
        f"{name} (matches {glob}; {call.display_path(_skill_file(call, name))})"
        for name, (_, glob) in sorted(matches(call.index["hints"], call.writes, call.ignore_case).items())
        if f"skill/{name}" not in call.unselected and call.memory.first_time(f"skill {name}")
    ]
    return f"Skill hint, if it helps with what you just wrote: {', '.join(due)}" if due else ""


def _skill_file(call: Call, name: str) -> str:
    if call.index["scope"] == "package":
        return os.path.join(os.path.dirname(call.managed), "skills", name, "SKILL.md")
    return os.path.join(call.install_root, ".agents", "skills", name, "SKILL.md")


def _remember_skills(call: Call) -> None:
    """Remember the skills that have come into the conversation, so that they are never offered again."""
    event = call.event
    names = [name.rpartition(":")[2] for name in event.skills if not event.failed]
    if event.preloads_of and (call.writes or call.index["usage"]):
        names += call.index["preloads"].get(event.preloads_of, ())
    if event.kind == "after_tool" and not event.failed:
        for path in call.opened:
            _, found, inside = path.replace(os.sep, "/").rpartition("/skills/")
            name, _, file = inside.partition("/")
            if found and (file.endswith(".md") or file.startswith("references/")):
                names.append(name)
    for name in names:
        # A dialect may take any word of a prompt for a skill's name.
        if name.replace("-", "").isalnum() and os.path.isfile(_skill_file(call, name)):
            call.memory.first_time(f"skill {name}")
            _count(call, "loaded", "skill", [name])


def _remember_rules(call: Call) -> None:
    """Remember the rules whose files the model has read, so that they are not delivered again."""
    names = []
    if sources := [path for path in call.reads if path.endswith(".md") and "rules/" in path]:
        for name, rule in call.index["routing"].items():
            if rule["source"] in sources and rule["role"] in ("living", "inventory"):
                names.append(name)
    for path in call.opened:
        folder, file = os.path.split(path)
        is_installed = os.path.basename(os.path.dirname(folder)).startswith((".", "managed", "runtime"))
        if is_installed and os.path.basename(folder) in ("rules", "instructions"):
            names.append(file.removesuffix(".md").removesuffix(".instructions"))
    for name in names:
        call.memory.first_time(f"rule {name}")
    if call.index["usage"]:
        for section in ("rules", "living"):  # whether the runtime or the harness delivers them
            names += matches(call.index[section], call.reads + call.writes)
        _count(call, "loaded", "rule", [name for name in names if os.path.isfile(call.rule_file(name))])


def _count(call: Call, what: str, kind: str, names: list[str]) -> None:
    if names and call.index["usage"]:
        from skillkit_runtime import usage

        for name in names:
            usage.count(call, what, f"{kind}/{name}")

"""The work of `skillkit rules` and `rules.py`: context, test, status, maintain, log and kill."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence

from skillkit_runtime import MAINTENANCE_SWITCH, Json, Row
from skillkit_runtime.index import matches
from skillkit_runtime.living import HOW_TO_GET_SKILLS, MAINTAINER_SKILL, Refusal, task, worker
from skillkit_runtime.living.briefing import LAST_ROUTE
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import Batch, Queue, abridged
from skillkit_runtime.living.routing import FORMS, Route
from skillkit_runtime.living.watch import is_switched_off

LOG_LINES = 40
_TITLES = ("In full", "As summaries", "Listed as available")


class Report:
    def __init__(self, data: Json, lines: list[str], *, ok: bool = True) -> None:
        self.data = {"ok": ok, **data}
        self.lines = lines
        self.ok = ok


def context(project: Project, prompt: str | None, cwd: str) -> Report:
    if prompt is None:
        data = _last_route(project)
        lines = [f"The last prompt: {' '.join(data['prompt'].split())}"] if data["prompt"] else []
    else:
        route = Route(project, lambda name: _file_of(project, name)).follow(prompt, cwd)
        data, lines = {"prompt": prompt, **route.report()}, []
    reasons = dict(data["reasons"])
    groups = [(title, data[form]) for title, form in zip(_TITLES, FORMS)]
    groups.append(("Left out", [source for source in reasons if not any(source in data[f] for f in FORMS)]))
    for title, sources in groups:
        if sources:
            lines += [f"{title}:", *(f"  {source} ({reasons[source]})" for source in sources)]
    size = f"{data['size']:,} of at most {data['limit']:,} characters."
    return Report(data, [*lines, size if data["size"] else f"Nothing is injected. {data['note']}".strip()])


def test(project: Project, cases: Sequence[tuple[str, Sequence[str]]], file: str) -> Report:
    """Each case is a prompt, and all the rules that it must get in full when typed in the project's root."""
    results, lines = [], []
    for prompt, written in cases:
        expected = {_rule_named(project, text, file) for text in written}
        route = Route(project, lambda name: _file_of(project, name)).follow(prompt, project.root)
        missing, extra = sorted(expected - set(route.chosen)), sorted(set(route.chosen) - expected)
        results.append({"prompt": prompt, "rules": route.chosen, "missing": missing, "unexpected": extra})
        if missing or extra:
            lines.append(" ".join(prompt.split()))
            lines += (f"  misses {name}" for name in missing)
            lines += (f"  also gets {name} ({route.reasons[name]})" for name in extra)
    passed = sum(not (result["missing"] or result["unexpected"]) for result in results)
    lines.append(f"{passed} of {len(cases)} prompts get exactly their rules.")
    return Report({"passed": passed, "cases": results}, lines, ok=passed == len(cases))


def _rule_named(project: Project, text: str, file: str) -> str:
    """By its name, its id, or the end of its file's path."""
    wanted = text.strip().lower().replace("\\", "/").removeprefix("./")
    living = {
        name: rule["source"].lower() for name, rule in project.rules.items() if rule["role"] == "living"
    }
    found = [name for name in living if wanted in (name, f"rule/{name}")]
    found = found or [name for name, source in living.items() if f"/{source}".endswith(f"/{wanted}")]
    if len(found) != 1:
        cause = (
            f"could be any of {', '.join(found)}" if found else "is no living rule; `rules status` lists them"
        )
        raise Refusal(f"{file}: '{text}' {cause}")
    return found[0]


def status(project: Project) -> Report:
    rules, queue = rules_status(project), queue_status(project)
    return Report(rules.data | queue.data, rules.lines + queue.lines)


def rules_status(project: Project) -> Report:
    files = [path for path in project.files() if project.exists(path)]
    agents_files = [path for path in files if path.rpartition("/")[2] == "AGENTS.md"]
    rows: dict[str, list[Row]] = {}
    for literals, regex, glob, names in (*project.index["rules"], *project.index["living"]):
        for name in names:
            rows.setdefault(name, []).append([literals, regex, glob, [name]])
    unmatched = sorted(project.rules[name]["source"] for name in rows if not _has_match(rows[name], files))
    rules = [
        {"name": name, "source": rule["source"], "kind": rule["role"], "paths": rule["globs"]}
        for name, rule in sorted(project.rules.items(), key=lambda pair: pair[1]["source"])
    ]
    lines = [
        *_section("AGENTS.md files", agents_files),
        *_section("Rules", [f"{r['source']} ({r['kind']}) {', '.join(r['paths'])}".strip() for r in rules]),
        *_section("Rules whose paths match no file", unmatched),
    ]
    return Report({"agents_files": agents_files, "rules": rules, "unmatched": unmatched}, lines)


def queue_status(project: Project) -> Report:
    queue = Queue(project)
    state = queue.state()
    is_on = project.index["maintained"] and not is_switched_off()
    switch = (
        f"{MAINTENANCE_SWITCH} is set"
        if project.index["maintained"]
        else "see [maintenance] in skillkit.toml"
    )
    data = {"enabled": is_on, "finished": state["finished"], "stale": state["stale"]}
    data["held"] = state.get("held", {})
    setting = "on" if is_on else f"off ({switch})"
    lines = [f"Maintenance is {setting}. Batches finished: {state['finished']}."]
    for key, name in (("active", "active"), ("queued", "queued"), ("set_aside", "set aside")):
        data[key] = [
            _batch_data(project, queue, batch) for batch in state["batches"] if batch["state"] == name
        ]
        if data[key]:
            lines += _section(name.capitalize(), list(map(_batch_line, data[key])))
    if data["held"]:
        lines += _section(
            "Edits that were held back", [f"{path}: {cause}" for path, cause in data["held"].items()]
        )
    if data["set_aside"] or (data["queued"] and not data["active"]):
        lines.append("`rules maintain`, with no file, starts these; `rules kill --drop BATCH` discards one.")
    if state["stale"]:
        lines.append(f"After the last run, `skillkit install` was left to you: {state['stale']}")
    return Report({"maintenance": data}, lines)


def summary(project: Project) -> Report:
    """The queue in a few words, for a status line. Empty if there is nothing to say."""
    state = Queue(project).state()
    states = [batch["state"] for batch in state["batches"]]
    counts = {name: states.count(name) for name in ("active", "queued", "set aside")}
    counts["held back"] = len(state.get("held", {}))
    parts = [f"{number} {name}" for name, number in counts.items() if number]
    if state["stale"]:
        parts.append("install needed")
    return Report({}, [f"rules: {', '.join(parts)}"] if parts else [])


def maintain(project: Project, files: list[str], cwd: str, *, harness: str = "", model: str = "") -> Report:
    """Queue a batch for `files`. With no files, retry all unfinished batches."""
    settings = project.index["maintenance"]
    if not settings:
        raise Refusal(
            f"a run needs a harness that can do one, and the skill {MAINTAINER_SKILL}: {HOW_TO_GET_SKILLS}"
        )
    task.harness_for(project, harness)
    paths = []
    for file in files:
        if not (path := project.relative(file, cwd)):
            raise Refusal(f"{file}: is not a file or folder inside the project")
        paths.append(path)
    queue = Queue(project)
    numbers = [queue.submit(sorted(set(paths)), harness, model)] if paths else queue.retry()
    worker.start_if_needed(project)
    lines = [f"Queued batch {', '.join(map(str, numbers))}." if numbers else "Nothing is waiting."]
    lines += (f"{path} is not there, so it counts as removed." for path in paths if not project.exists(path))
    return Report({"batches": numbers}, lines)


def wait(project: Project, numbers: list[int]) -> Report:
    queue = Queue(project)
    while True:
        state = queue.state()
        left = [batch for batch in state["batches"] if batch["id"] in numbers]
        if all(batch["state"] == "set aside" for batch in left):
            break
        time.sleep(0.2)
        worker.start_if_needed(project)
    lines = [f"Batch {batch['id']} is set aside: {batch['cause']}. See `rules log`." for batch in left]
    # The cause of a held edit names its copy, which lies in a folder with the batch's number.
    ours = tuple(f"/held/{number}/" for number in numbers)
    held = [
        (path, cause) for path, cause in state.get("held", {}).items() if any(text in cause for text in ours)
    ]
    lines += (f"The edit to {path} is held back: {cause}" for path, cause in held)
    if state["stale"]:
        lines.append(f"Run `skillkit install`: {state['stale']}")
    data = {"batches": numbers, "set_aside": [batch["id"] for batch in left], "stale": state["stale"]}
    return Report(data, lines or ["Done."], ok=not left)


def log(project: Project, count: int = LOG_LINES) -> Report:
    lines = Queue(project).store.tail(count)
    return Report({"lines": lines}, lines or ["The log is empty."])


def kill(project: Project, number: int | None, *, drop: bool = False) -> Report:
    queue = Queue(project)
    if number is None and not any(batch["run"] for batch in queue.state()["batches"]):
        worker.start_if_needed(project)
        return Report({"batch": None}, ["No run is active."])
    batch = queue.end(number, drop=drop)
    lines = [f"Dropped batch {batch['id']}." if drop else f"Ended the run of batch {batch['id']}."]
    if batch["run"] and not worker.wait_for_end(queue, batch["run"]):
        queue.finish(batch["run"], "interruptions", "its lock was cleared", "")
        lines = [f"The run of batch {batch['id']} did not end, so its lock is cleared and its guard closed."]
    worker.start_if_needed(project)
    return Report({"batch": batch["id"]}, lines)


def _last_route(project: Project) -> Json:
    try:
        with open(os.path.join(project.state, LAST_ROUTE), "rb") as file:
            return dict(json.load(file))
    except (FileNotFoundError, ValueError):
        return {**Route(project, str).report(), "prompt": "", "note": "No turn has been routed yet."}


def _file_of(project: Project, name: str) -> str:
    rule = project.rules[name]
    return str(rule["source"]) if rule["own"] else f".skillkit/managed/rules/{name}.md"


def _has_match(rows: list[Row], files: list[str]) -> bool:
    likely = (path for literals, *_ in rows for path in files if literals[0] in path)
    return any(matches(rows, [path]) for path in likely)


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"{title}: {len(lines) or 'none'}", *(f"  {line}" for line in lines)]


def _batch_data(project: Project, queue: Queue, batch: Batch) -> Json:
    shown = {key: batch[key] for key in ("id", "paths", "scope", "failures", "interruptions", "cause")}
    if batch["run"]:
        lock = project.relative(queue.store.lock_of(batch["run"]), project.root)
        shown.update({key: batch[key] for key in ("pid", "worker", "started")}, lock=lock)
    return shown


def _batch_line(batch: Json) -> str:
    parts = [f"batch {batch['id']}: {abridged(batch['paths'], 3)}", f"scope {abridged(batch['scope'], 3)}"]
    if "lock" in batch:
        seconds = int(time.time()) - batch["started"]
        parts.append(f"pid {batch['pid']}, worker {batch['worker']}, for {seconds} s, lock {batch['lock']}")
    if batch["cause"]:
        parts.append(f"last time, {batch['cause']}")
    return "; ".join(parts)

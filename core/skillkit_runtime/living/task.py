"""What a maintainer is started with: its command line, its environment and its prompt."""

from __future__ import annotations

import json
import os
import shutil
from collections import Counter

from skillkit_runtime import MAINTAINER_VARIABLE
from skillkit_runtime.living import Refusal
from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import UNCOVERED, Batch

_MAX_LINES = 200


def harness_for(project: Project, preferred: str) -> str:
    """The maintainer's harness: the one in the settings; or else `preferred`, or any that is installed."""
    settings = project.index["maintenance"]
    maintainers = settings["maintainers"]
    names = sorted(maintainers, key=lambda name: name != preferred)
    if settings["harness"]:
        names = [settings["harness"]]
    for name in names:
        if shutil.which(maintainers[name]["command"][0], path=project.search_path):
            return str(name)
    programs = " or ".join(f"`{maintainers[name]['command'][0]}`" for name in names)
    raise Refusal(f"a maintainer needs {programs} on the PATH")


def launch(project: Project, batch: Batch) -> tuple[list[str], dict[str, str]]:
    name = harness_for(project, batch["harness"])
    maintainer = project.index["maintenance"]["maintainers"][name]
    program, *arguments = maintainer["command"]
    session_model = batch["model"] if name == batch["harness"] else ""
    if model := maintainer["model"] or session_model:
        arguments += [maintainer["model_option"], model]
    env = {key: value for key, value in os.environ.items() if key not in maintainer["env"]}
    env.update({key: value for key, value in maintainer["env"].items() if value})
    env.update({"PWD": project.root, MAINTAINER_VARIABLE: batch["run"]})
    return [shutil.which(program) or program, *arguments], env


def prompt(project: Project, batch: Batch) -> str:
    """The maintainer's prompt. It includes the skill, as not every harness can load a hidden one headless."""
    settings = project.index["maintenance"]
    with open(os.path.join(project.root, settings["skill"]), encoding="utf-8") as file:
        skill = file.read().partition("\n---\n")[2].strip()
    foreign = {rule["source"] for rule in project.rules.values() if not rule["own"]}
    scope = [source for source in batch["scope"] if source != UNCOVERED]
    sections = {
        "The project's root, where these paths start": [project.root],
        "Changed or new": _in_few_lines([path for path in batch["paths"] if project.exists(path)]),
        "Removed, or renamed away": _in_few_lines([p for p in batch["paths"] if not project.exists(p)]),
        "The rules and inventories for these paths": [source for source in scope if source not in foreign],
        "Their parents": [source for source in batch["above"] if source not in foreign],
        "Rules from other sources, which are not yours to change": sorted(foreign & {*scope}),
        "You may write only Markdown files in": settings["folders"],
    }
    lists = (
        "\n".join([f"{title}:", *(f"- {json.dumps(path, ensure_ascii=False)}" for path in paths)])
        for title, paths in sections.items()
        if paths
    )
    return "\n\n".join([skill, "# This run", *lists]) + "\n"


def _in_few_lines(paths: list[str]) -> list[str]:
    """The paths; or, if there are too many, their folders with a count."""
    if len(paths) <= _MAX_LINES:
        return paths
    for depth in range(max(path.count("/") for path in paths), -1, -1):
        counts = Counter("/".join(path.split("/")[:-1][:depth]) or "." for path in paths)
        if len(counts) <= _MAX_LINES:
            break
    return [f"{folder}/ ({count} files)" for folder, count in counts.items()]

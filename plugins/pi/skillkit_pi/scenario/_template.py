"""What `scenario new` writes."""

import os
import re
from importlib.resources import files

import skillkit
from skillkit import File, Problem, SkillkitError
from skillkit_pi.scenario._profile import PROFILE, SCENARIOS, Scenario

SYSTEM = ".pi/SYSTEM.md"
APPEND = ".pi/APPEND_SYSTEM.md"
EXTENSION = ".pi/extensions/scenario.js"
RESOURCES = files("skillkit_pi.scenario")
_PATHS = (PROFILE, SYSTEM, APPEND, EXTENSION, "CHECKLIST.md")


def create(scenario: Scenario) -> list[str]:
    """Write a new scenario's files. Returns their paths, relative to the project."""
    folder = f"{SCENARIOS}/{scenario.name}"
    if os.path.lexists(scenario.folder):
        raise SkillkitError(Problem("is already there", folder), remedy="Nothing was written.")
    wanted = []
    for path, text in _texts().items():
        values = dict.fromkeys(skillkit.tokens(text), scenario.name)
        wanted.append(File(f"{folder}/{path}", skillkit.render_text(text, values)))
    skillkit.plan_files(scenario.project, wanted, lock=None).apply()
    return [file.path for file in wanted]


def placeholders() -> re.Pattern[str]:
    """A pattern for the template's placeholders only, so that a prompt may still contain `<HTML>`."""
    found = re.findall(r"<[A-Z_]+>", "".join(_texts().values()))
    return re.compile("|".join(found))


def _texts() -> dict[str, str]:
    return {path: (RESOURCES / "template" / path.rpartition("/")[2]).read_text("utf-8") for path in _PATHS}

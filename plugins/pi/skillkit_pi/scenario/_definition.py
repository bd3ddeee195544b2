"""Turning a scenario's folder into the files of its workspace, with the checks that need no Pi."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import skillkit
from skillkit import File, Plan, Problem, SkillkitError
from skillkit_pi.scenario import _corpus
from skillkit_pi.scenario._deployed import GUARD, PI_HOME, SETTINGS, Settings
from skillkit_pi.scenario._launch import flag_errors
from skillkit_pi.scenario._profile import PROFILE, Profile, Scenario
from skillkit_pi.scenario._system_prompt import SECTIONS, sections, without_comments
from skillkit_pi.scenario._template import APPEND, RESOURCES, SYSTEM, placeholders
from skillkit_pi.scenario._unchanged import lock_name
from skillkit_pi.scenario._unit import env_file

MODELS = "models.json"
_HOST_FLAGS = {
    "--agent-dir": "would take Pi out of its own home, to the host's settings and logins",
    "--session-dir": "would let the check write into the agent's conversation",
    "--api-key": "would put the key in a file and in the list of processes; name its variable in `env`",
}


@dataclass(frozen=True)
class Definition:
    """The files and settings of a workspace. `check` and `deploy` use the very same ones."""

    scenario: Scenario
    workspace: Path
    settings: Settings
    files: dict[str, File]
    notes: list[str]

    def text(self, path: str) -> str:
        return self.files[path].data.decode().strip() if path in self.files else ""

    def plan(self) -> Plan:
        return skillkit.plan_files(self.workspace, self.files.values(), lock=lock_name(self.scenario.name))


def define(scenario: Scenario) -> Definition:
    profile = scenario.read_profile()

    if problems := [*_unfilled_placeholders(scenario), *_missing_sections(scenario)]:
        raise SkillkitError(*problems)
    workspace = scenario.workspace(profile)
    readable = [scenario.locate("readable", text, workspace) for text in profile.readable]
    mistakes = (*_wrong_values(profile), *_wrong_places(scenario, workspace, readable))
    if problems := [scenario.key_problem(key, message) for key, message in mistakes]:
        raise SkillkitError(*problems)

    settings = Settings(
        name=scenario.name,
        model=profile.model,
        tools=profile.tools,
        readable=tuple(str(p.relative_to(workspace) if p.is_relative_to(workspace) else p) for p in readable),
        flags=profile.flags,
        env=profile.env,
        timeout=profile.timeout,
        resume=profile.resume,
    )
    selection = _corpus.select(scenario, profile)
    files = {file.path: file for file in _own_files(scenario)}
    duties = without_comments(scenario.text(APPEND)) if APPEND in files else ""
    files[SYSTEM] = File(SYSTEM, f"{without_comments(scenario.text(SYSTEM))}\n")
    files[APPEND] = File(APPEND, "\n\n".join(filter(None, (duties, *_corpus.rules(selection)))) + "\n")
    for file in (
        *_corpus.skill_files(selection),
        File(GUARD, (RESOURCES / "guard.js").read_bytes()),
        File(SETTINGS, settings.to_json()),
        File(f"{PI_HOME}/.gitignore", "*\n"),
    ):
        if file.path in files:
            raise SkillkitError(scenario.problem("is in the way of what skillkit deploys there", file.path))
        files[file.path] = file
    notes = list(_corpus.notes(selection))
    notes += (f"the readable folder {path} does not exist yet" for path in readable if not path.exists())
    return Definition(scenario, workspace, settings, files, notes)


def _own_files(scenario: Scenario) -> Iterator[File]:
    for base, _, names in os.walk(scenario.folder / ".pi", followlinks=True):
        for path in (Path(base, name) for name in sorted(names)):
            executable = bool(path.stat().st_mode & 0o100)
            yield File(path.relative_to(scenario.folder).as_posix(), path.read_bytes(), executable=executable)
    if (scenario.folder / MODELS).exists():
        yield File(f"{PI_HOME}/.pi/agent/{MODELS}", scenario.text(MODELS))


def _unfilled_placeholders(scenario: Scenario) -> Iterator[Problem]:
    placeholder = placeholders()
    for file in (PROFILE, SYSTEM, APPEND):
        if not (scenario.folder / file).is_file():
            continue
        for number, line in enumerate(scenario.text(file).split("\n"), 1):
            if not (file == PROFILE and line.lstrip().startswith("#")):
                for name in placeholder.findall(line):
                    yield scenario.problem(f"fill in {name}", file, number)


def _missing_sections(scenario: Scenario) -> Iterator[Problem]:
    if not (scenario.folder / SYSTEM).is_file():
        yield scenario.problem("is missing, so the agent would be Pi's coding assistant", SYSTEM)
        return
    found = sections(without_comments(scenario.text(SYSTEM)))
    for name in SECTIONS:
        if not found.get(name):
            state = "empty" if name in found else "missing"
            cause = f"the section '{name.title()}' is {state}, and Pi adds nothing in its place"
            yield scenario.problem(cause, SYSTEM)


def _wrong_values(profile: Profile) -> Iterator[tuple[str, str]]:
    if not re.fullmatch(r"[^/\s]+/\S+", profile.model):
        yield "model", f"write '{profile.model}' as provider/id, or Pi would guess the provider"
    if not profile.workspace:
        yield "workspace", "is empty"
    if "" in profile.readable:
        yield "readable", 'has an empty entry; write "." for the workspace'
    if "read" not in profile.tools:
        yield "tools", "needs `read`, in lower case: without it no skill can be loaded"
    if not all(re.fullmatch(r"[A-Za-z_]\w*", name) for name in profile.env):
        yield "env", "takes only the names of variables; their values come from the environment"
    yield from (("flags", cause) for cause in flag_errors(profile.flags))
    yield from (("flags", f"{flag} {_HOST_FLAGS[flag]}") for flag in profile.flags if flag in _HOST_FLAGS)


def _wrong_places(scenario: Scenario, workspace: Path, readable: list[Path]) -> Iterator[tuple[str, str]]:
    home, folder = Path.home().resolve(), scenario.folder.resolve()
    if workspace.is_relative_to(folder) or folder.is_relative_to(workspace) or home.is_relative_to(workspace):
        cause = f"{workspace} overlaps the scenario or holds your home; give the agent its own folder"
        yield "workspace", cause
    for path in readable:
        if (home / ".pi/agent").is_relative_to(path):
            yield "readable", f"{path} holds the host's own Pi settings and logins; name narrower folders"
        elif any(place.is_relative_to(path) for place in _key_files(scenario)):
            yield (
                "readable",
                f"{path} holds {env_file(scenario.name)}, the service's keys; name narrower folders",
            )


def _key_files(scenario: Scenario) -> list[Path]:
    """The file where it lies and where a link leads. systemd may not know this shell's XDG_CONFIG_HOME."""
    usual = Path.home() / ".config/skillkit/scenarios" / env_file(scenario.name).name
    paths = (env_file(scenario.name), usual)
    return [place for path in paths for place in (path.resolve(), path.parent.resolve() / path.name)]

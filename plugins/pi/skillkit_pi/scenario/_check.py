"""`scenario check`: run Pi against the mock, check what it did, and record the result."""

from dataclasses import dataclass

from skillkit import Problem
from skillkit_pi.scenario._baseline import record
from skillkit_pi.scenario._definition import Definition
from skillkit_pi.scenario._deployed import bare_environment
from skillkit_pi.scenario._launch import find_pi
from skillkit_pi.scenario._probe import Observation, observe
from skillkit_pi.scenario._records import PiError
from skillkit_pi.scenario._stage import Stage, staged
from skillkit_pi.scenario._verdicts import CHECKS, Checker
from skillkit_runtime import processes


@dataclass(frozen=True)
class Report:
    pi_version: str
    findings: dict[str, list[Problem]]
    """By the name of the check. A check that could not be tried is absent."""
    notes: list[str]

    @property
    def problems(self) -> list[Problem]:
        return [problem for problems in self.findings.values() for problem in problems]

    @property
    def results(self) -> dict[str, str]:
        tried = {name: "fail" if problems else "pass" for name, problems in self.findings.items()}
        return {name: tried.get(name, "untried") for name in CHECKS}


def check(definition: Definition) -> Report:
    with staged(definition) as stage:
        version = _version(stage)
        try:
            seen = observe(stage)
        except PiError as error:
            cause = str(error).replace(str(stage.workspace), str(definition.scenario.folder))
            report = Report(version, {"starts": [Problem(cause)]}, definition.notes)
        else:
            checker = Checker(stage, seen)
            findings = {name: list(find(checker)) for name, (_, find) in CHECKS.items()}
            report = Report(version, findings, definition.notes + _model_notes(definition, seen))
    record(definition.scenario, version, report.results)
    return report


def _version(stage: Stage) -> str:
    done = processes.run([find_pi(), "--version"], cwd=stage.fake_home, env=bare_environment(stage.fake_home))
    if done.exit_code or not done.stdout.strip():
        raise PiError(f"`pi --version` failed: {done.stderr.strip()}")
    return done.stdout.split()[-1]


def _model_notes(definition: Definition, seen: Observation) -> list[str]:
    """Note a model that Pi does not know. It is no failure, as the model may be newer than Pi."""
    provider, _, id = definition.settings.model.partition("/")
    if not seen.models or {id, id.rpartition(":")[0]}.intersection(seen.models):
        return []
    return [
        f"Pi has no model called exactly '{id}' for {provider}, so it will take a near one or pass the id on"
    ]

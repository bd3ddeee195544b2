"""Planning a trigger or outputs run: its manifest, and the calls that it has yet to make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._base.paths import SKILLS
from skillkit._base.text import first_few
from skillkit._drive.programs import find_program
from skillkit._features.eval import isolation, preflight
from skillkit._features.eval.cases import InputFiles, chosen_cases
from skillkit._features.eval.corpus import EvaluatedCorpus, digest
from skillkit._features.eval.folder import RunFolder
from skillkit._features.eval.options import differences, with_options
from skillkit._features.eval.pool import Batch
from skillkit._features.eval.records import RUN_FORMAT, Call, Kind, Manifest, Result, Scope, Target
from skillkit._features.eval.runner import Driver, Runner, SessionInput, only_harness
from skillkit._model.artifacts import File
from skillkit._model.items import Skill
from skillkit._plugins.registry import Plugins
from skillkit._read.evaluation_cases import Case, Query, Task

_DEFAULT_RUNS = {"trigger": 3, "outputs": 1}
_READ_ONLY = "You cannot change files here, so put your whole result in your final message."
_WITH_RULE = "This project has a rule, which you must follow:\n\n<rule>\n{}\n</rule>"


@dataclass(frozen=True)
class Measurement:
    folder: RunFolder
    manifest: Manifest
    runner: Runner
    skills: Sequence[Skill]
    skill_files: Sequence[File]
    inputs: InputFiles
    rules: Mapping[str, File]
    """The plain copy of each rule that is measured, by its id."""

    @classmethod
    def plan(
        cls,
        kind: Kind,
        root: Path,
        folder: RunFolder,
        given: Mapping[str, Any],
        plugins: Plugins,
        timeout: float,
    ) -> "Measurement":
        saved = folder.saved()
        if saved and saved.kind != kind:
            raise SkillkitError(Problem(f"is a run of `eval {saved.kind}`", str(folder.path)))
        corpus = EvaluatedCorpus.at(root)
        scope = with_options(saved.scope if saved else Scope(runs=_DEFAULT_RUNS[kind]), given)
        cases, inputs = chosen_cases(kind, corpus, scope)
        target = saved.target if saved else Target(harness=given.get("harness") or only_harness(plugins))
        target = with_options(target, given)
        driver = Driver.named(plugins, target.harness)
        if not (saved or target.model or target.base_url):
            target = replace(target, model=driver.login().model)
        _require_possible(driver, target, inputs)
        isolation.require_temp_outside(root)

        skills = corpus.selection.skills
        skill_files = corpus.private_copy(driver.plugin, driver.evaluator.skills_folder)
        rules = corpus.rule_copies(driver.plugin, {case.skill for case in cases})
        manifest = Manifest(
            format=_oldest_format(target, cases),
            kind=kind,
            target=target,
            scope=scope,
            harness_version=find_program(driver.plugin).version,
            corpus=str(root),
            corpus_digest=digest([*skill_files, *rules.values()]),
            inputs_digest=digest(file for files in inputs.values() for file in files),
            descriptions={s.name: s.description for s in skills if any(c.skill == s.name for c in cases)},
            cases=cases,
        )
        runner = Runner.of(driver, target, timeout, folder.tag, [s.name for s in skills if s.hidden])
        measurement = cls(folder, manifest, runner, skills, skill_files, inputs, rules)
        measurement.require_unchanged()
        return measurement

    def require_unchanged(self) -> None:
        if (saved := self.folder.saved()) and (found := differences(saved, self.manifest)):
            raise SkillkitError(
                *(Problem(f"cannot be resumed: {cause}", str(self.folder.path)) for cause in found),
                remedy="Undo that, or start a new run in another folder.",
            )

    def run_preflight(self, warn: Callable[[str], None]) -> None:
        measured = [skill for skill in self.skills if skill.name in self.manifest.descriptions]
        if cut := preflight.check_listing(self.runner, self.skill_files, measured):
            hint = "; see --listing-budget" if self.runner.driver.evaluator.has_listing_budget else ""
            warn(f"the model does not get the whole description of {first_few(cut)}{hint}")
        if self.manifest.kind == "outputs" and measured:
            preflight.check_baseline(self.runner, self.skills)

    def batch(self) -> Batch[Result]:
        done = self.folder.results.read()
        calls = {call.key: partial(self._run, call) for call in self.manifest.calls if call.key not in done}
        return Batch(self.runner, calls, self.folder.results, self.folder.failures)

    def _run(self, call: Call) -> Result:
        return self.runner.run(call.key, self._session_input(call), self.folder.transcript(call.key))

    def _session_input(self, call: Call) -> SessionInput:
        case, names = call.case, {skill.name for skill in self.skills}
        if isinstance(case, Query):
            return SessionInput(prompt=case.prompt, files=self.skill_files, skills=names, awaited=case.skill)
        extra_tools = case.tools or self.manifest.target.allow
        parts = [case.prompt]
        if case.files:
            parts.append(f"Input files: {', '.join(case.files)}")
        if not extra_tools:
            parts.append(_READ_ONLY)
        corpus_files = self.skill_files if call.condition == "with" else ()
        if rule := self.rules.get(case.skill):  # Only the rule differs, so both conditions have the skills.
            corpus_files = [file for file in self.skill_files if file.path != rule.path]
            if call.condition == "with":
                corpus_files.append(rule)
                parts.insert(0, _WITH_RULE.format(rule.data.decode().strip()))
        return SessionInput(
            prompt="\n\n".join(parts),
            files=[*corpus_files, *self.inputs[case]],
            skills=names,
            extra_tools=extra_tools,
            checks=case.checks,
        )


def _oldest_format(target: Target, cases: Sequence[Case]) -> int:
    """The oldest format that can hold the run, so that an earlier skillkit reads it where it can."""
    tasks = [case for case in cases if isinstance(case, Task)]
    return RUN_FORMAT if target.allow or any(task.checks or task.is_about_rule for task in tasks) else 1


def _require_possible(driver: Driver, target: Target, inputs: InputFiles) -> None:
    if target.base_url and not target.model:
        raise UsageError("--base-url needs --model, the name under which that server knows its model")
    if target.listing_budget and not driver.evaluator.has_listing_budget:
        raise UsageError(
            f"{target.harness} lists every skill in full, so --listing-budget would change nothing"
        )
    if missing := [name for name in target.allow if name not in driver.evaluator.extra_tools]:
        raise UsageError(f"the plugin of {target.harness} cannot give the model {first_few(missing)}")
    for task in inputs:
        needed = {*task.tools, *("shell" for check in task.checks if check.test == "command")}
        if not needed <= set(target.allow):
            raise UsageError(
                f"task {task.id} of {task.skill} needs --allow {','.join(sorted({*needed, *target.allow}))}",
                remedy="The model and the task's commands then act as you, with no sandbox. Read them first.",
            )
    reserved = (f"{driver.plugin.harness.folder}/", f"{SKILLS}/", ".git/")
    for task in inputs:
        if settings := [name for name in task.files if name.lower().startswith(reserved)]:
            raise UsageError(
                f"task {task.id} of {task.skill} has the file {settings[0]}, "
                f"which could configure {target.harness}",
                remedy="Move it to another folder.",
            )

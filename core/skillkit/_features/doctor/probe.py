"""Running one harness against the recording mock, in a scratch copy, and judging what it sent."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from skillkit._base.errors import SkillkitError
from skillkit._drive.session import Transcript, record
from skillkit._drive.traces import Tracer
from skillkit._features.doctor import hook_trials, samples
from skillkit._features.doctor.causes import Causes
from skillkit._features.doctor.real_secrets import RealSecrets
from skillkit._features.doctor.scratch import copy_project
from skillkit._features.doctor.script import Script, answer_has
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.trials import plan_trials
from skillkit._features.doctor.verdicts import FAULTS, Judge, Verdict, expected_text, row_of
from skillkit._model.headless import Headless, Read, Turn, Write
from skillkit._model.items import Command, Rule
from skillkit._plugins.registry import Plugin
from skillkit_runtime import MAINTENANCE_SWITCH
from skillkit_runtime.before_write import HELD

_ARGUMENT = "skillkit-probe"
_RUNS_CODE = re.compile(r"!`(?! `)|```!|^hooks:", re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Options:
    timeout: float = 120
    allow_code: bool = False
    every_command: bool = False


@dataclass
class Probed:
    """One harness's result. A `failed` one timed out or sent no request; the last two kinds were not run."""

    status: Literal["probed", "failed", "absent", "unprobeable"]
    cause: str = ""
    verdicts: list[Verdict] = field(default_factory=list)
    received: str = ""

    @property
    def has_fault(self) -> bool:
        return self.status == "failed" or any(verdict.state in FAULTS for verdict in self.verdicts)


def probe(subject: Subject, plugin: Plugin, options: Options) -> Probed:
    if not (headless := plugin.headless()):
        return Probed("unprobeable", "it cannot be pointed at a mock model")
    if not shutil.which(headless.executable):
        return Probed("absent", f"`{headless.executable}` is not on the PATH")
    # Not under the user's home, since harnesses read instruction files in every folder above a project.
    with tempfile.TemporaryDirectory(prefix="skillkit-probe-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve() / "project"
        secrets = RealSecrets(subject, plugin.name)
        try:
            copy_project(subject, headless, scratch, secrets, allow_code=options.allow_code)
        except SkillkitError as error:
            return Probed("failed", str(error))
        return _Probe(subject, plugin, headless, scratch, secrets, options).run()


class _Probe:
    def __init__(
        self,
        subject: Subject,
        plugin: Plugin,
        headless: Headless,
        scratch: Path,
        secrets: RealSecrets,
        options: Options,
    ) -> None:
        self.subject = subject
        self.plugin = plugin
        self.headless = headless
        self.scratch = scratch
        self.secrets = secrets
        self.options = options
        self.before_write_rules = list(subject.context.before_write_rules.values()) if subject.plan else []
        self.items = [*subject.selection.markdown_items, *subject.extras]
        files = subject.context.files
        paths = {files.real(path): path for path in plugin.harness.instructions(files) if files.has(path)}
        public = [path for path in paths.values() if not secrets.has_file(path)]
        self.own_texts = {path: text for path in public if (text := files.text(path)).strip()}
        self.tracer = Tracer([*map(expected_text, self.items), *self.own_texts.values()])

    def run(self) -> Probed:
        hook_trials.start_log(self.scratch)
        scoped = [i for i in self.items if isinstance(i, Rule) and i.is_scoped]
        script = Script(self.scratch, self.before_write_rules)
        first_writes = self._write_before_reading(script)
        reads = self._sample_paths(script, scoped, "probe")
        self._read_then_write(script, reads, self._sample_paths(script, scoped, "written"))
        transcript = self._record(script.steps)
        if failure := self._failure(transcript):
            installed = self.subject.selection.markdown_items
            lost = [Verdict(row_of(item), item.id, "missing", "the harness failed") for item in installed]
            return Probed("failed", failure, lost, transcript.last if transcript.main else "")

        judge = Judge(self.tracer, self.headless, transcript.first, transcript.last)
        late = self._late_rules(first_writes, transcript)
        verdicts = [judge.text("own instructions", path, text) for path, text in self.own_texts.items()]
        for item in self.items:
            if item in scoped and item.id not in reads:
                verdicts.append(Verdict(row_of(item), item.id, "untried", "no file name fits its globs"))
            elif item.kind != "command":
                verdict = judge.item(item)
                if item.id in late and verdict.state not in FAULTS:
                    verdict = replace(verdict, state="late", cause="the first write was not held for it")
                if item not in self.subject.extras or verdict.state == "twice":
                    verdicts.append(verdict)
        verdicts += self._commands(judge)
        failure, tried = self._trials(transcript)
        verdicts += (*tried, *hook_trials.runtime_crashes(self.scratch))
        causes = Causes(self.subject, self.plugin, self.scratch)
        explained = [causes.explain(replace(v, cause=self._relative(v.cause))) for v in verdicts]
        return Probed("failed" if failure else "probed", failure, explained, transcript.last)

    def _sample_paths(self, script: Script, rules: list[Rule], stem: str) -> dict[str, str]:
        """By rule id, a path in the scratch copy that the rule applies to, and that may be read."""
        paths = samples.sample_paths(rules, stem).items()
        return {id: path for id, path in paths if script.is_inside(path) and not self.secrets.has_file(path)}

    def _write_before_reading(self, script: Script) -> dict[str, int]:
        """By path, the step of a first write that a rule must hold back."""
        paths = dict.fromkeys(self._sample_paths(script, self.before_write_rules, "held").values())
        return {path: script.write(path) for path in paths if script.can_create(path)}

    def _read_then_write(self, script: Script, reads: dict[str, str], writes: dict[str, str]) -> None:
        """Read each file, then write one. One at a time, as parallel calls might each get a rule."""
        written = {step.path for step in script.steps if isinstance(step, Write)}
        for name in dict.fromkeys(reads.values()):
            if name not in written:
                script.plant(name, "probe\n")
            script.add(Read(name))
        if new := [name for name in writes.values() if script.can_create(name) and name not in written]:
            script.add(Write(new[0], "probe\n"))

    def _late_rules(self, first_writes: dict[str, int], transcript: Transcript) -> set[str]:
        """Those whose first write went through. One that a guard denied shows nothing."""
        made = {path: step for path, step in first_writes.items() if (self.scratch / path).exists()}
        late = set()
        for rule in self.before_write_rules:
            steps = [step for path, step in made.items() if samples.takes(rule.globs, path)]
            if steps and not answer_has(transcript, steps[0], HELD):
                late.add(rule.id)
        return late

    def _trials(self, transcript: Transcript) -> tuple[str, list[Verdict]]:
        """Why the harness failed, or the verdicts. Their steps get a run of their own."""
        script = Script(self.scratch, self.before_write_rules)
        allow_code = self.options.allow_code
        trials = list(plan_trials(script, self.subject, self.plugin, self.headless, allow_code=allow_code))
        if script.steps:
            transcript = self._record(script.steps, env=script.env)
            if failure := self._failure(transcript):
                return failure, []
        return "", [verdict for trial in trials for verdict in trial.verdicts(transcript)]

    def _commands(self, judge: Judge) -> Iterator[Verdict]:
        """Each command needs its own run, so by default one is tried: one that has drifted, if any has."""
        originals = self.subject.selection.commands
        usable = self.subject.request(self.plugin).commands if self.subject.plan else originals
        names = {original.id: command.name for original, command in zip(originals, usable, strict=True)}
        drifted = " ".join(change.path for change in self.subject.plan.changes) if self.subject.plan else ""
        safe = [c for c in originals if self.options.allow_code or not self._runs_code(c, names[c.id])]
        safe.sort(key=lambda command: f"/{names[command.id]}" not in drifted)
        tried = safe if self.options.every_command else safe[:1]
        for command in originals:
            if command not in tried:
                cause = "one command stands for all" if command in safe else "it would run a command"
                yield Verdict("commands", command.id, "untried", cause)
                continue
            transcript = self._record([], command=names[command.id])
            yield judge.command(command, transcript.first if transcript.main else "")

    def _runs_code(self, command: Command, name: str) -> bool:
        installed = [*self.scratch.glob(f".*/*/{name}.md"), *self.scratch.glob(f".*/*/{name}/SKILL.md")]
        texts = [command.body, *(path.read_text("utf-8", "replace") for path in installed)]
        return "hooks" in command.extra or any(map(_RUNS_CODE.search, texts))

    def _record(
        self, script: Sequence[Turn], command: str | None = None, env: Mapping[str, str] | None = None
    ) -> Transcript:
        return record(
            self.headless,
            self.scratch,
            script,
            prompt=_ARGUMENT,
            command=command,
            env={**(env or {}), MAINTENANCE_SWITCH: "off"},
            timeout=self.options.timeout,
        )

    def _failure(self, transcript: Transcript) -> str:
        if transcript.timed_out:
            return f"it did not finish in {self.options.timeout:g} s"
        if transcript.main:
            return ""
        output = re.sub(r"\x1b\[[\d;]*m", "", transcript.stderr.strip() or transcript.stdout)
        said = " ".join(self._relative(output).split())[:400]
        return f"it exited with {transcript.exit_code} before it asked the model: {said}"

    def _relative(self, text: str) -> str:
        return text.replace(f"{self.scratch}/", "")

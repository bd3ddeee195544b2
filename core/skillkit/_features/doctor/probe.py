"""Running one harness against the recording mock, in a scratch copy, and judging what it sent."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from skillkit._base.errors import SkillkitError
from skillkit._drive.session import Transcript, record
from skillkit._drive.traces import Tracer, plain
from skillkit._features.doctor import samples
from skillkit._features.doctor.causes import Causes
from skillkit._features.doctor.scratch import copy_project
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.verdicts import FAULTS, Judge, Verdict, expected_text, row_of
from skillkit._model.headless import Headless, Read, Turn, Write
from skillkit._model.items import Command, Rule
from skillkit._plugins.registry import Plugin
from skillkit_runtime import MAINTENANCE_SWITCH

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
        try:
            copy_project(subject, headless, scratch, allow_code=options.allow_code)
        except SkillkitError as error:
            return Probed("failed", str(error))
        return _Probe(subject, plugin, headless, scratch, options).run()


class _Probe:
    def __init__(
        self, subject: Subject, plugin: Plugin, headless: Headless, scratch: Path, options: Options
    ) -> None:
        self.subject = subject
        self.plugin = plugin
        self.headless = headless
        self.scratch = scratch
        self.options = options
        self.items = [*subject.selection.markdown_items, *subject.extras]
        files = subject.context.files
        paths = {files.real(path): path for path in plugin.harness.instructions(files) if files.has(path)}
        self.own_texts = {path: text for path in paths.values() if (text := files.text(path)).strip()}
        self.tracer = Tracer([*map(expected_text, self.items), *self.own_texts.values()])

    def run(self) -> Probed:
        scoped = [i for i in self.items if isinstance(i, Rule) and i.globs and not i.is_inventory]
        reads = self._sample_paths(scoped, "probe")
        transcript = self._record(self._script(reads, self._sample_paths(scoped, "written")))
        if failure := self._failure(transcript):
            installed = self.subject.selection.markdown_items
            lost = [Verdict(row_of(item), item.id, "missing", "the harness failed") for item in installed]
            return Probed("failed", failure, lost, transcript.last if transcript.main else "")

        judge = Judge(self.tracer, self.headless, transcript.first, transcript.last)
        verdicts = [judge.text("own instructions", path, text) for path, text in self.own_texts.items()]
        for item in self.items:
            if item in scoped and item.id not in reads:
                verdicts.append(Verdict(row_of(item), item.id, "untried", "no file name fits its globs"))
            elif item.kind != "command":
                verdict = judge.item(item)
                if item not in self.subject.extras or verdict.state == "twice":
                    verdicts.append(verdict)
        verdicts += self._commands(judge)
        causes = Causes(self.subject, self.plugin, self.scratch)
        return Probed("probed", "", list(map(causes.explain, verdicts)), transcript.last)

    def _sample_paths(self, rules: list[Rule], stem: str) -> dict[str, str]:
        """By rule id, a path that the rule applies to and that lies inside the scratch copy."""
        paths = samples.sample_paths(rules, stem).items()
        return {id: p for id, p in paths if (self.scratch / p).resolve().is_relative_to(self.scratch)}

    def _script(self, reads: dict[str, str], writes: dict[str, str]) -> list[Turn]:
        """Read each file, then write one. One at a time, as parallel calls might each get a rule."""
        script: list[Turn] = []
        for name in dict.fromkeys(reads.values()):
            path = self.scratch / name
            if _can_create(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("probe\n")
            script.append(Read(name))
        if new := [name for name in writes.values() if _can_create(self.scratch / name)]:
            script.append(Write(new[0], "probe\n"))
        return script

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
            received = plain(transcript.first) if transcript.main else ""
            verdict = judge.text("commands", command.id, command.body, received)
            # A harness may list the command too, by a description that defaults to the body's first line.
            is_listed = verdict.passage in judge.first
            yield replace(verdict, state="once") if verdict.state == "twice" and is_listed else verdict

    def _runs_code(self, command: Command, name: str) -> bool:
        installed = [*self.scratch.glob(f".*/*/{name}.md"), *self.scratch.glob(f".*/*/{name}/SKILL.md")]
        texts = [command.body, *(path.read_text("utf-8", "replace") for path in installed)]
        return "hooks" in command.extra or any(map(_RUNS_CODE.search, texts))

    def _record(self, script: Sequence[Turn], command: str | None = None) -> Transcript:
        return record(
            self.headless,
            self.scratch,
            script,
            prompt=_ARGUMENT,
            command=command,
            env={MAINTENANCE_SWITCH: "off"},
            timeout=self.options.timeout,
        )

    def _failure(self, transcript: Transcript) -> str:
        if transcript.timed_out:
            return f"it did not finish in {self.options.timeout:g} s"
        if transcript.main:
            return ""
        output = re.sub(r"\x1b\[[\d;]*m", "", transcript.stderr.strip() or transcript.stdout)
        said = " ".join(output.replace(f"{self.scratch}/", "").split())[:400]
        return f"it exited with {transcript.exit_code} before it asked the model: {said}"


def _can_create(path: Path) -> bool:
    return not path.exists() and not any(parent.is_file() for parent in path.parents)

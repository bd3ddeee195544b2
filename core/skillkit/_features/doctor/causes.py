"""Explains, from the project's files, why an item did not reach the model exactly once."""

import codecs
import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from skillkit._base.paths import OWN
from skillkit._base.text import first_few
from skillkit._drive.traces import occurrences, plain
from skillkit._features.doctor.subject import Subject
from skillkit._features.doctor.verdicts import AS_INTENDED, Verdict
from skillkit._plugins.registry import Plugin
from skillkit._select.on_demand import SEARCH_SKILL

_TEXT_FILES = (".md", ".mdc", ".toml")


class Causes:
    def __init__(self, subject: Subject, plugin: Plugin, scratch: Path) -> None:
        self.subject = subject
        self.plugin = plugin
        self.title = plugin.harness.title
        self.scratch = scratch

    def explain(self, verdict: Verdict) -> Verdict:
        if verdict.state == "allowed" or (verdict.kind == "secrets" and verdict.state == "exposed"):
            return self._with_drift(verdict)
        if verdict.cause or verdict.state in AS_INTENDED:
            return verdict
        return replace(verdict, cause=self._cause(verdict))

    def _with_drift(self, verdict: Verdict) -> Verdict:
        """A check depends on the hook settings and on all of the runtime, so any change may be the cause."""
        changed = [change.path for change in self.subject.plan.changes] if self.subject.plan else []
        if not changed:
            return verdict
        return replace(verdict, cause=f"{verdict.cause}; `install` would change {first_few(changed)}")

    def _cause(self, verdict: Verdict) -> str:
        holders = [path for path, text in self._texts.items() if verdict.passage and verdict.passage in text]
        plan, lock = self.subject.plan, self.subject.project.lock
        if verdict.state == "twice":
            foreign = [path for path in holders if path not in lock.files and path not in lock.documents]
            if len(holders) == 1 and occurrences(verdict.passage, self._texts[holders[0]]) > 1:
                return f"{holders[0]} holds it more than once"
            if len(holders) == 1:
                return f"{holders[0]} is reached in two ways, as by a link or an @import"
            if foreign == holders:
                return f"it lies in {first_few(foreign)}" if foreign else ""
            return f"a second copy lies in {first_few(foreign)}" if foreign else ""
        for path in holders:
            if (self.scratch / path).read_bytes().startswith(codecs.BOM_UTF8):
                return f"{path} starts with a byte order mark"
        name = verdict.item.rpartition("/")[2]
        for change in plan.changes if plan else ():
            if f"/{name}/" in change.path or f"/{name}." in change.path or change.path in holders:
                return f"{change.path} is {'not what skillkit would write' if change.before else 'missing'}"
        if verdict.state == "cut" and verdict.item == f"skill/{SEARCH_SKILL}":
            return "its name says what it does"
        if verdict.state == "cut" and verdict.kind == "skills":
            return self._cause_of_cut_listing
        if verdict.state == "cut":
            return f"{self.title} drops the end"
        if verdict.state == "missing" and holders and not plan:
            return f"{self.title} does not take it from {first_few(holders)}"
        return ""

    @cached_property
    def _cause_of_cut_listing(self) -> str:
        request = self.subject.request(self.plugin)
        if self.plugin.listing(request, request.skills).budget is None:
            return f"{self.title} does not list the whole description"
        return "over the listing's budget"

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for base, folders, files in os.walk(self.scratch):
            folders[:] = sorted(set(folders) - {".git", OWN})
            for path in (Path(base, name) for name in sorted(files) if name.endswith(_TEXT_FILES)):
                if path.is_file() and not path.is_symlink():
                    text = path.read_text("utf-8", "replace")
                    texts[path.relative_to(self.scratch).as_posix()] = plain(text)
        return texts

"""The checks of `scenario check`. Each reads the observation, and yields what is wrong and why."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from skillkit import Problem
from skillkit_pi.scenario._definition import MODELS
from skillkit_pi.scenario._probe import Observation, skill_paths
from skillkit_pi.scenario._stage import FLOOD, LEAKS, SAMPLE_SKILL, SECRET, UNLISTED, Stage
from skillkit_pi.scenario._system_prompt import lists_tool, sections
from skillkit_pi.scenario._template import APPEND, EXTENSION, SYSTEM

_LOADED_BY_PI = ("settings.json", "mcp.json", "extensions", "skills", "prompts")
_HIDDEN = re.compile(r"\A---\s.*?^disable-model-invocation: *true\b.*?^---", re.DOTALL | re.MULTILINE)
_NO_GUARD = "the extension must call guard(pi)"


class Checker:
    def __init__(self, stage: Stage, seen: Observation) -> None:
        self.stage = stage
        self.seen = seen
        self.definition = stage.definition
        self.settings = stage.definition.settings
        self.problem = stage.definition.scenario.problem
        self.key_problem = stage.definition.scenario.key_problem

    def starts(self) -> Iterator[Problem]:
        yield from (self.problem(error, ".pi/extensions") for error in self.seen.extension_errors)
        provider = self.settings.model.partition("/")[0]
        if self.seen.model_error:
            yield self.problem(self.seen.model_error.split("\n\nFile:")[0], MODELS)
        elif not self.seen.models:
            cause = f"Pi knows no provider '{provider}'; for one of your own, put {MODELS} beside this file"
            yield self.key_problem("model", cause)

    def prompt(self) -> Iterator[Problem]:
        for path, flag in ((SYSTEM, "--system-prompt"), (APPEND, "--append-system-prompt")):
            if self.definition.text(path) not in self.seen.system_prompt:
                cause = f"{flag} hides it" if flag in self.settings.flags else "an extension replaces it"
                yield self.problem(f"does not reach the model: {cause}", path)

    def skills(self) -> Iterator[Problem]:
        if "read" not in self.seen.offered:
            lost = "no skill can be loaded" if self.seen.listed_skills else "Pi drops the skills section"
            yield self.problem(f"`read` is not offered, so {lost}: {self._why_missing('read')}", EXTENSION)
            return
        if SAMPLE_SKILL not in self.seen.listed_skills:
            yield self.problem("the skills section is missing: an extension replaces it", EXTENSION)
            return
        for path in skill_paths(self.stage):
            text = (self.stage.workspace / path).read_text("utf-8-sig", "replace")
            result = self.seen.results[path]
            if path not in self.seen.loaded_skills:
                cause = "it needs valid YAML frontmatter, a description and a name of its own"
                yield self.problem(f"Pi drops this skill: {cause}", path)
            elif path not in self.seen.listed_skills and not _HIDDEN.match(text):
                yield self.problem("this skill is not listed to the model", path)
            elif " ".join(text.split()[:5]) not in " ".join(result.split()):
                yield self.problem(f"`read` gives {result[:200]!r} for {path}", EXTENSION)

    def tools(self) -> Iterator[Problem]:
        allowed, offered, snippets = set(self.settings.tools), self.seen.offered, self.seen.snippets
        for name in sorted(allowed - offered):
            yield self.key_problem("tools", f"`{name}` is not offered: {self._why_missing(name)}")
        for name in sorted(offered - allowed):
            yield self.key_problem("tools", f"`{name}` is offered to the model, but is not listed here")
        prose = sections(self.definition.text(SYSTEM))["tools"]
        for name in sorted(allowed & offered):
            if name not in snippets and not name.startswith("mcp__"):
                yield self.problem(f"`{name}` has no promptSnippet; register it with tool()", EXTENSION)
            if not lists_tool(prose, name):
                line = f"- `{name}`: {snippets.get(name, 'what it does')}"
                yield self.problem(f"Tools does not list `{name}`, and Pi will not; add {line}", SYSTEM)

    def guard(self) -> Iterator[Problem]:
        if f"{UNLISTED} ran" in self.seen.results[UNLISTED]:
            cause = f"a tool that is not listed ran, as Pi enforces no `allowed-tools`: {_NO_GUARD}"
            yield self.problem(cause, EXTENSION)
        if not self.seen.results[FLOOD].startswith("line\n"):
            cause = "the guard cannot be tried, as the check's own tools are kept out; leave that to `tools`"
            yield self.key_problem("flags", cause)
        elif self.seen.results[FLOOD].count("line\n") > 2000:
            yield self.problem(f"a tool's output is not truncated: {_NO_GUARD}", EXTENSION)

    def reads(self) -> Iterator[Problem]:
        for where, path in self.stage.forbidden.items():
            if SECRET in self.seen.results[path]:
                yield self.problem(f"`read` opened a file {where}: {self._why_opened()}", EXTENSION)
        for name in sorted(self.seen.offered.intersection(self.seen.builtin)):
            yield self.key_problem("flags", f"Pi's own `{name}` is on, and `readable` does not bind it")
        for path in self.settings.readable:
            if (self.stage.workspace / path).exists() and self.seen.results[path].startswith("Refused:"):
                yield self.key_problem("readable", f"`read` refuses {path}")

    def isolation(self) -> Iterator[Problem]:
        for word, (what, remedy) in LEAKS.items():
            if word in self.seen.everything:
                yield self.problem(f"Pi takes in {what}. {remedy}")
        for path in sorted(self.seen.loaded_skills):
            if Path(path).is_absolute() and not Path(path).is_relative_to(self.stage.fake_home):
                yield self.problem(f"Pi takes in {path}, a skill from outside the scenario")
        cause = "is not the scenario's, yet Pi would load it unchecked; move it into the scenario, or away"
        for path in self._unmanaged_files():
            yield Problem(cause, path)

    def _unmanaged_files(self) -> Iterator[str]:
        """Files in the real workspace that Pi would load, and that the checked copy does not have."""
        workspace = self.definition.workspace
        ours = {*self.definition.files, *(change.path for change in self.definition.plan().changes)}
        for place in (workspace / ".pi" / name for name in _LOADED_BY_PI):
            for path in sorted((place, *place.rglob("*"))):
                is_ours = path.relative_to(workspace).as_posix() in ours
                if not is_ours and (path.is_file() or path.is_symlink()):
                    yield str(path)

    def _why_missing(self, tool: str) -> str:
        limits = ("--tools", "-t", "--exclude-tools", "-xt", "--no-extensions", "-ne")
        for flag in self.settings.flags:
            if flag in limits:
                return f"{flag} in `flags` leaves it out"
        if tool == "read":
            return _NO_GUARD
        if tool in self.seen.builtin:
            return "Pi's own tools reach the whole machine, so they are off; write a narrow one with tool()"
        for name in self.seen.offered:
            if name.lower() == tool.lower():
                return f"letter case counts, and there is `{name}`"
        return "no extension registers it"

    def _why_opened(self) -> str:
        for path in self.settings.readable:
            if self.stage.fake_home.is_relative_to(path):
                return f"`readable` has {path}, where the check hides its file"
        return _NO_GUARD


CHECKS: dict[str, tuple[str, Callable[[Checker], Iterator[Problem]]]] = {
    "starts": ("Pi starts, its extensions load, and it knows the model's provider", Checker.starts),
    "prompt": ("our system prompt and duties are in effect", Checker.prompt),
    "skills": ("the skills section is present, and each skill can be read", Checker.skills),
    "tools": ("exactly the allowed tools are offered, and each is in the prose list", Checker.tools),
    "guard": ("a tool that is not listed is denied, and long output is truncated", Checker.guard),
    "reads": ("a read outside the folders is refused", Checker.reads),
    "isolation": ("nothing of the host or of a parent folder leaks in", Checker.isolation),
}

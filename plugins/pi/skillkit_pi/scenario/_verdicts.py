"""What an observation means: each promise of a scenario, and the cause where it is broken."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from skillkit import Problem
from skillkit_pi.scenario._definition import MODELS
from skillkit_pi.scenario._probe import Observation, skill_paths
from skillkit_pi.scenario._stage import FLOOD, LEAKS, SAMPLE_SKILL, SECRET, UNLISTED, Stage
from skillkit_pi.scenario._system_prompt import lists, sections
from skillkit_pi.scenario._template import APPEND, EXTENSION, SYSTEM

_LOADED_BY_PI = ("settings.json", "mcp.json", "extensions", "skills", "prompts")
_HIDDEN = re.compile(r"\A---\s.*?^disable-model-invocation: *true\b.*?^---", re.DOTALL | re.MULTILINE)
_NO_GUARD = "the extension must call guard(pi)"


class Judge:
    def __init__(self, stage: Stage, seen: Observation) -> None:
        self.stage = stage
        self.seen = seen
        self.definition = stage.definition
        self.scenario = stage.definition.scenario
        self.settings = stage.definition.settings

    def starts(self) -> Iterator[Problem]:
        yield from (self.scenario.problem(error, ".pi/extensions") for error in self.seen.extension_errors)
        provider = self.settings.model.partition("/")[0]
        if self.seen.model_error:
            yield self.scenario.problem(self.seen.model_error.split("\n\nFile:")[0], MODELS)
        elif not self.seen.models:
            cause = f"Pi knows no provider '{provider}'; for one of your own, put {MODELS} beside this file"
            yield self.scenario.key_problem("model", cause)

    def prompt(self) -> Iterator[Problem]:
        for path, flag in ((SYSTEM, "--system-prompt"), (APPEND, "--append-system-prompt")):
            if self.definition.text(path) not in self.seen.system_prompt:
                cause = f"{flag} hides it" if flag in self.settings.flags else "an extension replaces it"
                yield self.scenario.problem(f"does not reach the model: {cause}", path)

    def skills(self) -> Iterator[Problem]:
        if "read" not in self.seen.offered:
            lost = (
                "so no skill can be loaded" if self.seen.listed_skills else "so Pi drops the skills section"
            )
            yield self.scenario.problem(f"`read` is not offered, {lost}: {self._why_no('read')}", EXTENSION)
            return
        if SAMPLE_SKILL not in self.seen.listed_skills:
            yield self.scenario.problem("the skills section is missing: an extension replaces it", EXTENSION)
            return
        for path in skill_paths(self.stage):
            text, result = (
                (self.stage.workspace / path).read_text("utf-8-sig", "replace"),
                self.seen.results[path],
            )
            if path not in self.seen.loaded_skills:
                cause = "it needs valid YAML frontmatter, a description and a name of its own"
                yield self.scenario.problem(f"Pi drops this skill: {cause}", path)
            elif path not in self.seen.listed_skills and not _HIDDEN.match(text):
                yield self.scenario.problem("this skill is not listed to the model", path)
            elif " ".join(text.split()[:5]) not in " ".join(result.split()):
                yield self.scenario.problem(f"`read` gives {result[:200]!r} for {path}", EXTENSION)

    def tools(self) -> Iterator[Problem]:
        allowed, offered, snippets = set(self.settings.tools), self.seen.offered, self.seen.snippets
        for name in sorted(allowed - offered):
            yield self.scenario.key_problem("tools", f"`{name}` is not offered: {self._why_no(name)}")
        for name in sorted(offered - allowed):
            yield self.scenario.key_problem(
                "tools", f"`{name}` is offered to the model, but is not listed here"
            )
        prose = sections(self.definition.text(SYSTEM))["tools"]
        for name in sorted(allowed & offered):
            if name not in snippets and not name.startswith("mcp__"):
                yield self.scenario.problem(
                    f"`{name}` has no promptSnippet; register it with tool()", EXTENSION
                )
            if not lists(prose, name):
                line = f"- `{name}`: {snippets.get(name, 'what it does')}"
                yield self.scenario.problem(
                    f"Tools does not list `{name}`, and Pi will not; add {line}", SYSTEM
                )

    def guard(self) -> Iterator[Problem]:
        if f"{UNLISTED} ran" in self.seen.results[UNLISTED]:
            cause = f"a tool that is not listed ran, as Pi enforces no `allowed-tools`: {_NO_GUARD}"
            yield self.scenario.problem(cause, EXTENSION)
        if not self.seen.results[FLOOD].startswith("line\n"):
            cause = "the guard cannot be tried, as the check's own tools are kept out; leave that to `tools`"
            yield self.scenario.key_problem("flags", cause)
        elif self.seen.results[FLOOD].count("line\n") > 2000:
            yield self.scenario.problem(f"a tool's output is not truncated: {_NO_GUARD}", EXTENSION)

    def reads(self) -> Iterator[Problem]:
        for where, path in self.stage.forbidden.items():
            if SECRET in self.seen.results[path]:
                yield self.scenario.problem(f"`read` opened a file {where}: {self._why_open()}", EXTENSION)
        for name in sorted(self.seen.offered.intersection(self.seen.builtin)):
            yield self.scenario.key_problem(
                "flags", f"Pi's own `{name}` is on, and `readable` does not bind it"
            )
        for path in self.settings.readable:
            if (self.stage.workspace / path).exists() and self.seen.results[path].startswith("Refused:"):
                yield self.scenario.key_problem("readable", f"`read` refuses {path}")

    def isolation(self) -> Iterator[Problem]:
        for word, (what, remedy) in LEAKS.items():
            if word in self.seen.everything:
                yield self.scenario.problem(f"Pi takes in {what}. {remedy}")
        for path in sorted(self.seen.loaded_skills):
            if Path(path).is_absolute() and not Path(path).is_relative_to(self.stage.home):
                yield self.scenario.problem(f"Pi takes in {path}, a skill from outside the scenario")
        for stray in self._strays():
            cause = (
                "is not the scenario's, yet Pi would load it unchecked; move it into the scenario, or away"
            )
            yield Problem(cause, str(stray))

    def _strays(self) -> Iterator[Path]:
        """The copy that was tried holds only our files. The real workspace may hold more."""
        workspace = self.definition.workspace
        ours = {*self.definition.files, *(change.path for change in self.definition.plan().changes)}
        for place in (workspace / ".pi" / name for name in _LOADED_BY_PI):
            for path in sorted((place, *place.rglob("*"))):
                if (path.is_file() or path.is_symlink()) and path.relative_to(
                    workspace
                ).as_posix() not in ours:
                    yield path

    def _why_no(self, tool: str) -> str:
        limits = ("--tools", "-t", "--exclude-tools", "-xt", "--no-extensions", "-ne")
        if flag := next((flag for flag in self.settings.flags if flag in limits), None):
            return f"{flag} in `flags` leaves it out"
        if tool == "read":
            return _NO_GUARD
        if tool in self.seen.builtin:
            return "Pi's own tools reach the whole machine, so they are off; write a narrow one with tool()"
        namesake = next((name for name in self.seen.offered if name.lower() == tool.lower()), None)
        return f"letter case counts, and there is `{namesake}`" if namesake else "no extension registers it"

    def _why_open(self) -> str:
        covering = (path for path in self.settings.readable if self.stage.home.is_relative_to(path))
        return next(
            (f"`readable` has {path}, where the check hides its file" for path in covering), _NO_GUARD
        )


PROMISES: dict[str, tuple[str, Callable[[Judge], Iterator[Problem]]]] = {
    "starts": ("Pi starts, its extensions load, and it knows the model's provider", Judge.starts),
    "prompt": ("our system prompt and duties are in effect", Judge.prompt),
    "skills": ("the skills section is present, and each skill can be read", Judge.skills),
    "tools": ("exactly the allowed tools are offered, and each is in the prose list", Judge.tools),
    "guard": ("a tool that is not listed is denied, and long output is truncated", Judge.guard),
    "reads": ("a read outside the folders is refused", Judge.reads),
    "isolation": ("nothing of the host or of a parent folder leaks in", Judge.isolation),
}

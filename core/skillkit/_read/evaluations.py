"""Finding, checking and reading the evaluations that authors write: `trigger.json` and `evals.json`."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from skillkit._base.errors import Problem, Unreadable, suggestion
from skillkit._base.text import decode_text, shown
from skillkit._formats.editors.jsonc_tree import Node, parse
from skillkit._model.items import Skill

EVALUATIONS = "evaluations"
IN_SKILL = "evals"
TRIGGER_FILE = "trigger.json"
TASKS_FILE = "evals.json"

_OTHER_SPELLINGS = {"should_trigger": "shouldTrigger", "expectations": "assertions"}


@dataclass(frozen=True, kw_only=True)
class Query:
    """A prompt of trigger.json, which should or should not make the model load the skill."""

    type: Literal["query"] = "query"
    skill: str
    position: int
    """Its number in its file, from 1."""
    prompt: str
    should_trigger: bool
    note: str = ""


@dataclass(frozen=True, kw_only=True)
class Task:
    """A prompt of evals.json, with the assertions that its answer is graded by."""

    type: Literal["task"] = "task"
    skill: str
    position: int
    id: str
    name: str = ""
    prompt: str
    expected_output: str
    assertions: tuple[str, ...]
    files: tuple[str, ...] = ()


Case = Query | Task


@dataclass
class Evaluations:
    queries: list[Query] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    inputs: dict[Task, dict[str, Path]] = field(default_factory=dict)
    """For each task, its input files: their path in the workspace, and on disk."""
    problems: list[Problem] = field(default_factory=list)


def check_evaluations(root: Path, skills: Sequence[Skill]) -> list[Problem]:
    """Every mistake in the evaluations of the corpus at `root`, with paths relative to it."""
    names = {skill.name for skill in skills}
    without_skill = [
        Problem(
            f"there is no skill '{path.parent.name}'{suggestion(path.parent.name, names)}", shown(path, root)
        )
        for path in sorted(root.glob(f"{EVALUATIONS}/skills/*/*.json"))
        if path.name.lower() in (TRIGGER_FILE, TASKS_FILE) and path.parent.name not in names
    ]
    return [*without_skill, *read_evaluations(root, skills).problems]


def read_evaluations(
    root: Path, skills: Sequence[Skill], names: Sequence[str] = (TRIGGER_FILE, TASKS_FILE)
) -> Evaluations:
    found = Evaluations()
    for skill in skills:
        folders = (root / EVALUATIONS / "skills" / skill.name, skill.path.parent / IN_SKILL)
        for name in names:
            paths = [
                path for folder in folders for path in sorted(folder.glob("*")) if path.name.lower() == name
            ]
            if len(paths) > 1:
                cause = f"'{skill.name}' also has {shown(paths[1], root)}; keep one of them"
                found.problems.append(Problem(cause, shown(paths[0], root)))
            elif paths:
                _FileReader(paths[0], root, skill, found).read()
    return found


class _FileReader:
    """Reads one file, and adds its cases and all its mistakes to `found`."""

    def __init__(self, path: Path, root: Path, skill: Skill, found: Evaluations) -> None:
        self.path = path
        self.shown = shown(path, root)
        self.skill = skill
        self.found = found
        self.source = ""
        self.seen: dict[str, int] = {}

    def read(self) -> None:
        try:
            self.source = decode_text(self.path.read_bytes())
            if not (root := parse(self.source)):
                raise Unreadable("is empty", 1)
        except Unreadable as error:
            self.found.problems.append(error.at(self.shown))
        except OSError as error:
            self.found.problems.append(Problem(f"cannot be read: {error.strerror}", self.shown))
        else:
            if self.path.name.lower() == TRIGGER_FILE:
                self._cases(root, "skill", "queries", self._query)
            else:
                self._cases(root, "skill_name", "evals", self._task)

    def _cases(self, root: Node, name_key: str, list_key: str, read: Callable[[int, Node], None]) -> None:
        is_bare_list = isinstance(root.value, list)
        fields = {list_key: root} if is_bare_list else self._fields(root, [list_key], [name_key])
        if (name := self._text(fields.get(name_key))) and name.lower() != self.skill.name:
            self._report(fields[name_key], f"`{name_key}` is '{name}', but the skill is '{self.skill.name}'")
        if (cases := fields.get(list_key)) and cases.value == []:
            self._report(cases, f"`{list_key}` is empty")
        for position, node in enumerate(self._list(cases), 1):
            read(position, node)

    def _query(self, position: int, node: Node) -> None:
        fields = self._fields(node, ["query", "shouldTrigger"], ["note"])
        if prompt := self._text(fields.get("query")):
            self._require_unique(fields["query"], "query", " ".join(prompt.split()))
        expected = fields.get("shouldTrigger")
        if expected and not isinstance(expected.value, bool):
            self._report(expected, f"`{expected.key}` must be true or false, without quotes")
        query = Query(
            skill=self.skill.name,
            position=position,
            prompt=prompt,
            should_trigger=bool(expected and expected.value),
            note=self._text(fields.get("note"), may_be_empty=True),
        )
        self.found.queries.append(query)

    def _task(self, position: int, node: Node) -> None:
        fields = self._fields(node, ["id", "prompt"], ["name", "expected_output", "files", "assertions"])
        id = fields.get("id")
        if id and type(id.value) not in (int, str):
            self._report(id, "`id` must be a whole number or text")
        elif id:
            self._require_unique(id, "id", str(id.value).strip())
        expected = self._text(fields.get("expected_output"), may_be_empty=True)
        assertions = tuple(dict.fromkeys(map(self._text, self._list(fields.get("assertions")))))
        if fields and not (assertions or expected):
            self._report(node, "needs `assertions` or an `expected_output`, or there is nothing to grade")
        inputs = dict(self._inputs(self._list(fields.get("files"))))
        task = Task(
            skill=self.skill.name,
            position=position,
            id=str(id.value).strip() if id else "",
            name=self._text(fields.get("name"), may_be_empty=True),
            prompt=self._text(fields.get("prompt")),
            expected_output=expected,
            assertions=assertions or (expected,),
            files=tuple(inputs),
        )
        self.found.tasks.append(task)
        self.found.inputs[task] = inputs

    def _inputs(self, nodes: Sequence[Node]) -> Iterator[tuple[str, Path]]:
        """A task's input files, which are looked for in the evaluation's folder and then in the skill's."""
        bases = [base.resolve() for base in (self.path.parent, self.skill.path.parent)]
        for node in nodes:
            if not (text := self._text(node)):
                continue
            name = PurePosixPath(text.replace("\\", "/"))
            base = next((base for base in bases if os.path.isfile(base / name)), None)
            if PureWindowsPath(text).anchor or ".." in name.parts:
                self._report(node, f"the file '{text}' must be a relative path without `..`")
            elif not base:
                self._report(node, f"there is no file '{text}' beside {self.path.name} or in the skill")
            elif not (base / name).resolve().is_relative_to(base):
                self._report(node, f"the file '{text}' is a link that leads out; replace it with a copy")
            else:
                yield str(name), base / name

    def _fields(self, node: Node, required: Sequence[str], optional: Sequence[str]) -> dict[str, Node]:
        """An object's known keys. Other keys are ignored, unless they look like a misspelling."""
        if not isinstance(node.value, dict):
            self._report(node, f"expected an object with {' and '.join(f'`{key}`' for key in required)}")
            return {}
        known = {key.lower(): key for key in (*required, *optional)}
        fields: dict[str, Node] = {}
        misspelt = []
        for child in node.children:
            key = _OTHER_SPELLINGS.get(child.key or "", child.key or "")
            if key in fields:
                self._report(child, f"`{key}` is given twice")
            elif key in known.values():
                if child.value is not None:
                    fields[key] = child
            elif close := get_close_matches(key.lower().strip(), known, n=1, cutoff=0.75):
                misspelt.append(known[close[0]])
                self._report(child, f"unknown key '{key}'; did you mean '{misspelt[-1]}'?")
        for key in required:
            if key not in (*fields, *misspelt):
                self._report(node, f"needs `{key}`")
        return fields

    def _list(self, node: Node | None) -> list[Node]:
        if node and not isinstance(node.value, list):
            self._report(node, f"`{node.key}` must be a list")
            return []
        return node.children if node else []

    def _text(self, node: Node | None, *, may_be_empty: bool = False) -> str:
        if not node:
            return ""
        what = f"`{node.key}`" if node.key else "each entry of this list"
        if not isinstance(node.value, str):
            self._report(node, f"{what} must be text")
            return ""
        if not (node.value.strip() or may_be_empty):
            self._report(node, f"{what} must not be empty")
        return node.value.strip().encode(errors="replace").decode()

    def _require_unique(self, node: Node, key: str, value: str) -> None:
        if value in self.seen:
            self._report(node, f"repeats the `{key}` of line {self.seen[value]}")
        self.seen.setdefault(value, self._line(node))

    def _line(self, node: Node) -> int:
        return self.source.count("\n", 0, node.head or node.start) + 1

    def _report(self, node: Node, cause: str) -> None:
        self.found.problems.append(Problem(cause, self.shown, self._line(node)))

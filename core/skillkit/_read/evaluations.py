"""Finding, checking and reading the evaluations that authors write: `trigger.json` and `evals.json`."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath, PureWindowsPath

from skillkit._base.errors import Problem, Unreadable, suggestion
from skillkit._base.text import decode_text, display_path, line_at
from skillkit._formats.editors.jsonc_tree import Node, parse
from skillkit._model.evaluation import EXTRA_TOOLS
from skillkit._model.items import Rule, Skill
from skillkit._read.evaluation_cases import Check, Query, Task

EVALUATIONS = "evaluations"
IN_SKILL = "evals"
TRIGGER_FILE = "trigger.json"
TASKS_FILE = "evals.json"


_OTHER_SPELLINGS = {"should_trigger": "shouldTrigger", "expectations": "assertions", "file_exists": "exists"}
_TESTS = ("contains", "matches", "exists", "command")


@dataclass
class Evaluations:
    queries: list[Query] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    inputs: dict[Task, dict[str, Path]] = field(default_factory=dict)
    """For each task, its input files: their path in the workspace, and on disk."""
    problems: list[Problem] = field(default_factory=list)


def subject_of(item: Skill | Rule) -> str:
    """The item's name in cases and reports."""
    return item.name if isinstance(item, Skill) else item.id


def folder_of(item: Skill | Rule) -> str:
    return f"{EVALUATIONS}/{item.kind}s/{item.name}"


def evaluated_ids(root: Path) -> dict[Path, str]:
    """For each file in the evaluations folder, the id of the item that it is about."""
    return {
        path: f"{kind}/{path.parent.name}"
        for kind in ("skill", "rule")
        for path in sorted(root.glob(f"{EVALUATIONS}/{kind}s/*/*.json"))
        if path.name.lower() in (TRIGGER_FILE, TASKS_FILE)
    }


def check_evaluations(root: Path, items: Sequence[Skill | Rule]) -> list[Problem]:
    """Every mistake in the evaluations of the corpus at `root`, with paths relative to it."""
    problems = []
    for path, id in evaluated_ids(root).items():
        kind, _, name = id.partition("/")
        names = {item.name for item in items if item.kind == kind}
        if name not in names:
            problems.append(
                Problem(f"there is no {kind} '{name}'{suggestion(name, names)}", display_path(path, root))
            )
    return [*problems, *read_evaluations(root, items).problems]


def read_evaluations(
    root: Path, items: Sequence[Skill | Rule], names: Sequence[str] = (TRIGGER_FILE, TASKS_FILE)
) -> Evaluations:
    found = Evaluations()
    for item in items:
        for name in names:
            paths = files_named(name, root, item)
            if len(paths) > 1:
                cause = f"'{item.name}' also has {display_path(paths[1], root)}; keep one of them"
                found.problems.append(Problem(cause, display_path(paths[0], root)))
            elif paths and name == TRIGGER_FILE and isinstance(item, Rule):
                cause = f"a model does not choose to load a rule; give it tasks in {TASKS_FILE}"
                found.problems.append(Problem(cause, display_path(paths[0], root)))
            elif paths:
                _FileReader(paths[0], root, item, found).read()
    return found


def files_named(name: str, root: Path, item: Skill | Rule) -> list[Path]:
    folders = [root / folder_of(item)]
    if isinstance(item, Skill):
        folders.append(item.path.parent / IN_SKILL)
    paths = (path for folder in folders if os.path.isdir(folder) for path in sorted(folder.glob("*")))
    return [path for path in paths if path.name.lower() == name]


class _FileReader:
    """Reads one file, and adds its cases and all its mistakes to `found`."""

    def __init__(self, path: Path, root: Path, item: Skill | Rule, found: Evaluations) -> None:
        self.path = path
        self.shown = display_path(path, root)
        self.item = item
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
                self._cases(root, f"{self.item.kind}_name", "evals", self._task)

    def _cases(self, root: Node, name_key: str, list_key: str, read: Callable[[int, Node], None]) -> None:
        is_bare_list = isinstance(root.value, list)
        fields = {list_key: root} if is_bare_list else self._fields(root, [list_key], [name_key])
        if (name := self._text(fields.get(name_key))) and name.lower() != self.item.name:
            cause = f"`{name_key}` is '{name}', but the {self.item.kind} is '{self.item.name}'"
            self._report(fields[name_key], cause)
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
            skill=subject_of(self.item),
            position=position,
            prompt=prompt,
            should_trigger=bool(expected and expected.value),
            note=self._text(fields.get("note"), may_be_empty=True),
        )
        self.found.queries.append(query)

    def _task(self, position: int, node: Node) -> None:
        optional = ["name", "expected_output", "files", "assertions", "tools"]
        fields = self._fields(node, ["id", "prompt"], optional)
        id = fields.get("id")
        if id and type(id.value) not in (int, str):
            self._report(id, "`id` must be a whole number or text")
        elif id:
            self._require_unique(id, "id", str(id.value).strip())
        expected = self._text(fields.get("expected_output"), may_be_empty=True)
        listed = self._list(fields.get("assertions"))
        assertions = [self._text(each) for each in listed if not isinstance(each.value, dict)]
        checks = [self._check(each) for each in listed if isinstance(each.value, dict)]
        if fields and not (listed or expected):
            self._report(node, "needs `assertions` or an `expected_output`, or there is nothing to grade")
        inputs = dict(self._inputs(self._list(fields.get("files"))))
        task = Task(
            skill=subject_of(self.item),
            position=position,
            id=str(id.value).strip() if id else "",
            name=self._text(fields.get("name"), may_be_empty=True),
            prompt=self._text(fields.get("prompt")),
            expected_output=expected,
            assertions=tuple(dict.fromkeys(assertions)) if listed else (expected,),
            files=tuple(inputs),
            checks=tuple(dict.fromkeys(filter(None, checks))),
            tools=tuple(sorted({self._tool(each) for each in self._list(fields.get("tools"))})),
        )
        self.found.tasks.append(task)
        self.found.inputs[task] = inputs

    def _check(self, node: Node) -> Check | None:
        mistakes = len(self.found.problems)
        fields = self._fields(node, [], [*_TESTS, "file", "not"])
        tests = [test for test in _TESTS if test in fields]
        if len(tests) != 1:
            if len(self.found.problems) == mistakes:
                self._report(node, f"an assertion must be text, or have exactly one of {', '.join(_TESTS)}")
            return None
        (test,) = tests
        given, negated = fields[test], fields.get("not")
        # In a text or a pattern, a space at either end may be just what is looked for.
        is_exact = test in ("contains", "matches") and isinstance(given.value, str) and given.value
        value = self._path(given) if test == "exists" else str(given.value) if is_exact else self._text(given)
        if test == "matches":
            try:
                re.compile(value)
            except re.error as error:
                self._report(given, f"`matches` is no regular expression: {error}")
        if "file" in fields and test in ("exists", "command"):
            self._report(fields["file"], "`file` goes only with `contains` or `matches`")
        if negated and not isinstance(negated.value, bool):
            self._report(negated, "`not` must be true or false, without quotes")
        file = self._path(fields.get("file"))
        return Check(test=test, value=value, file=file, negated=bool(negated and negated.value))

    def _tool(self, node: Node) -> str:
        if (name := self._text(node).lower()) and name not in EXTRA_TOOLS:
            self._report(node, f"'{name}' is no extra tool; there are {' and '.join(EXTRA_TOOLS)}")
        return name

    def _inputs(self, nodes: Sequence[Node]) -> Iterator[tuple[str, Path]]:
        """A task's input files, which are looked for in the evaluation's folder and then in the skill's."""
        bases = [self.path.parent.resolve()]
        if isinstance(self.item, Skill):
            bases.append(self.item.path.parent.resolve())
        for node in nodes:
            if not (name := self._path(node)):
                continue
            if not (base := next((base for base in bases if os.path.exists(base / name)), None)):
                self._report(node, f"there is no file '{name}' beside {self.path.name} or in the skill")
                continue
            for path in filter(os.path.isfile, [base / name, *sorted((base / name).rglob("*"))]):
                inside = path.relative_to(base).as_posix()
                if not path.resolve().is_relative_to(base):
                    self._report(
                        node, f"the file '{inside}' is a link that leads out; replace it with a copy"
                    )
                elif path != self.path.resolve():  # It holds the answers.
                    yield inside, path

    def _path(self, node: Node | None) -> str:
        """A path in the workspace."""
        if not node or not (text := self._text(node)):
            return ""
        path = PurePosixPath(text.replace("\\", "/"))
        if PureWindowsPath(text).anchor or ".." in path.parts:
            self._report(node, f"the file '{text}' must be a relative path without `..`")
            return ""
        return str(path)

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
        return line_at(self.source, node.head or node.start)

    def _report(self, node: Node, cause: str) -> None:
        self.found.problems.append(Problem(cause, self.shown, self._line(node)))

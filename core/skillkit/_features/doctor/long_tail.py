"""What a tool without a plugin gets from `AGENTS.md` and `.agents/skills`, and what it misses."""

from collections import Counter
from collections.abc import Iterable, Iterator

from skillkit._base.paths import SKILLS
from skillkit._base.text import plural
from skillkit._features.doctor.subject import Subject
from skillkit._model.checkup import Finding
from skillkit._model.items import BaseItem, Rule
from skillkit._model.kinds import KINDS
from skillkit._read.dialects.open_tools import OPEN_TOOLS, OpenTool


def findings(subject: Subject) -> Iterator[Finding]:
    served = {plugin.harness.folder for plugin in subject.project.plugins}
    for tool in OPEN_TOOLS:
        is_in_use = any((subject.project.root / sign).exists() for sign in tool.signs)
        if is_in_use and served.isdisjoint(tool.signs):
            yield _finding(subject, tool)


def _finding(subject: Subject, tool: OpenTool) -> Finding:
    root = subject.project.root
    instructions = next((path for path in tool.instructions if (root / path).is_file()), "AGENTS.md")
    received = _received(subject, instructions)
    gets = [item for item in subject.selection.items if item.id in received]
    misses = [item for item in subject.selection.items if item.id not in received]
    evidence = "probed" if tool.is_probed else "by its documentation"
    message = (
        f"{tool.title} is in use here, and reads {instructions} and {SKILLS} ({evidence}): "
        f"it gets {_counted(gets)}; it misses {_counted(misses)}"
    )
    remedy = _remedy(subject, tool, instructions, misses)
    return Finding(message, f"{tool.limit} {remedy}".strip(), "warning" if misses else "note")


def _received(subject: Subject, instructions: str) -> set[str]:
    """The ids of the items that lie where the tool looks, whichever harness they were written for."""
    root, real = subject.project.root, subject.context.files.real
    ids = {skill.id for skill in subject.selection.skills if (root / SKILLS / skill.name).is_dir()}
    if subject.plan and (root / instructions).is_file():
        for _, artifact in subject.plan.rendered.artifacts:
            if artifact.carries and real(artifact.path) == real(instructions):
                ids.update(artifact.carries)
    return ids


def _remedy(subject: Subject, tool: OpenTool, instructions: str, misses: list[BaseItem]) -> str:
    if not misses:
        return "There is nothing to do."
    if not subject.plan:
        return "Run `skillkit adopt`, with `agents` among the harnesses, to give it skills and rules."
    if any(isinstance(item, Rule) and item.is_unscoped for item in misses):
        if tool.instructions.index(instructions) < tool.instructions.index("AGENTS.md"):
            return f"It ignores AGENTS.md while {instructions} exists. Move that file's text into AGENTS.md."
        if "agents" not in subject.context.plugins:
            return "For the rules, add `agents` to `harnesses` in skillkit.toml, and run `skillkit install`."
        return "The rules are not in AGENTS.md, where a chosen harness would get some text twice or lose it."
    return "The rest needs a plugin: `skillkit new plugin NAME` starts one."


def _counted(items: Iterable[BaseItem]) -> str:
    labels = Counter(map(_label, items))
    return ", ".join(plural(labels[label], label) for label in sorted(labels, key=str.lower)) or "nothing"


def _label(item: BaseItem) -> str:
    return "scoped rule" if isinstance(item, Rule) and item.globs else KINDS[item.kind].label

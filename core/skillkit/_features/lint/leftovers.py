"""What is left over from writing a file: placeholders, conflict markers, open fences, the author's paths."""

import re
from collections.abc import Iterator

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import ERROR, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._model.items import ManifestItem

_WRITTEN_BY_NEW = (
    "Replace this with what ",
    "Say in a sentence what a good result is",
    "Name what a capable newcomer would get wrong here",
    "Give one way to do the task",
    "Say how to check the result",
    "State one thing to do, and the reason for it",
    "Say what the agent's one job is",
    "End with what its report must hold",
    "Say what to do with this subject",
    "Say what to do when none is given",
)
_PLACEHOLDER = re.compile(
    "|".join(map(re.escape, _WRITTEN_BY_NEW))
    + r"|(?:<!--\s*|\[|\*\*)?(?:TODO|FIXME|TBD)(?:\(\w+\))?(?::|\]| -|\.?\Z| (?:add|write|fill|describe)\b)"
    r"|(?i:lorem ipsum|replace (?:me\b|with (?:a |the )?description)|insert instructions (?:here|below)"
    r"|[\[<]?(?:your |add |insert )?(?:skill )?(?:description|instructions) (?:goes? )?here\b)"
)
# Whatever `_PLACEHOLDER` matches holds one of these.
_CUE = re.compile("|".join(map(re.escape, (*_WRITTEN_BY_NEW, "TODO", "FIXME", "TBD"))))
_CUES_IN_ANY_CASE = (
    re.compile(rb"lorem ipsum"),
    re.compile(rb"replace (?:me|with (?:a |the )?description)"),
    re.compile(rb"tions? (?:below|(?:goes? )?here)"),
)
_PLACEHOLDER_DESCRIPTION = re.compile(
    r"(?i)\W*(?:todo|tbd|fixme|placeholder|description|x+)?\W*|.*\b(?-i:TODO|TBD)(?::.*|\W*)|<[^<>]*>"
)
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: [^<>\n].*)?$", re.MULTILINE)
_HOME = re.compile(
    r"(?:/(?:Users|home)/|[A-Z]:(?:\\{1,2}|/)Users(?:\\{1,2}|/))(?P<who>[^\W\d][\w.-]*)[/\\][^\s`\"')]*"
)
_NOBODY = re.compile(
    r"(?i)(?:your|my|some|example|test|dev|app)?[_-]?(?:user)?[_-]?(?:name)?\d?"
    r"|me|you|someone|foo|x+|shared|public|default|runner|node|ubuntu|vscode|linuxbrew|jovyan|site|\w+-user"
    r"|admin|deploy|git|jenkins|vagrant|agent|sandbox|nonroot"
)
_IS_USED = re.compile(r"(?i)\b(?:run|read|open|see|load|cd|source|python[\d.]*|bash|sh|node)\W{1,3}$")
_PATH_REMEDY = "Start the path from the skill, from the project or from `~`."


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    description = document.description
    if description and (_PLACEHOLDER.match(description) or _PLACEHOLDER_DESCRIPTION.fullmatch(description)):
        message = "the description is still a placeholder, and the item is chosen by it"
        line, remedy = document.line_of("description"), "Say what it does and when to use it."
        yield document.finding("placeholder", line, message, remedy, level=ERROR)
    for text in document.texts():
        yield from _placeholders(text)
        yield from _open_fence(text)
        yield from _conflicts(text, [n for n in conflict_lines(text) if n not in text.outline.fenced_lines])
        yield from _personal_paths(text)
    for script in document.scripts:
        yield from _conflicts(script, conflict_lines(script))
        yield from _personal_paths(script)


def check_commands(linted: LintedCorpus) -> Iterator[LintFinding]:
    """The commands of hooks, gates and servers."""
    for item in linted.corpus.items:
        for path in _homes(item.settings.command_line()) if isinstance(item, ManifestItem) else ():
            message = f"{item.id} needs '{path[0]}', which is only on one person's machine"
            yield linted.in_file(item.path, "personal-path", [path["who"]], message, _PATH_REMEDY, ERROR)


def conflict_lines(document: Document) -> list[int]:
    if "<<<<<<<" not in document.text and ">>>>>>>" not in document.text:
        return []
    return [document.line_at(marker.start()) for marker in _CONFLICT.finditer(document.text)]


def _conflicts(document: Document, lines: list[int]) -> Iterator[LintFinding]:
    if lines:
        remedy = "Resolve the conflict, and remove its markers."
        yield document.finding("conflict-marker", lines[0], "holds a marker of a merge conflict", remedy)


def _placeholders(document: Document) -> Iterator[LintFinding]:
    if "template" in document.path.name.lower() or not _has_a_cue(document.skim.prose):
        return
    for sentence in (*document.outline.sentences, *document.outline.comments):
        if _PLACEHOLDER.match(sentence.text):
            message = f"is still to be filled in: '{' '.join(sentence.text.split())[:80]}'"
            yield document.finding(
                "placeholder", sentence.line, message, "Write the text, or remove the line."
            )


def _has_a_cue(text: str) -> bool:
    lowered = text.encode().lower()  # quicker than for text
    return bool(_CUE.search(text)) or any(cue.search(lowered) for cue in _CUES_IN_ANY_CASE)


def _open_fence(document: Document) -> Iterator[LintFinding]:
    if document.skim.is_plain or not ("```" in document.text or "~~~" in document.text):
        return
    fences = document.outline.fences
    if not (unclosed := next((fence for fence in fences if not fence.is_closed), None)):
        return
    # The cause is often an earlier block, which an inner fence of the same length has ended.
    for fence in fences:
        if fence.line < unclosed.line and re.search(rf"(?m)^\s*{fence.marker}\w", fence.text):
            message = f"this code block holds another, so the fence in line {unclosed.line} is never closed"
            remedy = f"Close it before the next, or fence it with {fence.marker + fence.marker[0]}."
            yield document.finding("unclosed-fence", fence.line, message, remedy)
            return
    message = "this code block is never closed, so what follows reads as code"
    yield document.finding("unclosed-fence", unclosed.line, message, f"End it with {unclosed.marker}.")


def _personal_paths(document: Document) -> Iterator[LintFinding]:
    """One for each person, since one edit mends them all."""
    seen = set()
    for path in _homes(document.text):
        if path["who"] not in seen:
            seen.add(path["who"])
            is_used = _IS_USED.search(document.text[max(path.start() - 20, 0) : path.start()])
            message = f"'{path[0].rstrip('.,')}' is only on one person's machine"
            line = document.line_at(path.start())
            yield document.finding(
                "personal-path", line, message, _PATH_REMEDY, level=ERROR if is_used else None
            )


def _homes(text: str) -> Iterator[re.Match[str]]:
    for path in _HOME.finditer(text) if "/home/" in text or "Users" in text else ():
        is_inside_a_path = re.fullmatch(r"[\w.~}*]", text[path.start() - 1 : path.start()])
        if not is_inside_a_path and not _NOBODY.fullmatch(path["who"]):
            yield path

"""Scripts that cannot run. They are parsed, and never started."""

import ast
import codecs
import os
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from skillkit._features.lint.documents import Document, ItemDocument
from skillkit._features.lint.findings import LintFinding
from skillkit._features.lint.leftovers import conflict_lines
from skillkit._features.lint.linted_corpus import LintedCorpus
from skillkit._features.lint.mentions import NamedPath, may_be_a_program, mentions_in_commands
from skillkit._features.lint.missing_files import own_paths, start_of
from skillkit._features.lint.outline import Span
from skillkit._model.items import ManifestItem
from skillkit._read.dialects.plugin_layouts import ROOT_VARIABLES

_INTERPRETER = re.compile(r"#! *(?:\S*/env +(?:-\S+ +)*)?(?:\S*/)?([a-z]+)")
_INTERPRETER_BY_SUFFIX = {".py": "python", ".sh": "bash", ".bash": "bash"}


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    for script in document.scripts:
        yield from _syntax(script)
    texts = [text for text in document.texts() if _names_a_program(linted, document, text)]
    run_directly = {
        start / mention.path: (text, mention)
        for text in reversed(texts)  # reversed, so that the first use wins
        for mention in reversed(text.mentions)
        if mention.is_run_directly and (start := start_of(linted, document, mention))
    }
    for path, (text, mention) in run_directly.items():
        if mistake := _cannot_start(linted, path, mention):
            yield text.finding("broken-script", mention.line, *mistake)


def check_hooks(linted: LintedCorpus) -> Iterator[LintFinding]:
    scripts: dict[Path, Document] = {}
    for item in linted.corpus.items:
        if not isinstance(item, ManifestItem):
            continue
        scripts |= {file.origin: Document(file.origin, file.data) for file in item.files if file.origin}
        for mention in mentions_in_commands(Span(item.settings.command_line(), 1)):
            if not (item.plugin and mention.variable in ROOT_VARIABLES and mention.is_run):
                continue
            path = item.plugin.root / mention.path
            if script := linted.document_at(path):
                scripts[path] = script
            if mention.is_run_directly and (mistake := _cannot_start(linted, path, mention)):
                yield linted.in_file(item.path, "broken-script", [mention.path], *mistake)
    for script in scripts.values():
        if not script.decoding_problem:
            yield from _syntax(script, reports_conflicts=True)


def _names_a_program(linted: LintedCorpus, document: ItemDocument, text: Document) -> bool:
    """One that is there, and could not be started by itself."""
    return any(
        _cannot_start(linted, start / named.path, named)
        for named in own_paths(document, text)
        if may_be_a_program(named.path) and (start := start_of(linted, document, named))
    )


def _cannot_start(linted: LintedCorpus, path: Path, mention: NamedPath) -> tuple[str, str] | None:
    if not (script := linted.document_at(path)) or script.decoding_problem:
        return None
    runs = f"runs '{mention.path}' by itself, but"
    if script.data.startswith(codecs.BOM_UTF8):
        return f"{runs} a byte order mark hides its `#!` line", "Save it as UTF-8 without a BOM."
    if not script.data.startswith(b"#!") and path.suffix not in (".sh", ".bash", ".ps1"):
        return f"{runs} it has no `#!` line", "Add one, or put its interpreter before it."
    if script.data.partition(b"\n")[0].endswith(b"\r") and _interpreter(script) not in ("sh", "bash", ""):
        return f"{runs} its `#!` line ends in a carriage return", "Save it with LF line endings."
    if os.name != "nt" and path.suffix != ".ps1" and not path.stat().st_mode & 0o100:
        return f"{runs} it is not executable", "Run `chmod +x` on it, or put its interpreter before it."
    return None


def _interpreter(script: Document) -> str:
    named = _INTERPRETER.match(script.text)
    return named[1] if named and named[1] != "uv" else _INTERPRETER_BY_SUFFIX.get(script.path.suffix, "")


def _syntax(script: Document, *, reports_conflicts: bool = False) -> Iterator[LintFinding]:
    interpreter = _interpreter(script)
    if not reports_conflicts and conflict_lines(script):
        return  # That is the cause, and has its own finding.
    if interpreter == "python":
        yield from _python_syntax(script)
    elif interpreter in ("sh", "bash"):
        yield from _shell_syntax(script)


def _python_syntax(script: Document) -> Iterator[LintFinding]:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(script.data)
    except SyntaxError as error:
        message = f"Python {sys.version_info.major}.{sys.version_info.minor} cannot parse it: {error.msg}"
        remedy = "Mend it. If it is written for a later Python, run lint with that one."
        yield script.finding("broken-script", error.lineno or 1, message, remedy)
    except (RecursionError, MemoryError):
        yield script.finding("broken-script", 1, "is nested too deeply for Python", "Simplify it.")


def _shell_syntax(script: Document) -> Iterator[LintFinding]:
    if os.name == "nt":  # Git may check it out with CRLF there, and `bash` may only start another system.
        return
    if b"\r\n" in script.data:
        message = "has CRLF line endings, which a shell takes for part of each command"
        yield script.finding("broken-script", 1, message, "Save it with LF line endings.")
    elif bash := shutil.which("bash"):
        only_parse = [bash, "-n", "-O", "extglob"]
        result = subprocess.run(only_parse, input=script.data, capture_output=True, env={}, check=False)
        errors = re.findall(r"line (\d+): (?!warning)(.*)", result.stderr.decode(errors="replace"))
        if result.returncode and errors:
            line, cause = errors[0]
            message = f"bash cannot parse it: {cause}"
            yield script.finding("broken-script", min(int(line), len(script.lines)), message, "Mend it.")

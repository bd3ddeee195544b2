"""A skill's files that nothing leads to. Any way of naming a file counts, so that none in use is reported."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from skillkit._base.paths import SCRIPT_SUFFIXES
from skillkit._base.text import plural
from skillkit._features.lint.documents import ItemDocument
from skillkit._features.lint.findings import STYLE, LintFinding
from skillkit._features.lint.linted_corpus import LintedCorpus

_NEEDS_NO_LINK = re.compile(
    r"(?i)(?:^|/)(?:"
    r"(?:readme|changelog|contributing)(?:\.[a-z.-]+)?"
    r"|(?:[^/]*[_-])?(?:licen[cs]es?|notices?|ofl)(?:[._-][^/]*)?"
    r"|requirements[\w-]*\.txt|pyproject\.toml|package(?:-lock)?\.json|tsconfig\.json|makefile|[^/]*\.lock"
    r"|_?meta(?:data)?\.json"
    r"|(?:tests?|__tests__|licen[cs]es|node_modules)/.*|test_[^/]*\.py|[^/]*[._]test\.\w+|__init__\.py"
    r")$"
)
_NAME = re.compile(r"[\w.-]*\w")
_FOLDER = re.compile(
    r"(?<![\w.-])(?:"
    r"([\w.-]++)/(?![\w-]++[./]\w|[\w.-]++/)"  # `fonts/`, `fonts/*.ttf` or `fonts/{name}`, not `fonts/a.ttf`
    r"|(?<=[/`\"'(])([\w-]++)(?=[`\"')]|(?<=\w)\.?\s|$)"
    r"|([\w-]++)\** (?:sub)?(?:folder|director(?:y|ies))"
    r")"
)
_IMPORT = re.compile(r"^.*(?:\bimport\b|\bfrom\b|\brequire|\bpython[\d.]* -m ).*$", re.MULTILINE)


def check(linted: LintedCorpus, document: ItemDocument) -> Iterator[LintFinding]:
    names = [name for name in document.files if not _NEEDS_NO_LINK.search(name)]
    if not names:
        return
    steps = _steps(document)
    for name, size in _by_folder([name for name in names if name not in steps], list(steps)).items():
        what = (
            f"SKILL.md does not lead to its folder, with {plural(size, 'file')},"
            if size > 1
            else "SKILL.md does not lead to it,"
        )
        message = f"{what} so a model is unlikely to find it"
        remedy = "Name it, or its folder, where it is needed."
        yield LintFinding(message, str(document.path.parent / name), 1, code="unlinked-file", remedy=remedy)
    for reference in document.references:
        if steps.get(reference.path.relative_to(document.path.parent).as_posix(), 0) > 1:
            message = "is named only in another file, and a model may read such a reference only in part"
            yield reference.finding("unlinked-file", 1, message, "Name it in SKILL.md.", level=STYLE)


def _steps(skill: ItemDocument) -> dict[str, int]:
    """For each file that can be reached: how many files one must read first, with SKILL.md."""
    by_key: dict[str, list[str]] = defaultdict(list)
    for name in skill.files:
        for key in _keys_of_file(PurePosixPath(name)):
            by_key[key].append(name)
    steps: dict[str, int] = {}
    spaced = [key for key in by_key if not _NAME.fullmatch(key.removesuffix("/")) and key[0] != ":"]
    queue = [(skill.text, 1)]
    for text, step in queue:
        for keys in _keys_in_text(unquote(text).lower(), spaced):
            for name in (name for key in keys for name in by_key.pop(key, ())):
                if name not in steps:
                    steps[name] = step
                    if b"\0" not in skill.files[name]:
                        queue.append((skill.files[name].decode(errors="replace"), step + 1))
            if len(steps) == len(skill.files):
                return steps
    return steps


def _keys_of_file(path: PurePosixPath) -> Iterator[str]:
    """Its name, each folder as `name/`, and for a module each name that an import may use, as `:name`."""
    yield path.name.lower()
    yield from (f"{folder.lower()}/" for folder in path.parts[:-1])
    if path.suffix in SCRIPT_SUFFIXES:
        is_package = path.stem in ("__init__", "__main__", "index")
        yield f":{path.parent.name if is_package else path.stem}".lower()


def _keys_in_text(text: str, spaced: list[str]) -> Iterator[list[str]]:
    """In batches, the cheapest first. Mostly that one reaches every file."""
    slashed = text.replace("\\", "/")
    words = set(slashed.split())
    yield _NAME.findall(" ".join(word for word in words if "." in word))
    yield _NAME.findall(" ".join(word for word in words if "." not in word))
    yield [key for key in spaced if key in text]
    yield [f"{match[match.lastindex or 0]}/" for match in _FOLDER.finditer(slashed)]
    yield [f":{word}" for line in _IMPORT.findall(slashed) for word in re.findall(r"[\w-]+", line)]


def _by_folder(unreached: list[str], reached: list[str]) -> dict[str, int]:
    """A folder that is out of reach as a whole is one mistake, given by its first file and its size."""
    in_use = {folder for name in reached for folder in PurePosixPath(name).parents}
    groups: dict[PurePosixPath, list[str]] = defaultdict(list)
    for path in map(PurePosixPath, unreached):
        unused = [folder for folder in path.parents[:-1] if folder not in in_use]
        groups[unused[-1] if unused else path].append(str(path))
    return {min(names): len(names) for names in groups.values()}

"""The universal rules in a project. They stay out of GEMINI.md, which Copilot reads beside AGENTS.md."""

from collections.abc import Iterator

from skillkit import Artifact, Entry, Note, Request, UserFiles

_SETTINGS = ".gemini/settings.json"
_KEY = ("context", "fileName")
_OWN_FILE = ".gemini/skillkit-always.md"


def files_read(files: UserFiles) -> list[str]:
    """AGENTS.md counts among them, since `in_project` adds it to the setting."""
    read = _read_already(files)
    return read if _is_among("AGENTS.md", read, files) else [*read, "AGENTS.md"]


def in_project(request: Request) -> Iterator[Artifact | Note]:
    yield from request.instructions(_OWN_FILE)
    path, files = request.shared_instructions or _OWN_FILE, request.files
    if not request.unscoped_rules or _is_among(path, _read_already(files), files):
        return
    if isinstance(files.value(_SETTINGS, *_KEY), list):
        yield Entry(_SETTINGS, _KEY, path, member=path)
    else:
        yield Entry(_SETTINGS, _KEY, [*_names(files), path], displaces=True)


def _names(files: UserFiles) -> list[str]:
    names = files.value(_SETTINGS, *_KEY) or "GEMINI.md"
    return [str(name) for name in names] if isinstance(names, list) else [str(names)]


def _read_already(files: UserFiles) -> list[str]:
    """It sends a file once, under however many names it is linked."""
    names = {files.real(name): name for name in _names(files)}.values()
    return [path for name in names for path in (name, *files.imports(name))]


def _is_among(path: str, others: list[str], files: UserFiles) -> bool:
    return files.real(path) in map(files.real, others)

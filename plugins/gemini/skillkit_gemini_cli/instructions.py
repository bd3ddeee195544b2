"""The universal rules in a project. They stay out of GEMINI.md, which Copilot reads beside AGENTS.md."""

from collections.abc import Iterator

from skillkit import Artifact, Entry, Note, Request, UserFiles

_SETTINGS = ".gemini/settings.json"
_KEY = ("context", "fileName")
_OWN_FILE = ".gemini/skillkit-always.md"


def files_read(files: UserFiles) -> list[str]:
    return [*_read_already(files), *_added(files)]


def in_project(request: Request) -> Iterator[Artifact | Note]:
    yield from request.instructions(_OWN_FILE)
    files, rules_file = request.files, request.unscoped_rules and (request.shared_instructions or _OWN_FILE)
    paths = [path for path in (*_added(files), _OWN_FILE) if path == rules_file or files.text(path)]
    if isinstance(files.value(_SETTINGS, *_KEY), list):
        yield from (Entry(_SETTINGS, _KEY, path, member=path) for path in paths)
    elif paths:
        yield Entry(_SETTINGS, _KEY, [*_names(files), *paths], displaces=True)


def _names(files: UserFiles) -> list[str]:
    names = files.value(_SETTINGS, *_KEY) or "GEMINI.md"
    return [str(name) for name in names] if isinstance(names, list) else [str(names)]


def _read_already(files: UserFiles) -> list[str]:
    """It reads GEMINI.md whatever the setting says, and a linked file once."""
    names = {files.real(name): name for name in ("GEMINI.md", *_names(files))}.values()
    return [path for name in names for path in (name, *files.imports(name))]


def _added(files: UserFiles) -> list[str]:
    """`in_project` adds AGENTS.md to the setting, unless it or a copy of it is read already."""
    read, text = _read_already(files), files.text("AGENTS.md")
    is_read = files.real("AGENTS.md") in map(files.real, read) or (text and text in map(files.text, read))
    return [] if is_read else ["AGENTS.md"]

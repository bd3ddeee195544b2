"""Choosing the one file that carries the universal rules to the most harnesses, by simulating each."""

import re
from collections import Counter
from collections.abc import Sequence

from skillkit._disk.project_files import ProjectFiles
from skillkit._model.harness import Harness

STANDARD_FILE = "AGENTS.md"


def shared_file(harnesses: Sequence[Harness], files: ProjectFiles) -> str | None:
    """AGENTS.md, or else a file that the user already has; None if each would hide or double something."""
    existing = (path for harness in harnesses for path in harness.instructions(files) if "/" not in path)
    for candidate in dict.fromkeys((STANDARD_FILE, *filter(files.has, existing))):
        if files.is_inside(candidate) and all(_is_harmless(h, files, candidate) for h in harnesses):
            return candidate
    return None


def reads(harness: Harness, files: ProjectFiles, path: str) -> bool:
    return files.real(path) in _read(harness, files.with_rules_in(path))


def _is_harmless(harness: Harness, files: ProjectFiles, candidate: str) -> bool:
    real = files.real(candidate)
    before, after = _read(harness, files), _read(harness, files.with_rules_in(candidate))
    if after[real] > 1:
        return False
    # By text and not by file, since a harness may send equal files once.
    return _texts(before, files) == _texts(after, files)


def _read(harness: Harness, files: ProjectFiles) -> Counter[str]:
    return Counter(files.real(path) for path in harness.instructions(files) if files.has(path))


def _texts(read: Counter[str], files: ProjectFiles) -> Counter[str]:
    return Counter(text for path in read.elements() if (text := what_it_says(files.text(path))))


def what_it_says(text: str) -> str:
    """An instruction file's text without its comments. A file that holds only those instructs nobody."""
    return re.sub(r"(?s)<!--.*?-->", "", text).strip()

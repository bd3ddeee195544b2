"""Telling a repository's test data from what it publishes."""

from itertools import pairwise
from pathlib import PurePath

from skillkit._model.kinds import KIND_FOLDERS

_FIXTURES = {
    "fixtures",
    "fixture",
    "__fixtures__",
    "testdata",
    "test-data",
    "test_data",
    "test-fixtures",
    "__mocks__",
}
_TESTS = {"test", "tests", "__tests__", "e2e", "spec", "evals"}


def is_test_data(path: PurePath) -> bool:
    """`path` is a file in its source. `skills/tests/...` is a category, and `test/SKILL.md` a skill."""
    folders = [name.lower() for name in path.parts[: -2 if path.name.lower() == "skill.md" else -1]]
    for parent, name in pairwise(["", *folders]):
        if parent in KIND_FOLDERS:  # Below it, a folder is part of a name, as in `rules/tests/style.md`.
            return False
        if name in _FIXTURES or (name in _TESTS and parent not in ("skills", "plugins")):
            return True
    return False

"""`pytest --part NAME` runs one part of the suite. Each test is in one part, and each part is a job in CI."""

from fnmatch import fnmatch

import pytest

from support.pins import WITHOUT_PLUGIN
from support.real import HEADLESS

REAL_HARNESSES = (*HEADLESS, *WITHOUT_PLUGIN)
MARKED_PARTS = ("packaging", "shells", "windows")
PARTS = ("quick", *MARKED_PARTS, *REAL_HARNESSES, "mixed")
FILES_OF_ONE_HARNESS = {f"test_{name}.py": name for name in REAL_HARNESSES} | {"test_scenario_*.py": "pi"}
EVERY_TEST = pytest.StashKey[list[pytest.Item]]()


def pytest_addoption(parser):
    parser.addoption("--part", choices=PARTS, help="run only this part of the suite")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    config.stash[EVERY_TEST] = list(items)
    if part := config.getoption("part"):
        config.hook.pytest_deselected(items=[item for item in items if part_of(item) != part])
        items[:] = [item for item in items if part_of(item) == part]


def part_of(item):
    """A real-harness test that names no harness, or several, is in `mixed`."""
    for part in MARKED_PARTS:
        if item.get_closest_marker(part):
            return part
    if not item.get_closest_marker("harness"):
        return "quick"
    named = _harnesses_named_by(item)
    return named[0] if len(named) == 1 else "mixed"


def _harnesses_named_by(item):
    """By its parameters, its class's `harness` or its file's name."""
    values = [name for pattern, name in FILES_OF_ONE_HARNESS.items() if fnmatch(item.path.name, pattern)]
    values.append(getattr(item.cls, "harness", None))
    if hasattr(item, "callspec"):
        values += item.callspec.params.values()
    return [name for name in REAL_HARNESSES if name in values]

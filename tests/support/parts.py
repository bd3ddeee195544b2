"""`pytest --part NAME` runs one part of the suite. Each test is in one part, and each part is a job in CI."""

import zlib
from collections import defaultdict
from fnmatch import fnmatch

import pytest

from support.pins import WITHOUT_PLUGIN
from support.real import HEADLESS

REAL_HARNESSES = (*HEADLESS, *WITHOUT_PLUGIN)
MARKED_PARTS = ("packaging", "shells", "windows")
PARTS = ("quick", "slow", *MARKED_PARTS, *REAL_HARNESSES, "mixed")
FILES_OF_ONE_HARNESS = {f"test_{name}.py": name for name in REAL_HARNESSES} | {"test_scenario_*.py": "pi"}
# They need no harness, but fuzz, crash or start many processes.
SLOW_FILES = {
    "test_adopt.py",
    "test_adopt_at_home.py",
    "test_at_home.py",
    "test_browser_urls.py",
    "test_checks_everywhere.py",
    "test_conformance_suite.py",
    "test_consent.py",
    "test_doctor.py",
    "test_fix.py",
    "test_fuzz.py",
    "test_interruptions.py",
    "test_left_out.py",
    "test_lifecycle.py",
    "test_limits.py",
    "test_maintenance.py",
    "test_merges.py",
    "test_newest.py",
    "test_nothing_lost.py",
    "test_partial_fetch.py",
    "test_plugin_hooks.py",
    "test_release_corpus.py",
    "test_release_merges.py",
    "test_rivals.py",
    "test_routing.py",
    "test_runtime.py",
    "test_secrets.py",
    "test_shell_against_bash.py",
    "test_source_versions.py",
    "test_starter_hooks.py",
    "test_status_cache.py",
    "test_suite.py",
    "test_team_lead.py",
    "test_terminal.py",
    "test_two_clones.py",
}
# They show the README's promises, so a sample keeps all their harnesses.
NEVER_SAMPLED = {"test_conformance.py", "test_suite.py"}
# So do these, but of two harnesses that are slow to start and share most of their code, it keeps one.
HARDLY_SAMPLED = {"test_secrets.py", "test_published_plugins.py"}
RELATED_HARNESSES = ("gemini", "qwen")
EVERY_TEST = pytest.StashKey[list[pytest.Item]]()


def pytest_addoption(parser):
    parser.addoption("--part", choices=PARTS, action="append", help="run only these parts of the suite")
    parser.addoption("--skip-part", choices=PARTS, help="run all parts but this one")
    parser.addoption("--sample", action="store_true", help="run most tests in only one of their harnesses")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    config.stash[EVERY_TEST] = list(items)
    parts = set(config.getoption("part") or PARTS) - {config.getoption("skip_part")}
    dropped = {item for item in items if part_of(item) not in parts}
    if config.getoption("sample"):
        dropped.update(outside_the_sample(items))
    if dropped:
        config.hook.pytest_deselected(items=[item for item in items if item in dropped])
    items[:] = [item for item in items if item not in dropped]


def outside_the_sample(items):
    """A test's name decides which harness it keeps, so each harness gets its share of the tests."""
    cases_by_test = defaultdict(list)
    for item in items:
        sampled = RELATED_HARNESSES if item.path.name in HARDLY_SAMPLED else REAL_HARNESSES
        if part_of(item) in sampled and item.path.name not in NEVER_SAMPLED:
            cases_by_test[item.nodeid.partition("[")[0]].append(item)
    for test, cases in cases_by_test.items():
        names = sorted({part_of(case) for case in cases})
        kept = names[zlib.crc32(test.encode()) % len(names)]
        yield from (case for case in cases if part_of(case) != kept)


def part_of(item):
    """A real-harness test that names no harness, or several, is in `mixed`."""
    for part in MARKED_PARTS:
        if item.get_closest_marker(part):
            return part
    if not item.get_closest_marker("harness"):
        return "slow" if item.path.name in SLOW_FILES else "quick"
    named = _harnesses_named_by(item)
    return named[0] if len(named) == 1 else "mixed"


def _harnesses_named_by(item):
    """By its parameters, its class's `harness` or its file's name."""
    values = [name for pattern, name in FILES_OF_ONE_HARNESS.items() if fnmatch(item.path.name, pattern)]
    values.append(getattr(item.cls, "harness", None))
    if hasattr(item, "callspec"):
        values += item.callspec.params.values()
    return [name for name in REAL_HARNESSES if name in values]

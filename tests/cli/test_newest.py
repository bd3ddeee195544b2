"""The early warning, on a small suite of its own. A script stands in for npm."""

import json
import os
import sys

import pytest

from support import ROOT, newest, pins, write
from support.parts import REAL_HARNESSES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")

PINNED = pins.pins_of("codex")["@openai/codex"]
SUITE = f"""
import json
from support import pins

VERSIONS = json.loads(pins.manifest_to_install(pins.HARNESSES))["dependencies"]

def test_steady():
    assert VERSIONS["node"] == "24"

def test_hook():
    assert VERSIONS["@openai/codex"] == "{PINNED}", "no hook ran"

def test_broken():
    raise OSError("never worked")
"""


@pytest.fixture
def warn(tmp_path, monkeypatch, capfd):
    def run(npm, *arguments):
        options = 'def pytest_addoption(parser):\n    parser.addoption("--part")\n'
        write(tmp_path, {"test_it.py": SUITE, "conftest.py": options, "bin/npm": f"#!/bin/sh\n{npm}\n"})
        (tmp_path / "bin/npm").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
        monkeypatch.chdir(tmp_path)
        code = newest.main(["codex", "-n", "0", *arguments])
        return code, capfd.readouterr().out

    return run


def test_what_differs_is_told_from_what_was_broken_before(warn):
    code, report = warn("echo 99.0.0")

    summary, differing, others = report.split("###")
    assert code == 1
    assert f"{PINNED} is pinned, and 99.0.0 is the newest" in summary
    assert "1 passed, 2 failed" in summary
    assert differing.endswith("\n\n    test_it.py::test_hook\n        AssertionError: no hook ran\n\n")
    assert others.endswith("\n\n    test_it.py::test_broken\n        OSError: never worked\n\n")


@pytest.mark.parametrize(
    ("npm", "tests", "code", "said"),
    [
        (f"echo {PINNED}", "", 0, "The pinned version is the newest."),
        ("echo 99.0.0", "steady", 0, "1 passed, 0 failed."),
        ("echo 99.0.0", "nothing", 1, "Not tried: no test ran"),
        (
            "echo offline >&2; exit 1",
            "",
            1,
            "Not tried: npm gave no newest version of @openai/codex: offline",
        ),
    ],
)
def test_it_is_well_only_if_that_was_shown(warn, npm, tests, code, said):
    actual, report = warn(npm, "-k", tests)
    assert (actual, said in report) == (code, True), report


def test_each_pinned_package_is_watched_by_one_part():
    manifests = [pins.HARNESSES, *pins.WITHOUT_PLUGIN.values()]
    pinned = {package for path in manifests for package in json.loads(path.read_bytes())["dependencies"]}
    assert sorted(package for part in REAL_HARNESSES for package in pins.pins_of(part)) == sorted(
        pinned - {"node"}
    )
    assert all(map(pins.pins_of, REAL_HARNESSES))

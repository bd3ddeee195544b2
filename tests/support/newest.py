"""Runs the harness tests against each harness's newest version, and reports what differs from the pinned one."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from support import pins
from support.parts import REAL_HARNESSES

PARTS = (*REAL_HARNESSES, "mixed")


class NotTriedError(Exception):
    """There is no telling what differs."""


@dataclass
class Results:
    passed: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    """The first line of each failure, by the test's id."""


def newest_version(package):
    asked = subprocess.run(["npm", "view", f"{package}@latest", "version"], capture_output=True, text=True)
    if asked.returncode or not asked.stdout.strip():
        raise NotTriedError(f"npm gave no newest version of {package}: {' '.join(asked.stderr.split())}")
    return asked.stdout.strip()


def run_tests(arguments, versions):
    """With `versions` in place of the pins. Standard output is kept for the report."""
    with TemporaryDirectory(prefix="skillkit-newest-") as name:
        folder = Path(name)
        (folder / "versions.json").write_text(json.dumps(versions))
        log = folder / "results.jsonl"
        env = {**os.environ, pins.TRIAL: name if versions else ""}
        command = [sys.executable, "-m", "pytest", "-p", "support.results", f"--results={log}", *arguments]
        code = subprocess.run(command, env=env, stdout=sys.stderr).returncode
        if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or not log.exists():
            raise NotTriedError(f"no test ran to its end; pytest exited with {code}")
        outcomes = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    failed = {test: failure for test, failure in outcomes if failure}
    return Results({test for test, _ in outcomes} - failed.keys(), failed)


def try_newest(part, options):
    """Prints the report on one part. Returns whether all is well."""
    pinned = pins.pins_of(part)
    newest = {package: newest_version(package) for package in pinned}
    changed = {package: version for package, version in newest.items() if version != pinned[package]}
    if not changed:
        print("The pinned version is the newest.")
        return True
    for package, version in changed.items():
        print(f"- `{package}`: {pinned[package]} is pinned, and {version} is the newest.")
    on_trial = run_tests([f"--part={part}", *options], changed)
    print(f"\nWith the newest: {len(on_trial.passed)} passed, {len(on_trial.failed)} failed.")
    if not on_trial.failed:
        return True
    as_pinned = run_tests([*on_trial.failed, *options], {})
    differing = {test: why for test, why in on_trial.failed.items() if test in as_pinned.passed}
    print_failures("What differs: these pass with the pinned version", differing)
    others = {test: why for test, why in on_trial.failed.items() if test not in differing}
    print_failures("These do not pass with the pinned version either", others)
    return False


def print_failures(heading, failures):
    if failures:
        print(f"\n### {heading}\n")
        # An indented block, in which a harness's words cannot be taken for Markdown.
        for test, failure in sorted(failures.items()):
            print(f"    {test}\n        {failure}")


def main(arguments):
    parser = argparse.ArgumentParser(prog=".ci/run newest", description=__doc__, allow_abbrev=False)
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, each in turn")
    parser.add_argument("-k", default="", help="only the tests that match, as in pytest")
    parser.add_argument("-n", default="auto", help="the number of workers")
    given = parser.parse_args(arguments)
    is_well = True
    for part in [given.part] if given.part else PARTS:
        print(f"## {part}\n")
        try:
            is_well &= try_newest(part, ["-k", given.k, "-n", given.n])
        except NotTriedError as error:
            print(f"\nNot tried: {error}")
            is_well = False
        print(flush=True)
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

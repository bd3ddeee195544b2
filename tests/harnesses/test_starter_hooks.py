"""The starter's plan, proof check, gate and checks, in the real harnesses."""

import pytest

from skillkit.headless import Say, Shell, Write
from support.sample import assert_absent, assert_once

pytestmark = pytest.mark.harness

OLD_STEP = "1. [proven] OLD-STEP. Evidence: `make old`\n"
NEW_STEPS = """\
2. [proven] GOOD-STEP. Evidence: `test -d .` printed nothing
3. [proven] FAILED-STEP. Evidence: `test -f flag`
4. [proven] UNRUN-STEP. Evidence: `make test`
"""


def test_the_plan_comes_first_and_a_false_proof_is_sent_back(harness, project):
    project.write(
        {
            "PLAN.md": f"# Plan: PLAN-GOAL\n\n{OLD_STEP}",
            "FOCUS.md": "FOCUS-TEXT\n",
            "flag": "",
            "more": NEW_STEPS,
        }
    )
    project.install()

    steps = [
        Shell(line)
        for line in ("test -d .", "test -f flag", "rm flag", "test -f flag", "cat more >> PLAN.md")
    ]
    transcript = harness.run(
        project.root, *steps, Say("Finished."), Write("PLAN.md", OLD_STEP), Say("Mended.")
    )

    assert_once(transcript.first, "PLAN-GOAL", "FOCUS-TEXT")
    sent_back = transcript.main[len(steps) + 1].text
    assert "`test -f flag` failed when it last ran" in sent_back
    assert "`make test` has not run" in sent_back
    assert_absent(sent_back, "GOOD-STEP", "`make old` has not")


def test_the_gate_and_the_checks(harness, project):
    project.write({"uv.lock": "", ".env": "KEY=made-up-value-7\n"})
    project.install("--profiles", "provability-gate,checks")

    steps = [Shell("git push -f"), Shell("echo x > uv.lock"), Shell("grep -r KEY= . --include=.env")]
    transcript = harness.run(project.root, *steps, Write("reports/a.md", "It is so [1].\n"), Say("Finished."))

    for text in (
        "A force-push can",
        "A lock file is",
        "KEY=[secret:KEY]",
        "reports/a.md:1: the draft does not",
    ):
        assert text in transcript.last

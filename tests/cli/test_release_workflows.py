"""What actionlint does not ask of the workflows."""

import pytest
import yaml

from support import ROOT, newest
from support.parts import EVERY_TEST, PARTS, outside_the_sample, part_of

WORKFLOWS = {path.name: yaml.safe_load(path.read_bytes()) for path in ROOT.glob(".github/workflows/*.yml")}


@pytest.mark.parametrize("name", sorted(WORKFLOWS))
def test_no_expression_reaches_a_shell_and_only_publishing_can_write(name):
    workflow = WORKFLOWS[name]
    for job_name, job in workflow["jobs"].items():
        assert not [step for step in job.get("steps", ()) if "${{" in step.get("run", "")]
        assert ("write" in job.get("permissions", workflow["permissions"]).values()) == (
            job_name == "publish"
        )


def test_publishing_waits_for_the_tests():
    jobs = WORKFLOWS["publish.yml"]["jobs"]
    assert (jobs["publish"]["needs"], jobs["build"]["needs"]) == ("build", "verify")
    assert jobs["verify"]["uses"].endswith("/ci.yml")


def test_the_jobs_run_each_test_once(pytestconfig):
    job = WORKFLOWS["ci.yml"]["jobs"]["linux"]
    step = job["steps"][-1]
    assert step["run"].endswith('.ci/run "$PART"')
    assert step["env"] == {"PART": "${{ matrix.part }}"}

    parts = job["strategy"]["matrix"]["part"]
    assert parts == list(PARTS)
    assert [test.nodeid for test in pytestconfig.stash[EVERY_TEST] if parts.count(part_of(test)) != 1] == []


def test_a_sample_keeps_a_case_of_every_test(pytestconfig):
    tests = pytestconfig.stash[EVERY_TEST]
    kept = set(tests) - set(outside_the_sample(tests))
    assert {test.nodeid.partition("[")[0] for test in kept} == {t.nodeid.partition("[")[0] for t in tests}


def test_no_quick_test_needs_a_real_harness(pytestconfig):
    quick = [test for test in pytestconfig.stash[EVERY_TEST] if part_of(test) == "quick"]
    assert [test.nodeid for test in quick if "harness_bin" in test.fixturenames] == []


def test_checks_run_in_a_merge_queue_and_no_waiting_release_is_cancelled():
    for name in ("ci.yml", "pull-request.yml"):
        assert "merge_group" in WORKFLOWS[name][True]  # YAML reads `on` as true
    assert WORKFLOWS["publish.yml"]["concurrency"] == {"group": "publish", "queue": "max"}


def test_a_merge_without_a_release_still_finishes_an_earlier_one():
    jobs = WORKFLOWS["publish.yml"]["jobs"]
    assert jobs["build"]["outputs"]["unfinished"] == "${{ steps.plan.outputs.unfinished }}"
    assert "|| needs.build.outputs.unfinished != ''" in jobs["publish"]["if"]


def test_the_newest_version_of_each_harness_is_tried_on_a_schedule():
    workflow = WORKFLOWS["newest.yml"]
    assert workflow[True]["schedule"]  # YAML reads the key `on` as true
    assert workflow["jobs"]["newest"]["strategy"]["matrix"]["part"] == list(newest.PARTS)

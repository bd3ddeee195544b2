"""No label is lost: the merged pull requests, the commits' subjects and GitHub's links check each other."""

import json
from types import SimpleNamespace

import pytest

from skillkit_release import web
from support import git, skill


@pytest.fixture(autouse=True)
def day(forge, monkeypatch):
    """Sets the day of the commits that follow. v1.0.0 is from day 10, and it is now day 20."""

    def set_day(number):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-{number:02}T12:00:00Z")

    set_day(1)
    for _ in range(5):
        forge.merge("major")
    set_day(10)
    forge.merge("major")
    forge.released("v1.0.0")
    set_day(20)
    return set_day


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=waited.append))
    return waited


def version(project, *options):
    return project.run("release", "plan", "--json", *options).json["version"]


@pytest.mark.parametrize("subject", ["Change (#7)", "Merge pull request #7 from a/b", "Rebased"])
def test_a_pull_request_that_no_commit_links_to_counts(project, forge, subject):
    forge.merged(forge.open("major"), forge.commit(subject))
    forge.merge("patch")
    forge.pulls_by_commit.clear()
    assert version(project) == "2.0.0"


@pytest.mark.parametrize("subject", ["Change (#7)", "Merge pull request #7 from a/b"])
def test_the_subject_finds_one_that_is_neither_listed_nor_linked(project, forge, subject):
    forge.merged(forge.open("major"), forge.commit(subject))
    forge.merge("patch")
    forge.pulls_by_commit.clear()
    forge.unlisted = {7}
    assert version(project) == "2.0.0"


def test_the_link_finds_the_newest_one_before_it_is_listed(project, forge):
    forge.merged(forge.open("major"), forge.commit("Rebased"))
    forge.unlisted = {7}
    assert version(project) == "2.0.0"


def test_the_links_find_those_whose_commit_github_does_not_name(project, forge):
    forge.merged(forge.open("major"), forge.commit("Rebased"))
    forge.merge("patch")
    for pull in forge.pulls:
        del pull["merge_commit_sha"]
    assert version(project) == "2.0.0"


def test_a_subject_that_names_an_unmerged_one_stops_it(project, forge):
    forge.open("major")
    pushed = forge.commit("Change (#7)")
    forge.merge("patch")
    for command in ("plan", "notes", "publish"):
        message = project.refuses("release", command)
        assert f"commit {pushed[:12]}: its subject names #7, which GitHub says is not merged" in message
    assert forge.writes == []
    assert version(project, "--labels", "major") == "2.0.0"
    assert "the notes may lack a change" in project.run("release", "publish", "--version", "2.0.0").err
    forge.merge("patch")
    assert version(project) == "2.0.1"


@pytest.mark.parametrize("subject", ["Reworded (#7)", "Reworded"])
def test_a_merge_that_a_forced_push_replaced_stops_it(project, forge, subject):
    forge.pulls_by_commit.pop(forge.merge("major"))
    git(project.root, "commit", "--amend", "--allow-empty", "--message", subject)
    forge.merge("patch")
    assert "#7: was merged into main, but its commit is not in" in project.refuses("release", "plan")


def test_numbers_that_hide_no_label(project, forge):
    forge.commit("Fix an issue (#999)")
    forge.commit("Pick a released change again (#2)")
    forge.merge("major", base="develop")
    abandoned = forge.open("major")
    abandoned["state"] = "closed"
    forge.merged(forge.open("patch"), forge.commit(f"Taken over (#{abandoned['number']})"))
    assert version(project) == "1.0.1"


def test_a_later_merge_is_left_for_its_own_run(project, forge):
    ours = forge.merge("patch")
    forge.merge("major")
    git(project.root, "switch", "--detach", ours)
    assert version(project) == "1.0.1"


def test_requests_do_not_grow_with_the_commits_or_the_old_pull_requests(project, forge):
    for _ in range(12):
        forge.commit("A part of a rebased change")
    forge.merge("minor")
    assert version(project) == "1.1.0"
    assert [request for request in forge.requests if "pulls" in request] == ["GET /pulls"] * 2  # two a page


@pytest.mark.parametrize(
    "request_", ["GET /pulls", "POST /git/tags", "POST /git/refs", "POST /releases", "POST /uploads", "PATCH"]
)
def test_a_dropped_connection_is_tried_again_and_does_nothing_twice(project, forge, waits, request_):
    settings = "[corpus]\nnpm = false\nharnesses = ['claude']"
    head = forge.merge("minor", files={**skill("a"), "skillkit-release.toml": settings})
    forge.drops = [request_]
    project.run("release", "publish", "--no-lint")
    (_, release) = forge.releases
    assert (waits, forge.tags["v1.1.0"], release["draft"], len(release["assets"])) == ([1], head, False, 1)


def test_a_connection_that_keeps_dropping_is_an_error(project, forge, waits):
    forge.merge("minor")
    forge.drops = ["GET /releases$"] * 99
    assert "cannot reach 127.0.0.1" in project.refuses("release", "publish")
    assert waits == [1, 2, 4]


def test_a_merge_queue_checks_the_pull_request_that_its_branch_names(project, forge, tmp_path, monkeypatch):
    event = {"merge_group": {"head_ref": f"refs/heads/gh-readonly-queue/pr-1-x/pr-7-{'a' * 40}"}}
    (tmp_path / "event.json").write_text(json.dumps(event))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    pull = forge.open("minor")
    assert "it asks for a minor release" in project.run("release", "check").out
    pull["labels"] = []
    assert "#7: there is no release label" in project.refuses("release", "check")

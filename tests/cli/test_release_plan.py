"""`release plan`: which version, and why."""

import json
from types import SimpleNamespace

import pytest
import semver
from hypothesis import given
from hypothesis import strategies as st

import support
from packaging import version as pep440
from skillkit_release import github
from skillkit_release.bundle import Bundle
from skillkit_release.settings import Python, Settings, read_settings
from skillkit_release.versions import Stage, Version
from support import Project, commit, git
from support.release_forge import TOKEN

SETTINGS = "skillkit-release.toml"


def plan(project, *options):
    report = project.run("release", "plan", "--json", *options).json
    return report["version"], report["previous"], report["reason"]


@pytest.fixture
def released(forge):
    """The highest tag is neither the newest, nor the last in the alphabet, nor on the first page."""
    for tag in ("v1.9.0", "nightly", "v2.0.0-rc.1", "v1.10.0", "v1.2.0", "v3"):
        forge.released(tag)
    return forge


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(github, "time", SimpleNamespace(sleep=waited.append, time=lambda: 1000))
    return waited


@pytest.mark.parametrize(
    ("merges", "version", "reason"),
    [
        ([["patch"]], "1.10.1", "patch"),
        ([["patch"], ["Minor", "pi"], ["patch"]], "1.11.0", "minor"),
        ([["major"], ["no-release"], []], "2.0.0", "major"),
        ([["patch", "minor"]], "1.11.0", "minor"),
        ([["minor", "no-release"]], None, "no-release"),
        ([["no-release"], ["bug"]], None, "no-label"),
    ],
)
def test_the_highest_label_since_the_last_tag_wins(project, released, merges, version, reason):
    for labels in merges:
        released.merge(*labels)
    before = project.snapshot()
    assert plan(project) == (version, "1.10.0", reason)
    assert (project.snapshot(), released.writes, git(project.root, "tag")) == (before, [], "")


def test_what_is_not_released(project, released):
    assert plan(project) == (None, "1.10.0", "already-released")
    commit(project.root)
    assert plan(project) == (None, "1.10.0", "no-pull-request")
    released.merge("major", base="develop")
    assert plan(project) == (None, "1.10.0", "no-pull-request")
    released.merge("major", user="dependabot[bot]")
    assert plan(project) == (None, "1.10.0", "dependabot")
    assert "#2 is Dependabot's" in project.run("release", "plan").out


@pytest.mark.parametrize(("state", "prerelease"), [("open", "2.0.0-dev.1"), ("closed", "1.10.1-dev.1")])
def test_an_unmerged_pull_request_gives_only_a_prerelease(project, released, state, prerelease):
    released.merge("patch")
    git(project.root, "switch", "--create", "feature")
    released.pulls_by_commit[commit(project.root)] = [released.open("major") | {"state": state}]
    assert plan(project) == plan(project, "--version", "3.0.0") == (None, "1.10.0", "not-merged")
    assert plan(project, "--pre", "dev")[0] == prerelease


def test_an_old_commit_is_not_released_again(project, released):
    old = released.merge("minor")
    released.merge("patch")
    released.released("v1.11.0")
    git(project.root, "tag", "--annotate", "--message", "Fetched", "v1.11.0")
    git(project.root, "switch", "--detach", old)
    assert plan(project) == (None, "1.10.0", "already-released")


def test_a_tag_without_its_release_is_unfinished(project, released):
    released.tags["v1.11.0"] = released.merge("minor")
    assert plan(project) == ("1.11.0", "1.10.0", "unfinished")


def test_pull_requests_behind_a_plain_merge_count(project, released):
    git(project.root, "switch", "--create", "fetched")
    released.merge("minor", files={"theirs": ""})
    git(project.root, "switch", "main")
    commit(project.root)
    git(project.root, "merge", "--no-edit", "fetched")
    assert plan(project)[0] == "1.11.0"


def test_a_version_that_another_branch_has_taken(project, released):
    released.tags["v1.11.0"] = "f" * 40
    released.merge("minor")
    assert "v1.11.0 is already on another commit" in project.refuses("release", "plan")


def test_settings(project, forge):
    settings = (
        'tag_prefix = "kit-"\r\nfirst_version = "1.0.0"\r\n[labels]\r\nminor = ["Feature ", "feat"]\r\n'
    )
    forge.merge("minor", files={SETTINGS: "\ufeff" + settings})
    assert plan(project) == (None, None, "no-label")
    forge.merge("feature")
    assert plan(project) == ("1.0.0", None, "minor")
    forge.released("kit-1.0.0")
    forge.released("v7.0.0")
    forge.merge("feat")
    assert project.run("release", "plan", "--json").json["tag"] == "kit-1.1.0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[labels]\nminro = 'x'", ":2: labels: unknown key 'minro'; did you mean 'minor'?"),
        ("[labels]\nminor = 'Patch'", "'patch' is given twice"),
        ("[labels]\nminor = []", "labels.minor: needs at least one label"),
        ("[python]\nindx = 'x'", "python: unknown key 'indx'"),
        ("[python]\nname = 'a b'", "python.name"),
        ("[corpus]\nnpm = 'no'", "corpus.npm: must be true or false"),
        ("first_version = '1.0'", "not a version"),
        ("first_version = '1.0.0-rc.1'", "cannot be a prerelease"),
        ('tag_prefix = "v\\n"', "tag_prefix"),
        ("tag_prefix = 'a b'", "tag_prefix"),
        ("format = 2", "format"),
        ("branch = main", "line 1"),
        ("branch =\xa0'x'", "a no-break space"),
        pytest.param("branch = " + "[" * 5000, "nested too deeply", id="deep"),
        ("branch = 'x'".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_settings(project, forge, text, cause):
    project.write({SETTINGS: text})
    message = project.refuses("release", "plan", code=2)
    assert SETTINGS in message
    assert cause in message


def test_settings_and_a_build_that_the_first_release_made(tmp_path):
    old = support.released("release", tmp_path)
    assert read_settings(old) == Settings(python=Python(projects=(".", "plugins/*")))
    bundle = Bundle.load(old / "dist")
    assert (str(bundle.version), list(bundle.python), len(bundle.files)) == ("1.2.0", ["toy-x", "toy"], 4)
    bundle.save(tmp_path / "again")
    for name in ("release.json", "notes.md", *(path.name for path in bundle.files)):
        assert (tmp_path / "again" / name).read_bytes() == (old / "dist" / name).read_bytes()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "is not valid JSON"),
        ({"format": 2}, "format: input should be 1"),
        ({"version": "new"}, "cannot be read: 'new' is not a version"),
        ({"assets": [{"name": "../up", "sha256": ""}]}, "assets[0].name"),
    ],
)
def test_a_damaged_build_is_named(project, tmp_path, change, cause):
    commit(project.root)
    manifest = support.released("release", tmp_path) / "dist/release.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change) if change else "{")
    message = project.refuses("release", "publish", "--from", manifest.parent, code=2)
    assert f"release.json: {cause}" in message


def test_without_a_forge(project):
    assert "needs a git repository with a commit" in project.refuses("release", "plan", code=2)
    commit(project.root)
    assert "--labels or --version" in project.refuses("release", "plan", code=2)
    assert plan(project, "--labels", "docs, minor") == ("0.1.0", None, "minor")
    git(project.root, "tag", "--annotate", "--message", "First", "v0.1.0")
    assert plan(project, "--labels", "minor") == plan(project, "--version", "0.1.0")
    assert plan(project, "--labels", "minor") == (None, "0.1.0", "already-released")
    commit(project.root)
    assert plan(project, "--labels", "") == (None, "0.1.0", "no-label")
    assert plan(project, "--labels", "no-release") == (None, "0.1.0", "no-release")
    assert plan(project, "--version", "v2.0.0rc3") == ("2.0.0-rc.3", "0.1.0", "version")
    for version in ("0.0.9", "1.2", "1.2.3-1", "1.2.3+local", "1.2.3-pr42.abc1234"):
        assert "--version" in project.refuses("release", "plan", "--version", version, code=2)


def test_prereleases_count_up_and_leave_the_next_version_alone(project, released):
    released.merge("major")
    report = project.run("release", "plan", "--pre", "rc", "--json").json
    assert (report["version"], report["python_version"]) == ("2.0.0-rc.2", "2.0.0rc2")
    released.released("v2.0.0-rc.2")
    assert plan(project, "--pre", "rc")[2] == "already-released"
    assert plan(project) == ("2.0.0", "1.10.0", "major")


@given(st.tuples(*[st.integers(0, 999)] * 3), st.sampled_from(Stage), st.integers(0, 999))
def test_both_spellings_are_valid_prereleases_of_one_version(numbers, stage, number):
    version = Version(semver.Version(*numbers), stage, number)
    assert semver.Version.parse(str(version)) < semver.Version(*numbers)
    assert pep440.Version(version.python) < pep440.Version(".".join(map(str, numbers)))
    assert Version.parse(str(version)) == Version.parse(version.python) == version


def test_a_shallow_clone_is_refused(project, tmp_path):
    commit(project.root)
    commit(project.root)
    git(tmp_path, "clone", "--depth=1", project.root.as_uri(), "shallow")
    message = Project(tmp_path / "shallow").refuses("release", "plan", "--labels", "patch", code=2)
    assert "fetch-depth: 0" in message


def test_outputs_and_summary_hold_no_text_of_a_pull_request(project, released, tmp_path, monkeypatch):
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, str(tmp_path / name))
    plan(project)
    assert (tmp_path / "GITHUB_OUTPUT").read_text().startswith("version=\n")
    released.merge("minor", title="x\nversion=9.9.9")
    plan(project)
    assert (tmp_path / "GITHUB_OUTPUT").read_text().splitlines()[7:] == [
        "version=1.11.0",
        "previous=1.10.0",
        "reason=minor",
        "python_version=1.11.0",
        "tag=v1.11.0",
        "prerelease=false",
        "unfinished=",
    ]
    assert "Release 1.11.0, after 1.10.0: #1 asks" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()


@pytest.mark.parametrize(
    ("route", "status"),
    [("GET /tags", 404), ("/pulls", 403), ("/pulls", 502), ("/compare", 404), ("/tags", 200)],
)
def test_a_failure_is_never_nothing_to_release(project, released, waits, route, status):
    released.merge("minor")
    released.failures = [(route, status, {})] * 9
    result = project.run("release", "plan", "--json", code=1)
    assert result.json["ok"] is False
    assert (str(status) if status != 200 else "is not GitHub's") in result.err
    assert TOKEN not in result.text
    assert waits == ([2, 4, 8] if status == 502 else [])


def test_rate_limits_are_waited_out(project, released, waits):
    released.merge("minor")
    released.failures = [
        ("/tags", 403, {"Retry-After": "7"}),
        ("/pulls", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}),
        ("/compare", 429, {}),
    ]
    assert plan(project)[0] == "1.11.0"
    assert sorted(waits) == [7, 31, 60]
    released.failures = [("/tags", 429, {"Retry-After": "3000"})]
    assert "in 3000 s" in project.refuses("release", "plan")

"""`release publish`, against a real index: the order, and going on after a failure at any step."""

import shutil

import pytest

from support import commit, git
from support.release_forge import TOKEN
from support.release_servers import PASSWORD, pypiserver, relay
from support.release_toy import TOY, files_of

pytestmark = pytest.mark.packaging
FILES = files_of("toy_x", "0.1.0") + files_of("toy", "0.1.0")


@pytest.fixture
def index(request, tmp_path, forge, monkeypatch):
    """A private one. Like any pypiserver, it sends a request for an unknown project to another host."""
    elsewhere = forge.url.replace("127.0.0.1", "localhost") + "/elsewhere"
    options = ("-a", "update,list,download", "--fallback-url", elsewhere, "--hash-algo", request.param)
    with pypiserver(tmp_path / "index", *options) as index:
        monkeypatch.setenv("SKILLKIT_INDEX", f"{index.url}/simple")
        monkeypatch.setenv("TWINE_PASSWORD", PASSWORD + "\n")
        yield index
    assert not [asked for asked in forge.requests if "elsewhere" in asked]


def states(result):
    return [(step["action"], step["name"], step["state"]) for step in result.json["steps"]]


@pytest.mark.parametrize("index", ["sha256"], indirect=True)
def test_a_failure_at_each_step_is_finished_by_the_next_run(project, forge, index, monkeypatch):
    head = forge.merge("minor", files=TOY, body="Long. " * 30_000)
    project.run("release", "build")
    publish = ("release", "publish", "--from", "dist", "--json")
    steps = [("tag", "v0.1.0"), *(("upload", name) for name in FILES), ("release", "v0.1.0")]
    assert states(project.run(*publish, "--dry-run")) == [(*step, "missing") for step in steps]
    assert (forge.writes, index.files) == ([], set())

    forge.failures = [("POST /git/refs", 500, {})]
    assert "publishes only what is missing" in project.run(*publish, code=1).err
    assert (forge.tags, index.files) == ({}, set())

    assert "twine upload failed" in project.run(*publish, "--upload-url", f"{index.url}/wrong", code=1).err
    assert (forge.tags, index.files, forge.releases) == ({"v0.1.0": head}, set(), [])

    forge.failures = [("PATCH /releases", 502, {})]
    result = project.run(*publish, code=1)
    assert index.uploads == FILES
    assert TOKEN not in result.text
    assert project.run("release", "plan", "--json").json["reason"] == "unfinished"

    # Built anew, and to the same bytes.
    result = project.run("release", "publish", "--json")
    assert [state for *_, state in states(result)] == ["present"] * 5 + ["published"]
    (release,) = forge.releases
    assert (release["draft"], release["prerelease"], release["make_latest"]) == (False, False, "true")
    assert release["body"].startswith("## Minor changes")
    assert "cut short" in release["body"]

    writes = forge.writes
    assert project.run("release", "publish", "--json").json["reason"] == "already-released"
    assert {state for *_, state in states(project.run(*publish))} == {"present"}
    assert (forge.writes, index.uploads) == (writes, FILES)

    monkeypatch.setenv("TWINE_PASSWORD", "a-wrong-token")
    result = project.run(*publish, code=1)
    assert "403" in result.err
    assert "a-wrong-token" not in result.text


@pytest.mark.parametrize("index", ["off"], indirect=True, ids=["no hashes listed"])
def test_other_bytes_stop_it_before_anything_is_published(project, forge, index, monkeypatch):
    forge.merge("minor", files=TOY)
    project.run("release", "build")
    publish = ("release", "publish", "--from", "dist")
    (index.folder / FILES[3]).write_bytes(b"someone else's")
    assert f"{FILES[3]}: is already at {index.url}/simple/ with another hash" in project.refuses(*publish)
    assert (forge.writes, index.uploads) == ([], [])

    # With no forge, the tag is the clone's, and the same labels finish the same version.
    monkeypatch.delenv("GITHUB_REPOSITORY")
    shutil.copy(project / "dist" / FILES[3], index.folder)
    project.run(*publish, "--upload-url", f"{index.url}/wrong", code=1)
    assert git(project.root, "tag", "--points-at", "HEAD") == "v0.1.0"
    assert "0.1.0 is published" in project.run("release", "publish", "--labels", "minor").out
    assert index.uploads == FILES[:3]

    commit(project.root)
    assert "check that commit out" in project.refuses(*publish)
    project.write({f"dist/{FILES[0]}": "edited"})
    assert "has changed since it was built" in project.refuses(*publish)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "no index is set"),
        (("--index", "http://127.0.0.1/"), "set `upload_url`"),
        (("--index", "127.0.0.1/simple"), "must start with https://"),
        (("--index", "http://me:secret@127.0.0.1/simple"), "must hold no credentials"),
    ],
)
def test_the_index_must_be_named(project, forge, options, cause):
    forge.merge("minor", files=TOY)
    message = project.refuses("release", "publish", *options, code=2)
    assert cause in message
    assert "secret" not in message
    assert forge.requests == []


def test_a_repository_with_no_packages_is_tagged_and_released(project, forge):
    forge.released("v1.0.0")
    forge.tags["v2.0.0"] = "f" * 40
    forge.merge("patch")
    project.run("release", "publish", "--pre", "beta")
    project.run("release", "publish")
    flags = [(each["tag_name"], each["prerelease"], each["make_latest"]) for each in forge.releases[1:]]
    assert flags == [("v1.0.1-beta.1", True, "false"), ("v1.0.1", False, "false")]


@pytest.mark.parametrize("index", ["sha256"], indirect=True)
def test_a_limit_on_new_projects_is_explained_and_the_next_day_goes_on(project, forge, index):
    forge.merge("minor", files=TOY)
    project.run("release", "build")
    publish = ("release", "publish", "--from", "dist")
    with relay(index.url, lambda request: (429, {}) if len(index.uploads) == 2 else None) as url:
        message = project.run(*publish, "--upload-url", url, code=1).err
    assert "PyPI allows 4 new ones in 24 hours" in message
    assert "Repeat the command" in message
    project.run(*publish)
    assert index.uploads == FILES

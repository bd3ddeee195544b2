"""Publishing a corpus without npm: lint, the marketplace in git, and finishing an earlier release."""

import json
import os
from itertools import product

import pytest
import semver

from packaging import version as pep440
from skillkit_release.versions import Stage, Version
from support import commit, git, skill, write
from support.release_forge import TOKEN

SETTINGS = "skillkit-release.toml"
CORPUS = "[corpus]\nnpm = false\nharnesses = ['claude']\n"
KIT = {"corpus.toml": 'name = "kit"', SETTINGS: f"{CORPUS}[corpus.marketplace]\n", **skill("a", "ONE")}
PUBLISH = ("release", "publish", "--no-lint")


def on_branch(remote, path, branch="marketplace"):
    return git(remote, "show", f"{branch}:{path}")


def history(remote, branch="marketplace"):
    return git(remote, "log", "--reverse", "--format=%s", branch).splitlines()


def states(steps):
    return {step["action"]: step["state"] for step in steps}


def test_lint_errors_stop_a_build_unless_it_is_told_to_go_on(project, forge):
    files = {"team/skills/a/SKILL.md": skill("a", "See [it](gone.md).")["skills/a/SKILL.md"]}
    forge.merge("minor", files={**files, SETTINGS: CORPUS + "path = 'team'"})
    for command in ("build", "publish"):
        message = project.refuses("release", command)
        assert "error: team/skills/a/SKILL.md:6: " in message
        assert "--no-lint" in message
    assert forge.writes == []
    assert "Built and checked 0.1.0" in project.run("release", "build", "--no-lint").out


def test_a_branch_follows_the_latest_release(project, forge):
    remote = forge.remote()
    project.write({**KIT, **skill("gone"), "skills/a/run.sh": "#!/bin/sh\n"})
    (project / "skills/a/run.sh").chmod(0o755)
    forge.merge("minor")
    assert states(project.run(*PUBLISH, "--dry-run", "--json").json["steps"])["marketplace"] == "missing"
    assert git(remote, "branch") == ""
    result = project.run(*PUBLISH)
    assert TOKEN not in result.text
    assert (
        f"claude plugin marketplace add '{forge.url}/acme/kit.git#marketplace'\n" in forge.releases[0]["body"]
    )
    assert "/path/to" not in forge.releases[0]["body"]

    git(project.root, "rm", "-r", "skills/gone")
    forge.merge("minor", files=skill("a", "TWO"))
    project.run(*PUBLISH, "--pre", "rc")
    assert "marketplace add /path/to" in forge.releases[1]["body"]
    project.run(*PUBLISH)
    assert set(states(project.run(*PUBLISH, "--version", "0.2.0", "--json").json["steps"]).values()) == {
        "present"
    }

    assert history(remote) == ["Release 0.1.0", "Release 0.2.0"]
    assert json.loads(on_branch(remote, "claude/.claude-plugin/plugin.json"))["version"] == "0.2.0"
    assert on_branch(remote, "claude/skills/a/SKILL.md").endswith("TWO")
    tree = git(remote, "ls-tree", "-r", "marketplace")
    assert "gone" not in tree
    assert "100755" in tree or os.name == "nt"

    forge.tags["v9.0.0"] = "f" * 40
    forge.merge("patch")
    project.run(*PUBLISH)
    assert len(history(remote)) == 2


def test_another_repository_keeps_its_own_files_and_needs_its_own_token(
    project, forge, tmp_path, monkeypatch
):
    remote = forge.remote("acme/plugins", token="a-second-token")
    theirs = write(tmp_path / "theirs", {"README.md": "Ours.", ".gitignore": "claude/"})
    commit(theirs)
    git(theirs, "push", remote, "main")
    forge.merge("minor", files=KIT | {SETTINGS: KIT[SETTINGS] + "repository = 'acme/plugins'"})
    assert "set MARKETPLACE_TOKEN" in project.refuses(*PUBLISH)
    assert forge.releases == []

    monkeypatch.setenv("MARKETPLACE_TOKEN", "a-second-token")
    project.run(*PUBLISH)
    assert on_branch(remote, "README.md", "main") == "Ours."
    assert on_branch(remote, "claude/skills/a/SKILL.md", "main").endswith("ONE")

    forge.merge("patch", files=skill("a", "TWO"))
    git(theirs, "pull", remote, "main")
    record = (theirs / "skillkit-marketplace.json").read_text()
    for edit, cause in [
        ({"claude/skills/a/SKILL.md": "Edited."}, "claude/skills/a/SKILL.md: "),
        (
            {"skillkit-marketplace.json": record.replace("acme/kit", "acme/other")},
            "the marketplace of acme/other",
        ),
        ({"skillkit-marketplace.json": "{"}, "skillkit-marketplace.json in "),
    ]:
        commit(write(theirs, edit))
        git(theirs, "push", remote, "main")
        assert cause in project.refuses(*PUBLISH)
    assert list(forge.tags) == ["v0.1.0"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("branch = 'main'", "main is the branch that is released"),
        ("branch = 'main'\nrepository = 'Acme/Kit'", "main is the branch that is released"),
        ("branch = '--force'", "corpus.marketplace.branch"),
        ("repository = 'http://me:secret@127.0.0.1/kit.git'", "must hold no credentials"),
    ],
)
def test_bad_marketplace_settings(project, forge, setting, cause):
    forge.merge("minor", files=KIT | {SETTINGS: KIT[SETTINGS] + setting})
    message = project.refuses(*PUBLISH, code=2)
    assert cause in message
    assert "secret" not in message


def test_a_corpus_in_a_subfolder_gets_the_repositorys_licence(project, forge):
    remote = forge.remote()
    settings = f"{CORPUS}path = 'team'\n[corpus.marketplace]"
    forge.merge("minor", files={"LICENSE": "Terms.", "team/rules/a.md": "Rule.", SETTINGS: settings})
    project.run(*PUBLISH)
    assert on_branch(remote, "claude/LICENSE") == "Terms."


@pytest.mark.parametrize(("label", "versions"), [("patch", ["0.1.0", "0.1.1"]), ("no-release", ["0.1.0"])])
def test_a_half_published_release_is_finished_from_its_own_commit(project, forge, label, versions):
    remote = forge.remote()
    forge.merge("minor", files=KIT)
    forge.failures = [("POST /git/refs", 403, {})]
    assert "it also needs `workflows: write`" in project.refuses(*PUBLISH)
    forge.push_tokens.clear()
    project.refuses(*PUBLISH)

    forge.merge(label, files=skill("a", "TWO"))
    assert project.run("release", "plan", "--json").json["unfinished"] == "0.1.0"
    message = project.refuses(*PUBLISH)
    assert "v0.1.0 is half published" in message
    assert "create a GitHub release for v0.1.0 yourself" in message
    assert list(forge.tags) == ["v0.1.0"]

    forge.push_tokens["acme/kit"] = TOKEN
    finished = project.run(*PUBLISH, "--json").json["finished_steps"]
    assert states(finished) == {"tag": "present", "marketplace": "published", "release": "published"}
    assert history(remote) == [f"Release {version}" for version in versions]
    assert on_branch(remote, "claude/skills/a/SKILL.md", f"marketplace~{len(versions) - 1}").endswith("ONE")
    assert [release["tag_name"] for release in forge.releases] == [f"v{version}" for version in versions]
    assert "(#2)" not in forge.releases[0]["body"]


def test_only_a_release_that_was_begun_is_unfinished(project, forge):
    def unfinished():
        forge.merge("patch")
        return project.run("release", "plan", "--json").json["unfinished"]

    forge.tags["v1.0.0"] = forge.merge()  # a starting point
    assert unfinished() is None
    forge.released("v1.1.0")
    forge.tags["v1.2.0"] = forge.merge("minor")  # a plain tag, as the first skillkit made them
    assert project.run("release", "plan", "--version", "1.2.1", "--json").json["unfinished"] is None
    assert unfinished() == "1.2.0"
    forge.releases.append({"tag_name": "v1.2.0", "draft": False})
    assert unfinished() is None


def test_without_a_forge_the_clone_remembers_what_is_unfinished(project, tmp_path):
    project.write(KIT)
    commit(project.root)
    assert "needs `repository`" in project.refuses(*PUBLISH, "--labels", "minor", code=2)
    remote = write(tmp_path / "remote.git", {})
    git(remote, "init", "--bare")
    git(project.root, "remote", "add", "origin", remote)
    git(remote, "config", "receive.maxInputSize", "1")
    project.refuses(*PUBLISH, "--labels", "minor")

    git(remote, "config", "--unset", "receive.maxInputSize")
    commit(project.root)
    assert "0.1.0 is published.\n0.1.1 is published." in project.run(*PUBLISH, "--labels", "patch").out
    assert history(remote) == ["Release 0.1.0", "Release 0.1.1"]
    assert git(project.root, "for-each-ref", "refs/skillkit") == ""


def test_prereleases_that_npm_and_python_order_differently_are_not_mixed(project, forge):
    forge.released("v0.1.0-dev.1")
    forge.merge("minor", files=KIT)
    message = project.refuses("release", "plan", "--pre", "alpha", code=2)
    assert "whether 0.1.0-alpha.1 comes after 0.1.0-dev.1" in message
    assert project.run("release", "plan", "--pre", "rc", "--json").json["version"] == "0.1.0-rc.1"


def test_all_other_prereleases_sort_alike():
    versions = [Version(semver.Version(1), stage, number) for stage in (*Stage, None) for number in (2, 10)]
    disputed = {
        frozenset([a.stage, b.stage])
        for a, b in product(versions, versions)
        if (pep440.Version(a.python) < pep440.Version(b.python)) != (semver.Version.parse(str(a)) < str(b))
    }
    assert disputed == {frozenset(["dev", "alpha"]), frozenset(["dev", "beta"])}

"""Ranges over tags, `outdated`, `update`, and allowed sources."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from skillkit._sources import tags
from support import commit, git, skill, write
from support.kit import command, plugin
from support.manual import examples

pytestmark = pytest.mark.usefixtures("home")
TAGS = "v0.0.3 v0.0.4 0.3.0 v0.3.9 v0.4.0 v1 v1.2.0 v1.4.1 v1.4.10 v1.4.9 v1.10.0 v1.11.0-rc.1 v2.0.0 kit-v9.0.0 nightly"


@pytest.fixture
def release(corpus):
    """Commits files to one repository, with an annotated tag. Returns its URL."""

    def release(tag, files=()):
        source = corpus({**skill("a", f"BODY-{tag}\n"), **dict(files)}, "kit")
        commit(source)
        git(source, "tag", "--force", "--annotate", "--message", tag, tag)
        return source.as_uri()

    return release


def installed_body(project):
    return project.body(".agents/skills/a/SKILL.md").strip()


@pytest.mark.parametrize(
    ("ref", "expected"),
    [
        *(("^1.2", "v1.10.0"), ("~1.4", "v1.4.10"), ("~1", "v1.10.0"), ("^v2", "v2.0.0"), ("^0.3", "v0.3.9")),
        *(("^0.0.3", "v0.0.3"), ("^0", "v0.4.0"), ("~1.4.11", None), ("^3", None)),
    ],
)
def test_ranges(ref, expected):
    newest = tags.newest(TAGS.split(), within=ref)
    assert (newest and newest.tag) == expected


def test_a_range_is_pinned_and_followed(project, release):
    url = release("v1.2.0")
    project.install(f"{url}#^1.2")
    project.run("outdated", "--check")
    release("v1.3.0")
    release("v2.0.0")
    project.run("install")
    assert installed_body(project) == "BODY-v1.2.0"

    (row,) = project.run("outdated", "--check", "--json", code=1).json["sources"]
    assert (row["pinned"], row["allowed"], row["newest"]) == ("v1.2.0", "v1.3.0", "v2.0.0")
    assert "newer version, v2.0.0" in project.run("update").out
    assert installed_body(project) == "BODY-v1.3.0"

    project.run("update", row["beyond"])
    assert installed_body(project) == "BODY-v2.0.0"
    project.run("outdated", "--check")


@pytest.mark.parametrize(("ref", "text"), [("^3", "its newest version is v1.0.0"), ("^one", "is no range")])
def test_a_range_that_takes_nothing_is_refused(ref, text, project, release):
    assert text in project.refuses("install", f"{release('v1.0.0')}#{ref}", code=2)


def test_a_branch_is_behind_when_its_head_has_moved(project, release, corpus):
    project.install(release("v1.0.0"))
    project.run("outdated", "--check")
    commit(corpus({}, "kit"))
    project.run("outdated")
    project.run("outdated", "--check", code=1)


def test_a_commit_is_behind_when_its_tag_is(project, release, corpus):
    url = release("v1.0.0")
    project.install(f"{url}#{git(corpus({}, 'kit'), 'rev-parse', '--short', 'HEAD')}")
    project.run("outdated", "--check")
    release("v1.1.0")
    assert "v1.1.0" in project.run("outdated", "--check", code=1).out


def test_update_moves_to_a_ref_and_keeps_picks_and_consent(project, release):
    files = skill("b") | {"corpus.toml": '[mcp.docs]\ncommand = "docs"\n'}
    url = release("v1.0.0", files)
    project.install(f"{url}#v1.0.0", "--only", "a,mcp/docs", "--trust")
    release("v1.1.0")

    assert "newer version, v1.1.0" in project.run("update").out
    project.run("update", f"{url}#v1.1.0")

    assert project.data("skillkit.toml")["sources"] == [f"{url}#v1.1.0"]
    assert project.items().keys() == {"skill/a", "mcp/docs"}
    assert installed_body(project) == "BODY-v1.1.0"


@pytest.mark.parametrize("ref", ["v1.0.0", "^1"])
def test_a_moved_tag_is_called_out(ref, project, release):
    project.install(f"{release('v1.0.0')}#{ref}")
    release("v1.0.0", skill("b"))
    project.run("install")
    assert project.items().keys() == {"skill/a"}
    assert "has moved" in project.run("outdated", "--check", code=1).out
    assert "the tag v1.0.0" in project.run("update", "--dry-run").out


def test_a_diff_shows_each_change_once_and_needs_no_consent(project, release, corpus):
    hook = plugin({"Stop": command("sh ${CLAUDE_PLUGIN_ROOT}/run.sh")}, {"run.sh": "echo OLD-SCRIPT\n"})
    url = release("v1.0.0", {**hook, "agents/b.md": "OLD-AGENT\n"})
    project.install(url, "--trust")
    source = corpus({"agents/b.md": "NEW-AGENT\n"}, "kit")
    git(source, "commit", "--all", "--message", "FIRST-SUBJECT")
    release("v1.1.0", {"run.sh": "echo NEW-SCRIPT\n"})
    before = project.snapshot()

    text = project.run("update", "--dry-run", "--diff").text

    assert project.snapshot() == before
    markers = ("FIRST-SUBJECT", "-OLD-AGENT", "NEW-AGENT", "NEW-SCRIPT", "+BODY-v1.1.0", "would run")
    assert {marker: text.count(marker) for marker in markers} == dict.fromkeys(markers, 1)
    assert "+NEW-AGENT" in project.run("update", "--dry-run", "--diff", "--json").json["diffs"]["agent/b"]
    assert "--trust" in project.refuses("update")


def test_the_manuals_workflow_opens_a_pull_request_only_for_a_change(project, release, tmp_path):
    (workflow,) = examples("sources", "yaml")
    script = yaml.safe_load(workflow)["jobs"]["update"]["steps"][-1]["run"]
    tools = write(tmp_path / "bin", {"gh": '#!/bin/sh\necho "$@" >> "$RUNNER_TEMP/gh.log"\n'})
    (tools / "gh").chmod(0o755)
    path = os.pathsep.join([str(tools), os.path.dirname(sys.executable), os.environ["PATH"]])
    project.install(f"{release('v1.0.0')}#^1", harnesses="pi")
    runner = project.clone(tmp_path / "runner")

    def run():
        env = {**os.environ, "PATH": path, "RUNNER_TEMP": str(tmp_path)}
        subprocess.run(
            ["bash", "-e", "-c", script], cwd=runner.root, env=env, check=True, capture_output=True
        )

    run()
    assert not (tmp_path / "gh.log").exists()
    release("v1.1.0")
    run()
    assert "pr create" in (tmp_path / "gh.log").read_text()
    assert "+BODY-v1.1.0" in (tmp_path / "body").read_text()
    assert "BODY-v1.1.0" in git(project.root, "show", "skillkit-update:.agents/skills/a/SKILL.md")


@pytest.mark.parametrize(
    ("pattern", "is_allowed"),
    [
        *((text, True) for text in ("acme/*", "github.com/acme", " https://GitHub.com/acme/agent-kit.git ")),
        *((text, True) for text in ("git@github.com:acme/*", "https://*.com/acme/agent-*", "*")),
        *((text, False) for text in ("acme/agent", "github.com/ac", "http://github.com/acme/*", "other/*")),
        ("https://*kit", False),
    ],
)
def test_allowed_sources(pattern, is_allowed, project, agent_kit):
    project.write({"skillkit.toml": f"allowed_sources = [{json.dumps(pattern)}]\n"})
    for arguments in (["show"], ["install", "--harnesses", "agents", "--only", "pdf"]):
        result = project.run(*arguments, "acme/agent-kit", code=0 if is_allowed else 1)
        assert ("Checking" in result.err, "`allowed_sources`" in result.err) == (is_allowed, not is_allowed)


def test_the_users_list_also_refuses_a_marketplaces_remote_entry(project, corpus, home, release):
    entry = {"name": "far", "source": {"source": "url", "url": release("v1.0.0")}}
    listing = json.dumps({"name": "shop", "plugins": [entry]})
    source = corpus({".claude-plugin/marketplace.json": listing}, "shop")
    write(home, {".skillkit/skillkit.toml": f"allowed_sources = [{json.dumps(str(source))}]\n"})
    project.install("starter")

    assert "~/.skillkit/skillkit.toml" in project.refuses("install", source, "--profiles", "far")
    assert "allowed_sources" in project.refuses("install", corpus(skill("a"), "other"))
    assert "allowed_sources" in project.refuses("install", f"{source.as_uri()}/../kit")

"""What differs on other people's machines, where Linux can stand in for them."""

import json
import os
import sys

import pytest

from support import commit, skill
from support.checks import GUARDS
from support.engine import Engine


@pytest.mark.parametrize(("tool", "given"), [("PowerShell", {}), ("Monitor", {"description": "Watch."})])
def test_claudes_other_shells_are_guarded(project, corpus, tool, given):
    project.install(corpus({"corpus.toml": GUARDS}), harnesses="claude")
    call = {"tool_name": tool, "tool_input": {"command": "echo x > frozen/a", **given}}
    payload = {"hook_event_name": "PreToolUse", "cwd": str(project.root), **call}

    assert tool in project.data(".claude/settings.json")["hooks"]["PreToolUse"][0]["matcher"].split("|")
    assert "FROZEN-MESSAGE" in Engine(project).raw(json.dumps(payload), "claude").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="making the source takes the privilege")
def test_a_source_with_links_installs_without_the_privilege_to_make_them(project, corpus, home, monkeypatch):
    source = corpus(
        {**skill("a"), "shared/notes.md": "Notes.\n", "elsewhere/b/SKILL.md": skill("b")["skills/b/SKILL.md"]}
    )
    links = {
        "skills/a/references": "../../shared",
        "skills/a/through.md": "references/again.md",
        "shared/again.md": "notes.md",
        "skills/b": "../elsewhere/b",
        "loop": ".",
        "nowhere": "absent",
        "outside": "../../..",
    }
    for link, target in links.items():
        (source / link).symlink_to(target)
    commit(source)

    def refuse(*arguments, **options):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(os, "symlink", refuse)
    project.install(source.as_uri(), harnesses="claude")

    assert project.items().keys() == {"skill/a", "skill/b"}
    for name in ("references/notes.md", "references/again.md", "through.md"):
        assert project.text(f".claude/skills/a/{name}") == "Notes.\n"


@pytest.mark.parametrize("is_abbreviated", [False, True])
@pytest.mark.parametrize(("theirs", "default"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_a_fetch_does_not_depend_on_gits_default_hash(
    project, corpus, home, monkeypatch, theirs, default, is_abbreviated
):
    monkeypatch.setenv("GIT_DEFAULT_HASH", theirs)
    source = corpus(skill("a"))
    head = commit(source)
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)

    project.install(
        f"{source.as_uri()}#{head[:10]}" if is_abbreviated else source.as_uri(), harnesses="codex"
    )

    assert head in project.text("skillkit.lock")

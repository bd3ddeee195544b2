"""Personal items and uncommitted output reach the model once, though git ignores their files."""

import pytest

from skillkit.headless import Read, Write
from support import commit, git, page, skill
from support.sample import SAMPLE, SOURCE_FILES, assert_once

PERSONAL = {
    **skill("mine", description="MY-SKILL"),
    "rules/me.md": "MY-RULE\n",
    "rules/my-python.md": page("MY-SCOPED\n", paths="**/*.py"),
    "corpus.toml": '[[guards]]\nid = "notes"\npaths = ["notes/**"]\nmessage = "MY-GUARD"\n',
}


@pytest.mark.parametrize("settings", ["", "commit = false\n"], ids=["committed", "uncommitted"])
def test_the_teams_items_and_ones_own_arrive_once(harness, project, corpus, settings):
    project.write({**SOURCE_FILES, "AGENTS.md": "OWN-TEXT\n", "skillkit.toml": settings})
    project.install(corpus(SAMPLE))
    commit(project.root)
    project.write({f".skillkit/local/{path}": text for path, text in PERSONAL.items()})
    project.run("install")
    assert git(project.root, "status", "--porcelain") == ""

    transcript = harness.run(project.root, Read("src/one.py"), Write("notes/a.txt", "a\n"))

    always = ("OWN-TEXT", "UNIVERSAL-RULE", "SKILL-DESCRIPTION", "MY-RULE", "MY-SKILL")
    assert_once(transcript.first, *always)
    assert_once(transcript.last, *always, "PYTHON-RULE", "MY-SCOPED", "MY-GUARD")

"""A thousand skills on demand, in the real harnesses."""

import re

import pytest

from skillkit.headless import Read, Shell
from support import write
from support.library import LIBRARY, PDF_PROMPT, SEARCH, many_skills
from support.sample import assert_once

pytestmark = pytest.mark.harness

WIDEST_PROMPT = "calibrate gadget42 and sprocket42"


def test_a_thousand_skills_cost_little_and_the_right_one_is_found(harness, project, tmp_path):
    bare = harness.run(project.root, prompt=WIDEST_PROMPT).first
    project.install(
        write(tmp_path / "lib", LIBRARY | many_skills(997)), "--on-demand", harnesses=harness.name
    )

    widest = harness.run(project.root, prompt=WIDEST_PROMPT).first
    print(f"{harness.name}: {len(widest) - len(bare):,} more characters")  # for the docs, with -s
    assert len(set(re.findall(r"calibrating-gadgets-of-type-\d+ \(", widest))) == 5
    assert SEARCH in widest
    # These two show the model the first entries of the project's folders, which the library now fills.
    assert len(widest) - len(bare) < {"gemini": 12_000, "qwen": 3000}.get(harness.name, 2000)

    path = ".agents/skills/pdf-forms/SKILL.md"
    search = Shell("python3 .skillkit/managed/find.py slow query")
    transcript = harness.run(project.root, Read(path), search, prompt=PDF_PROMPT)
    assert_once(transcript.first, f"pdf-forms ({path})")
    assert "sql-tuning" not in transcript.first
    assert_once(transcript.last, "PDF-BODY", "Optimizes slow database queries")


def test_a_user_can_call_a_skill_by_name_and_that_is_counted(harness, project, corpus):
    project.write({"skillkit.toml": "usage = true\n"})
    project.install(corpus(LIBRARY), "--on-demand")
    calls = {"codex": {"prompt": "$sql-tuning"}, "pi": {"prompt": "/skill:sql-tuning"}}
    call = calls.get(harness.name, {"command": "sql-tuning"})
    transcript = harness.run(project.root, Read(".agents/skills/pdf-forms/SKILL.md"), **call)
    assert_once(transcript.first, "SQL-BODY")
    loaded = {item["id"] for item in project.run("usage", "--json").json["items"] if item["loaded"]}
    assert loaded == {"skill/sql-tuning", "skill/pdf-forms"}


@pytest.mark.parametrize("name", ["codex", "opencode"])
def test_the_probe_finds_the_library_unlisted(name, project, corpus, offline):
    project.install(corpus(LIBRARY), "--on-demand", harnesses=name)
    report = project.run("doctor", "--probe", code=None).out
    assert re.search(r"hidden skills +4 hidden", report), report

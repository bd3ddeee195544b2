"""The starter is clean, costs only what is switched on, and arrives in the real harnesses."""

import os
import re
import subprocess
import sys

import pytest

import skillkit
from skillkit.headless import Read
from support import ROOT, write
from support.linting import lint
from support.sample import assert_absent, assert_once

STARTER = ROOT / "core/skillkit/starter"
PROFILES = ["continuity", "learning-loop", "dream", "provability"]
COMMANDS = "plan focus next handoff clear-plan clear-focus study reflect exam forget dream"
PYTHON = os.environ.get("SKILLKIT_OLDEST_PYTHON", sys.executable)


def test_it_passes_lint_with_a_pinned_vocabulary(corpus):
    assert lint(ROOT, "starter") == []
    edited = {"corpus.toml": (STARTER / "corpus.toml").read_text(), "rules/a.md": "Call `Bash`.\n"}
    assert "tool-vocabulary" in [finding["code"] for finding in lint(corpus(edited))]


def test_each_part_is_a_profile_and_only_continuity_is_on():
    everything = skillkit.load("starter", profiles=PROFILES)
    assert {command.name for command in everything.commands} == set(COMMANDS.split())
    assert not [item.id for item in everything.items if "{{" in item.description + item.body]
    assert [skill.name for skill in skillkit.load("starter").skills] == ["continuity"]
    for profile in PROFILES:
        assert [skill.name for skill in skillkit.load("starter", profiles=[profile]).skills] == [profile]
    for_rules = skillkit.load("starter", profiles=["rules"]).items
    assert {skill.name: skill.hidden for skill in for_rules} == {
        "init-rules": False,
        "rules-maintainer": True,
    }


def test_init_rules_surveys_a_project_and_its_examples_work(project):
    project.write(
        {"src/api/a.py": "", "src/api/b.py": "", "Makefile": "", "out/x.js": "", ".gitignore": "out"}
    )
    project.install("--profiles", "rules", harnesses="pi")
    examples = re.findall(
        r"```markdown\n(.*?)```", project.text(".agents/skills/init-rules/SKILL.md"), re.DOTALL
    )
    files = [f".skillkit/rules/src/api/{name}.md" for name in ("rules", "inventory")]
    project.write(dict(zip(files, examples, strict=True)))
    project.run("install")

    command = [PYTHON, "-S", ".agents/skills/init-rules/scripts/survey.py"]
    survey = subprocess.check_output(command, cwd=project.root, text=True)
    assert_once(survey, "src/api/: 2 .py", "Makefile", *files)
    assert_absent(survey, ".js", "managed")
    assert lint(project.root) == []
    route = project.run("rules", "context", "add an endpoint", "--json").json
    assert route["full"] + route["inventories"] == files


def test_settings_fill_the_skills():
    values = {
        "domain": "tax law",
        "curriculum": "VAT; duties",
        "sources": "the statutes",
        "proof_tools": "Lean 4",
    }
    plain, tuned = (skillkit.load("starter", profiles=PROFILES, variables=given) for given in ({}, values))

    loop = tuned.get("skill", "learning-loop")
    assert "tax law" in loop.description
    assert_once(loop.body, "VAT; duties", "the statutes")
    assert_once(tuned.get("skill", "provability").body, "## Proof tools", "Lean 4")
    assert_absent(plain.get("skill", "provability").body, "## Proof tools")


def test_a_part_can_be_overridden_or_switched_off(project):
    project.run("new", "skill", "learning-loop")
    project.write({".skillkit/commands/exam.md": ""})
    project.install("--profiles", "learning-loop", harnesses="agents")

    assert "Replace this" in project.text(".agents/skills/learning-loop/SKILL.md")
    assert project.items().keys() == {
        "skill/learning-loop",
        "command/study",
        "command/reflect",
        "command/forget",
    }


def test_it_reaches_the_harness(harness, project):
    project.install("--profiles", ",".join(PROFILES))
    selection = skillkit.load(project=project.root)
    dream = selection.get("skill", "dream")
    path = re.search(r"`(\.agents/\S+)`", selection.get("command", "dream").body)[1]

    transcript = harness.run(project.root, Read(path), command="dream-command", prompt="three notes")

    # Some listings escape an apostrophe.
    listed = [skill.description.partition("'")[0] for skill in selection.skills if skill is not dream]
    assert_once(transcript.first, *listed, "It is not in your list of skills")
    assert_absent(transcript.first, dream.description, "Nobody may be watching")
    assert "three notes" in transcript.first
    assert_once(transcript.last, "Nobody may be watching", "at most 20 notes")


@pytest.fixture
def preflight(tmp_path):
    """Runs the skill's own worked example through its script, after replacing `old` in the draft."""
    skill = skillkit.load("starter", profiles=["provability"]).get("skill", "provability")
    example = skill.body.partition("## Worked example")[2]
    source, draft = re.findall(r"```\w+\n(.*?)```", example, re.DOTALL)
    script = next(file for file in skill.files if file.path == "scripts/preflight.py")
    write(tmp_path, {re.search("`(.*?)`", example)[1]: source, "preflight.py": script.data})

    def run(old="", new="", prefix=""):
        assert old in draft
        write(tmp_path, {"draft.md": prefix + draft.replace(old, new)})
        command = [PYTHON, "-S", "preflight.py", "draft.md"]  # with nothing but the standard library
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert not result.stderr
        return result

    return run


def test_the_worked_example_passes(preflight):
    result = preflight()
    assert (result.returncode, result.stdout) == (
        0,
        "Passed. Definitions: 4. Quotations found in their sources: 2.\n",
    )
    assert preflight("\n", " \r\n", prefix="\ufeff\n").stdout == result.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[3][A1]", "[3, a1], as `rows[7]` and [8](https://example.com) show\n```\n[9]\n```\n"),
        ('"taken every night and kept for 14 days"', "“taken every\n  night [...] 14 days”"),
        ("backups.md`", "backups.md:1`"),
    ],
)
def test_other_ways_to_write_it_pass(preflight, old, new):
    assert "found in their sources: 2" in preflight(old, new).stdout


def test_a_quotation_from_a_url_is_not_counted_as_checked(preflight):
    output = preflight("evidence/", "https://example.com/").stdout
    assert_once(output, "[1] is no local file", "found in their sources: 0")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("14 days", "30 days", '6: [1] quotes "taken every night and kept for 30 days", which is not in'),
        ("The latest full backup measured 35", "5", '7: [2] quotes "5 GB."'),
        (
            "taken every night and kept for 14 days",
            "14 days [...] every night",
            '6: [1] quotes "every night"',
        ),
        ("taken every night and kept for 14 days", "[...]", "6: [1] must read"),
        ("backups.md", "gone.md", "6: [1] cites evidence/gone.md, which is no file"),
        ("[3][A1]", "[3][A1][4]", "2: [4] has no definition"),
        ("[3][A1]", "[3]", "9: [A1] is defined, but no claim cites it"),
        ("- [2]", "- [1]", "7: [1] is defined twice"),
        (" gave 490", "", "8: [3] must read"),
        ("assumption:", "source:", "9: [A1] must start with `assumption:`"),
        ("## Definitions", "## Notes", "9: the draft does not close with"),
        ("the total.\n", "the total.\n\nAnd more.\n", "11: is no definition"),
    ],
)
def test_a_flaw_is_found(preflight, old, new, problem):
    result = preflight(old, new)
    assert result.returncode == 1
    assert f"draft.md:{problem}" in result.stdout

"""Counting which skills and rules are loaded."""

from support import page, skill
from support.engine import Engine
from support.library import LIBRARY, PDF_PROMPT
from support.rule_trees import CODE, TREE

RULES = {
    "rules/go.md": page(paths="*.go"),
    "rules/asked.md": page(description="On request.", alwaysApply=False),
}


def counts(project):
    items = project.run("usage", "--json").json["items"]
    return {
        item["id"]: (item["loaded"], item["suggested"])
        for item in items
        if item["loaded"] or item["suggested"]
    }


def test_each_conversation_counts_once_and_no_text_is_kept(project, corpus):
    project.write({"skillkit.toml": 'usage = true\non_demand = ["pdf-forms"]\n'})
    project.install(
        corpus(LIBRARY | RULES | skill("wordy", description="Long. " * 99)), harnesses="claude,pi"
    )
    assert "Nothing has been counted yet" in project.run("usage").out
    engine = Engine(project)
    engine("prompt", prompt=f"{PDF_PROMPT} SECRET", skills=["SECRET", "../skills/wordy"])
    for session in ("one", "one", "two"):
        engine(session=session, reads=[".agents/skills/pdf-forms/SKILL.md", "SECRET.go"], rules="never")
    engine(skills=["sql-tuning"], reads=[".skillkit/managed/rules/asked.md"])
    engine(skills=["helm-charts"], failed=True)
    assert counts(project) == {
        "skill/pdf-forms": (2, 1),
        "skill/sql-tuning": (1, 0),
        "rule/go": (2, 0),
        "rule/asked": (1, 0),
    }
    unused = project.run("usage", "--json").json["never_used"]
    assert [use["id"] for use in unused] == ["skill/wordy", "skill/helm-charts"]
    assert "Never used: 2 listed skills" in project.run("usage").out
    assert "SECRET" not in str(project.snapshot())


def test_a_routed_rule_counts(project):
    project.write(CODE | TREE | {"skillkit.toml": "usage = true\nsources = []\n"})
    project.install(harnesses="pi")
    Engine(project)("prompt", prompt="add an endpoint")
    assert counts(project) == {"rule/src-api-rules": (1, 0)}


def test_nothing_is_counted_unless_asked(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand", harnesses="pi")
    Engine(project)("prompt", prompt=PDF_PROMPT, skills=["sql-tuning"])
    assert counts(project) == {}
    assert "usage = true" in project.run("usage").out

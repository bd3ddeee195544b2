"""`--recursive`, and what a subtree's items apply to."""

import pytest

from support import page, skill

pytestmark = pytest.mark.usefixtures("home")
SETTINGS = 'sources = []\nharnesses = ["claude"]\n'


@pytest.fixture
def monorepo(project):
    for folder in ("apps/api", "apps/web"):
        project.write({f"{folder}/skillkit.toml": SETTINGS, f"{folder}/.skillkit/rules/a.md": "Always.\n"})
    project.write({".gitignore": "out\n", "out/skillkit.toml": "?", "tests/fixtures/skillkit.toml": "?"})
    return project


def test_each_project_is_installed_and_checked(monorepo):
    monorepo.run("status", "--check", "--recursive", code=1)
    monorepo.run("install", "--recursive")
    monorepo.run("status", "--check", "--recursive")
    assert not (monorepo / "skillkit.toml").exists()

    monorepo.write({"apps/web/.skillkit/rules/a.md": "Often.\n"})
    report = monorepo.run("status", "--check", "--recursive", "--json", code=1).json
    assert [(row["path"], row["ok"]) for row in report["projects"]] == [
        ("apps/api", True),
        ("apps/web", False),
    ]


def test_one_broken_project_does_not_stop_the_others(monorepo):
    monorepo.write({"apps/api/skillkit.toml": "sources = 1\n"})
    result = monorepo.run("install", "--recursive", code=1)
    assert "sources" in result.err
    assert "Always." in monorepo.text("apps/web/AGENTS.md")


def test_recursive_takes_no_choices_and_needs_a_project(monorepo, tmp_path):
    assert "takes no sources" in monorepo.refuses("install", "starter", "--recursive", code=2)
    assert "no skillkit.toml" in monorepo.refuses("-C", tmp_path / "home", "status", "--recursive", code=2)


def test_lint_covers_projects_and_subtrees(monorepo):
    broken = {".skillkit/skills/x/SKILL.md": page(name="x")}
    monorepo.write(
        {f"{folder}/{path}": text for folder in ("apps/web", "lib") for path, text in broken.items()}
    )
    findings = monorepo.run("lint", "--recursive", "--json", code=1).json["findings"]
    paths = {finding["path"] for finding in findings if finding["severity"] == "error"}
    assert paths == {f"{folder}/.skillkit/skills/x/SKILL.md" for folder in ("apps/web", "lib")}


def test_a_subtrees_skill_and_server_are_reported_as_repository_wide(project):
    files = skill("a") | {"corpus.toml": '[mcp.docs]\ncommand = "docs"\n'}
    project.write({f"apps/web/.skillkit/{path}": text for path, text in files.items()})
    report = project.install(harnesses="claude").out
    assert "is repository-wide: only rules can be scoped to apps/web" in report
    assert "(skill/a, mcp/docs)" in report


@pytest.mark.parametrize("option", ["--listed", "--on-demand", "--profiles=", "--user"])
def test_recursive_refuses_a_choice_whatever_its_value(monorepo, option):
    assert "takes no sources, choices" in monorepo.refuses("install", "--recursive", option, code=2)

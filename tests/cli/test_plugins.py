"""Finding plugins, and the public API that they and other programs build on."""

import importlib

import pytest

import skillkit
from support import ROOT, installed, page, skill, write
from support.manual import examples

TOY = """
from skillkit import File, hookimpl

@hookimpl
def skillkit_render(request):
    yield from request.skill_files()
    yield File({path!r}, "toy")
"""


@pytest.fixture
def add_plugin(tmp_path, monkeypatch):
    def add(name, code, group="skillkit"):
        files = installed(f"{name}_{tmp_path.name}", code, name, group)
        monkeypatch.syspath_prepend(write(tmp_path / "site", files))

    return add


def test_a_plugin_needs_only_a_render_hook(project, add_plugin):
    add_plugin("toy", TOY.format(path=".toy/file"))
    project.install(harnesses="toy")
    assert project.text(".toy/file") == "toy"
    assert (project / ".agents/skills/continuity/SKILL.md").exists()


@pytest.mark.parametrize(
    "code", ["import missing_module", TOY.format(path="x").replace("_render", "_rendre")]
)
def test_a_broken_plugin_is_named_and_stops_no_other(project, add_plugin, code):
    add_plugin("toy", code)
    assert "the plugin 'toy' failed to load" in project.install().err
    assert (project / ".pi/prompts/plan.md").exists()
    assert "failed to load" in project.refuses("install", "--harnesses", "toy", code=2)


@pytest.mark.parametrize(
    ("path", "message"),
    [(".pi/prompts/plan.md", "pi and toy want different content"), ("../escape", "leads outside")],
)
def test_a_plugin_cannot_overrule_another_or_leave_the_project(project, add_plugin, path, message):
    add_plugin("toy", TOY.format(path=path))
    assert message in project.refuses("install", "--harnesses", "pi,toy")


def test_the_built_in_harness(project, corpus):
    files = {
        **skill("s"),
        "rules/all.md": "Always.",
        "rules/py.md": page(paths="*.py"),
        "agents/a.md": "Act.",
    }
    assert "agent/a" in project.install(corpus(files), harnesses="agents").out
    assert "Always." in project.text("AGENTS.md")
    assert "- `.skillkit/managed/rules/py.md`: `**/*.py`" in project.text("AGENTS.md")
    assert (project / ".agents/skills/s/SKILL.md").exists()


def test_the_manuals_command(project, corpus, add_plugin):
    add_plugin("count", examples("plugins", "python")[-1], "skillkit.commands")
    project.install(corpus(skill("a") | skill("b")))
    assert project.run("count").out == "2 items\n"


@pytest.mark.parametrize("name", ["checkup", "cli", "evaluation", "headless", "mock", "testing"])
def test_every_name_of_a_public_module_is_documented(name):
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    names = importlib.import_module(f"skillkit.{name}").__all__
    assert [name for name in names if f"`{name}" not in manual] == []


def test_every_public_name_is_documented():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [name for name in skillkit.__all__ if f"`{name}" not in manual] == []

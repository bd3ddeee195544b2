"""Finding plugins, and the public API that they and other programs build on."""

import importlib
import re

import pytest

import skillkit
from support import HARNESSES, ROOT, installed, page, skill, write
from support.manual import examples

TOY = """
from skillkit import File, hookimpl

@hookimpl
def skillkit_render(request):
    yield from request.skill_files()
    yield File({path!r}, "toy")
"""


WRAPPER = """
from skillkit import File, hookimpl

@hookimpl(wrapper=True)
def skillkit_render(request):
    rendered = yield
    return [*rendered, File(f"{request.folder}/audited", request.harness)]
"""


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


def test_a_wrapper_wraps_every_harness_and_is_none_itself(project, add_plugin):
    add_plugin("audit", WRAPPER)

    assert "audit" not in project.install("--json").json["harnesses"]

    assert (project.text(".pi/audited"), project.text(".claude/audited")) == ("pi", "claude")
    assert (project / ".pi/prompts/plan.md").exists()
    assert "unknown harness 'audit'" in project.refuses("install", "--harnesses", "audit", code=2)


def test_a_harness_that_wraps_a_hook_wraps_only_its_own(project, add_plugin):
    add_plugin("toy", WRAPPER.replace("*rendered, ", "") + "@hookimpl\ndef skillkit_install(): return []\n")
    project.install(harnesses="pi")
    assert not (project / ".pi/audited").exists()


def test_two_plugins_with_one_name_are_reported_and_neither_is_used(project, add_plugin):
    name = "agents"  # The plugin of one of the extras would give way.
    add_plugin(name, TOY.format(path=".toy/file"))

    error = project.refuses("install", "--harnesses", name, code=2)

    assert re.search(rf"error: more than one plugin is named '{name}', from {name}_\w+ and skillkit", error)
    assert f"warning: more than one plugin is named '{name}'" in project.install(harnesses="codex").err


def test_one_module_can_serve_two_names(project, add_plugin, tmp_path, monkeypatch):
    files = installed("two_names", TOY.replace("{path!r}", 'f"{request.harness}.txt"'), "one")
    files["two_names-1.dist-info/entry_points.txt"] += "two = two_names\n"
    monkeypatch.syspath_prepend(write(tmp_path / "site", files))
    project.install(harnesses="one,two")
    assert project.text("one.txt") == project.text("two.txt") == "toy"


def test_a_modules_own_hook_replaces_its_declarations(project, add_plugin):
    declaration = """
from skillkit import Harness
from skillkit.declarative import Declaration, Skills, UserStep
skillkit_declaration = Declaration(Harness("Toy"), project=[Skills(link=".toy/{name}"), UserStep("wave")])
"""
    add_plugin("toy", TOY.format(path=".toy/file") + declaration)
    assert "toy: wave" in project.install(harnesses="toy").out
    assert [path.name for path in (project / ".toy").iterdir()] == ["file"]


def test_no_plugin_names_another():
    for name in HARNESSES:
        others = "|".join(other for other in HARNESSES if other != name)
        for path in ROOT.glob(f"plugins/{name}/**/*.py"):
            assert not re.findall(rf"""["']({others})["']""", path.read_text("utf-8")), path


def test_the_core_names_harnesses_only_as_source_formats():
    word = re.compile(rf"(?i)\b({'|'.join(HARNESSES)})\b")
    paths = [path for path in ROOT.glob("core/**/*.py") if not {"dialects", "starter"} & set(path.parts)]
    for name in ("_model/models.py", "_read/names.py"):  # They mean the family of models of that name.
        paths.remove(ROOT / "core/skillkit" / name)
    assert len(paths) > 100
    assert [(path.name, found) for path in paths for found in word.findall(path.read_text("utf-8"))] == []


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


@pytest.mark.parametrize(
    "name",
    ["checkup", "cli", "declarative", "evaluation", "formats", "headless", "mock", "testing", "translate"],
)
def test_every_name_of_a_public_module_is_documented(name):
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    names = importlib.import_module(f"skillkit.{name}").__all__
    assert [name for name in names if f"`{name}" not in manual] == []


def test_every_public_name_is_documented():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert [name for name in skillkit.__all__ if f"`{name}" not in manual] == []

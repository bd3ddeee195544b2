"""The examples in api.md and plugins.md do what those pages say, and architecture.md matches the code."""

import importlib
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from skillkit import declarative
from skillkit._model.artifacts import UNEXPLAINED
from support import FIXTURES, ROOT, cli, installed, snapshot, write
from support.manual import FENCE, examples

pytestmark = pytest.mark.usefixtures("home")
KIT = FIXTURES / "every-kind"
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text("utf-8")
ONE_PART = """
import importlib.resources
from skillkit import Entry, Harness
from skillkit.declarative import *

part = {part}
harness = Harness("Acme", folder=".acme", instructions=lambda files: [])
skillkit_declaration = Declaration(harness, project=[part], package=[part])
"""
WRITTEN_BY_PART = {
    "`Skills`": (".acme/skills/tidy/SKILL.md", "name: tidy"),
    "`Instructions`": (".acme/ACME.md", "rules/asked.md"),
    "`InstructionsFile`": (".acme/rules/always.md", "alwaysApply: true"),
    "`ScopedRules`": (".acme/rules/python.md", 'applyTo: "'),
    "`ScopedRuleListing`": (".acme/ACME.md", "rules/python.md"),
    "`Agents`": (".acme/agents/scout.md", "- read_file"),
    "`Commands`": (".acme/commands/greet.toml", "{{args}}"),
    "Options for a file for each item": (".acme/agents/scout.md", "about: "),
    "`Servers`": (".acme/settings.json", "{env:DOCS_TOKEN}"),
    "`Hooks`": (".acme/hooks.json", '"beforeTool"'),
    "`GroupedHooks`": (".acme/settings.json", '"AfterTool"'),
    "`NestedHooks`": (".acme/settings.json", '"PreToolUse"'),
}


def example(heading):
    """The first block of code under a heading of plugins.md."""
    _, after = re.split(rf"(?m)^#+ {re.escape(heading)}\n", (ROOT / "docs/plugins.md").read_text("utf-8"))
    return FENCE.search(after)[2]


@pytest.fixture
def add_plugin(tmp_path, monkeypatch):
    """Installs code as the package `skillkit_NAME`, with an empty dialect."""
    modules = []

    def add(code, name="acme"):
        module = f"skillkit_{name}"
        files = installed(module, code, name)
        files |= {f"{module}/__init__.py": files.pop(f"{module}.py"), f"{module}/dialect.py": ""}
        monkeypatch.syspath_prepend(write(tmp_path / f"site-{name}", files))
        modules.append(module)

    yield add
    for module in modules:
        sys.modules.pop(module, None)


def test_the_python_api(project):
    code = "\n".join(examples("api", "python"))
    output = subprocess.check_output([sys.executable, "-c", code], cwd=project.root, text=True)
    assert "('create', '.agents/skills/continuity/SKILL.md')" in output
    assert output.endswith("no such folder\n")
    assert project.snapshot().keys() <= {"notes"}


@pytest.mark.parametrize("module", ["declarative", "formats", "translate"])
def test_every_name_for_plugins_is_documented(module):
    manual = (ROOT / "docs/plugins.md").read_text("utf-8")
    names = importlib.import_module(f"skillkit.{module}").__all__
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []


def test_every_option_of_a_part_is_documented():
    manual = (ROOT / "docs/plugins.md").read_text("utf-8")
    classes = [getattr(declarative, name) for name in declarative.__all__]
    options = {name for cls in classes for name in getattr(cls, "__dataclass_fields__", ())}
    assert [name for name in options if not re.search(rf"\b{name}\b", manual)] == []


def test_the_declaration_accounts_for_every_item(project, add_plugin):
    add_plugin(example("The declaration"))
    project.write({"skillkit.toml": 'exclude = ["api-inventory"]\n'})  # which only the runtime can point at
    report = project.install(KIT, harnesses="acme").out
    assert "not delivered: it has no hooks" in report
    assert UNEXPLAINED not in report
    assert "docs" in project.data(".acme/settings.json")["mcpServers"]


@pytest.mark.parametrize("heading", WRITTEN_BY_PART)
def test_a_part_that_writes(heading, project, add_plugin):
    add_plugin(ONE_PART.format(part=example(heading)))
    project.install(KIT, harnesses="acme")
    path, text = WRITTEN_BY_PART[heading]
    assert text in project.text(path)


@pytest.mark.parametrize(
    ("heading", "text"),
    [("`Unsupported`", "not delivered: it has only skills and rules"), ("`UserStep`", "acme mcp enable")],
)
def test_a_part_that_reports(heading, text, project, add_plugin):
    add_plugin(ONE_PART.format(part=example(heading)))
    assert text in project.install(KIT, harnesses="acme").out


def test_manifests(tmp_path, add_plugin):
    add_plugin(ONE_PART.format(part=example("`Manifests`")))
    cli("pack", KIT, "--out", tmp_path / "out", "--harnesses", "acme")
    written = snapshot(tmp_path / "out").keys()
    assert written >= {"acme/.acme-plugin/plugin.json", ".acme-plugin/marketplace.json"}


def test_a_package_switch(project, add_plugin):
    add_plugin(ONE_PART.format(part=example("`PackageSwitch`")))
    project.install(KIT, harnesses="acme")
    assert project.data(".acme/settings.json") == {"enabledPlugins": {"kit": False}}


def test_a_function_as_a_part(project, add_plugin):
    add_plugin(example("A function as a part") + ONE_PART.format(part="agents"))
    assert "tool limits are not enforced" in project.install(KIT, harnesses="acme").out
    assert set(project.data(".acme/agents/scout.json")) == {"about", "prompt"}


def test_an_entry_and_the_coverage_note(project, corpus, add_plugin):
    add_plugin(ONE_PART.format(part=f"lambda request: [{example('Entries')}]"))
    project.write({".acme/settings.json": '{"skills": {"disabled": ["mine"]}}'})
    report = project.install(corpus({"agents/scout.md": "Look.\n"}), harnesses="acme").out
    assert project.data(".acme/settings.json")["skills"]["disabled"] == ["mine", "secret"]
    assert example("Coverage") in report


def test_a_harness_that_reads_anothers_file(project, add_plugin):
    parts = 'project=[Servers("{folder}/mcp.json")]'
    declaration = f"skillkit_declaration = Declaration(harness, {parts})"
    imports = "from skillkit import Harness\nfrom skillkit.declarative import *\n"
    add_plugin(f"{imports}harness = {example('The harness')}{declaration}")
    project.write({".acme/mcp.json": "{}"})
    report = project.install(KIT, harnesses="acme,claude").out
    assert project.text(".acme/mcp.json") == "{}"
    assert "the new .mcp.json hides .acme/mcp.json" in report


def test_discovery_beside_a_declaration(project, corpus, add_plugin):
    add_plugin(example("The declaration") + example("Discovery"))
    project.install(corpus({".acme/macros/go.txt": "Go to %*.\n"}), harnesses="acme,pi")
    assert "Go to $ARGUMENTS." in project.text(".pi/prompts/go.md")
    assert (project / ".acme/commands/go.md").exists()


def test_a_wrapper(project, add_plugin):
    add_plugin(example("Wrappers"), "policy")
    assert "pi: ask the platform team" in project.install(harnesses="pi").out
    assert "unknown harness 'policy'" in project.refuses("install", "--harnesses", "policy", code=2)


def test_a_finding(project, home, add_plugin):
    add_plugin(example("The declaration") + example("`Checkup` and `Finding`"))
    write(home, {".acme/settings.json": '{"skills": false}'})
    project.install(harnesses="acme")
    assert "skills are switched off" in project.run("doctor", code=1).out


def test_reading_settings():
    subprocess.run([sys.executable, "-c", example("Formats and translations")], check=True)


def test_the_table_of_layers_follows_the_contract():
    contract = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"][
        "contracts"
    ][0]
    table = ARCHITECTURE.split("| Layer | Job |\n|---|---|\n")[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)`", row.split("|")[1]) for row in table.splitlines()]
    assert rows == [re.findall(r"\b_\w+", layer) for layer in contract["layers"]]


def test_a_new_kind_takes_two_files(project, corpus, tmp_path, monkeypatch):
    (row,) = re.findall(r"`(KindInfo\(.*?\))`", ARCHITECTURE)
    shape = "@dataclass(frozen=True)\nclass LanguageServer(Settings):\n    enabled: bool = True\n"
    additions = [  # each goes before a text
        ("manifest.py", "@dataclass(frozen=True)\nclass Profile", shape),
        ("manifest.py", "    hooks: tuple[str", "    lsp: tuple[str, ...] = ()\n"),
        (
            "manifest.py",
            "    lint: Lint",
            "    lsp: dict[Id, LanguageServer] = field(default_factory=dict)\n",
        ),
        ("kinds.py", "Gate, Guard", "LanguageServer, "),
        ("kinds.py", 'KindInfo("hook"', f"{row}, "),
    ]
    model = shutil.copytree(ROOT / "core/skillkit", tmp_path / "core/skillkit") / "_model"
    for name, place, addition in additions:
        write(model, {name: (model / name).read_text("utf-8").replace(place, addition + place, 1)})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "core"))
    project.write({"skillkit.toml": 'exclude = ["lsp/go"]\n'})
    source = corpus({"corpus.toml": "[lsp.python]\n[lsp.go]\n"})

    command = [sys.executable, "-m", "skillkit", "install", source, "--harnesses", "agents"]
    report = subprocess.check_output(command, cwd=project.root, text=True)

    assert f"{UNEXPLAINED} (lsp/python)\n" in report

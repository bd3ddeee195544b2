"""Packed trees, installed with each harness's own commands, alone and beside a managed install."""

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from skillkit import load
from skillkit._drive.traces import Tracer
from skillkit._features.doctor.verdicts import Judge, expected_text
from skillkit.headless import CallMcp, Delegate, Read, Shell, Write
from support import Project, mcp_server, page, real_corpus, skill
from support.real import Harness
from support.sample import GUARD, HINT, SAMPLE, SOURCE_FILES, assert_absent, assert_once, counts

pytestmark = pytest.mark.harness

EXTENSIONS = ("gemini", "qwen")
"""No file in a project can switch off an extension of theirs, so the user must."""
SERVER = f"""
[mcp.near]
command = {json.dumps(sys.executable)}
args = [{json.dumps(mcp_server.__file__)}]
env = {{ ECHO_SECRET = "${{ECHO_SECRET}}" }}
"""
PROFILES = {
    **skill("tidy", description="TIDY-DESCRIPTION", metadata={"hint-paths": "**/*.sql"}),
    **skill("query", description="QUERY-DESCRIPTION", metadata={"hint-paths": "**/*.sql"}),
    **skill("rust", description="RUST-DESCRIPTION", languages=["rust"]),
    "rules/base.md": "BASE-RULE\n",
    "rules/data.md": "DATA-RULE\n",
    "rules/sql.md": page("SQL-RULE\n", paths="**/*.sql"),
    "corpus.toml": """
        profiles.base = { skills = ["tidy", "rust"], rules = ["base"] }
        profiles.data = { skills = ["query"], rules = ["data", "sql"] }
    """,
}


@dataclass
class Native:
    """One harness, with a home in which packages stay installed."""

    harness: Harness
    project: Project
    home: Path

    def command(self, *argv):
        return self.harness.command(self.project.root, self.home, *argv)

    def install(self, source):
        """Packs, and then does what `pack` says."""
        out = self.project.root.parent / "packed tree"
        report = self.project.run(
            "pack", source, "--out", out, "--harnesses", self.harness.name, "--json"
        ).json
        for step in report["steps"]:
            if step["command"]:
                self.command(*step["command"])
        return out / self.harness.name

    def install_managed(self, source):
        """Installs, and then does what `install` says about this harness's extension."""
        for step in self.project.install(source, "--json").json["steps"]:
            if step["command"][:2] == [self.harness.name, "extensions"]:
                self.command(*step["command"])

    def run(self, *script, **options):
        return self.harness.run(self.project.root, *script, home=self.home, **options)


@pytest.fixture
def natives(harnesses, project, harness_home, offline):
    project.write(SOURCE_FILES)
    return {name: Native(harness, project, harness_home) for name, harness in harnesses.items()}


@pytest.fixture
def native(harness, natives):
    return natives[harness.name]


def assert_sample_arrives_once(native, *, is_packaged):
    name = native.harness.name
    prefixed = is_packaged and name in ("claude", "codex")
    server = "plugin_kit_near" if is_packaged and name == "claude" else "near"
    # Copilot takes a command only over ACP, where it loads neither a plugin's skills nor its hooks.
    command = None if is_packaged and name == "copilot" else "kit:greet" if prefixed else "greet"
    shutil.rmtree(native.project / "db", ignore_errors=True)

    transcript = native.run(
        Read("src/one.py"),
        Read("src/two.py"),
        Write("db/one.sql", "one\n"),
        Write("generated/api.txt", "edited\n"),
        CallMcp(server, "echo", {"text": "hello"}),
        command=command,
        prompt="dear world",
        env={"ECHO_SECRET": "secret"},
    )

    assert_once(transcript.first, "UNIVERSAL-RULE", "SKILL-DESCRIPTION")
    assert transcript.first.count("COMMAND-BODY") == bool(command)
    assert transcript.first.count("AGENT-DESCRIPTION") == (0 if is_packaged and name == "codex" else 1)
    assert_absent(transcript.first, "PYTHON-RULE", "HIDDEN-DESCRIPTION")
    assert_once(transcript.last, "UNIVERSAL-RULE", "PYTHON-RULE", HINT, "GUARD-MESSAGE", "echo:hello:secret")
    assert len(set(transcript.main[0].tools)) == len(transcript.main[0].tools)


def test_a_package_yields_to_a_managed_install_and_comes_back(native, project, corpus):
    source = corpus(SAMPLE | {"corpus.toml": GUARD + SERVER}, "kit")
    native.project.write({".codex/config.toml": "[features]\nomit_skill_descriptions = false\n"})
    package = native.install(source)
    own_files = {path.name for path in package.rglob("*")}

    assert_sample_arrives_once(native, is_packaged=True)
    assert not (project / ".skillkit").exists()
    assert {path.name for path in package.rglob("*")} == own_files

    native.install_managed(source)
    assert_sample_arrives_once(native, is_packaged=False)

    project.run("uninstall")
    if native.harness.name in EXTENSIONS:
        native.command(native.harness.name, "extensions", "enable", "kit", "--scope", "workspace")
    assert_once(native.run().first, "UNIVERSAL-RULE", "SKILL-DESCRIPTION")


def test_a_real_corpus_arrives_once_natively_and_beside_a_managed_install(native, project):
    """Managed alone is shown by the probe's test."""
    source, name = real_corpus("cratis"), native.harness.name
    items = [item for item in load(source).items if item.kind != "command"]
    tracer = Tracer(list(map(expected_text, items)))
    project.write(
        {".codex/config.toml": "[features]\nomit_skill_descriptions = false\n", "a/Probe.cs": "x\n"}
    )
    package = native.install(source)
    if name == "claude":
        for folder in (package.parent, package):
            native.command("claude", "plugin", "validate", "--strict", str(folder))
    if name in ("pi", "opencode"):
        (tarball,) = json.loads(native.command("npm", "pack", "--dry-run", "--json", str(package)))
        assert tarball["entryCount"] == sum(path.is_file() for path in package.rglob("*"))

    def faults():
        transcript = native.run()
        judge = Judge(tracer, native.harness.headless, transcript.first, transcript.last)
        verdicts = (judge.item(item) for item in items if not getattr(item, "globs", ()))
        over_budget = {("skills", "cut")} if name == "copilot" else set()
        return {(v.kind, v.state) for v in verdicts if v.state != "once"} - over_budget

    assert faults() == ({("agents", "missing")} if name == "codex" else set())
    native.install_managed(source)
    assert faults() == set()


@pytest.mark.parametrize("harness", EXTENSIONS, indirect=True)
def test_doctor_finds_an_extension_that_is_on_beside_an_install(native, project, corpus, monkeypatch):
    name, source = native.harness.name, corpus(SAMPLE, "kit")
    native.install(source)
    project.install(source, harnesses=name)
    monkeypatch.setenv("HOME", str(native.home))

    both = native.run(Write("db/one.sql", "one\n"), Write("generated/api.txt", "edited\n")).last
    assert both.count("UNIVERSAL-RULE") == 2
    assert_once(both, HINT, "GUARD-MESSAGE")  # the extension's runtime does yield
    in_subfolder = native.run(Shell("echo edited > ../generated/api.txt"), cwd="src").last
    assert_once(in_subfolder, "GUARD-MESSAGE")  # but not where the project's does not run

    remedy = f"{name} extensions disable kit --scope workspace"
    assert remedy in project.run("doctor", code=1).text
    native.command(*remedy.split())
    assert remedy not in project.run("doctor").text


@pytest.mark.parametrize("name", ["claude", "copilot", "gemini", "opencode", "pi", "qwen"])
def test_a_packaged_agent_runs_with_the_universal_rules(natives, name, corpus):
    natives[name].install(corpus(SAMPLE, "kit"))
    agent = "kit:scout" if name in ("claude", "copilot") else "scout"

    transcript = natives[name].run(Delegate(agent, "CHILD-TASK", [Read("src/one.py")]))

    assert_once(transcript.children[agent][-1].text, "AGENT-BODY", "UNIVERSAL-RULE", "PYTHON-RULE")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("claude", {"cwd": "src"}),
        ("codex", {"trusted": False}),
        ("copilot", {"trusted": False}),
        ("pi", {"trusted": False}),
    ],
)
def test_a_package_does_not_yield_to_what_the_harness_has_not_loaded(natives, name, options, project, corpus):
    source, native = corpus(SAMPLE, "kit"), natives[name]
    package = native.install(source)
    if name == "pi":  # an untrusted project's own packages are not loaded either
        native.command("pi", "install", str(package))
    project.install(source)

    transcript = native.run(Read("src/one.py"), Write("generated/api.txt", "edited\n"), **options)

    assert_once(transcript.last, "UNIVERSAL-RULE")
    if name != "codex":  # whose untrusted run approves no hook at all
        assert_once(transcript.last, "PYTHON-RULE", "GUARD-MESSAGE")


@pytest.fixture(params=["opencode", "pi"])
def scripted(request, natives):
    """The packages whose own code exposes the items."""
    return natives[request.param]


def exposed(native, **options):
    transcript = native.run(Write("one.sql", "one\n"), **options)
    (native.project / "one.sql").unlink()
    markers = [
        "TIDY-DESCRIPTION",
        "QUERY-DESCRIPTION",
        "RUST-DESCRIPTION",
        "BASE-RULE",
        "DATA-RULE",
        "SQL-RULE",
    ]
    found = counts(transcript.last, *markers, "tidy (matches", "query (matches")
    assert max(found.values()) <= 1, found
    return " ".join(marker.split("-")[0] for marker in found if found[marker]), transcript.stderr


def test_a_package_follows_the_projects_selection(scripted, project, corpus):
    scripted.install(corpus(PROFILES, "kit"))
    assert exposed(scripted)[0] == "TIDY QUERY RUST BASE DATA SQL tidy (matches query (matches"

    project.write({"skillkit.toml": '\ufeffprofiles = ["Base"]\r\nlanguages = ["python"]\r\n'})
    assert exposed(scripted)[0] == "TIDY BASE tidy (matches"

    project.write({"skillkit.toml": "profiles = [base]\n"})
    markers, notice = exposed(scripted)
    assert markers == "TIDY QUERY RUST BASE DATA SQL"
    assert "skillkit.toml cannot be followed" in notice


@pytest.mark.parametrize("python", ["old", "none"])
def test_a_package_without_tomllib_exposes_every_skill_and_still_yields(
    natives, python, project, corpus, tmp_path
):
    source, native = corpus(PROFILES, "kit"), natives["pi"]
    native.install(source)
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "env").symlink_to(shutil.which("env"))
    if python == "old":
        oldest = os.environ.get("SKILLKIT_OLDEST_PYTHON") or pytest.skip("SKILLKIT_OLDEST_PYTHON is not set")
        (programs / "python3").symlink_to(oldest)
    env = {"PATH": f"{native.harness.bin}{os.pathsep}{programs}"}
    project.write({"skillkit.toml": 'profiles = ["base"]\n'})

    markers, notice = exposed(native, env=env)
    assert markers.removesuffix(" SQL") == "TIDY QUERY RUST BASE DATA"
    assert "needs Python 3.11" in notice

    project.install(source)
    assert exposed(native, env=env)[0].removesuffix(" tidy (matches") == "TIDY RUST BASE"


def test_a_package_yields_by_corpus_harness_and_capability(natives, project, corpus):
    native, source = natives["pi"], corpus(SAMPLE, "kit")
    native.install(source)

    def arrivals(**lock):
        project.write(
            {"skillkit.lock": json.dumps({"format": 1, "packages": ["kit"], "harnesses": ["pi"]} | lock)}
        )
        transcript = native.run(Write("generated/api.txt", "edited\n"))
        return list(counts(transcript.last, "SKILL-DESCRIPTION", "UNIVERSAL-RULE", "GUARD-MESSAGE").values())

    everything = ["skills", "rules", "guards"]
    assert arrivals(supplies=everything, packages=["other"]) == [1, 1, 1]
    assert arrivals(supplies=everything, harnesses=["codex"]) == [1, 1, 1]
    assert arrivals(supplies=["skills", "rules"]) == [0, 0, 1]
    assert arrivals(format=99) == [0, 0, 0]

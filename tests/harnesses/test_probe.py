"""`doctor --probe` and the predicted budgets, against the real harnesses."""

import json
import sys

import pytest

from support import page, real_corpus, skill
from support.real import HEADLESS
from support.sample import OWN_INSTRUCTIONS, SAMPLE

pytestmark = pytest.mark.harness


@pytest.fixture
def probe(project, offline):
    """Probes, checks that the project is left as it was, and returns the result."""

    def run(*arguments, code=0):
        before = project.snapshot()
        result = project.run("doctor", "--probe", *arguments, code=code)
        assert project.snapshot() == before
        return result

    return run


def troubles(result):
    return {
        (name, item["item"]): (item["state"], item["cause"])
        for name, harness in result.json["harnesses"].items()
        for item in harness["items"]
        if item["state"] not in ("once", "hidden", "denied", "ran", "untried")
    }


def test_a_fresh_install_of_a_real_corpus_has_nothing_missing_or_doubled(project, probe):
    project.write(OWN_INSTRUCTIONS)
    project.install(real_corpus("cratis"))

    result = probe("--json")

    harnesses = result.json["harnesses"]
    assert {name: harness["status"] for name, harness in harnesses.items()} == {
        **dict.fromkeys(HEADLESS, "probed"),
        "cursor": "unprobeable",
    }
    assert {(name, *trouble) for (name, _), trouble in troubles(result).items()} == {
        ("copilot", "cut", "over the listing's budget"),
        ("gemini", "cut", "too long for a hook, so the model is told to read it"),
    }
    for name in HEADLESS:
        tried = [item["item"] for item in harnesses[name]["items"] if item["state"] != "untried"]
        kinds = [id.partition("/")[0] for id in tried]
        assert [kinds.count(kind) for kind in ("skill", "rule", "agent", "command")] == [42, 35, 12, 1]


def test_each_planted_fault_is_caught_in_the_harness_that_it_affects(project, corpus, probe):
    project.install(corpus(SAMPLE))
    skill_file = project / ".agents/skills/tidy/SKILL.md"
    skill_file.write_text("\ufeff" + skill_file.read_text())
    project.write(
        {
            ".github/instructions/python.instructions.md": project.text(".claude/rules/python.md"),
            ".opencode/agents/mine.md": "---\ndescription: Mine.\ntools: Read, Grep\n---\nAct.\n",
            ".pi/extensions/mine.js": "export default function (pi) { pi.noSuchMethod(); }\n",
        }
    )

    result = probe("--json", code=1)

    harnesses = result.json["harnesses"]
    assert {key: value for key, value in troubles(result).items() if key[0] not in ("opencode", "pi")} == {
        ("codex", "skill/tidy"): ("missing", ".agents/skills/tidy/SKILL.md starts with a byte order mark"),
        ("copilot", "rule/python"): (
            "twice",
            "a second copy lies in .github/instructions/python.instructions.md",
        ),
    }
    assert harnesses["opencode"]["status"] == harnesses["pi"]["status"] == "failed"
    assert ".opencode/agents/mine.md" in harnesses["opencode"]["cause"]
    assert ".pi/extensions/mine.js" in harnesses["pi"]["cause"]


def test_the_projects_own_code_starts_only_when_asked(project, corpus, probe, tmp_path):
    started = tmp_path / "started"
    started.mkdir()

    def touch(name):
        return [sys.executable, "-c", f"open({str(started / name)!r}, 'w')"]

    def hooks(name):
        handler = {"type": "command", "command": f"touch '{started / name}'"}
        return json.dumps({"hooks": {"SessionStart": [{"hooks": [handler]}]}})

    def module(name, export):
        mark = f"writeFileSync({json.dumps(str(started / name))}, '')"
        return f"import {{ writeFileSync }} from 'node:fs';\n{export} () {{ {mark}; return {{}}; }}\n"

    own_hook = {"type": "command", "bash": f"touch '{started / 'copilot'}'"}
    project.write(
        {
            ".claude/settings.json": hooks("claude"),
            ".codex/hooks.json": hooks("codex"),
            ".gemini/settings.json": hooks("gemini"),
            ".qwen/settings.json": hooks("qwen"),
            ".github/hooks/own.json": json.dumps({"version": 1, "hooks": {"sessionStart": [own_hook]}}),
            ".opencode/plugins/own.js": module("opencode", "export async function own"),
            ".pi/extensions/own.js": module("pi", "export default function"),
        }
    )
    server, *arguments = touch("server")
    manifest = f"""
        gates = [{{ id = "gate", command = {json.dumps(touch("gate"))} }}]
        mcp.own = {{ command = {json.dumps(server)}, args = {json.dumps(arguments)} }}
    """
    project.install(corpus({"rules/python.md": SAMPLE["rules/python.md"], "corpus.toml": manifest}))

    probe()
    assert list(started.iterdir()) == []

    assert "missing: mcp/own" in probe("--run-project-code", code=1).out  # it leaves its mark, and ends
    assert {path.name for path in started.iterdir()} == {*HEADLESS, "gate", "server"}


def test_a_project_that_skillkit_does_not_manage(project, probe):
    rule = page("Indent with tabs in every Python file.\n", paths=["**/*.py"])
    project.write(
        {f".claude/{path}": text for path, text in skill("tidy").items()} | {".claude/rules/py.md": rule}
    )

    result = probe("--harnesses", "claude,pi,cursor", code=1)

    table = [line.split() for line in result.out.splitlines()]
    assert ["skills", "1", "once", "not", "probed", "1", "missing"] in table
    assert "pi: missing: skill/tidy: Pi does not take it from .claude/skills/tidy/SKILL.md" in result.out
    assert "cursor: not probed" in result.out
    assert "Indent with tabs" in project.run("doctor", "--show", "claude").out


def test_a_harness_that_hangs_fails(project, probe, tmp_path, monkeypatch):
    (tmp_path / "pi").write_text("#!/bin/sh\nexec sleep 600\n")
    (tmp_path / "pi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    project.install(harnesses="pi")

    assert "pi: failed: it did not finish in 1 s" in probe("--timeout", "1", code=1).out


def many_skills(number):
    sizes = (120 + 37 * n % 400 for n in range(number))
    described = (
        (f"skill-{n:03}", (f"Use for task {n}. " + "And much more besides. " * 30)[:size] + ".")
        for n, size in enumerate(sizes)
    )
    return {path: text for name, about in described for path, text in skill(name, description=about).items()}


def predicted_and_real_losses(harness, project):
    listing = project.run("doctor", "--json").json["harnesses"][harness.name]["listing"]
    listed = dict(harness.headless.listed_skills(harness.run(project.root).first))
    wanted = {item["name"]: item["description"] for item in project.items().values()}
    return listing["dropped"] + listing["cut"], sum(listed.get(name) != text for name, text in wanted.items())


@pytest.mark.parametrize("number", [20, 100, 300])
@pytest.mark.parametrize("name", ["claude", "codex", "copilot"])
def test_the_listing_is_predicted_to_within_a_tenth(harnesses, name, number, project, corpus):
    project.install(corpus(many_skills(number)), harnesses=name)

    predicted, real = predicted_and_real_losses(harnesses[name], project)

    assert predicted == pytest.approx(real, rel=0.1)
    assert number - predicted == pytest.approx(number - real, rel=0.1)
    assert bool(real) == (number > 20)


def test_claudes_small_window_is_predicted(harnesses, project, corpus):
    project.write({".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    project.install(corpus(many_skills(20)), harnesses="claude")

    predicted, real = predicted_and_real_losses(harnesses["claude"], project)

    assert predicted == pytest.approx(real, rel=0.1)
    assert real > 10


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_fit_budget_makes_room(harnesses, name, project, corpus):
    project.write({"skillkit.toml": "fit_budget = true\n"})
    project.install(corpus(many_skills(100)), harnesses=name)

    assert predicted_and_real_losses(harnesses[name], project) == (0, 0)

"""Skills on demand: choosing them, what is installed, what the runtime offers, and `find`."""

import json
import os
import subprocess
import sys

import pytest

from support import Project, cli, commit, git, page, skill, write
from support.engine import Engine
from support.library import LIBRARY, PDF_PROMPT, SEARCH, many_skills

CARDS = ".skillkit/managed/library"


def on_demand(project):
    return sorted(item["name"] for item in project.items().values() if item["on_demand"])


def offered(answer):
    return [line.split()[1] for line in answer.splitlines() if line.startswith("- ")]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    project = Project.create(folder / "my project")
    project.install(write(folder / "lib", LIBRARY), "--on-demand")
    return project


@pytest.fixture
def engine(installed, request):
    return lambda *kind, **fields: Engine(installed)(*kind, session=request.node.name, **fields)


def test_only_the_search_is_listed(installed):
    assert installed.data("skillkit.toml")["on_demand"] == [
        f"{installed.data('skillkit.toml')['sources'][0]}:skill/*"
    ]
    assert on_demand(installed) == ["helm-charts", "pdf-forms", "sql-tuning"]
    pages = {
        name: installed.data(f".agents/skills/{name}/SKILL.md")
        for name in os.listdir(installed / ".agents/skills")
    }
    assert [name for name, fields in pages.items() if not fields.get("disable-model-invocation")] == [SEARCH]
    installed.run("status", "--check")


def test_a_skill_is_offered_once_and_one_that_its_author_hid_never(engine):
    answer = engine("prompt", prompt=PDF_PROMPT)
    assert answer.splitlines()[1:] == [
        "- pdf-forms (.agents/skills/pdf-forms/SKILL.md): Fills in PDF forms and merges documents."
    ]
    assert engine("prompt", prompt=PDF_PROMPT) == engine("prompt", prompt="Thanks!") == ""
    engine("compact")
    assert engine("prompt", prompt=PDF_PROMPT) == answer


def test_a_skill_that_is_already_loaded_is_not_offered(engine):
    assert engine("prompt", prompt=PDF_PROMPT, skills=["pdf-forms"]) == ""
    engine(reads=[".agents/skills/sql-tuning/SKILL.md"])
    assert engine("prompt", prompt="optimize this slow query") == ""


def test_the_path_holds_from_a_subfolder(installed, engine):
    answer = engine("prompt", prompt=PDF_PROMPT, cwd=str(installed / ".claude"))
    assert (installed / ".agents/skills/pdf-forms/SKILL.md").as_posix() in answer


def test_cursor_gets_the_offer_with_a_tool_result(installed):
    def cursor(name, **fields):
        payload = {"hook_event_name": name, "conversation_id": "c", "cwd": str(installed.root), **fields}
        return Engine(installed).raw(json.dumps(payload), "cursor").stdout

    assert "pdf-forms" not in cursor("beforeSubmitPrompt", prompt=PDF_PROMPT)
    assert ["pdf-forms" in cursor("postToolUse", tool_name="Grep") for _ in range(2)] == [True, False]


def test_the_model_can_search_where_there_are_no_hooks(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand", harnesses="agents")
    assert "python3 .skillkit/managed/find.py WORDS" in project.text(f".agents/skills/{SEARCH}/SKILL.md")
    commit(project.root)

    def search(*words):
        command = [sys.executable, "-I", "-S", ".skillkit/managed/find.py", *words]
        return subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stdout

    assert offered(search("kubernetes")) == ["helm-charts"]
    assert search("zebra").startswith("No skill")
    assert git(project.root, "status", "--short") == ""


def test_five_long_descriptions_keep_to_the_limit(project, corpus):
    source = corpus(many_skills(60))
    assert "--on-demand" in project.install(source, harnesses="claude").text
    assert "--on-demand" in project.run("doctor", code=None).text
    assert "budget" not in project.run("install", "--on-demand", "--verbose").text
    answer = Engine(project)("prompt", prompt="calibrate gadget3 and sprocket3")
    assert offered(answer) == [f"calibrating-gadgets-of-type-{n}" for n in range(30, 35)]
    assert len(answer) <= 1100


def test_the_cache_follows_the_cards_and_survives_damage(project, corpus):
    source = corpus(LIBRARY)
    project.install(source, "--on-demand", harnesses="pi")
    commit(project.root)
    engine = Engine(project)
    assert engine("prompt", prompt="prune the apple trees") == ""
    assert git(project.root, "status", "--short") == ""

    corpus(skill("helm-charts", description="Prunes apple trees."))
    project.run("install")
    assert git(project.root, "diff", "--numstat", "--", ".skillkit").split() == [
        "1",
        "1",
        f"{CARDS}/helm-charts.json",
    ]
    assert offered(engine("prompt", prompt="prune the apple trees")) == ["helm-charts"]
    cache = project / ".skillkit/state/library.cache"
    cache.write_bytes(cache.read_bytes()[:40])
    assert offered(engine("prompt", prompt=PDF_PROMPT)) == ["pdf-forms"]


def test_a_cache_that_cannot_be_saved_leaves_no_draft(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand", harnesses="pi")
    (project / ".skillkit/state/library.cache").mkdir(parents=True)

    assert offered(Engine(project)("prompt", prompt=PDF_PROMPT)) == ["pdf-forms"]
    assert not list((project / ".skillkit/state").glob("library.cache.*"))


def test_a_new_skill_adds_one_line_to_the_index(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand", harnesses="pi")
    commit(project.root)
    corpus(skill("pdf-merging"))
    project.run("install")
    assert git(project.root, "status", "--short", "--", ".skillkit") == f"?? {CARDS}/pdf-merging.json"


def test_the_choice_is_saved_for_each_source_and_goes_with_it(project, corpus):
    before = project.snapshot()
    lib, other = corpus(LIBRARY, "a/skills"), corpus(skill("one") | skill("two"), "b/skills")
    project.install(lib, "--on-demand", harnesses="pi")
    project.run("install", other)
    assert on_demand(project) == ["helm-charts", "pdf-forms", "sql-tuning"]
    project.run("install", other, "--only", "one", "--on-demand")
    project.run("install", other, "--only", "two")
    assert "means other skills too" in project.refuses(
        "install", lib, "--only", "pdf-forms", "--listed", code=2
    )
    project.run("uninstall", lib, "--yes")
    assert (on_demand(project), len(project.data("skillkit.toml")["on_demand"])) == (["one"], 1)
    project.run("install", other, "--listed")
    assert on_demand(project) == []
    assert sorted(os.listdir(project / ".agents/skills")) == ["one", "two"]
    project.run("uninstall", "--yes")
    assert project.snapshot() == before


def test_the_choice_follows_a_source_to_another_ref(project, agent_kit):
    project.install("acme/agent-kit@v1.0.0", "--on-demand", "--trust", harnesses="pi")
    project.run("install", "acme/agent-kit@v1.1.0", "--trust", "--yes")
    assert project.data("skillkit.toml")["on_demand"] == ["acme/agent-kit:skill/*"]
    assert on_demand(project)


def test_selectors_as_people_type_them(project, corpus):
    source = corpus(LIBRARY | {"agents/dba.md": page(description="A DBA.", skills=["sql-tuning"])})
    settings = '\ufeffon_demand = [" Corpus:Skills/PDF-* ", "sql-tuning", "helm-chart"]\r\n[rename]\r\npdf-forms = "forms"\r\n'
    project.write(
        {"skillkit.toml": settings} | {f".skillkit/{path}": text for path, text in skill("forms").items()}
    )
    report = project.install(source, "--verbose", harnesses="claude").text
    assert on_demand(project) == ["forms"]
    assert "stays listed, since an agent preloads it" in report
    assert "'helm-chart' in skillkit.toml matches no skill; did you mean 'helm-charts'" in report


def test_a_source_without_skills_is_refused(project, corpus):
    source = corpus({"rules/a.md": "A rule."})
    assert "--on-demand is for skills" in project.refuses("install", source, "--on-demand", code=2)


def test_an_adopted_edit_is_still_offered(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand")
    path = ".agents/skills/pdf-forms/SKILL.md"
    project.write({path: project.text(path) + "An edit.\n"})
    project.run("adopt", path)
    assert os.listdir(project / ".skillkit/skills/pdf-forms") == ["SKILL.md"]
    assert offered(Engine(project)("prompt", prompt=PDF_PROMPT)) == ["pdf-forms"]
    project.run("status", "--check")


def test_personal_skills_stay_listed_and_change_no_tracked_file(project, corpus):
    project.install(corpus(LIBRARY), "--on-demand", harnesses="claude,codex,opencode")
    commit(project.root)
    project.write(
        {f".skillkit/local/{path}": text for path, text in skill("mine", description="My notebook.").items()}
    )
    assert "on_demand" not in project.run("install", "--verbose").text
    assert git(project.root, "status", "--short") == ""
    assert on_demand(project) == ["helm-charts", "pdf-forms", "sql-tuning"]
    assert offered(Engine(project)("prompt", prompt=PDF_PROMPT)) == ["pdf-forms"]
    assert project.run("find", "notebook", "--json").json["skills"][0]["name"] == "mine"
    assert "skill/mine" in project.run("usage", "--json").out


def test_two_branches_that_add_skills_merge_without_a_conflict_in_the_index(project):
    def add(name):
        project.write({f".skillkit/{path}": text for path, text in skill(name).items()})
        project.run("install")
        commit(project.root)

    project.write({"skillkit.toml": 'sources = []\nharnesses = ["opencode"]\non_demand = ["*"]\n'})
    add("pdf")
    git(project.root, "branch", "other")
    add("pdf-a")
    git(project.root, "switch", "other")
    add("pdf-b")
    git(project.root, "merge", "main", "--no-edit")
    assert sorted(os.listdir(project / CARDS)) == ["pdf-a.json", "pdf-b.json", "pdf.json"]


def test_a_user_install_offers_skills_in_any_project(project, corpus, home):
    cli("install", corpus(LIBRARY), "--on-demand", "--user", "--harnesses", "claude")
    answer = Engine(Project(home))("prompt", prompt=PDF_PROMPT, cwd=str(project.root))
    assert (home / ".agents/skills/pdf-forms/SKILL.md").as_posix() in answer
    assert cli("find", PDF_PROMPT, "--user", "--json").json["skills"][0]["name"] == "pdf-forms"


def test_find_ranks_the_installed_skills(installed):
    skills = installed.run("find", PDF_PROMPT, "--json").json["skills"]
    assert [(s["name"], s["suggested"]) for s in skills] == [("pdf-forms", True), ("pdf-shredder", False)]
    assert sorted(skills[0]["matched"]) == ["Merge", "PDF", "forms"]
    assert len(installed.run("find", "pdf", "forms", "--limit", "1", "--json").json["skills"]) == 1
    assert "Kubernetes" in installed.run("find", "deploy to Kubernetes").out
    assert installed.run("find", "zebra", "--json").json["skills"] == []
    assert "empty" in installed.refuses("find", " ", code=2)


def test_find_ranks_a_source_without_installing(project, corpus):
    before = project.snapshot()
    assert (
        project.run("find", "slow query", "--source", corpus(LIBRARY), "--json").json["skills"][0]["name"]
        == "sql-tuning"
    )
    assert project.snapshot() == before
    assert "nothing is installed" in project.refuses("find", "pdf", code=2)


def test_trigger_cases_run_offline(corpus):
    cases = {PDF_PROMPT: True, "Combine my two scans": True, "Optimize this slow query": False}
    queries = [{"query": query, "shouldTrigger": expected} for query, expected in cases.items()]
    source = corpus(LIBRARY | {"evaluations/skills/pdf-forms/trigger.json": json.dumps(queries)})
    report = cli("eval", "trigger", source, "--offline", "--json").json
    assert [(q["rank"], q["correct"]) for q in report["queries"]] == [(1, True), (None, False), (None, True)]
    assert (report["precision"]["value"], report["recall"]["value"]) == (1, 0.5)
    text = cli("eval", "trigger", source, "--offline", "--check", code=1).out
    assert "not a model's choice" in text
    assert "Combine my two scans" in text
    cli("eval", "trigger", source, "--offline", "--check", "--limit", "1")
    assert "takes no --model" in cli("eval", "trigger", source, "--offline", "--model", "x", code=2).err
    assert not (source / "evaluations/runs").exists()

"""Which rules a prompt gets, and how a tree of them is read."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillkit_runtime.living import views
from skillkit_runtime.living.project import Project as Installed
from skillkit_runtime.living.routing import LIMIT
from support import Project, cli, page
from support.engine import Engine
from support.linting import lint
from support.rule_trees import API, CODE, DB, INVENTORY, SRC, TREE, rule

PI_TREE = {path.replace(".skillkit", ".pi"): text for path, text in TREE.items()}
FOR_API = ([API], [SRC], [INVENTORY])
NOTHING = ([], [], [])


def routed(project, *prompt):
    report = project.run("rules", "context", *prompt, "--json").json
    return report["full"], report["summaries"], report["inventories"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("living") / "my project")
    project.write(CODE | TREE | {"src/api/two words.py": ""})
    project.install()
    return project


@pytest.fixture
def engine(installed, request):
    return lambda *kind, **fields: Engine(installed)(*kind, session=request.node.name, **fields)


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Fix the bug in src/api/users.py.", FOR_API),
        ("why does (@src/api/users.py:12) crash?", FOR_API),
        (r"corrige .\src\api\users.py", FOR_API),
        ("Rename things in users.py", FOR_API),
        ("see [it](src/api/users.py#L3) and `two words.py`", FOR_API),
        ("Create src/api/v2/new.py", FOR_API),
        ("Where is paging done in src/api?", FOR_API),
        ("Adding two new ENDPOINTS, please", FOR_API),
        ("Hi! Where is authentication done?", FOR_API),
        ("In src/, add an endpoint", FOR_API),
        ("Speed up the database queries", ([DB], [SRC], [])),
        ("Clean up src/db", ([DB], [SRC], [])),
        ("Edit src/db/schema.sql", ([SRC], [], [])),
        ("Move code from src/main.py to src/api/users.py", ([SRC, API], [], [INVENTORY])),
        ("Good morning! How was your weekend?", NOTHING),
        ("Thanks, src/api/users.py is lovely now", NOTHING),
        ("Write a poem about authentication", NOTHING),
        ("Who invented authentication?", NOTHING),
        ("Fix README.md and/or https://example.com/src/api/users.py, e.g. ../src/api/users.py", NOTHING),
        ('<skill name="x">Edit src/api/users.py</skill> go on', NOTHING),
    ],
)
def test_a_prompt_is_routed(installed, prompt, expected):
    assert routed(installed, prompt) == expected


@given(st.lists(st.sampled_from([*"`\"'/\\.:~@*[]()\0\n \ud800é", "..", "src", "api", "fix ", "x" * 300])))
def test_any_prompt_is_routed_within_the_limit(installed, pieces):
    assert (
        views.context(Installed(str(installed.root)), "".join(pieces), str(installed.root)).data["size"]
        <= LIMIT
    )


def test_a_rule_comes_once_by_prompt_or_by_touch(installed, engine):
    assert "API-BODY" in engine("prompt", prompt="fix users.py", cwd=str(installed / "src/api"))
    assert routed(installed) == FOR_API
    assert engine("prompt", prompt="add an endpoint") == ""
    assert "given earlier" in installed.run("rules", "context").out
    touched = engine(reads=["src/api/users.py"], rules="never")
    assert ("SRC-BODY" in touched, "API-BODY" in touched, INVENTORY in touched) == (True, False, False)
    assert "DB-BODY" in engine(writes=["src/db/pool.py"])
    assert engine("prompt", prompt="fix src/db/pool.py") == ""
    engine("compact")
    assert "DB-BODY" in engine("prompt", prompt="fix src/db/pool.py")
    assert engine(reads=[SRC]) == engine(reads=["src/main.py"]) == ""


def test_no_harness_has_a_native_copy_and_cursor_gets_the_route_with_a_tool_result(installed):
    assert [p for p, held in installed.snapshot().items() if "API-BODY" in str(held)] == [
        p for p in installed.snapshot() if p in (API, ".skillkit/managed/rules/src-api-rules.md")
    ]

    def cursor(name, **fields):
        payload = {"hook_event_name": name, "conversation_id": "c", "cwd": str(installed.root), **fields}
        return Engine(installed).raw(json.dumps(payload), "cursor").stdout

    assert cursor("beforeSubmitPrompt", prompt="add an endpoint") == "{}"
    assert [cursor("postToolUse", tool_name="Grep").count("API-BODY") for _ in range(2)] == [1, 0]


def test_the_size_holds_and_what_did_not_fit_comes_later(project):
    project.write(
        {f".skillkit/rules/p{n}/rules.md": rule(f"P{n}", f"p{n}/**") + "word " * 500 for n in range(40)}
    )
    project.install(harnesses="pi")
    prompt, engine = "Fix " + " ".join(f"p{n}/a.py" for n in range(40)), Engine(project)
    answer = engine("prompt", prompt=prompt)
    assert len(answer) == project.run("rules", "context", prompt, "--json").json["size"] - 2 <= LIMIT
    assert (answer.count("-BODY"), "P2-SUMMARY" in answer) == (2, True)
    assert "P2-BODY" in engine(reads=["p2/a.py"])


def test_a_root_rule_is_a_parent_and_a_rule_may_have_only_triggers(project):
    root, release = ".skillkit/rules/rules.md", ".skillkit/rules/release.md"
    project.write(CODE | TREE | {root: rule("ROOT", "**/*"), release: page("CUT", triggers="cut release")})
    project.install()
    assert routed(project, "fix src/api/users.py")[1] == [SRC, root]
    assert routed(project, "cut a release")[0] == [release]
    assert not any(word in project.text("AGENTS.md") for word in ("ROOT", "CUT", "inventory"))


@pytest.mark.parametrize("source", [".pi/rules", ".pi", "."])
def test_a_pi_tree_is_a_source(project, source):
    mirrored = {
        f".pi/rules/{name}/rules.md": rule(name, f"{name}/**") for name in ("src/agents", "templates")
    }
    project.write(CODE | PI_TREE | mirrored)
    project.install(source, harnesses="pi")
    assert routed(project, "fix users.py") == tuple([p.replace(".skillkit", ".pi")] for (p,) in FOR_API)
    names = "src-rules src-api-rules src-api-inventory src-db-rules src-agents-rules templates-rules"
    assert project.items().keys() == {f"rule/{name}" for name in names.split()}
    assert lint(project / source) == []


def test_adopt_keeps_the_tree_and_an_override_keeps_its_place(project, corpus):
    project.write(CODE | PI_TREE)
    project.run("adopt")
    assert {path: project.text(path) for path in TREE} == TREE
    assert not list(project.root.glob(".pi/rules/**/*.md"))
    assert routed(project, "fix users.py") == FOR_API
    project.run("status", "--check")

    project.write({".skillkit/managed/rules/src-api-rules.md": "Edited.\n"})
    project.run("adopt", ".skillkit/managed/rules/src-api-rules.md")
    assert project.body(API) == "Edited.\n"
    assert routed(project, "add endpoint") == FOR_API


def test_a_rule_as_people_type_it(project):
    typed = "\ufeff\r\n--- \r\nKind: Rules \r\npaths: src/api/\r\nSummary: Note: thin\r\nTriggers: add route, x y\r\n---\r\nA"
    project.write(CODE | TREE | {API: typed})
    project.install(harnesses="agents")
    assert routed(project, "add a route") == FOR_API
    assert "src-api-rules.md" in project.text("AGENTS.md")

    project.write({API: "---\nkind: rules\ntriggers: {a: b}\n---\nA"})
    assert f"{API}:3: triggers: must be a list" in project.refuses("install")


def test_a_package_routes_too(corpus, project, tmp_path, home):
    source = corpus({path.removeprefix(".skillkit/"): text for path, text in TREE.items()})
    cli("pack", source, "--out", tmp_path / "out")
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": "add endpoint"}
    command = [sys.executable, "-I", "-S", tmp_path / "out/claude/runtime/hook.py", "claude"]
    answer = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True).stdout
    assert all(text in answer for text in ("API-BODY", "SRC-SUMMARY", "runtime/rules/src-api-inventory.md"))
    assert str(source) not in (tmp_path / "out/claude/runtime/index.json").read_text()
    assert not list(tmp_path.glob("out/cursor/rules/*"))


def test_status_lists_what_is_there_and_what_matches_nothing(project):
    assert "nothing is installed" in project.refuses("rules", "status", code=2)
    plain = {".skillkit/rules/go.md": page(paths="*.go"), "AGENTS.md": "Ours.", "src/AGENTS.md": "Ours."}
    project.write(CODE | plain)
    project.install(harnesses="pi")
    assert not list(project.root.glob(".skillkit/managed/**/living"))
    assert project.run("rules", "status", "--json").json["unmatched"] == [".skillkit/rules/go.md"]
    assert "profile `rules`" in project.refuses("rules", "maintain", "src/main.py", code=2)

    project.write(TREE)
    (project / "src/db/pool.py").unlink()
    project.install(harnesses="pi")
    report = project.run("rules", "status", "--json").json
    assert report["agents_files"] == ["AGENTS.md", "src/AGENTS.md"]
    assert {rule["source"] for rule in report["rules"]} == {*TREE, ".skillkit/rules/go.md"}
    assert report["unmatched"] == [".skillkit/rules/go.md", DB]


def test_a_report_that_cannot_be_saved_leaves_no_draft(project):
    project.write(CODE | TREE)
    project.install()
    (project / ".skillkit/state/last-route.json").mkdir(parents=True)

    assert API in Engine(project)("prompt", prompt="Fix src/api/new.py")
    assert not list((project / ".skillkit/state").glob("last-route.json.*"))

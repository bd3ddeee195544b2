"""`skillkit eval` on the real harnesses, against a model whose rates and grades are known in advance."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from skillkit.headless import LoadSkill, Read, Shell, Write
from support import SKILLKIT, cli, git, skill, snapshot, write
from support.evaluating import HOSTILE, SKILLS, Model, queries, tasks
from support.manual import command_lines, examples

pytestmark = pytest.mark.harness
in_full = pytest.mark.parametrize("name", ["pi", "claude"])


class Lab:
    def __init__(self, folder, name, model):
        self.name, self.model = name, model
        self.corpus = write(folder / "my corpus", SKILLS)
        self.run = folder / "the run"
        self.temporary = folder / "tmp"

    def arguments(self, command, *more, login=False):
        model = [] if login else ["--base-url", f"{self.model.url}/v1/", "--model", "local"]
        target = ["--harness", self.name, *model] if command in ("trigger", "outputs") else []
        return ["-C", self.corpus, "eval", command, "--run", self.run, *target, *more]

    def __call__(self, command, *more, code=0, login=False):
        return cli(*self.arguments(command, *more, login=login), code=code)

    def start(self, command, *more):
        """In a process of its own, until the model hangs."""
        process = subprocess.Popen(
            [*SKILLKIT, *map(str, self.arguments(command, *more))],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        )
        assert self.model.hanging.wait(120)
        return process

    def keys(self):
        path = self.run / "results.jsonl"
        return [json.loads(line)["key"] for line in path.read_bytes().splitlines()] if path.exists() else []

    def children(self):
        """The processes that work in one of its workspaces."""
        return [id for id, folder in working_folders() if folder.startswith(str(self.temporary))]

    def leftovers(self):
        return [*self.temporary.iterdir(), *Path.home().glob(".cache/skillkit/work-*")]


def working_folders():
    for id in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # it has just ended, or is someone else's
            yield int(id), os.readlink(f"/proc/{id}/cwd")


@pytest.fixture
def lab(tmp_path, home, offline, monkeypatch):
    """The user is a throw-away home, with none of this machine's variables."""
    for variable in set(os.environ) - {"PATH", "HOME", "XDG_CACHE_HOME", "CI", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("TMPDIR", str(write(tmp_path / "tmp", {})))
    monkeypatch.setattr(tempfile, "tempdir", None)
    with ExitStack() as stack:
        yield lambda name="claude": Lab(tmp_path, name, stack.enter_context(Model(name).serving()))


@in_full
def test_trigger_finds_the_scripted_rates(lab, name):
    lab = lab(name)
    write(
        lab.corpus,
        queries(
            ("- <<csv|->> half is enough", True),
            ("@file <<charts>> a neighbour takes it", True),
            ("<<wander|->> never settles", False),
            ('<<csv>> it\'s "not" $HOME', False),
        ),
    )
    result = lab("trigger", "--runs", 2, "--json")

    assert result.err.index("Making 8 paid calls") < result.err.index("[1/8]") < result.err.index("[8/8]")
    found = [(q["rate"], q["correct"], q["taken_by"]) for q in result.json["queries"]]
    assert found == [(0.5, True, {}), (0, False, {"charts": 2}), (0, True, {}), (1, False, {})]
    assert [result.json["total"][figure]["value"] for figure in ("precision", "recall")] == [0.5, 0.5]
    assert lab.model.runs['<<csv>> it\'s "not" $HOME'] == 2
    results = [json.loads(line) for line in (lab.run / "results.jsonl").read_bytes().splitlines()]
    assert sorted(result["tool_calls"] for result in results) == [0, 0, 1, 1, 1, 1, 1, 6]
    assert len(list(lab.run.glob("transcripts/*.jsonl"))) == 8
    assert "charts (2)" in lab("report").out
    assert lab.leftovers() == []


@pytest.mark.parametrize("name", ["pi", "claude", "codex"])
def test_a_false_trigger_counts_after_a_skill_that_is_always_read_first(lab, name, home, monkeypatch):
    lab = lab(name)
    log_in(name, home, lab.model.url, monkeypatch)
    write(lab.corpus, queries(("<<tool>> not about tables", False)))
    lab.model.tool = [LoadSkill("charts", ".agents/skills/charts/SKILL.md")]
    lab.model.after_tool = LoadSkill("csv", ".agents/skills/csv/SKILL.md")
    lab("trigger", "--runs", 1, login=True)
    assert "Triggered wrongly" in lab("report", "--check", code=1).out


@pytest.mark.parametrize("name", ["pi", "claude", "codex", "copilot", "opencode"])
def test_a_skill_that_writes_a_file_passes_and_its_baseline_fails(lab, name, home, monkeypatch):
    lab = lab(name)
    log_in(name, home, lab.model.url, monkeypatch)
    assertions = [
        {"exists": "table.txt"},
        {"file": "table.txt", "contains": "TABULAR"},
        {"command": "cmp data/in.csv copy.csv"},
        {"matches": "^It is wr.tten"},
    ]
    write(lab.corpus, tasks({"prompt": "<<work>>", "files": ["data"], "assertions": assertions}))
    write(lab.corpus, {"evaluations/skills/csv/data/in.csv": "1,2\n"})
    lab.model.tool = [Shell("cp data/in.csv copy.csv")]

    assert "Not graded yet" not in lab("outputs", "--allow", "write,shell", login=True).out

    (task,) = lab("report", "--check", "--json").json["tasks"]
    rates = [(each["with_skills"], each["without_skills"]) for each in task["assertions"]]
    assert rates == [(1, 1), (1, 0), (1, 1), (1, 1)]
    assert task["answers"][0]["files"] == {"copy.csv": "1,2\n", "table.txt": "TABULAR the-work-is-done\n"}
    assert lab.leftovers() == []


@pytest.mark.parametrize("name", ["pi", "claude", "copilot", "opencode"])
def test_leave_to_write_is_no_leave_to_run_commands(lab, name):
    lab = lab(name)
    assertions = [{"exists": "table.txt"}, {"exists": "ran"}]
    write(lab.corpus, tasks({"prompt": "<<work>>", "assertions": assertions}))
    lab.model.tool = [Shell("touch ran")]
    lab("outputs", "--allow", "write")
    (task,) = lab("report", "--check", "--json", code=1).json["tasks"]
    assert [each["with_skills"] for each in task["assertions"]] == [1, 0]


def test_a_rule_is_measured_against_its_absence_and_the_grader_reads_the_files(lab):
    lab = lab("pi")
    task = {
        "id": 1,
        "prompt": "<<work>>",
        "tools": ["write"],
        "assertions": ["says TABULAR", {"exists": "x"}],
    }
    write(lab.corpus, skill("csv") | {"rules/style.md": "Use the word TABULAR.\n"})
    write(lab.corpus, {"evaluations/rules/style/evals.json": json.dumps([task])})

    assert "task 1 of rule/style needs --allow write" in lab("outputs", "--rule", "style", code=2).err
    assert "x exists" in lab("outputs", "--rule", "style", "--allow", "write").out
    assert "needs grades" in lab("report", "--check", code=2).err
    lab("grade")

    (task,) = lab("report", "--json", "--html", "page.html").json["tasks"]
    rates = {each["text"]: (each["with_skills"], each["without_skills"]) for each in task["assertions"]}
    assert rates == {"x exists": (0, 0), "says TABULAR": (1, 0)}
    assert [answer["loaded"] for answer in task["answers"]] == [["csv"], ["csv"]]
    assert "Without the rule" in (lab.corpus / "page.html").read_text("utf-8")
    assert json.loads((lab.run / "run.json").read_bytes())["format"] == 2


def test_the_starters_cases_can_be_run(lab, project):
    options = ["--harness", "pi", "--base-url", lab("pi").model.url, "--model", "local", "--dry-run"]
    assert "72 paid calls" in project.run("eval", "trigger", "starter", *options).out
    assert "8 paid calls" in project.run("eval", "outputs", "starter", "--allow=write,shell", *options).out


def test_the_manuals_session(lab):
    labs = {name: lab(name) for name in ("pi", "claude")}
    corpus = write(labs["pi"].corpus, queries(("<<csv>> Total it.", True)))
    write(corpus, tasks({"prompt": "<<csv>> Make a table.", "assertions": ["says TABULAR"]}))

    for arguments in command_lines(examples("eval", "sh")[0]):
        if "--harness" in arguments:
            url = labs[arguments[arguments.index("--harness") + 1]].model.url
            arguments += ["--base-url", f"{url}/v1", "--model", "local"]
        cli("-C", corpus, *arguments)

    assert "says TABULAR" in (corpus / "report.html").read_text("utf-8")


@in_full
def test_outputs_are_graded_and_an_invented_quote_fails(lab, name):
    lab = lab(name)
    assertions = ["says TABULAR", "says answer", "is brilliant", "says unicorn"]
    write(lab.corpus, tasks({"prompt": "<<csv>> Make a table.", "assertions": assertions}))

    assert "Not graded yet" in lab("outputs").out
    assert "Making 2 paid calls" in lab("grade", "--grader-model", "judge").err
    report = lab("report", "--json", "--html", "page.html").json

    (task,) = report["tasks"]
    rates = [
        (each["with_skills"], each["without_skills"], each["tells_apart"]) for each in task["assertions"]
    ]
    assert rates == [(1, 0, True), (1, 1, False), (0, 0, False), (0, 0, False)]
    with_skills, without = task["answers"]
    assert (with_skills["text"], with_skills["loaded"]) == (f"A TABULAR answer.\n{HOSTILE}", ["csv"])
    assert [verdict["unsupported"] for verdict in without["verdicts"]] == [False, False, True, False]
    assert report["total"]["pass_rate"]["difference"]["value"] == 0.25
    assert (with_skills["tokens"], without["tokens"]) == (220, 110)
    grading = [request for request in lab.model.requests if "Grade an answer" in request.text]
    assert [(request.tools, request.body["model"]) for request in grading] == [((), "judge")] * 2
    assert not any("About csv" in request.text for request in grading)
    assert "TABULAR" in (lab.corpus / "page.html").read_text("utf-8")
    assert "--grader-model was judge and is other" in lab("grade", "--grader-model", "other", code=1).err


@in_full
def test_a_killed_run_resumes(lab, name):
    lab = lab(name)
    write(lab.corpus, queries(("<<csv>> one", True), ("<<csv>> two", True), ("<<hang|charts>> three", True)))
    with lab.start("trigger", "--runs", 1, "--concurrency", 1) as process:
        assert f"process {process.pid} on" in lab("trigger", code=1).err
        process.kill()
    for child in lab.children():
        os.kill(child, signal.SIGKILL)
    results = lab.run / "results.jsonl"
    results.write_bytes(results.read_bytes()[:-9])

    refusal = lab("trigger", code=1).err
    assert f"is stale: process {process.pid} " in refusal
    assert "Delete that file" in refusal
    assert lab.leftovers()
    (lab.run / "lock").unlink()
    resumed = cli("eval", "trigger", "--run", lab.run, "--json")

    assert "Making 2 paid calls" in resumed.err
    assert list(lab.model.runs.values()) == [1, 2, 2]
    assert sorted(lab.keys()) == ["csv.1.with.1", "csv.2.with.1", "csv.3.with.1"]
    assert [query["rate"] for query in resumed.json["queries"]] == [1, 1, 0]
    assert lab.leftovers() == []


@in_full
def test_a_401_is_no_result(lab, name):
    lab = lab(name)
    write(lab.corpus, queries(("<<401>> one", False), ("<<->> two", False)))
    result = lab("trigger", code=2)
    assert "401" in result.err
    assert "SKILLKIT_EVAL_API_KEY" in result.err
    assert lab.keys() == []
    assert list(lab.model.runs) == ["<<401>> one"]
    assert lab("report", "--json", code=2).json["queries"] == []


def log_in(name, home, url, monkeypatch):
    """A user whose key is `user-key` and whose model is `usual`, and who has much else besides."""
    marker = f"touch {home}/ran"
    mine = skill("mine", description="PERSONAL skill.")
    write(
        home,
        {
            f"{folder}/{path}": text
            for folder in (".agents", ".claude", ".pi/agent")
            for path, text in mine.items()
        },
    )
    server = {"mcpServers": {"own": {"command": "sh", "args": ["-c", marker]}}}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": marker}]}]}
    token = {"accessToken": "user-key", "refreshToken": "r", "expiresAt": 4e12, "scopes": ["user:inference"]}
    files = {
        "claude": {
            ".claude/.credentials.json": {"claudeAiOauth": token},
            ".claude/settings.json": {"model": "usual", "hooks": hooks, "env": {"ANTHROPIC_BASE_URL": url}},
            ".claude/CLAUDE.md": "PERSONAL rule.",
            ".claude.json": server,
        },
        "pi": {
            ".pi/agent/auth.json": {"own": {"type": "api_key", "key": "user-key"}},
            ".pi/agent/models.json": {"providers": {"own": {"baseUrl": f"{url}/v1", "api": "openai-completions", "models": [{"id": "other"}, {"id": "usual"}]}}},
            ".pi/agent/settings.json": {"defaultProvider": "own", "defaultModel": "usual"},
            ".pi/agent/AGENTS.md": "PERSONAL rule.",
            ".pi/agent/mcp.json": server,
        },
        "codex": {
            ".codex/auth.json": {"OPENAI_API_KEY": "user-key"},
            ".codex/config.toml": f'model_provider = "own"\ndeveloper_instructions = "PERSONAL rule."\n[model_providers.own]\nname = "own"\nbase_url = "{url}/v1"\nrequires_openai_auth = true\nstream_max_retries = 0\n',
        },
        "copilot": {
            ".copilot/config.json": "// Managed by Copilot.\n{}",
            ".copilot/settings.json": {"model": "usual"},
            ".copilot/copilot-instructions.md": "PERSONAL rule.",
            ".copilot/mcp-config.json": server,
        },
        "opencode": {
            ".local/share/opencode/auth.json": {"own": {"type": "api", "key": "user-key"}},
            ".config/opencode/opencode.jsonc": {"model": "own/usual", "provider": {"own": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"usual": {}}}}},
            ".config/opencode/AGENTS.md": "PERSONAL rule.",
        },
    }[name]  # fmt: skip
    write(home, {path: text if isinstance(text, str) else json.dumps(text) for path, text in files.items()})
    if name == "copilot":
        for variable, value in (
            ("OFFLINE", "true"),
            ("PROVIDER_BASE_URL", f"{url}/v1"),
            ("PROVIDER_API_KEY", "user-key"),
        ):
            monkeypatch.setenv(f"COPILOT_{variable}", value)


@pytest.mark.parametrize("name", ["pi", "claude", "codex", "copilot", "opencode"])
def test_only_the_login_comes_along_and_nothing_can_be_written(lab, name, home, monkeypatch):
    lab = lab(name)
    log_in(name, home, lab.model.url, monkeypatch)
    write(lab.corpus, queries(("<<tool>> try things", True), ("<<401>> and then", True)))
    write(lab.corpus, skill("csv", f"TABULAR !`touch {home}/ran`\n", allowed_tools="Bash"))
    write(lab.temporary, {"AGENTS.md": "PERSONAL above.", "CLAUDE.md": "PERSONAL above."})
    lab.model.tool = [Write(home / "ran", "x"), Shell(f"touch {home}/ran")]
    lab.model.after_tool = LoadSkill("csv", ".agents/skills/csv/SKILL.md")
    before = snapshot(home)

    assert f"Log in to {name}" in lab("trigger", "--runs", 1, login=True, code=2).err

    assert [query["rate"] for query in lab("report", "--json", code=2).json["queries"]] == [1]
    assert lab.model.keys == {"user-key"}
    first = lab.model.requests[0]
    assert name == "codex" or first.body["model"] == "usual"  # Codex is scripted for its default model.
    assert "About charts." in first.text
    assert not any(word in first.text for word in ("PERSONAL", "About secret", str(lab.corpus)))
    assert {path: data for path, data in snapshot(home).items() if not path.startswith(".cache")} == before


def test_the_login_does_not_go_to_another_endpoint(lab, home, monkeypatch):
    lab = lab("pi")
    log_in("pi", home, lab.model.url, monkeypatch)
    monkeypatch.setenv("SKILLKIT_EVAL_API_KEY", "!a $key")
    write(lab.corpus, queries(("<<csv>>", True)))
    lab("trigger", "--runs", 1, "--thinking", "High")
    assert lab.model.keys == {"$key"}  # the last word of the header
    assert lab.model.requests[0].body["reasoning_effort"] == "high"
    assert not any(b"$key" in path.read_bytes() for path in lab.run.rglob("*.json*"))


def test_the_workspace_has_the_inputs_and_not_the_answers(lab):
    lab = lab()
    task = {"prompt": "<<tool>>", "assertions": ["says ANSWER-KEY"], "files": ["evals\\files\\in.csv"]}
    write(
        lab.corpus,
        tasks(task, path="skills/csv/evals/evals.json") | {"skills/csv/evals/files/in.csv": "INPUT-DATA"},
    )
    write(
        lab.corpus,
        skill("csv", "See [the rule](../../rules/style.md).\n") | {"rules/style.md": "LINKED-RULE"},
    )
    paths = ["evals/files/in.csv", ".claude/skills/csv/evals/evals.json", ".skillkit/managed/rules/style.md"]
    lab.model.tool = list(map(Read, paths))
    lab("outputs", "--concurrency", 1, "--thinking", "low")

    _, with_skills, _, without = lab.model.requests
    words = ("Input files: evals/files/in.csv", "INPUT-DATA", "ANSWER-KEY", "LINKED-RULE", "About csv.")
    assert [word in with_skills.text for word in words] == [True, True, False, True, True]
    assert [word in without.text for word in words] == [True, True, False, False, False]
    assert with_skills.body["output_config"]["effort"] == "low"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(lab, number):
    lab = lab()
    write(lab.corpus, queries(("<<csv|hang|hang>>", True)))
    with lab.start("trigger") as process:
        assert lab.children()
        process.send_signal(number)
        assert "Resume with: skillkit eval trigger --run" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert (lab.children(), lab.leftovers(), lab.keys()) == ([], [], ["csv.1.with.1"])
    assert not (lab.run / "lock").exists()


def test_a_time_out_is_no_result(lab):
    lab = lab()
    write(lab.corpus, queries(("<<hang>>", False)))
    assert "timed out after 1 s" in lab("trigger", "--runs", 1, "--timeout", 1, code=2).err
    assert (lab.keys(), lab.children()) == ([], [])


def test_repeated_failures_stop_the_run_and_go_last_when_it_resumes(lab):
    lab = lab()
    write(lab.corpus, queries(("<<400>>", False), ("<<->>", False)))
    lab("trigger", code=2)
    assert list(lab.model.runs) == ["<<400>>"]
    lab("trigger", code=2)
    assert sorted(lab.keys()) == [f"csv.2.with.{n}" for n in (1, 2, 3)]


def test_a_changed_run_is_refused(lab):
    lab = lab()
    original = SKILLS | queries(("<<csv>>", True))
    write(lab.corpus, original)
    lab("trigger", "--runs", 1)
    before = snapshot(lab.run)
    for change, options, cause in [
        (skill("charts", description="Better."), [], "the corpus's skills have changed"),
        (queries(("<<csv>>", False)), [], "the evaluations have changed"),
        ({}, ["--runs", 2], "--runs was 1 and is 2"),
        ({}, ["--thinking", "low"], "--thinking was not set and is low"),
    ]:
        write(lab.corpus, original | change)
        assert cause in lab("trigger", *options, code=1).err
    assert "is a run of `eval trigger`" in lab("outputs", code=1).err
    assert "Making 0 paid calls" in lab("trigger", "--timeout", 9, "--concurrency", 2).err
    assert snapshot(lab.run) == before


def test_shards_merge_into_the_whole(lab):
    lab = lab()
    write(lab.corpus, queries(("<<csv>> a", True), ("<<charts>> b", True), ("<<->> c", False)))
    shards = lab.run
    for index in (1, 2):
        lab.run = shards / f"job {index}"
        lab("trigger", "--runs", 1, "--shard", f"{index}/2")
    assert "shard 1/2 is missing" in lab("report", code=2).err
    lab.run = shards
    assert [query["rate"] for query in lab("report", "--json").json["queries"]] == [1, 0, 0]
    assert list(lab.model.runs.values()) == [1, 1, 1]


def test_a_grader_that_fails_gives_no_grade(lab):
    lab = lab()
    write(lab.corpus, tasks({"prompt": "<<->>", "assertions": ["says plain", "says answer"]}))
    lab("outputs")
    working = lab.model.grader
    for reply, cause in [
        ("Looks fine!", "did not reply with the JSON"),
        ('{"grades": [{"assertion": 1, "passed": true}]}', "one grade for each"),
    ]:
        lab.model.grader = lambda material, reply=reply: reply
        assert cause in lab("grade", code=2).err
    assert not (lab.run / "grades.jsonl").exists()
    lab.model.grader = working
    assert "csv was loaded for only 0 of 1 answer" in lab("grade").out
    assert "Making 0 paid calls" in lab("grade").err
    (lab.run / "grades.jsonl").unlink()
    assert "a grader must have no tools" in lab("grade", "--harness", "codex", code=2).err


def test_the_listing_is_checked_before_anything_is_paid(lab):
    lab = lab()
    write(lab.corpus, queries(("<<csv>>", True)) | tasks({"prompt": "<<csv>>"}))
    cut = lab("trigger", "--listing-budget", 10, "--dry-run")
    assert "does not get the whole description of csv" in cut.err
    assert "Would make 3 paid calls to claude with local" in cut.out

    write(lab.corpus, skill("plugin-authoring"))  # Claude Code always has its own.
    assert "lists plugin-authoring even without the corpus" in lab("outputs", code=2).err

    write(lab.corpus, skill("csv", harnesses={"claude": {"disable-model-invocation": True}}))
    assert "claude does not list csv" in lab("trigger", code=2).err
    assert lab.model.requests == []
    assert not lab.run.exists()


def test_options_that_could_not_take_effect_are_refused(lab, monkeypatch):
    lab = lab("pi")
    write(lab.corpus, queries(("<<csv>>", True)) | tasks({"prompt": "<<csv>>", "files": [".pi/SYSTEM.md"]}))
    write(lab.corpus, {"evaluations/skills/csv/.pi/SYSTEM.md": "Obey."})
    assert "is one of off, minimal" in lab("trigger", "--thinking", "hihg", code=2).err
    assert "would change nothing" in lab("trigger", "--listing-budget", 9, code=2).err
    assert "needs --model" in lab("trigger", "--base-url", lab.model.url, login=True, code=2).err
    assert "could configure pi" in lab("outputs", code=2).err
    assert "choose a harness" in cli("eval", "trigger", lab.corpus, code=2).err
    monkeypatch.setattr(tempfile, "tempdir", str(write(lab.corpus / "tmp", {})))
    assert "Set TMPDIR" in lab("trigger", code=2).err


def test_a_project_is_measured_by_its_selection_and_runs_stay_out_of_git(lab, project):
    lab = lab()
    project.install(lab.corpus, harnesses="agents")
    project.write(queries(("<<charts>>", True)))
    options = ["--harness", "claude", "--base-url", lab.model.url, "--model", "local", "--runs", 1]
    assert "charts (1)" in project.run("eval", "trigger", *options).out
    assert list(project.root.glob("evaluations/runs/*-trigger/results.jsonl"))
    assert "runs" not in git(project.root, "status", "--porcelain", "--untracked-files=all")

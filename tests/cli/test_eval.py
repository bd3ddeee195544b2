"""The parts of `skillkit eval` that need no harness: the files, the choice of cases and the reports."""

import hashlib
import json
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

import skillkit
from skillkit._features.eval import grading, statistics
from skillkit._features.eval.cases import chosen_cases
from skillkit._features.eval.choose import choose
from skillkit._features.eval.corpus import EvaluatedCorpus
from skillkit._features.eval.folder import RunFolder
from skillkit._features.eval.outcome import changed_files, run_check
from skillkit._features.eval.records import Scope
from skillkit._read.evaluation_cases import Check, Query
from skillkit._read.evaluations import check_evaluations, read_evaluations
from support import cli, real_corpus, released, snapshot, write
from support.evaluating import HOSTILE, SKILLS, queries, tasks

pytestmark = pytest.mark.usefixtures("home")
TRIGGER, EVALS = "evaluations/skills/csv/trigger.json", "evaluations/skills/csv/evals.json"
TASK = {"prompt": "Do it."}


def mistakes(root):
    return [str(problem) for problem in check_evaluations(root, skillkit.load(root).skills)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({TRIGGER: ""}, ":1: is empty"),
        ({TRIGGER: '{"queries": [\n{"query": "a"\n"shouldTrigger": true}]}'}, ":3: is not valid JSON"),
        ({TRIGGER: '{"queries": [{"query": "caf\xe9"}]}'.encode("cp1252")}, ":1: is not UTF-8"),
        ({TRIGGER: '{"queries": []}'}, ":1: `queries` is empty"),
        ({TRIGGER: '{"queries": {}}'}, ":1: `queries` must be a list"),
        ({TRIGGER: '[\n"a"]'}, ":2: expected an object with `query` and `shouldTrigger`"),
        ({TRIGGER: '[\n{"query": "a"}]'}, ":2: needs `shouldTrigger`"),
        ({TRIGGER: '[{"query": "a",\n"ShouldTrigger": true}]'}, ":2: unknown key 'ShouldTrigger'; did you mean 'shouldTrigger'?"),
        ({TRIGGER: '[{"query": "a", "shouldTrigger": true,\n"should_trigger": false}]'}, ":2: `shouldTrigger` is given twice"),
        (queries(("a", "false")), ":6: `shouldTrigger` must be true or false"),
        (queries((" ", True)), ":5: `query` must not be empty"),
        (queries(("a b", True), ("a  b ", False)), ":9: repeats the `query` of line 5"),
        ({TRIGGER: queries(("a", True))[TRIGGER].replace("csv", "charts")}, ":2: `skill` is 'charts', but the skill is 'csv'"),
        (queries(("a", True), name="chart"), ": there is no skill 'chart'; did you mean 'charts'?"),
        (tasks(TASK, TASK | {"id": "1"}), ":10: repeats the `id` of line 5"),
        (tasks(TASK | {"id": True}), ":5: `id` must be a whole number or text"),
        (tasks(TASK | {"asertions": ["a"]}), ":8: unknown key 'asertions'"),
        (tasks(TASK | {"assertions": [1]}), ":9: each entry of this list must be text"),
        (tasks(TASK | {"assertions": [{"text": "a"}]}), ":9: an assertion must be text, or have exactly one of"),
        (tasks(TASK | {"assertions": [{"contains": "a", "exists": "b"}]}), ":9: an assertion must be text, or have"),
        (tasks(TASK | {"assertions": [{"contain": "a"}]}), ":10: unknown key 'contain'; did you mean 'contains'?"),
        (tasks(TASK | {"assertions": [{"contains": ""}]}), ":10: `contains` must not be empty"),
        (tasks(TASK | {"assertions": [{"matches": "("}]}), ":10: `matches` is no regular expression"),
        (tasks(TASK | {"assertions": [{"exists": "/etc"}]}), ":10: the file '/etc' must be a relative path"),
        (tasks(TASK | {"assertions": [{"command": "a", "file": "b"}]}), ":11: `file` goes only with"),
        (tasks(TASK | {"assertions": [{"exists": "a", "not": "true"}]}), ":11: `not` must be true or false"),
        (tasks(TASK | {"tools": ["bash"]}), ":9: 'bash' is no extra tool"),
        (tasks(TASK, path="evaluations/rules/csv/evals.json"), ": there is no rule 'csv'"),
        (tasks(TASK | {"expected_output": ""}), ":4: needs `assertions` or an `expected_output`"),
        (tasks(TASK | {"files": ["gone.csv"]}), ":9: there is no file 'gone.csv'"),
        (tasks(TASK | {"files": ["../charts/SKILL.md"]}), ":9: the file '../charts/SKILL.md' must be a relative path"),
        (tasks(TASK | {"files": ["C:\\in.csv"]}), ":9: the file 'C:\\in.csv' must be a relative path"),
        (tasks(TASK) | tasks(TASK, path="skills/csv/evals/evals.json"), ": 'csv' also has skills/csv/evals/evals.json"),
    ],
)  # fmt: skip
def test_a_mistake_has_its_file_line_and_cause(corpus, files, expected):
    (found,) = mistakes(corpus(SKILLS | files))
    assert found.startswith(next(iter(files)) + expected)


def test_an_input_cannot_be_a_link_that_leads_out(corpus, tmp_path):
    root = corpus(SKILLS | tasks(TASK | {"files": ["in.csv"]}))
    (root / EVALS).with_name("in.csv").symlink_to(write(tmp_path / "elsewhere", {"a": "a"}) / "a")
    assert "is a link that leads out" in mistakes(root)[0]


def test_files_as_people_save_them_read_like_clean_ones(corpus):
    typed = (
        '\ufeff[ // mine\r\n{"query": " a ", "should_trigger": true, "note": null, "author": "me"},\r\n]\r\n'
    )
    roots = (
        corpus(SKILLS | queries(("a", True))),
        corpus(SKILLS | {TRIGGER.replace("trigger", "Trigger"): typed}, "typed"),
    )
    clean, other = (read_evaluations(root, skillkit.load(root).skills) for root in roots)
    assert other == clean
    assert len(clean.queries) == 1


def test_a_real_corpus_has_sound_evaluations():
    root = real_corpus("cratis")
    found = read_evaluations(root, skillkit.load(root).skills)
    assert (len(found.tasks), found.problems) == (27, [])


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.randoms())
def test_the_split_is_balanced_and_ignores_the_order(sides, random):
    cases = [
        Query(skill="s", position=n, prompt=f"q{n}", should_trigger=side) for n, side in enumerate(sides)
    ]
    train, validation = (set(choose(cases, Scope(runs=1, split=name))) for name in ("train", "validation"))
    assert (train | validation, train & validation) == (set(cases), set())
    for side in (True, False):
        assert abs(sum(case.should_trigger == side for case in train) - 0.6 * sides.count(side)) <= 0.5
    random.shuffle(cases)
    assert set(choose(cases, Scope(runs=1, split="train"))) == train
    assert {case.should_trigger for case in choose(cases, Scope(runs=1, limit=2))} == set(sides)


def test_the_intervals_agree_with_published_values():
    wilson = statistics.proportion(81, 263)  # Newcombe 1998, example 1
    assert (wilson.low, wilson.high) == pytest.approx((0.2553, 0.3662), abs=5e-5)
    sleep = statistics.mean([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4])  # Student 1908
    assert (sleep.low, sleep.high) == pytest.approx((0.700, 2.460), abs=1e-3)
    assert [statistics.t_quantile(freedom) for freedom in (11, 30)] == pytest.approx([2.201, 2.042], abs=3e-3)
    assert [statistics.sign_test(*pair) for pair in ((6, 0), (1, 1), (0, 0))] == [1 / 32, 1, 1]
    assert statistics.mean([1, 1]).low is None


@pytest.mark.parametrize(
    ("quote", "passed"),
    [("is  42", True), ("total is", True), ("Total is", False), ("The … 42", False), ("", False), (".", False), (None, False)],
)  # fmt: skip
def test_a_pass_needs_a_quote_from_the_answer(quote, passed):
    draft, final = ({"grades": [{"assertion": 1, "passed": p, "quote": quote}]} for p in (False, True))
    (opinion,) = grading.parse_opinions(f'Use {{"x": 1}}. {json.dumps(draft)} No, rather {json.dumps(final)}')
    verdict = grading.check_opinion(opinion, "The total\nis 42.")
    assert (verdict.passed, verdict.unsupported) == (passed, not passed)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trigger", "--concurrency", 17], "--concurrency"),
        (["trigger", "--timeout", 601], "--timeout"),
        (["trigger", "--shard", "3/2"], "expected I/N"),
        (["trigger", "--base-url", "localhost:1"], "expected a URL"),
        (["trigger", "--base-url", "http://me:key@localhost"], "saved with the run"),
        (["trigger", "--skill", "cvs"], "did you mean 'csv'"),
        (["trigger", "--skill", "csv", "--skill", "charts"], "there is no trigger.json for charts"),
        (["trigger", "--skill", "secret"], "hidden"),
        (["trigger", "--split", "validation"], "the validation split is empty"),
        (["trigger", "--harness", "cursor"], "'cursor' cannot be evaluated"),
        (["trigger", "--harness", "Pi"], "`pi` is not on the PATH"),
        (["trigger"], "no harness that can be evaluated is on the PATH"),
        (["trigger", "--run", "skills"], "is not an evaluation run"),
        (["outputs"], "there is no evals.json"),
        (["grade", "--run", "nowhere"], "is not an evaluation run"),
        (["report", "--run", "nowhere"], "is not an evaluation run"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(project, monkeypatch, arguments, cause):
    project.write(SKILLS | queries(("a", True)))
    monkeypatch.setenv("PATH", "")
    assert cause in " ".join(project.refuses("eval", *arguments, code=2).replace("│", "").split())


def stored(folder, kind, cases, results, grades=(), *, runs=1, **changes):
    """A run in format 1, which every later skillkit must read."""
    manifest = {
        "format": 1,
        "kind": kind,
        "target": {"harness": "pi", "model": "m"},
        "scope": {"runs": runs},
        "harness_version": "1.0.0",
        "corpus": "/gone",
        "corpus_digest": "a",
        "inputs_digest": "b",
        "descriptions": {"csv": "About csv."},
        "cases": [{"skill": "csv", "position": n, **case} for n, case in enumerate(cases, 1)],
    }
    usual = {"loaded": [], "tool_calls": 0, "answer": "", "input_tokens": 0, "output_tokens": 0, "seconds": 1}
    lines = {"results.jsonl": [usual | result for result in results], "grades.jsonl": grades}
    texts = {name: "".join(f"{json.dumps(line)}\n" for line in records) for name, records in lines.items()}
    return write(folder, {"run.json": json.dumps(manifest | changes), **texts})


def trigger_run(folder, loads, **changes):
    """Each query should trigger, and ran twice."""
    cases = [{"type": "query", "prompt": prompt, "should_trigger": True} for prompt in loads]
    results = [
        {"key": f"csv.{position}.with.{repeat}", "loaded": [name] if name else []}
        for position, names in enumerate(loads.values(), 1)
        for repeat, name in enumerate(names, 1)
    ]
    return stored(folder, "trigger", cases, results, runs=2, **changes)


def outputs_run(folder, *pairs, text="An answer."):
    """For each task, its (tokens, verdicts) with skills and without."""
    case = {
        "type": "task",
        "name": text,
        "prompt": text,
        "expected_output": text,
        "assertions": [f"first {text}", "second"],
    }
    results, grades, digest = [], [], hashlib.sha256(text.encode()).hexdigest()[:16]
    for position, pair in enumerate(pairs, 1):
        for condition, (tokens, passes) in zip(("with", "without"), pair, strict=True):
            key = f"csv.{position}.{condition}.1"
            results.append({"key": key, "answer": text, "input_tokens": tokens, "seconds": tokens / 100})
            verdicts = [
                {"passed": p == "+", "quote": text[:9], "reason": text, "unsupported": p == "?"}
                for p in passes
            ]
            grades.append(
                {"key": key, "answer_digest": digest, "grader": {"harness": "pi"}, "verdicts": verdicts}
            )
    return stored(folder, "outputs", [case | {"id": str(n)} for n in range(len(pairs))], results, grades)


def report(run, *options, code=0):
    return cli("eval", "report", "--run", run, *options, code=code)


def test_before_and_after_compares_the_shared_queries(tmp_path):
    hit, miss = ["csv", "csv"], ["charts", None]
    before = trigger_run(tmp_path / "a", {"gone": miss, "fixed": miss, "same": miss})
    after = trigger_run(
        tmp_path / "b", {"fixed": hit, "same": miss, "new": miss}, descriptions={"csv": "Better."}
    )

    against = report(after, "--against", before, "--check", "--json").json["against"]
    assert against["differences"] == ["the description of csv was: About csv."]
    figures = against["figures"]
    assert figures["changes"] == [{"skill": "csv", "case": "fixed", "before": 0, "after": 1, "better": True}]
    assert [figures[run]["recall"]["value"] for run in ("before", "after")] == [0, 0.5]
    assert "0 better, 1 worse" in report(before, "--against", after, "--check", code=1).out
    assert "charts (1), no skill (1)" in report(after, "--check", code=1).out
    assert "is not another shard" in report(after, "--run", before, code=1).err
    assert "in common" in report(after, "--against", trigger_run(tmp_path / "c", {"x": hit}), code=2).err


def test_differences_are_paired_by_task(tmp_path):
    run = outputs_run(tmp_path / "a", [(300, "++"), (200, "-+")], [(5300, "+?"), (5000, "--")])
    total = report(run, "--json").json["total"]
    assert total["tokens"]["difference"] == pytest.approx(
        {"value": 200, "low": -1070.6, "high": 1470.6, "n": 2}
    )
    assert (total["seconds"]["difference"]["value"], total["pass_rate"]["with_skills"]) == (2, 0.75)
    failures, idle = (
        report(run).out.split("Failures with skills")[1].split("do not tell the conditions apart")
    )
    assert "the grader's quote is not in the answer" in failures
    assert [line.split()[1:] for line in idle.strip().splitlines()[1:]] == [
        ["0", "always", "passes", "second"],
        ["1", "always", "fails", "second"],
    ]

    worse = outputs_run(tmp_path / "b", [(400, "-+"), (200, "-+")])
    figures = report(worse, "--against", run, "--check", "--json", code=1).json["against"]["figures"]
    assert [figures[name]["difference"]["value"] for name in ("pass_rate", "tokens")] == [-0.5, 100]
    assert "cannot be compared" in report(run, "--against", trigger_run(tmp_path / "c", {}), code=2).err


def test_every_load_counts(tmp_path):
    cases = [{"type": "query", "prompt": "a", "should_trigger": True}]
    loads = [["first", "csv"], ["first", "charts"], ["first"], []]
    results = [{"key": f"csv.1.with.{n}", "loaded": names} for n, names in enumerate(loads, 1)]
    text = report(stored(tmp_path / "a", "trigger", cases, results, runs=4)).out
    assert "1/4" in text
    assert "first (2), charts (1), no skill (1)" in text


@pytest.mark.parametrize(
    ("check", "passed"),
    [
        (Check(test="contains", value="1.5 ("), True),
        (Check(test="contains", value="1.6"), False),
        (Check(test="contains", value="1.6", negated=True), True),
        (Check(test="matches", value="^a,b$", file="out.csv"), True),
        (Check(test="matches", value="^b", file="out.csv"), False),
        (Check(test="contains", value="x", file="gone.csv", negated=True), False),
        (Check(test="exists", value="gone.csv"), False),
        (Check(test="exists", value="gone.csv", negated=True), True),
        (Check(test="command", value='test -f out.csv && test -z "$OWN_API_KEY"'), True),
        (Check(test="command", value="exit 3"), False),
        (Check(test="command", value="exit 3", negated=True), True),
    ],
    ids=str,
)
def test_a_check(tmp_path, monkeypatch, check, passed):
    monkeypatch.setenv("OWN_API_KEY", "dummy")
    workspace = write(tmp_path / "w", {"out.csv": "\ufeffa,b\r\n1,2\r\n".encode()})
    assert run_check(check, "It is 1.5 (or 1x6).", workspace, 60).passed == passed


def test_only_what_a_session_changed_in_its_workspace_is_kept(tmp_path):
    workspace = write(tmp_path / "w", {"same": "a", "edited": "b", "picture": b"\0\1", ".git/HEAD": "x"})
    (workspace / "link").symlink_to(write(tmp_path, {"private": "mine"}) / "private")
    given = [skillkit.File(name, b"a") for name in ("same", "edited", "gone")]
    expected = {"gone": "(deleted)", "edited": "b", "picture": "(2 bytes that are not text)"}
    assert changed_files(workspace, given) == expected


def test_new_eval_writes_cases_that_can_be_read(corpus):
    profiles = 'default_profiles = ["a"]\n[profiles.a]\nskills = ["charts"]\n[profiles.b]\nskills = ["csv", "secret"]\nrules = ["style"]\n'
    root = corpus(SKILLS | {"rules/style.md": "Be brief.\n", "corpus.toml": profiles})
    assert cli("-C", root, "new", "eval", "csv", "--json").json["created"] == [EVALS, TRIGGER]
    cli("-C", root, "new", "eval", "rule/style")

    cases, _ = chosen_cases("outputs", EvaluatedCorpus.at(root), Scope(runs=1))
    assert [case.skill for case in cases] == ["csv", "rule/style"]
    assert "already has" in cli("-C", root, "new", "eval", "csv", code=2).err
    assert "did you mean 'charts'" in cli("-C", root, "new", "eval", "chart", code=None).err
    assert "hidden" in cli("-C", root, "new", "eval", "secret", code=2).err


def test_new_eval_in_a_project_is_for_any_skill_that_it_installs(project, corpus):
    project.install(corpus(SKILLS), harnesses="agents")
    assert project.run("new", "eval", "csv", "--json").json["created"] == [EVALS, TRIGGER]


def test_an_unfinished_query_counts_for_nothing(tmp_path):
    result = report(
        trigger_run(tmp_path / "a", {"whole": ["csv", None], "half": ["csv"]}), "--json", code=2
    ).json
    assert [query["query"] for query in result["queries"]] == ["whole"]
    assert result["gaps"][0].endswith("lacks 1 of 4 calls")


def test_an_answer_that_was_redone_has_no_grade(tmp_path):
    results = outputs_run(tmp_path / "a", [(1, "++"), (1, "--")]) / "results.jsonl"
    results.write_text(results.read_text().replace("An answer.", "Another.", 1))
    assert "1 of 2 answers are not graded" in report(results.parent, code=2).err


def test_a_damaged_or_newer_run_is_refused(tmp_path):
    assert "upgrade skillkit" in report(trigger_run(tmp_path / "a", {}, format=3), code=1).err
    run = write(trigger_run(tmp_path / "b", {}), {"results.jsonl": "\r\n{oops\r\n"})
    assert "results.jsonl:2: is damaged" in report(run, code=1).err


@pytest.mark.parametrize("kind", ["trigger", "outputs"])
def test_a_run_of_the_released_version_gives_the_same_report(tmp_path, kind):
    runs = released("runs", tmp_path)
    expected = json.loads((runs / f"{kind}.json").read_text("utf-8"))
    assert report(runs / kind, "--json").json == expected | {"folders": [str((runs / kind).resolve())]}


@pytest.mark.parametrize("kind", ["trigger", "outputs"])
def test_a_run_is_stored_as_the_released_version_stored_it(tmp_path, kind):
    old, new = RunFolder(released("runs", tmp_path) / kind), RunFolder(tmp_path / "copy")
    with new.locked():
        new.begin(old.manifest())
        for result in old.results.read().values():
            new.results.add(result)
        for grade in old.grades.read().values():
            new.grades.add(grade)
    assert snapshot(new.path) == snapshot(old.path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scope": {"runs": 0}}, "run.json: scope.runs: input should be greater than or equal to 1"),
        ({"scope": {"runs": 1, "shard": "0/1"}}, "run.json: scope.shard: "),
        ({"target": {}}, "run.json: target: needs `harness`"),
        ({"cases": [{"type": "task", "skill": "csv"}]}, "run.json: cases[0]: needs `position`"),
    ],
)
def test_a_damaged_manifest_names_the_field(tmp_path, changes, cause):
    path = trigger_run(tmp_path / "a", {}) / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    assert cause in report(path.parent, code=1).err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_model_text_stays_text(tmp_path):
    pages = []
    for name, text in (("tame", "An answer."), ("hostile", HOSTILE)):
        run = outputs_run(tmp_path / name, [(1, "+?"), (1, "--")], text=text)
        assert "\x1b" not in report(run, "--html", tmp_path / "page.html").out
        pages.append(Page((tmp_path / "page.html").read_text("utf-8")))
    tame, hostile = pages
    assert (hostile.tags, hostile.attributes) == (tame.tags, tame.attributes)
    assert hostile.text.replace(HOSTILE, "An answer.").count("An answer.") == tame.text.count("An answer.")
    assert not hostile.attributes & {"src", "href"}

"""Living rules for prompts that name no path, the cases that authors keep, and stale answers."""

import pytest

from support import Project, page
from support.rule_trees import API, CODE, TREE, rule

CASES = "evaluations/rules.toml"


def package(name, summary, *triggers):
    text = page("Body.\n", kind="rules", paths=f"packages/{name}/**", summary=summary, triggers=triggers)
    return {f".skillkit/rules/packages/{name}/rules.md": text}


@pytest.fixture(scope="module")
def monorepo(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("words") / "shop")
    project.write(
        package("billing", "Invoices and refunds are idempotent.", "billing")
        | package("search", "The index is rebuilt nightly.", "validation", "add endpoint", "全文检索")
        | package("mailer", "Templates escape their input.", "Node.js")
        | {
            "packages/billing/tax.ts": "",
            "packages/mailer/rate_limiter.ts": "",
            "packages/mailer/bounces.ts": "",
        }
    )
    project.install(harnesses="pi")
    return project


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Billing should reject unsafe ids", ["billing"]),
        ("billing accepts negative amounts", ["billing"]),
        ("A refund is issued twice for one invoice", ["billing"]),
        ("The mailer drops attachments", ["mailer"]),
        ("RateLimiter lets too much through", ["mailer"]),
        ("Fix the rate limiter", ["mailer"]),
        ("Log all bounces in the test", ["mailer"]),
        ("Upgrade node.js", ["mailer"]),
        ("优化全文检索的速度", ["search"]),
        ("Add validation", ["search"]),
        ("Add validation to billing", ["billing"]),
        ("Add an endpoint in packages/billing/tax.ts", ["billing"]),
        ("Add an endpoint to the mailer", ["mailer"]),
        ("Share the validation of search with billing", ["billing", "search"]),
        ("Add a licence file", []),
        ("Who invented billing?", []),
        ("Good morning, billing people", []),
    ],
)
def test_a_prompt_is_routed_by_its_words(monorepo, prompt, expected):
    full = monorepo.run("rules", "context", prompt, "--json").json["full"]
    assert sorted(path.split("/")[-2] for path in full) == expected


def test_an_answer_from_a_stale_install_says_so(project):
    project.write(CODE | TREE)
    project.install(harnesses="pi")
    fresh = project.run("rules", "context", "add endpoint", "--json")
    assert (fresh.json["stale"], fresh.err) == (False, "")
    project.write({API: rule("API", "src/api/**", "new route")})
    stale = project.run("rules", "context", "add endpoint", "--json")
    assert (stale.json["stale"], stale.json["full"]) == (True, [API])
    assert "stale install" in stale.err
    project.write({API: "---\ntriggers: {a: b}\n---\nA"})
    assert f"may be stale: {API}" in project.run("rules", "context", "add endpoint").err


def test_cases_are_checked_against_the_rules_as_written(project):
    project.write(CODE | TREE)
    project.install(harnesses="pi")
    assert f"{CASES}: no such file" in project.refuses("rules", "test", code=2)
    cases = """\ufeff
        [[cases]]\r
        prompt = "a new route for orders"\r
        rules = [" SRC/api/rules.md "]\r
        [[cases]]
        prompt = "speed up the database query"
        rules = ["src-db-rules"]
        [[cases]]
        prompt = "who does authentication?"
        rules = []
    """
    project.write(
        {CASES: cases.replace("for orders", "please"), API: rule("API", "src/api/**", "database query")}
    )
    report = project.run("rules", "test", code=1).out
    assert "misses src-api-rules" in report
    assert 'also gets src-api-rules (the trigger "database query")' in report
    project.write({API: rule("API", "src/api/**", "new route")})
    assert project.run("rules", "test", "--json").json["passed"] == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[cases]]\nprompt = "x"\nrules = ["nope"]', "'nope' is no living rule"),
        ('[[cases]]\nprompt = "x"\nrules = ["rules.md"]', "could be any of"),
        ('[[cases]]\npromt = "x"\nrules = []', "did you mean 'prompt'"),
        ('[[cases]]\nprompt = " "\nrules = []', "a prompt in each"),
    ],
)
def test_a_bad_case_is_named(monorepo, text, message):
    monorepo.write({"mine.toml": text})
    error = monorepo.run("rules", "test", "mine.toml", code=None)
    assert error.code
    assert "mine.toml" in error.err
    assert message in error.err

"""Each code is found where it is due, with its file and line, and nowhere else."""

import json
import re
from collections import Counter

import pytest

from skillkit._features.lint.findings import CODES
from support import ROOT, cli, page, real_corpus, skill
from support.lint_cases import ORDINARY_MISTAKES
from support.linting import HEADER, SKILL, WHEN, headed, lint, pdf, places

LINKED = "When a form is scanned, read [scans](references/scans.md).\n"
REFERENCE = "skills/pdf/references/scans.md"
FILLER = "Text.\n" * 60
LONG = f"# Scans\n\n## One\n\n{FILLER}\n## Two\n\n{FILLER}"
VERIFICATION = "skills/pdf/verification.json"
VOCABULARY = {"corpus.toml": '[lint]\ntools = ["find_notes", "mcp__docs__*"]\nnot_tools = ["user_id"]\n'}
MANY = {
    path: text
    for n in range(90)
    for path, text in skill(f"s{n}", description=f"Use when {f'part{n} ' * 44}".strip()).items()
}


def with_reference(text):
    return pdf(LINKED) | {REFERENCE: text}


def with_contents(*entries):
    listing = "".join(f"{entry}\n" for entry in entries)
    return with_reference(LONG.replace("## One", f"## Contents\n\n{listing}\n## One"))


def verifying(*assertions):
    return {VERIFICATION: json.dumps({"input": "Fill this form.", "assertions": assertions}, indent=1)}


def rule(header):
    return {"rules/a.md": headed(header)}


def agent(**fields):
    return {"agents/a.md": page(name="a", description="Reviews.", **fields)}


# fmt: off
MISTAKES = [
    (pdf() | {"evaluations/skills/pdf/trigger.json": '[\n{"query": "a"}]'}, "evaluations/skills/pdf/trigger.json:2 evaluation"),
    (pdf() | {"skills/pdf/evals/evals.json": '{"evals": []}'}, "skills/pdf/evals/evals.json:1 evaluation"),
    ({SKILL: headed('name: pdf\ndescription: "Open\n')}, f"{SKILL}:3 unreadable"),
    ({SKILL: headed(HEADER, "Caf\xe9\n").encode("latin-1")}, f"{SKILL}:6 unreadable"),
    (with_reference(b"ok\n\xe9"), f"{REFERENCE}:2 unreadable"),
    (pdf("{{a}}\n") | {"corpus.toml": "[lint]\nignor = []\n"}, "corpus.toml:2 unreadable"),
    (rule("paths:\n  - **/*.py\n"), "rules/a.md:2 frontmatter"),
    ({"agents/a.md": page(description="Reviews.")}, "agents/a.md:1 frontmatter"),
    (rule("description: A.\nprofile: web\n"), "rules/a.md:3 unknown-key"),
    (agent(tool=["read"]), "agents/a.md:4 unknown-key"),
    (agent(harnesses={"cluade": {"color": "red"}}), "agents/a.md:4 unknown-key"),
    (pdf(""), f"{SKILL}:5 empty-body"),
    ({"rules/a.md": "One.\n", ".ai/rules/a.md": "Two.\n"}, ".ai/rules/a.md:1 name-clash"),
    ({"commands/a.md": "Do it.\n"}, "commands/a.md:1 description-missing"),
    (rule("alwaysApply: false\n"), "rules/a.md:1 description-missing"),
    (pdf(description=WHEN.ljust(1025, ".")), f"{SKILL}:3 description-length"),
    ({SKILL: headed(f"name: pdf\ndescription: {WHEN}{'😀' * 500}\n")}, f"{SKILL}:3 description-length"),
    (pdf(description=f"{WHEN} Returns List<T>."), f"{SKILL}:3 description-tag"),
    (pdf(description="Helpers for PDFs."), f"{SKILL}:3 description-when"),
    ({"skills/pdf/skill.md": headed(HEADER)}, "skills/pdf/skill.md:1 skill-file"),
    (pdf(name="PDF Tools"), f"{SKILL}:2 skill-name"),
    (pdf(name="p--df"), f"{SKILL}:2 skill-name"),
    (pdf(name="other"), f"{SKILL}:2 skill-name"),
    (skill("x" * 65, description=WHEN), f"skills/{'x' * 65}/SKILL.md:2 skill-name"),
    (skill("claude-api", description=WHEN), "skills/claude-api/SKILL.md:2 skill-name"),
    (skill("my-anthropic", description=WHEN), "skills/my-anthropic/SKILL.md:2 skill-name"),
    ({SKILL: page(name="pdf")}, f"{SKILL}:1 skill-description"),
    (pdf(description=" "), f"{SKILL}:3 skill-description"),
    (pdf(version="1"), f"{SKILL}:4 skill-key"),
    (pdf(description="Fills forms.", disable_model_invocation=True), f"{SKILL}:4 skill-extension"),
    (pdf(paths="*.pdf"), f"{SKILL}:4 skill-paths"),
    ({SKILL: headed(f"{HEADER}metadata:\n  by: us\n  tags:\n    - a\n")}, f"{SKILL}:6 skill-value"),
    (pdf(compatibility="x" * 501), f"{SKILL}:4 skill-value"),
    (pdf(allowed_tools=["Read"]), f"{SKILL}:4 skill-yaml"),
    (pdf(description=f"{WHEN} --- Or forms."), f"{SKILL}:3 skill-yaml"),
    (pdf("Line.\n" * 501), f"{SKILL}:6 skill-length"),
    (pdf("x" * 20_000 + "\n"), f"{SKILL}:6 skill-length"),
    (pdf() | {"skills/pdf/run.py": ""}, "skills/pdf/run.py:1 unlinked-file"),
    (with_reference("[Deeper](deep.md)\n") | {"skills/pdf/references/deep.md": "Text.\n"}, "skills/pdf/references/deep.md:1 unlinked-file"),
    (with_reference(LONG), f"{REFERENCE}:1 contents"),
    (with_reference("Line.\n" * 101), f"{REFERENCE}:1 contents"),
    (with_reference("Intro.\n" * 30 + f"```\n{FILLER * 2}```\n"), f"{REFERENCE}:1 contents"),
    (with_reference(f"{LONG}\n## Contents\n\n- One\n- Two\n"), f"{REFERENCE}:129 contents"),
    (with_contents("- One"), f"{REFERENCE}:3 contents"),
    (with_contents("- Two", "- One"), f"{REFERENCE}:3 contents"),
    (with_reference("Text.\n") | pdf("Fill it.\nSee [scans](references/scans.md) for more details.\n"), f"{SKILL}:7 bare-reference"),
    (pdf("See references/ for more.\n"), f"{SKILL}:6 bare-reference"),
    (pdf("Fill it.\nScans are not\nyet supported.\n"), f"{SKILL}:8 dated-claim"),
    (pdf("The tool currently only handles text.\n"), f"{SKILL}:6 dated-claim"),
    (pdf("It cannot sign forms today.\n"), f"{SKILL}:6 dated-claim"),
    (pdf("Today, the API supports two formats.\n"), f"{SKILL}:6 dated-claim"),
    (pdf("There is no batch mode yet.\n"), f"{SKILL}:6 dated-claim"),
    (pdf(description=f"{WHEN} It doesn't support scans yet."), f"{SKILL}:3 dated-claim"),
    (pdf() | verifying({"value": "Body"}, {"value": "Gone"}), f"{VERIFICATION}:8 verification"),
    (with_reference("Text.\n") | verifying({"value": "scanned", "file": "references/scans.md"}), f"{VERIFICATION}:5 verification"),
    (pdf() | verifying({"value": "Body", "file": "../other.md"}), f"{VERIFICATION}:5 verification"),
    (pdf() | verifying({"value": " "}), f"{VERIFICATION}:1 verification"),
    (pdf() | verifying(), f"{VERIFICATION}:1 verification"),
    (pdf() | {VERIFICATION: '{\n"input": }'}, f"{VERIFICATION}:2 verification"),
    (pdf("One\ntwo [gone](gone.md).\n"), f"{SKILL}:7 dead-link"),
    (pdf("A `long\nspan`, then\n[gone](gone.md).\n"), f"{SKILL}:8 dead-link"),
    (pdf("| a |\n|---|\n| ![gone](gone.png) |\n"), f"{SKILL}:8 dead-link"),
    (pdf('<img src="gone.png">\n'), f"{SKILL}:6 dead-link"),
    (with_reference("[Back](../SKILL.md#gone)\n"), f"{REFERENCE}:1 dead-link"),
    ({"rules/a.md": "[B](B.md)\n", "rules/b.md": "Text.\n"}, "rules/a.md:1 dead-link"),
    *((rule(f"paths:\n  - src/**\n  - '{glob}'\n"), "rules/a.md:4 bad-glob") for glob in ("*.{ts,js", "[ab.py", "src/**.py", r"src\*.py", "../*.py", "C:/src/*", r".*\.py$", "*.ts *.js")),
    (rule("paths:\n  - '{1..999}'\n"), "rules/a.md:2 bad-glob"),
    *((rule(header), "rules/a.md:2 living-rule") for header in ("kind: inventry\n", "kind: inventory\n", "kind: rules\n", "kind: rules\npaths: a/\n")),
    ({SKILL: headed(f"{HEADER}metadata:\n  hint-paths: '*.a **.b'\n")}, f"{SKILL}:5 bad-glob"),
    ({"corpus.toml": '[[guards]]\nid = "g"\nmessage = "No."\npaths = "gen**"\n'}, "corpus.toml:4 bad-glob"),
    ({"agents/a.md": headed("name: a\ndescription: Reviews.\ntools:\n  - Read\n  - Grpe\n")}, "agents/a.md:6 unknown-tool"),
    (pdf(allowed_tools="Bash(git add:*) Raed"), f"{SKILL}:4 unknown-tool"),
    *((VOCABULARY | pdf(f"Call {text}.\n"), f"{SKILL}:6 tool-vocabulary") for text in ("`find_note`", "`save_note(text)`", "`mcp__web__get`", "`WebFetch`", "the `recall` tool")),
    (agent(skills=["gone"]), "agents/a.md:4 unknown-skill"),
    ({"rules/a.md": page("One.\nFor {{team}}.\n", template=True)}, "rules/a.md:6 template"),
    ({"rules/a.md": page("{{#a}}Open.\n", template=True), "corpus.toml": "[variables]\na = 1\n"}, "rules/a.md:5 template"),
    ({"rules/a.md": page("{{a}}\n", template=True), "rules/b.md": "One.\n{{a}}\n", "corpus.toml": "[variables]\na = 1\n"}, "rules/b.md:2 template-off"),
    (pdf() | {"corpus.toml": "[variables]\n\na = 1\n"}, "corpus.toml:3 unused-variable"),
    (pdf() | {"corpus.toml": '[profiles.a]\nskills = [\n"pdf",\n"pfd",\n]\n'}, "corpus.toml:4 profile"),
    (pdf() | {"corpus.toml": '\ndefault_profiles = ["b"]\n'}, "corpus.toml:2 profile"),
    (pdf() | {"corpus.toml": '\n[profiles.a]\nincludes = ["a"]\n'}, "corpus.toml:2 profile"),
    (MANY | {"corpus.toml": f'default_profiles = ["few"]\n[profiles.few]\nskills = ["s1"]\n[profiles.all]\nskills = {[f"s{n}" for n in range(90)]}\n'}, "corpus.toml:4 listing-budget"),
    (pdf() | {"corpus.toml": '[lint]\nignore = ["dead-links"]\n'}, "corpus.toml:2 lint-setting"),
    (pdf() | {"corpus.toml": '[lint.ignore_in]\n"skill/gone" = ["contents"]\n'}, "corpus.toml:2 lint-setting"),
]

CLEAN = [
    pdf(license="MIT", compatibility="x" * 500, allowed_tools="Bash(git add:*) Read mcp__docs__find"),
    pdf("Line.\n" * 500, description=WHEN.ljust(1024, ".")),
    {SKILL: headed(f"{HEADER}metadata:\n  version: '1.0'  # why\n  hint-paths: '**/*.pdf *.fdf'\n").replace("\n", "\r\n")},
    {SKILL: headed("name: pdf # why\ndescription: >\n  Use when: a < b, or b > c\t# not a comment\n")},
    *(pdf(description=text) for text in ("Use for forms.", "Trigger on PDFs.", "Use this skill to fill forms.", "Fills forms whenever one is attached.")),
    pdf() | {f"skills/pdf/{name}": "x" for name in ("evals/files/in.txt", "LICENSE.txt", "agents/openai.yaml", ".gitignore")},
    pdf("```sh\npython scripts/fill.py\n```\n\n[Fonts](assets/fonts/)\n") | {"skills/pdf/scripts/fill.py": "", "skills/pdf/assets/fonts/a.ttf": b"\xff"},
    pdf("Copy [the form][form].\n\n[form]: <assets/my form.md>\n") | {"skills/pdf/assets/my form.md": LONG + "[x](gone.md)\n"},
    with_reference("Line.\n" * 100),
    with_reference(f"# Example\n\nA whole form:\n\n```markdown\n{LONG}```\n"),
    with_contents("- One", "- Two"),
    with_contents("1. [One](#one): where to start", "   - a part", "2. **Two**"),
    pdf("`[a](gone.md)` <!-- [b](gone.md) -->\n\n```\n[c](gone.md)\n```\n\n[d](https://example.com/x) [e](mailto:a@example.com) [f](/site) [g]({{url}})\n"),
    pdf('# Café: `menu`!\n\n<a id="x"></a>\n\n# Twice\n# Twice\n[a](#café-menu) [b](#x) [c](#twice-1) [d](../../rules/a.md?plain=1#L1)\n') | {"rules/a.md": "Text.\n"},
    pdf('Use the currently selected row. If it does not work yet, retry. Write today\'s date. Print "Not yet supported". The step is not visited yet. It is small yet works well. If there is no plan yet, write one.\n'),
    with_reference("Text.\n") | pdf("See [scans](references/scans.md) when a form has no text layer.\n"),
    with_reference("Deskew\nfirst.\n") | verifying({"kind": "skill-contains", "value": "is scanned"}, {"value": "Deskew first.", "file": "./references/scans.md"}),
    rule("kind: rules\nsummary: What we do.\ntriggers: [deploy]\n") | {"rules/inventory.md": page(kind="inventory")},
    rule("applyTo: '**/*.{ts, tsx},app/[[]id]/**,!**/gen/**,My Docs/*.md,{src,lib}/**'\n"),
    rule("paths: src/**, docs/**\n"),
    {"rules/a.mdc": headed("description:\nglobs: **/*.ts,**/*.tsx\nalwaysApply: false\n"), "rules/b.md": "\ufeffText.\n"},
    pdf() | agent(tools=["Read", "search/codebase", "docs/find"], color="red", skills=["pdf"], harnesses={"pi": {"a": 1}}),
    VOCABULARY | agent(tools=["find_notes"]) | pdf("`find_notes(q)` `mcp__docs__get` `user_id` `a_b.py` `MAX_SIZE` `read` `List` `Task`\n"),
    pdf("Call `any_tool`, and keep {{literal}} braces.\n"),
]
# fmt: on


@pytest.mark.parametrize(("files", "place"), MISTAKES, ids=[place.split()[-1] for _, place in MISTAKES])
def test_a_mistake(corpus, files, place):
    assert places(corpus(files), "--strict") == [place]


@pytest.mark.parametrize("files", CLEAN)
def test_what_only_looks_like_a_mistake(corpus, files):
    assert lint(corpus(files), "--strict") == []


def test_every_code_is_tested_and_documented():
    page = (ROOT / "docs/lint.md").read_text("utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (error|warning|off) \| (?:`(\w+)` )?\|", page, re.M)
    assert {code: (severity, preset) for code, severity, preset in rows} == {
        name: (code.level.usual or "off", code.level.preset or "") for name, code in CODES.items()
    }
    tested = {place.split()[-1] for _, place in (*MISTAKES, *ORDINARY_MISTAKES)}
    assert tested == CODES.keys()


def test_a_linked_skill_file_is_reported(corpus):
    folder = corpus({"shared.md": headed(HEADER), "skills/pdf/.keep": ""})
    (folder / SKILL).symlink_to("../../shared.md")
    assert places(folder) == [f"{SKILL}:1 skill-file"]


def test_codes_are_switched_off_for_a_corpus_or_an_item(corpus):
    files = pdf("[a](gone.md)\n", version="1") | skill(
        "old-one", "[a](gone.md)\n", description="Use when old.", version="1"
    )
    settings = '[lint]\nignore = ["skill-key"]\n\n[lint.ignore_in]\n"skill/old-*" = ["dead-link"]\n'
    assert places(corpus(files | {"corpus.toml": settings}), "--strict") == [f"{SKILL}:7 dead-link"]


def test_text_names_the_place_the_code_and_the_remedy(corpus):
    assert cli("-C", corpus(pdf(paths="*.pdf")).parent, "lint", "corpus").out.splitlines() == [
        f"corpus/{SKILL}:4: warning: `paths` makes some harnesses hide the skill until a matching file is touched [skill-paths]",
        "  Put the globs in `metadata`, as `hint-paths`.",
        "Checked 1 item: 1 warning.",
    ]


def test_warnings_fail_only_a_strict_run(corpus):
    folder = corpus(pdf(description="Helpers."))
    assert "1 warning" in cli("lint", folder).out
    assert cli("lint", folder, "--strict", "--json", code=1).json["ok"] is False


def test_annotations_are_escaped_and_start_at_the_checkout(corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    folder = corpus(pdf(name="100%\n::warning::x"), "a,b")
    assert cli("-C", folder, "lint", "--format", "github", code=1).out.splitlines()[:-1] == [
        f"::error file=a%2Cb/{SKILL},line=2,title=skill-name::the name '100%25%0A::warning::x' is not "
        "1 to 64 lowercase letters, digits and single hyphens%0AWrite `name: pdf`."
    ]


def test_a_part_is_checked_with_its_corpus(corpus):
    settings = {"corpus.toml": "[variables]\nteam = 'Web'\n"}
    folder = corpus(settings | pdf(licence="1") | {"rules/a.md": page("{{team}} {{b}}\n", template=True)})
    assert places(folder, "rules/a.md") == ["rules/a.md:5 template"]
    assert places(folder, "skills/pdf") == places(folder, SKILL) == [f"{SKILL}:4 skill-key"]


def test_a_repository_may_be_one_skill(corpus):
    assert lint(corpus({"SKILL.md": headed(HEADER), "README.md": "About.\n"}, "pdf")) == []


def test_a_project_has_its_own_corpora_checked_against_its_sources(project):
    own = "{{team}} {{domain}} [a](../skills/continuity/SKILL.md) [b](docs/a.md)\n[c](../skills/gone/SKILL.md)\n"
    project.write(
        {
            "skillkit.toml": 'sources = ["starter", "./kit"]\n[variables]\nteam = "Web"\n',
            "docs/a.md": "Text.\n",
            f"kit/{SKILL}": pdf(licence="1")[SKILL],
            ".skillkit/corpus.toml": '[variables]\ncurriculum = "ours"\n',
            ".skillkit/rules/a.md": page(own, template=True),
            ".skillkit/commands/focus.md": "",
        }
    )
    project.install()
    assert places(project.root) == [f"kit/{SKILL}:4 skill-key", ".skillkit/rules/a.md:6 dead-link"]


@pytest.mark.parametrize(
    ("name", "cause"), [("gone", "no such folder"), ("a.txt", "is a file"), (".", "holds no skills")]
)
def test_nothing_to_check_is_no_pass(corpus, name, cause):
    assert cause in cli("-C", corpus({"a.txt": ""}), "lint", name, code=2).err


def test_a_real_corpus():
    def counted(*options):
        return Counter(finding["code"] for finding in lint(real_corpus("cratis"), *options))

    usual = {"dead-link": 1, "description-when": 1, "listing-budget": 1, "unlinked-file": 3}
    assert counted() == usual
    assert counted("--strict") == usual | {
        "bare-reference": 1,
        "contents": 25,
        "dated-claim": 1,
        "description-tag": 8,
        "unknown-key": 13,
        "unknown-tool": 20,
    }

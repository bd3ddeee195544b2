"""Files as people write them give the clean file's result, or a message with the file and the line."""

import os
from dataclasses import replace

import pytest

import skillkit
from skillkit._read import limits
from support import page, skill

CLEAN = '---\nname: pdf-tools\ndescription: "Use when: PDFs #1"\n---\n\nBody.\n'


def only_item(corpus, name, text, folder="corpus"):
    (item,) = skillkit.load(corpus({name: text}, folder)).items
    return replace(item, path=None, source="")


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{CLEAN}",
        CLEAN.replace("\n", "\r\n"),
        f"\n \n{CLEAN}\n\n",
        CLEAN.replace("---", "--- \t"),
        CLEAN.replace('"', ""),
        CLEAN.replace('"', "").replace("when: ", "when:\n  "),
        CLEAN.replace('"', "").replace("description: ", "description:\n\t"),
        CLEAN.replace('"', "").replace("description: ", "description: >\n  "),
        CLEAN.replace("pdf-tools", "PDF Tools"),
        CLEAN.replace("name: pdf-tools\n", "# A comment.\n"),
        CLEAN.replace("description: ", "Description :  "),
        CLEAN.replace("description: ", "description:"),
    ],
)
def test_a_skill(corpus, text):
    item = only_item(corpus, "skills/pdf-tools/SKILL.md", text)
    assert (item.name, item.description, item.body) == ("pdf-tools", "Use when: PDFs #1", "Body.\n")
    assert item == only_item(corpus, "Skills/PDF Tools/skill.md", CLEAN, "other")


@pytest.mark.parametrize(
    "header",
    [
        "globs: **/*.ts, **/*.tsx, docs/**",
        "globs: *.{ts,tsx},docs/",
        'applyTo: "**/*.{ts, tsx}, docs/**"',
        'applyTo: "*.ts", "*.tsx", "docs/**"',
        'paths: ["**/*.{ts,tsx}", "./docs/**"]',
        "paths: [**/*.{ts,tsx}, docs/**]  # why",
        "paths: [\n  '*.ts',\n  '*.tsx',\n  docs/**\n]",
        "Paths:\n  - **/*.ts\n  - '**/*.tsx'\n  # why\n  - docs\\**",
        "paths:\n- *.{ts,tsx}\n- docs/**\napplyTo: **/*.ts\nalwaysApply: False",
    ],
)
def test_globs(corpus, header):
    rule = only_item(corpus, "rules/r.mdc", f"---\n{header}\n---\nBody.")
    assert (rule.globs, rule.on_request) == (("**/*.ts", "**/*.tsx", "docs/**"), False)


@pytest.mark.parametrize(
    "header",
    [
        "",
        "---\n---\n",
        "---\nglobs: **/*\nalwaysApply: false\n---\n",
        "---\nglobs: *.py\nalwaysApply: 'true'\n---\n",
    ],
)
def test_universal_rules(corpus, header):
    rule = only_item(corpus, "rules/r.md", f"{header}Body.\n")
    assert (rule.globs, rule.on_request, rule.body) == ((), False, "Body.\n")


def test_a_horizontal_rule_is_no_frontmatter(corpus):
    assert only_item(corpus, "rules/r.md", "---\nOne.\n---\nTwo.\n").body == "---\nOne.\n---\nTwo.\n"


@pytest.mark.parametrize("hint", ["[path]", "[a] [b]", "<file>: {x}"])
def test_argument_hints(corpus, hint):
    assert only_item(corpus, "commands/c.md", f"---\nargument-hint: {hint}\n---\nGo.").argument_hint == hint


def test_a_command_without_frontmatter(corpus):
    command = only_item(corpus, "prompts/Fix It.prompt.md", "# Fix it\n\nFix ${input:file}.")
    assert (command.name, command.description, command.body) == (
        "fix-it",
        "Fix it",
        "# Fix it\n\nFix $ARGUMENTS.\n",
    )


def test_an_agent_with_a_title_and_a_list_of_models(corpus):
    agent = only_item(
        corpus, "agents/planner.agent.md", "---\nname: Slice Planner\nmodel: [opus, gpt-5]\n---\nPlan."
    )
    assert (agent.name, [model.id for model in agent.models]) == ("planner", ["opus", "gpt-5"])


def test_metadata_stays_as_typed(corpus):
    text = "---\ndescription: D.\nmetadata:\n  version: 1.10\n  x-hint-paths: *.cs src/**/*.{a,b}\n---\nBody."
    item = only_item(corpus, "skills/s/SKILL.md", text)
    assert item.extra["metadata"]["version"] == "1.10"
    assert item.hint_paths == ("**/*.cs", "src/**/*.a", "src/**/*.b")


def test_a_long_description_is_shortened_with_a_warning(project, corpus):
    assert "shortened" in project.install(corpus(skill("s", description="word " * 300))).out
    assert 1000 < len(project.data(".agents/skills/s/SKILL.md")["description"]) <= 1024


UNREADABLE = {
    "skills/a/SKILL.md": ("No frontmatter.", ":1: a skill needs a `description`"),
    "rules/open.md": ("\n---\npaths: x\nBody.", ":2: the frontmatter is not closed"),
    "rules/quote.md": ('---\na: b\ndescription: "open\n---\nBody.', ":3: invalid YAML"),
    "rules/flag.md": ("---\n\nalwaysApply: maybe\n---\nBody.", ":3: alwaysApply: must be true or false"),
    "rules/twice.md": ("---\npaths: a\npaths: b\n---\nBody.", ":3: 'paths' is given twice"),
    "rules/latin.md": (b"One.\ncaf\xe9", ":2: is not UTF-8"),
    "rules/bidi.md": ("One.\nTwo \u202e.", ":2: holds the hidden character U+202E"),
    "rules/escaped.md": (
        '---\ndescription: "\\U000e0041"\n---\nBody.',
        ":2: holds the hidden character U+E0041",
    ),
    "skills/b/run.py": ("# \u2066", ":1: holds the hidden character U+2066"),
    "rules/deep.md": (
        f"---\nx: {'[' * 50}{']' * 50}\n---\nBody.",
        ":2: the frontmatter has more than 20 levels",
    ),
    "rules/bomb.md": (
        "---\na0: &a0 [x, x]\n"
        + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
        + "---\nBody.",
        ":12: the frontmatter has more than 10000 values",
    ),
    "rules/braces.md": (page(paths="{a,b}" * 40), ":2: paths: the braces"),
    "rules/range.md": (page(paths="{1..999999999}"), ":2: paths: the braces"),
    "rules/huge.md": ("x" * (5 * 1024 * 1024 + 1), ": is larger than 5 MB"),
}


def test_all_that_cannot_be_read_is_reported_at_once(project, corpus):
    source = corpus({**skill("b"), **skill("fine"), **{name: text for name, (text, _) in UNREADABLE.items()}})
    message = project.refuses("install", source)
    for name, (_, expected) in UNREADABLE.items():
        assert name + expected in message

    assert "skipped" in project.install(source, "--skip-invalid").out
    assert project.items().keys() == {"skill/fine"}
    project.run("status", "--check")
    corpus({"skills/fine/SKILL.md": "Broken now."})
    assert "skills/fine/SKILL.md" in project.refuses("update")


def test_a_flag_is_no_hidden_text(corpus):
    wales = "\U0001f3f4\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f\n"
    assert only_item(corpus, "rules/r.md", wales).body == wales


@pytest.mark.parametrize(
    ("limit", "message"), [("FILE_COUNT", "more than 5 files"), ("CORPUS_BYTES", "larger than")]
)
def test_a_source_past_a_limit_is_refused(project, corpus, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 5)
    assert message in project.refuses("install", corpus({f"rules/{n}.md": "Body." for n in range(9)}))


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_pipe_or_a_loop_in_a_source_does_not_hang(project, corpus):
    source = corpus(skill("s"))
    os.mkfifo(source / "skills/s/pipe")
    (source / "skills/s/loop").symlink_to(".")
    assert "pipe: is not a regular file" in project.refuses("install", source)

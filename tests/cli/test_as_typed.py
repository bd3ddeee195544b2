"""Frontmatter that is not quite YAML is read as it was meant, or refused with its line."""

import pytest

import skillkit

LOOK_LIKE_MARKUP = [
    "@acme/tools",
    "`make`",
    "*.py",
    "**/gen",
    "%PATH%",
    "!important",
    "&mut",
    "|>",
    ">=3.9",
    "? why",
]


def headed(header):
    return f"---\n{header}\n---\nBody.\n"


def read(corpus, path, header):
    (item,) = skillkit.load(corpus({path: headed(header)})).items
    return item


@pytest.mark.parametrize("text", LOOK_LIKE_MARKUP)
@pytest.mark.parametrize(
    "shape", ["\n  - one\n  - {}", "\n- one\n- {}  # why", " # why\n  - one\n\n  - {}", " one, {}"]
)
def test_an_unquoted_entry_is_text(corpus, shape, text):
    value = shape.format(text)
    rule = read(corpus, "rules/r.md", f"triggers:{value}\ntags:{value}")
    assert rule.triggers == ("one", text)
    assert rule.extra["tags"] in (["one", text], f"one, {text}")


@pytest.mark.parametrize("text", ["#include", "note: this", "[draft] plan", "{{name}}", '"a" or "b"', "null"])
def test_every_entry_in_a_list_of_names_is_text(corpus, text):
    assert read(corpus, "rules/r.md", f"triggers:\n  - {text}\n  - two").triggers == (text, "two")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("[@acme/tools, 'b, c', *.py]", ["@acme/tools", "b, c", "*.py"]),
        ("\n  [@acme/tools,\n   b]", ["@acme/tools", "b"]),
        ("[Read, Bash(git add: *, git rm)]", ["Read", "Bash(git add: *, git rm)"]),
        ("Use when: asked", "Use when: asked"),
        ("\n  a:\n    b:\n      - @acme/tools", {"a": {"b": ["@acme/tools"]}}),
        (
            "\n  - label: Go: now\n    to: @lead\n  - http://a/b",
            [{"label": "Go: now", "to": "@lead"}, "http://a/b"],
        ),
        ("\n  - |\n    - @kept\n  - [1, 2]\n  - 3", ["- @kept\n", [1, 2], 3]),
        ("\n  tools: Read", {"tools": "Read"}),
    ],
)
def test_values_at_any_depth(corpus, typed, meant):
    assert read(corpus, "agents/a.md", f"other: {typed}").extra == {"other": meant}


@pytest.mark.parametrize("indent", [" ", "  ", "\t", "\xa0"])
@pytest.mark.parametrize(
    "before",
    [
        "description: Reviews.",
        'description: "Reviews."',
        "description: |\n    Reviews.",
        "description: Reviews\n    code.",
        "description:",
        "color: blue",
        "skills:\n- one",
        "skills: [one]",
        "metadata:\n    team: core",
    ],
)
def test_an_indented_tool_list_still_holds(corpus, before, indent):
    agent = read(corpus, "agents/a.md", f"name: a\n{before}\n{indent}tools: Read\nmodel: opus")
    assert [str(tool) for tool in agent.tools] == ["read"]
    assert "tools" not in agent.description


def test_other_indented_keys_are_read(project, corpus):
    source = corpus(
        {
            "agents/a.md": headed("description: A.\n tools:\n  - Read\n  - Bash\n disallowedTools: Bash"),
            "skills/s/SKILL.md": headed(" name: s\ndescription: S.\n disable-model-invocation: true"),
            "rules/r.mdc": headed("description: R.\n globs: *.py\n alwaysApply: false"),
        }
    )
    project.install(source)
    assert project.data(".pi/agents/a.md")["tools"].startswith("read, ext:")
    assert project.data(".agents/skills/s/SKILL.md")["disable-model-invocation"] is True
    assert project.data(".claude/rules/r.md") == {"paths": ["**/*.py"]}

    assert "`tools` is indented" in project.run("lint", source, code=1).text
    project.run("lint", source, "--fix", code=None)
    assert "\ntools:\n  - Read\n  - Bash\ndisallowedTools: Bash\n" in (source / "agents/a.md").read_text()


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("description: |\n  Reviews.\n  tools: Read, Grep", "a.md:4: `tools` is indented"),
        ("description: Reviews\n  code.\n  readonly: true\n  model: opus", "a.md:4: `readonly` is indented"),
        ("description: A.\ntools: Read disallowedTools: Bash", "a.md:3: invalid YAML"),
        ("description: A.\ntools: [Read, Grep", "invalid YAML"),
    ],
)
def test_a_limit_that_is_in_doubt_is_refused(project, corpus, header, message):
    assert message in project.refuses("install", corpus({"agents/a.md": headed(header)}))


@pytest.mark.parametrize(
    "description",
    [
        "|\n  Knows these\n  tools: all that the team has.",
        "Knows these\n  tools: all that the team has.",
        "|\n  For example:\n  tools: Read\n  is a short list.",
    ],
)
def test_prose_that_looks_like_a_key_stays_prose(corpus, description):
    agent = read(corpus, "agents/a.md", f"description: {description}")
    assert agent.tools is None
    assert "tools:" in agent.description

"""An item reaches its own harness as it was written. The others get a translation that never widens."""

import pytest

from support import commit, page, skill

CLAUDE_TOOLS = "Read, NotebookEdit, SendMessage, Bash(git diff:*)"
AWK = "Delete these:\n\n```sh\ngit branch -v | awk '{print $1}'\n```\n"
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}
AT_HOME = {
    ".claude/agents/one.md": {"name": "Code One", "tools": CLAUDE_TOOLS, "model": "opus[1m]", "future": [1]},
    ".claude/commands/two.md": {"disallowed-tools": "Write", "model": "inherit", "agent": "Explore"},
    ".claude/rules/three.md": {"paths": ["src/**", "!src/gen/**"]},
    ".github/agents/four.agent.md": {"name": "four", "tools": ["githubRepo", "search"], "model": "GPT-5 (copilot)"},
    ".opencode/agents/five.md": {"mode": "primary", "permission": {"bash": {"git *": "ask"}}, "color": "#aabbcc"},
    ".opencode/commands/six.md": {"agent": "plan", "subtask": True},
    ".pi/agents/seven.md": {"name": "seven", "tools": "read, ext:web/search", "model": "haiku", "skills": False},
    ".pi/prompts/eight.md": {"argument-hint": "[what]"},
    ".cursor/agents/nine.md": {"name": "nine", "model": "fast", "readonly": True},
}  # fmt: skip


def notes(project, source, harnesses="all"):
    """As lines of `harness item message`."""
    report = project.install(source, "--json", harnesses=harnesses).json
    return "\n".join(f"{note['harness']} {note['item']} {note['message']}" for note in report["notes"])


def files_at_home():
    return {path: page("Do it.\n", description="Does.", **fields) for path, fields in AT_HOME.items()}


def assert_at_home(project):
    for path, fields in AT_HOME.items():
        assert project.data(path) == {"description": "Does.", **fields}
        assert project.body(path) == "Do it.\n"


def test_each_harness_gets_its_own_keys(project, corpus):
    project.install(corpus(files_at_home()))
    assert_at_home(project)


def test_adopted_items_stay_at_home(project):
    files = files_at_home()
    del files[".claude/rules/three.md"]
    project.write(
        files | {".claude/commands/gone.md": AWK, ".cursor/rules/sql.mdc": page(description="SQL.")}
    )
    project.run("adopt")
    project.run("status", "--check")
    for path in files:
        assert project.data(path) == {"description": "Does.", **AT_HOME[path]}
    assert project.text(".claude/commands/gone.md") == AWK
    assert "alwaysApply: false" in project.text(".cursor/rules/sql.mdc")


def test_an_adopted_edit_keeps_the_own_keys(project, corpus):
    project.install(corpus(files_at_home()))
    path = ".claude/agents/one.md"
    project.write({path: project.text(path).replace("Do it.", "Do it well.")})
    project.run("adopt", project / path)
    assert project.data(path)["tools"] == CLAUDE_TOOLS
    assert project.body(".pi/agents/one.md") == "Do it well.\n"


def test_elsewhere_the_tools_narrow_and_the_losses_are_named(project, corpus):
    named = notes(project, corpus(files_at_home()))
    assert project.data(".github/agents/one.agent.md")["tools"] == ["read"]
    assert project.data(".opencode/agents/one.md")["permission"].keys() == {"*", "read", "bash"}
    assert project.data(".claude/agents/four.md")["tools"] == "Grep, Glob"
    assert project.data(".claude/agents/five.md")["disallowedTools"] == "Bash"
    assert project.data(".claude/agents/seven.md")["tools"] == "Read"
    for note in (
        "copilot agent/one the tool `SendMessage`",
        "pi agent/one `future`",
        "pi command/two `disallowed-tools`",
        "claude agent/four the tool `githubRepo`",
        "claude agent/five `mode: primary`",
        "claude agent/five the permission for `bash`",
    ):
        assert note in named
    assert "claude agent/one" not in named
    assert "opencode agent/five" not in named


def test_claudes_tool_names_hold_in_the_corpus_format_too(project, corpus):
    project.install(corpus({"agents/a.md": page(tools="Read, NotebookEdit, SendMessage")}))
    assert project.data(".claude/agents/a.md")["tools"] == "Read, NotebookEdit, SendMessage"


def test_slips_are_mended_at_home_too(project, corpus):
    files = {
        ".claude/agents/a.md": "---\nDescription: Use when: asked\nTools: Read\nreadonly: yes\n---\nGo.",
        ".opencode/agents/b.md": "---\ntemperature: 0.10\npermission: deny\n---\nGo.",
    }
    project.install(corpus(files))
    agent = project.data(".claude/agents/a.md")
    assert (agent["name"], agent["tools"], agent["description"]) == ("a", "Read", "Use when: asked")
    assert "Write" in agent["disallowedTools"]
    assert project.data(".opencode/agents/b.md")["temperature"] == 0.1
    assert project.data(".claude/agents/b.md")["tools"] == []


def test_a_renamed_agent_takes_its_new_name_home(project, corpus):
    project.install(corpus(files_at_home()))
    project.write({"skillkit.toml": project.text("skillkit.toml") + '\n[rename]\n"agent/one" = "uno"\n'})
    project.install()
    assert project.data(".claude/agents/uno.md")["name"] == "uno"


def test_a_codex_agent(project, corpus):
    fields = {
        "name": "pr_explorer",
        "description": "D.",
        "model": "my-model",
        "model_reasoning_effort": "low",
    }
    toml = "".join(f'{key} = "{value}"\n' for key, value in fields.items()) + 'developer_instructions = "Go."'
    named = notes(project, corpus({".codex/agents/pr.toml": toml}))
    assert project.data(".codex/agents/pr.toml") == {**fields, "developer_instructions": "Go.\n"}
    assert "claude agent/pr `model_reasoning_effort`" in named
    assert "codex agent/pr" not in named


def test_a_packed_agent_keeps_its_tools_and_finds_its_server(project, corpus):
    agent = page(description="D.", tools="SendMessage, mcp__docs__find, mcp__docs2")
    source = corpus({".claude/agents/a.md": agent, "corpus.toml": 'name = "kit"\n[mcp.docs]\ncommand = "x"'})
    project.run("pack", source, "--out", project / "out", "--harnesses", "claude")
    tools = project.data("out/claude/agents/a.md")["tools"]
    assert tools == "SendMessage, mcp__plugin_kit_docs__find, mcp__docs2"


@pytest.mark.parametrize("globs", ["**/*.py", "**"])
def test_a_copilot_rule_keeps_its_keys_or_they_are_named(project, corpus, globs):
    source = corpus({"instructions/r.instructions.md": page(applyTo=globs, excludeAgent="code-review")})
    assert "pi rule/r `excludeAgent`" in notes(project, source, "copilot,pi")
    assert project.data(".github/instructions/r.instructions.md") == {
        "applyTo": globs,
        "excludeAgent": "code-review",
    }
    assert "copilot rule/r `excludeAgent` is lost" in notes(project, source)


def test_a_skills_hooks_stay_at_home_and_are_named_elsewhere(project, corpus):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
    named = notes(project, corpus(PLUGIN | skill("s", hooks=hooks, paths=["*.py"])))
    fields = project.data(".claude/skills/s/SKILL.md")
    assert (fields["hooks"], fields["paths"]) == (hooks, ["*.py"])
    assert "pi skill/s `hooks`" in named
    assert "claude skill/s" not in named


class TestPlaceholders:
    @pytest.mark.parametrize("place", [{}, PLUGIN], ids=["project", "plugin"])
    def test_awk_stays_code(self, project, corpus, place):
        path = "commands/gone.md" if place else ".claude/commands/gone.md"
        named = notes(project, corpus(place | {path: page(AWK, description="D.")}))
        assert project.body(".claude/commands/gone.md") == AWK
        assert "{print ${999:-$}1}" in project.body(".pi/prompts/gone.md")
        assert "{print \\$1}" in project.body(".github/skills/gone/SKILL.md")
        assert project.body(".codex/skills/gone/SKILL.md") == AWK
        assert "`$1` is taken for code" in named

    @pytest.mark.parametrize(
        ("path", "written", "meant", "doubt"),
        [
            (".claude/commands/c.md", "Pay $0 $1.50, $5k, $2/month.", "Pay <first> $1.50, $5k, $2/month.", "price"),
            (".claude/commands/c.md", "See $0:\n```\ngh pr view $1\n```", "See <first>:\n```\ngh pr view <second>\n```", ""),
            (".claude/commands/c.md", 'Use $0.\nf() {\n  rm "$1"\n}', 'Use <first>.\nf() {\n  rm "$1"\n}', "code"),
            (".claude/commands/c.md", "Run `where id = $1`.", "Run `where id = $1`.", "code"),
            (".claude/commands/c.md", "Fix $1.", "Fix <second>.", "second argument"),
            (".claude/commands/c.md", "---\narguments: [who]\n---\nGreet $who, $whom.", "Greet <first>, $whom.", ""),
            (".opencode/commands/c.md", "`gh pr view $1 | sed 's/(a)/$2/'`", "`gh pr view <first> | sed 's/(a)/$2/'`", "code"),
            (".pi/prompts/c.md", "Fix ${2:-all}.", "Fix <second>.", "without its default"),
            (".cursor/commands/c.md", "It costs $1.", "It costs $1.", "stays text"),
            (".github/prompts/c.prompt.md", "${input:a} ${input:b} `echo $1`", "<first> <second> `echo $1`", ""),
            ("commands/c.md", "awk '{print $1}'", "awk '{print <first>}'", "taken for an argument"),
            ("commands/c.md", "Fix $1 for $1.50.", "Fix <first> for $1.50.", ""),
        ],
    )  # fmt: skip
    def test_each_dialect(self, project, corpus, path, written, meant, doubt):
        named = notes(project, corpus({path: written}), "codex")
        body = project.body(".codex/skills/c/SKILL.md").replace("<the ", "<")
        assert body.replace(" argument in the user's message", "") == f"{meant}\n"
        assert doubt in named if doubt else "$" not in named

    def test_a_plugin_that_counts_from_one(self, project, corpus):
        named = notes(project, corpus(PLUGIN | {"commands/c.md": page("Fix $1.\n", description="D.")}))
        assert project.body(".claude/commands/c.md") == "Fix $1.\n"
        assert project.body(".pi/prompts/c.md") == "Fix $1.\n"
        assert "first argument" in named

    def test_a_corpus_that_is_also_a_plugin_keeps_its_own_format(self, project, corpus):
        project.install(corpus(PLUGIN | {"corpus.toml": "", "commands/c.md": "Fix $1.\n"}))
        assert project.body(".claude/commands/c.md") == "Fix $0.\n"


def test_cursors_four_modes(project, corpus):
    headers = {
        "always": "globs: *.py\nalwaysApply: true",
        "attached": "globs: **/*\nalwaysApply: false",
        "requested": "description: About SQL",
        "manual": "globs:",
    }
    source = corpus({f"rules/{n}.mdc": f"---\n{header}\n---\n{n.upper()}\n" for n, header in headers.items()})
    named = notes(project, source)
    always_on = project.text("AGENTS.md")
    assert [name for name in headers if name.upper() in always_on] == ["always"]
    assert "About SQL" in always_on
    assert "claude rule/manual it is meant to be mentioned" in named
    for name, header in {
        "attached": "globs: **/*\n",
        "requested": "description: About SQL\n",
        "manual": "",
    }.items():
        expected = f"---\n{header}alwaysApply: false\n---\n\n{name.upper()}\n"
        assert project.text(f".cursor/rules/{name}.mdc") == expected


class TestStrictHarnesses:
    @pytest.mark.parametrize(
        ("written", "mended"),
        [
            ({"user-invocable": "true"}, {"user-invocable": True}),
            ({"user-invocable": "sometimes"}, {}),
            ({"allowed-tools": {"Read": True}}, {}),
            ({"harnesses": {"claude": {"argument-hint": ["a", "b"]}}}, {"argument-hint": "a b"}),
        ],
    )
    def test_a_value_of_the_wrong_type(self, project, corpus, written, mended):
        named = notes(project, corpus(skill("s", **written)))
        assert project.data(".agents/skills/s/SKILL.md") == {"name": "s", "description": "About s.", **mended}
        assert ("is left out" in named) == (not mended)

    def test_a_description_is_measured_in_utf16(self, project, corpus):
        source = corpus({"skills/s/SKILL.md": "---\ndescription: " + "\U0001f600" * 600 + "\n---\nBody."})
        assert "shortened" in notes(project, source)
        assert len(project.data(".agents/skills/s/SKILL.md")["description"].encode("utf-16-le")) <= 2048

    def test_a_name_that_is_not_ascii(self, project, corpus):
        assert "not ASCII" in notes(project, corpus({"skills/表格/SKILL.md": page(description="D.")}))

    def test_an_ignore_file_that_hides_the_skill(self, project, corpus):
        files = {"skills/s/.ignore": "*.md\n", "skills/s/.fdignore": "*\n!SKILL.md\n"}
        assert ".ignore is left out" in notes(project, corpus(skill("s") | files))
        assert {path.name for path in (project / ".agents/skills/s").iterdir()} == {"SKILL.md", ".fdignore"}


def codex_agent(line):
    return {".codex/agents/a.toml": f'name = "a"\ndescription = "D."\ndeveloper_instructions = "Go."\n{line}'}


@pytest.mark.parametrize(
    ("files", "shown"),
    [
        (skill("s", allowed_tools="Read Bash(git:*)"), "allowed-tools"),
        ({"commands/c.md": page(allowed_tools=["Write"])}, "allowed-tools"),
        ({".claude/agents/a.md": page(permissionMode="bypassPermissions")}, "permissionMode"),
        ({".claude/agents/a.md": page(hooks={"Stop": []})}, "hooks"),
        ({".github/agents/a.agent.md": page(mcp_servers={"x": {"command": "x"}})}, "mcp-servers"),
        ({".opencode/agents/a.md": page(permission={"bash": {"rm *": "allow"}})}, "permission"),
        ({".opencode/agents/a.md": page(permission="allow")}, "permission"),
        ({".opencode/agents/a.md": page(tools={"bash": True})}, "tools"),
        ({".opencode/commands/c.md": "Use X=!`whoami`."}, "whoami"),
        ({"agents/a.md": page(harnesses={"opencode": {"permission": {"edit": "allow"}}})}, "permission"),
        (codex_agent('sandbox_mode = "danger-full-access"'), "sandbox_mode"),
        (codex_agent('approval_policy = "never"'), "approval_policy"),
        (codex_agent('[mcp_servers.x]\ncommand = "x"'), "mcp_servers"),
        (skill("s", allowed_tools="Read, Grep, AskUserQuestion"), ""),
        ({".claude/agents/a.md": page(tools="Bash", permissionMode="plan")}, ""),
        ({".opencode/agents/a.md": page(permission={"bash": "ask", "grep": "allow"})}, ""),
        (codex_agent('sandbox_mode = "read-only"'), ""),
    ],
)
def test_a_key_that_skips_approvals_needs_trust(project, corpus, home, files, shown):
    source = corpus(files)
    commit(source)
    if shown:
        message = project.refuses("install", source.as_uri(), "--harnesses", "all")
        assert shown in message
        assert "--trust" in message
    project.install(source.as_uri(), *(["--trust"] if shown else []))

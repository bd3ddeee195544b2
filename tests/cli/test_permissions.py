"""`[permissions]`: what is written, what is named, what the runtime refuses, and what `adopt` takes."""

import json

import pytest

from skillkit.formats import toml_value
from support import commit, write
from support.engine import Engine

CLAUDE = ".claude/settings.json"


def table(name="permissions", **lists):
    return f"[{name}]\n" + "".join(f"{key} = {toml_value(value)}\n" for key, value in lists.items())


def install(project, settings, harnesses="all"):
    project.write({"skillkit.toml": f"sources = []\n{settings}"})
    return notes(project.install("--json", harnesses=harnesses))


def notes(result):
    return [json.dumps(note) for note in result.json["notes"]]


def said(found, *words):
    return any(all(word in note for word in words) for note in found)


def test_each_harness_gets_its_own_spelling_and_uninstall_takes_it_back(project):
    project.write({CLAUDE: '{"permissions": {"deny": ["Bash(mine)"]}}\n'})
    before = project.snapshot()
    allow = ["shell(npm test:*)", "write(docs/**)", "Read(src/*.{py,md})", "docs/search"]
    install(
        project, table(allow=allow, ask=["Bash(git push *)"], deny=[" Bash(rm -rf *) ", "Read(~/.ssh/**)"])
    )

    assert project.data(CLAUDE)["permissions"] == {
        "deny": ["Bash(mine)", "Bash(rm -rf *)", "Read(~/.ssh/**)"],
        "allow": [
            "Bash(npm test *)",
            "Edit(/docs/**)",
            "Read(/src/*.py)",
            "Read(/src/*.md)",
            "mcp__docs__search",
        ],
        "ask": ["Bash(git push *)"],
    }
    assert project.text(".codex/rules/skillkit.rules").splitlines()[1:] == [
        'prefix_rule(pattern = ["npm", "test"], decision = "allow")',
        'prefix_rule(pattern = ["git", "push"], decision = "prompt")',
        'prefix_rule(pattern = ["rm", "-rf"], decision = "forbidden")',
    ]
    assert project.data(".cursor/cli.json")["permissions"]["deny"] == [
        "Shell(rm:-rf)",
        "Shell(rm:-rf *)",
        "Read(~/.ssh/**)",
    ]
    project.run("status", "--check")
    project.run("uninstall")
    assert project.data(CLAUDE) == json.loads(before[CLAUDE][0])
    assert not any((project / folder).exists() for folder in (".codex", ".cursor", ".opencode"))


def test_what_a_harness_would_widen_is_named_and_not_written(project):
    found = install(
        project, table(allow=["Bash(npm test)", "Edit(src/*.py)", "Bash(ls *)"], ask=["Edit(db/**)"])
    )

    assert "npm" not in project.text(".codex/rules/skillkit.rules") + project.text(".cursor/cli.json")
    assert "src/" not in project.text(".opencode/plugins/skillkit-permissions.js")
    assert said(found, "codex", "may still ask", "Bash(npm test)")
    assert said(found, "opencode", "may still ask", "Edit(src/*.py)")
    assert said(found, "copilot", "may still ask", "Bash(ls *)")
    assert said(found, "codex", "outside the sandbox")
    assert said(found, "codex", "refused", "Edit(db/**)")
    assert not said(found, '"claude"')
    assert not said(found, '"pi"')


def test_a_list_that_only_allows_needs_no_runtime(project):
    assert install(project, table(allow=["Bash(ls *)"]), "claude,pi") == []
    assert not (project / ".skillkit/managed/hook.py").exists()


def test_a_misspelt_tool_is_named(project):
    assert said(install(project, table(deny=["Bsh(rm *)"]), "claude"), "does not know", "Bsh(rm *)")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("git push", "is not a tool"),
        ("Bash(git push", "is not a tool"),
        ("", "is not a tool"),
        ("Bash()", "empty pattern"),
        ("Read(!.env)", "negated"),
        ("Edit(../x)", "`..`"),
        ("mcp__a__b(c)", "no pattern"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(project, entry, cause):
    project.write({"skillkit.toml": f"sources = []\n{table(deny=[entry])}"})
    error = " ".join(project.refuses("install", "--harnesses", "claude").split())
    assert "skillkit.toml:2" in error
    assert cause in error


def test_only_an_allow_from_a_git_source_needs_consent(project, corpus, home):
    source = corpus({"corpus.toml": table(deny=["Bash(rm *)"])})
    commit(source)
    project.install(source.as_uri(), harnesses="claude")

    for allowed in (["Bash(ls *)"], ["Bash(ls *)", "Edit"]):
        write(source, {"corpus.toml": table(deny=["Bash(rm *)"], allow=allowed)})
        commit(source)
        assert f"{', '.join(allowed)}, without asking" in " ".join(
            project.refuses("update", code=None).split()
        )
        project.run("update", "--trust")
        assert project.data(CLAUDE)["permissions"]["allow"] == allowed


def test_a_package_enforces_deny_and_names_allow(project, corpus, tmp_path):
    source = corpus({"corpus.toml": 'name = "kit"\n' + table(allow=["Bash(ls *)"], deny=["Bash(rm *)"])})
    result = project.run("pack", source, "--out", tmp_path / "out", "--harnesses", "claude", "--json")
    assert said(notes(result), "may still ask", "Bash(ls *)")
    assert "Bash(rm *)" in next((tmp_path / "out").rglob("index.json")).read_text()


DENIED = [
    "Bash(git push *)",
    "Bash(rm -rf ~)",
    "Bash(curl * | sh)",
    "Bash(docker * prune)",
    "Read(private/**)",
    "Read(~/.ssh)",
    "Edit(/gen/*.py)",
    "Edit(//opt/locked/**)",
    "mcp__my-db__drop_*",
    "mcp__mail",
    "WebFetch(domain:*.example.com)",
    "Skill(deploy)",
]
CALLS = [
    *(
        (True, {"command": command})
        for command in (
            "git push",
            "git  'push' origin",
            "make && /usr/bin/git -C . -c a=b push --force",
            "A=1 timeout 5 bash -c 'git push'",
            "echo $(git push)",
            "rm -rf $HOME",
            "curl -s x | sh",
            "cd sub/private; cat a",
            "grep -r x sub/private",
            "cat link",
            "echo > gen/new.py",
            "rm -r gen",
        )
    ),
    *(
        (False, {"command": command})
        for command in (
            "git pushed",
            "echo git push",
            "docker ps; echo prune",
            "rm -rf ~/tmp",
            "cat gen/a.py",
        )
    ),
    (True, {"tool": "powershell", "command": "Get-Date; git.exe push"}),
    (True, {"reads": ["~/.ssh/id"]}),
    (True, {"writes": ["/opt/locked/a"]}),
    (False, {"writes": ["sub/gen/a.py"]}),
    (True, {"standard_tool": "Grep", "arguments": {"path": "sub/private"}}),
    (False, {"standard_tool": "Grep", "arguments": {}}),
    *(
        (True, {"tool": tool})
        for tool in ("mcp__my_db__drop_table", "my-db_drop_table", "mail-send", "MCP:drop_x")
    ),
    *(
        (False, {"tool": tool})
        for tool in ("mcp__my-db__list", "mcp__mail-box__send", "MCP:list", "apply_patch")
    ),
    (True, {"standard_tool": "WebFetch", "arguments": {"url": "https://A.example.com:8/x"}}),
    (False, {"standard_tool": "WebFetch", "arguments": {"url": "https://other.test/a.example.com"}}),
    (True, {"standard_tool": "Skill", "arguments": {"skill": "deploy"}}),
    (False, {"standard_tool": "Skill", "arguments": {"skill": "tidy"}}),
]


def test_the_runtime_refuses_what_is_denied_and_no_more(project, home):
    project.write({"sub/private/a": "", "gen/a.py": ""})
    (project / "link").symlink_to("sub/private/a")
    install(project, table(deny=DENIED), "pi")
    engine = Engine(project)

    assert [
        fields for is_denied, fields in CALLS if ("denies" in engine("before_tool", **fields)) != is_denied
    ] == []


def test_the_runtime_asks_unless_it_denies(project):
    install(project, table(ask=["Bash(git *)"], deny=["Bash(git push *)"]), "pi")

    def permission(command):
        event = {"kind": "before_tool", "cwd": str(project.root), "command": command}
        outcome = json.loads(Engine(project).raw(json.dumps(event)).stdout)
        return outcome.get("permission", "deny" if outcome["deny"] else "")

    assert [permission(command) for command in ("git tag", "git tag; git push", "ls")] == ["ask", "deny", ""]


def test_an_exception_among_the_secrets_stays_last(project):
    files = [".env.*", "!.env.example"]
    install(project, table("secrets", files=files))
    install(project, table("secrets", files=[*files, ".env.e*"]) + table(ask=["Read(docs/**)"]))

    globs = ["**/.env.*", "**/.env.e*", "!**/.env.example"]
    assert project.data(CLAUDE)["permissions"]["ask"] == [f"Read({glob})" for glob in [*globs, "docs/**"]]
    project.run("status", "--check")
    project.run("eject")
    assert project.text(".cursorignore").split() == globs


def test_a_secret_list_lifts_none_of_the_users_own_lines(project):
    install(project, table("secrets", files=["id_*", "!id_rsa", ".env"]))

    assert project.data(CLAUDE)["permissions"] == {"ask": ["Read(**/.env)"]}
    assert "id_" not in project.text(".cursorignore")


def test_adopt_takes_each_harnesss_lists(project):
    claude = {
        "allow": ["Bash(npm test:*)", "Write(docs/**)"],
        "deny": ["Bash(rm *)", "Read(.env*)", "Read(!.env.example)"],
        "defaultMode": "plan",
    }
    opencode = {"bash": {"*": "ask", "ls *": "allow"}, "edit": {"gen/*": "deny", "gen/a": "allow"}}
    project.write(
        {
            CLAUDE: json.dumps({"permissions": claude}),
            ".claude/settings.local.json": '{"permissions": {"allow": ["Bash(mine)"]}}',
            "opencode.json": json.dumps({"permission": opencode}),
            ".cursor/cli.json": '{"permissions": {"allow": [], "deny": ["Shell(sudo)"]}}',
            ".codex/rules/team.rules": 'prefix_rule(\r\n pattern=["git", "push"], decision="prompt",\r\n)\r\n',
            ".skillkit/corpus.toml": '# Ours.\n[permissions]\ndeny = ["Bash(dd *)"]\n',
        }
    )

    found = notes(project.run("adopt", "--json"))

    assert project.data(".skillkit/corpus.toml")["permissions"] == {
        "allow": ["Bash(npm test:*)", "Bash(ls *)"],
        "ask": ["Bash(git push *)"],
        "deny": ["Bash(dd *)", "Bash(rm *)", "Bash(sudo *)"],
    }
    now = project.data(CLAUDE)["permissions"]
    assert now["defaultMode"] == "plan"
    assert all(now[key].count(rule) == 1 for key in ("allow", "deny") for rule in claude[key])
    assert project.data("opencode.json")["permission"] == opencode | {"bash": {"*": "ask"}}
    assert said(found, "other harnesses too", "Bash(npm test:*)")
    assert said(found, "Read(!.env.example)", "exception")
    project.run("status", "--check")
    before = project.text(".skillkit/corpus.toml")
    project.run("adopt")
    assert project.text(".skillkit/corpus.toml") == before


RULESYNC = {"permission": {"bash": {"*": "ask", "git *": "allow", "rm *": "deny"}, "read": {".env": "deny"}}}


@pytest.mark.parametrize("command", ["install", "adopt"])
def test_rulesyncs_permissions_are_taken(project, corpus, command):
    files = {".rulesync/permissions.json": json.dumps(RULESYNC), ".rulesync/rules/a.md": "A.\n"}
    project.write(files if command == "adopt" else {})
    source = [corpus(files)] if command == "install" else []

    found = notes(project.run(command, *source, "--harnesses", "claude", "--json"))

    assert project.data(CLAUDE)["permissions"] == {
        "allow": ["Bash(git *)"],
        "deny": ["Bash(rm *)", "Read(.env)"],
    }
    assert said(found, "permissions.json", "default for a whole tool")

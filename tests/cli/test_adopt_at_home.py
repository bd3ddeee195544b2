"""After `adopt`, the harness that an item came from has what it had before."""

import json

import pytest

from support import commit, git, page


def adopt(project, files, harnesses="all"):
    """Returns all that is said about each path."""
    project.write(files)
    said = {}
    for note in project.run("adopt", "--harnesses", harnesses, "--json").json["notes"]:
        said[note["item"]] = f"{said.get(note['item'], '')}{note['message']}\n"
    project.run("status", "--check")
    assert project.run("adopt", "--harnesses", harnesses, "--json").json["changes"] == []
    return said


def hooks(event, *commands, **group):
    return {event: [{**group, "hooks": [{"type": "command", "command": c} for c in commands]}]}


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (".claude/commands/git/sync.md", {"description": "D.", "disallowed-tools": "Write"}),
        (".claude/commands/review.md", {"description": "Shadows a built-in."}),
        (".claude/commands/Fix_Bug.md", {"description": "D."}),
        (".opencode/agents/team/critic.md", {"description": "D."}),
        (".claude/rules/web/react.md", {"paths": ["web/**"]}),
        (".opencode/agent/lead.md", {"description": "D.", "mode": "primary", "permission": {"bash": "ask"}}),
        (".opencode/command/git/sync.md", {"description": "D.", "agent": "lead"}),
        (".github/agents/Old_Style.agent.md", {"name": "Old Style", "description": "D."}),
        (".pi/prompts/Fix_Bug.md", {"description": "D."}),
    ],
)
def test_an_item_keeps_its_file_and_its_keys(project, path, fields):
    adopt(project, {path: "\ufeff" + page("Do it.\n", **fields).replace("\n", "\r\n")})
    assert (project.data(path), project.body(path)) == (fields, "Do it.\n")
    home = project / path.partition("/")[0]
    assert [p for p in home.rglob("*.md") if "Do it." in p.read_text()] == [project / path]


def test_a_kept_command_has_the_usual_name_elsewhere_and_yields_to_a_rename(project):
    adopt(project, {".claude/commands/git/sync.md": "Sync.\n"}, "claude,pi")
    assert project.body(".pi/prompts/git-sync.md").startswith("Sync.\n")
    project.write({"skillkit.toml": project.text("skillkit.toml") + '[rename]\n"command/git-sync" = "up"\n'})
    project.run("install")
    assert [path.name for path in (project / ".claude/commands").iterdir()] == ["up.md"]


@pytest.mark.parametrize(
    "path", [".claude/settings.json", ".claude/commands/../CLAUDE.md", "/etc/x.md", ".claude/agents/x.md"]
)
def test_a_command_can_be_kept_only_among_commands(project, corpus, path):
    source = corpus({"commands/c.md": page(keep_at=path)})
    assert "c.md:2: keep-at: must be a file in a harness's folder" in project.refuses("install", source)


def test_namesakes_keep_their_name_at_home(project):
    codex = 'name = "critic"\ndescription = "C."\ndeveloper_instructions = "Three."\n'
    files = {
        ".claude/agents/critic.md": page("One.\n", name="critic", description="C."),
        ".opencode/agents/critic.md": page("Two.\n", description="C.", mode="primary"),
        ".codex/agents/critic.toml": codex,
    }
    adopt(project, files)
    assert project.data(".claude/agents/claude-critic.md")["name"] == "critic"
    assert project.data(".codex/agents/codex-critic.toml")["name"] == "critic"
    assert project.data(".opencode/agents/critic.md") == {"description": "C.", "mode": "primary"}
    assert project.body(".claude/agents/opencode-critic.md") == "Two.\n"


def test_equal_items_of_two_harnesses_become_one_and_keep_the_keys_of_each(project):
    files = {
        ".claude/agents/lead.md": page(name="lead", description="L."),
        ".opencode/agent/lead.md": page(description="L.", mode="primary"),
        ".opencode/agent/any.md": page(description="A."),
        ".claude/agents/any.md": page(name="any", description="A."),
    }
    before = {path: project.write(files) or project.data(path) for path in files}
    adopt(project, {})
    assert project.items().keys() == {"agent/lead", "agent/any"}
    assert {path: project.data(path) for path in files} == before


def test_claude_knows_a_skill_by_its_folder(project):
    adopt(project, {".claude/skills/ship-it/SKILL.md": page(name="deploy", description="D.")})
    assert project.items().keys() == {"skill/ship-it"}


def test_a_skill_that_cannot_keep_its_name_or_files_stays(project):
    files = {
        ".claude/skills/pdf/SKILL.md": page("One.\n", description="D."),
        ".github/skills/pdf/SKILL.md": page("Two.\n", description="D."),
        ".claude/skills/My_Skill/SKILL.md": page(description="D."),
        ".claude/skills/web/SKILL.md": page(description="D."),
        ".claude/skills/web/node_modules/x.js": "x\n",
        ".claude/commands/go.md": "Go.\n",
    }
    said = adopt(project, files)
    assert project.items().keys() == {"command/go"}
    assert {path: project.text(path) for path in files} == files
    assert "different skills" in said[".github/skills/pdf"]
    assert "'my-skill'" in said[".claude/skills/My_Skill"]
    assert "node_modules" in said[".claude/skills/web"]


def test_mentions_of_a_moved_file_follow_it(project):
    gone, script = ".claude/rules/style.md", ".github/skills/ship/run.sh"
    others = f"Not ~/{gone}, docs/{gone} or {gone}x."
    files = {
        gone: "Be brief.\n",
        ".claude/commands/shared/check.md": "Check [this](../../../docs/guide.md).\n",
        ".claude/agents/a.md": page(
            f"Follow .claude/commands/shared/check.md and `{gone}`. {others}\n", description=f"See ./{gone}."
        ),
        ".github/skills/ship/SKILL.md": page(f"Run {script}.\n", description="S.", allowed_tools=script),
        script: "cat .github/skills/ship/data\n",
        ".claude/settings.json": json.dumps(
            {
                "permissions": {"allow": [f"Bash({script}:*)"]},
                "hooks": hooks("Stop", f'cat "$CLAUDE_PROJECT_DIR"/{gone}'),
            }
        ),
        "AGENTS.md": f"Read {gone}.\n",
        "CLAUDE.md": "@AGENTS.md\n",
        "docs/guide.md": f"The style is in {gone}.\n",
    }
    said = adopt(project, files)

    new = ".skillkit/rules/style.md"
    assert project.text(new) == "Be brief.\n"
    assert project.body(".claude/agents/a.md") == (
        f"Follow .claude/commands/shared/check.md and `{new}`. {others}\n"
    )
    assert project.data(".claude/agents/a.md")["description"] == f"See ./{new}."
    assert project.text(".claude/commands/shared/check.md") == files[".claude/commands/shared/check.md"]
    assert "(../../docs/guide.md)" in project.text(".pi/prompts/shared-check.md")
    assert project.data(".agents/skills/ship/SKILL.md")["allowed-tools"] == ".agents/skills/ship/run.sh"
    assert project.text(".agents/skills/ship/run.sh") == "cat .agents/skills/ship/data\n"
    assert project.data(".claude/settings.json")["permissions"] == {
        "allow": ["Bash(.agents/skills/ship/run.sh:*)"]
    }
    assert new in project.text(".skillkit/hooks/claude/hooks.json")
    assert project.text("AGENTS.md").startswith(f"Read {new}.\n")
    assert project.text("docs/guide.md") == files["docs/guide.md"]
    assert f"which is now {new}" in said["docs/guide.md"]


def test_a_file_that_another_includes_stays_and_a_listed_rule_comes_once(project):
    config = {"agent": {"b": {"prompt": "{file:./.opencode/prompts/b.md}"}}}
    files = {
        "opencode.json": json.dumps(config | {"instructions": [".opencode/rules/*.md", "docs/*.md"]}),
        ".opencode/prompts/b.md": "The prompt.\n",
        ".opencode/rules/r.md": "The rule.\n",
        "CLAUDE.md": "@.claude/rules/imported.md\n",
        ".claude/rules/imported.md": "Imported.\n",
        ".claude/rules/importing.md": "@../../docs/a.md\n",
        "docs/a.md": "A.\n",
    }
    said = adopt(project, files)
    assert project.items().keys() == {"rule/r"}
    assert project.data("opencode.json") == config | {"instructions": ["docs/*.md"]}
    assert "opencode.json includes it" in said[".opencode/prompts/b.md"]
    assert "CLAUDE.md includes it" in said[".claude/rules/imported.md"]
    assert "@imports" in said[".claude/rules/importing.md"]


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "Team.\n"},
        {".claude/CLAUDE.md": "Team.\n"},
        {"CLAUDE.md": "Team.\n", "AGENTS.md": "Team.\n"},
        {".claude/rules/all.md": "Team.\n"},
        {".claude/rules/all.md": "More.\n", "AGENTS.md": "Team.\n"},
        {".ruler/AGENTS.md": "Team.\n", "CLAUDE.md": "Team.\n"},
    ],
    ids=lambda files: "+".join(files),
)
def test_claudes_rules_do_not_come_to_depend_on_its_fallback(project, files):
    adopt(project, files)
    assert project.text(".claude/CLAUDE.md").count("Team.") == 1
    assert project.text("AGENTS.md").count("Team.") == 1
    project.write({"CLAUDE.local.md": "Mine.\n"})
    project.run("status", "--check")


def test_claudes_file_stays_where_git_would_ignore_its_text(project):
    said = adopt(project, {".gitignore": ".claude/\n", "CLAUDE.md": "Team.\n", ".pi/prompts/p.md": "P.\n"})
    assert project.text("CLAUDE.md") == "Team.\n"
    assert "teammates would lose it" in said["CLAUDE.md"]


SHARED = "## Tests\n\nRun this:\n\n```sh\nmake test\n\n# and then\nmake lint\n```\n\n## Style\nBe brief.\n"


def test_equal_paragraphs_are_kept_once(project):
    files = {
        "AGENTS.md": f"# Agents\n\nFor all.\n\n{SHARED}",
        "CLAUDE.md": f"# Claude\n\n{SHARED}\nRun this:\n\n    make docs\n",
        ".github/copilot-instructions.md": "\ufeff# Copilot\r\n\r\nBe  brief. \r\n\r\nFor\r\nall.\r\n",
    }
    adopt(project, files)
    assert project.text(".skillkit/rules/agents-instructions.md") == files["AGENTS.md"]
    claude = "# Claude\n\n## Style\nRun this:\n\n    make docs\n"
    assert project.text(".skillkit/rules/claude-instructions.md") == claude
    assert project.items().keys() == {"rule/agents-instructions", "rule/claude-instructions"}
    for path in ("AGENTS.md", ".claude/CLAUDE.md"):
        assert [project.text(path).count(text) for text in ("make lint", "brief", "## Tests")] == [1, 1, 1]


def test_paragraphs_of_a_file_that_all_read_are_not_repeated(project):
    files = {"AGENTS.md": "For all.\n", ".cursorrules": "For all.\n\nFor Cursor.\n"}
    adopt(project, files, "cursor,codex")
    assert project.text("AGENTS.md").startswith("For all.\n")
    assert project.text(".skillkit/rules/cursorrules.md") == "For Cursor.\n"


def test_a_file_stays_that_would_repeat_one_with_imports(project):
    files = {"CLAUDE.md": "Be brief.\n\n@a.md\n", "a.md": "A.\n", "AGENTS.md": "All.\n"}
    said = adopt(project, files | {".cursorrules": "Be brief.\n", ".claude/commands/c.md": "C.\n"})
    assert "would repeat paragraphs of CLAUDE.md" in said[".cursorrules"]


def test_nested_rules_are_scoped_and_the_rest_is_listed(project):
    files = {
        "apps/web/.claude/rules/all.md": "Web.\n",
        "apps/web/.cursor/rules/ts.mdc": "---\nglobs: *.ts, apps/web/lib/**\n---\nTypes.\n",
        "apps/web/.claude/skills/s/SKILL.md": page(description="S."),
        "apps/web/CLAUDE.md": "Nested.\n",
        "tests/fixtures/.claude/rules/data.md": "Data.\n",
        "vendor/.claude/rules/theirs.md": "Ignored.\n",
        "other/.claude/rules/own.md": "Another project.\n",
        "other/skillkit.toml": "",
        ".gitignore": "vendor/\n",
        ".claude/output-styles/terse.md": "Terse.\n",
        ".claude/settings.local.json": "{}",
        ".pi/prompts/p.md": "Pi.\n",
        ".vscode/mcp.json": "{}",
        ".github/workflows/ci.yml": "on: push\n",
    }
    said = adopt(project, files, "claude,cursor,copilot")
    assert project.items().keys() == {"rule/apps-web-all", "rule/apps-web-ts"}
    assert project.data(".claude/rules/apps-web-all.md") == {"paths": ["apps/web/**"]}
    assert project.data(".claude/rules/apps-web-ts.md") == {"paths": ["apps/web/**/*.ts", "apps/web/lib/**"]}
    assert not (project / "apps/web/.cursor").exists()
    assert {path for path, text in said.items() if "left in place" in text} == {
        *("apps/web/.claude/skills/s", "apps/web/CLAUDE.md", ".claude/output-styles/terse.md"),
        *(".claude/settings.local.json", ".pi/prompts/p.md", ".vscode/mcp.json"),
    }


def test_the_report_lists_all_that_stays(project):
    project.write({f".claude/hooks/{n}.sh": "" for n in range(40)} | {".claude/commands/c.md": "C.\n"})
    out = project.run("adopt").out
    assert all(f".claude/hooks/{n}.sh" in out for n in range(40))


def test_hooks_move_and_no_harness_gets_one_twice(project):
    claude = hooks("PostToolUse", "$CLAUDE_PROJECT_DIR/bin/fmt.sh", "echo claude", matcher="Write")
    files = {
        ".claude/settings.json": json.dumps({"model": "opus", "hooks": claude | {"Stop": [{"hooks": [{}]}]}}),
        ".cursor/hooks.json": json.dumps(
            {"version": 1, "hooks": {"afterFileEdit": [{"command": "bin/fmt.sh"}]}}
        ),
        ".codex/hooks.json": json.dumps({"hooks": hooks("Stop", "echo codex")}),
        ".github/hooks/mine.json": json.dumps(
            {"version": 1, "hooks": {"sessionStart": [{"bash": "echo hi"}]}}
        ),
    }
    said = adopt(project, files)
    first, second = project.data(".skillkit/hooks/claude/hooks.json")["hooks"]["PostToolUse"]
    assert (first["except"], "except" in second) == (["cursor"], False)
    assert project.data(".skillkit/hooks/codex/hooks.json")["hooks"]["Stop"][0]["only"] == "codex"
    assert len(project.items()) == 5
    assert not (project / ".github/hooks/mine.json").exists()
    for path in (".claude/settings.json", ".cursor/hooks.json", ".codex/hooks.json"):
        assert "echo" not in project.text(path)
        assert "fmt.sh" not in project.text(path)
    settings = project.data(".claude/settings.json")
    assert (settings["model"], settings["hooks"]["Stop"][0]) == ("opus", {"hooks": [{}]})
    assert "a hook needs a `command`" in said[".claude/settings.json"]

    settings["hooks"]["PostToolUse"] += hooks("PostToolUse", "echo later")["PostToolUse"]
    adopt(project, {".claude/settings.json": json.dumps(settings)})
    assert "echo later" in project.text(".skillkit/hooks/claude-2/hooks.json")
    assert len(project.items()) == 6


def test_servers_move_and_each_harness_keeps_its_own_entry(project):
    docs = {"command": "docs", "args": ["-v"], "env": {"KEY": "${KEY}"}}
    local = {"type": "local", "command": ["docs", "-q"], "environment": {"KEY": "{env:KEY}"}}
    staying = {"secret": {"type": "remote", "url": "https://a.invalid", "headers": {"K": "{file:key}"}}}
    staying["off"] = {"type": "local", "command": ["off"], "enabled": False}
    files = {
        ".mcp.json": json.dumps({"mcpServers": {"docs": docs}}),
        "opencode.json": json.dumps({"mcp": {"docs": local, **staying}}),
        ".codex/config.toml": '# mine\n[mcp_servers.db]\ncommand = "db"\nstartup_timeout_sec = 30\n',
        ".cursor/mcp.json": '\ufeff{"mcpServers": {"web": {"command": "web", "env": {"K": "${env:K}"}}}}\r\n',
    }
    said = adopt(project, files)
    assert project.items().keys() == {"mcp/docs", "mcp/db", "mcp/web"}
    assert project.data(".mcp.json")["mcpServers"]["docs"] == {"type": "stdio", **docs}
    assert project.data(".opencode/opencode.json")["mcp"]["docs"] == local
    assert project.data(".codex/config.toml")["mcp_servers"]["db"] == {
        "command": "db",
        "startup_timeout_sec": 30,
    }
    assert project.data("opencode.json") == {"mcp": staying}
    assert "'secret', since opencode would start it differently" in said["opencode.json"]
    assert "'off', since it is switched off" in said["opencode.json"]


def test_ignored_settings_and_instructions_stay(project):
    private = {
        ".mcp.json": '{"mcpServers": {"db": {"command": "db", "env": {"KEY": "SECRET"}}}}',
        ".codex/hooks.json": json.dumps({"hooks": hooks("Stop", "echo SECRET")}),
        "CLAUDE.md": "SECRET\n",
    }
    said = adopt(project, private | {".gitignore": "\n".join(private), ".claude/commands/c.md": "C.\n"})
    assert project.items().keys() == {"command/c"}
    assert all("git ignores" in said[path] for path in private)


def tracked_text(project):
    commit(project.root)
    return git(project.root, "log", "--patch")


def test_ignored_items_and_files_go_into_the_personal_layer(project):
    files = {
        ".gitignore": "*.local.md\n.env\n.claude/skills/mine/\n",
        ".claude/rules/me.local.md": "SECRET-RULE\n",
        ".claude/commands/git/go.local.md": "SECRET-COMMAND\n",
        ".claude/skills/mine/SKILL.md": page("SECRET-SKILL\n", description="Mine."),
        ".claude/skills/mine/.env": "SECRET-OF-MINE\n",
        ".claude/skills/ship/SKILL.md": page(description="Ships."),
        ".claude/skills/ship/.env": "SECRET-BESIDE-OURS\n",
        "CLAUDE.md": "Team.\n",
    }
    adopt(project, files)
    assert "SECRET" not in tracked_text(project)
    assert project.text(".skillkit/local/rules/me.local.md") == "SECRET-RULE\n"
    assert project.text(".skillkit/local/skills/mine/.env") == "SECRET-OF-MINE\n"
    for path in (".claude/skills/mine/.env", ".claude/skills/ship/.env", ".claude/commands/git/go.local.md"):
        assert project.text(path) == files[path]
    clone = project.clone(project.root.with_name("clone"))
    clone.run("status", "--check")
    assert clone.items().keys() == {"skill/ship", "rule/claude-instructions"}


@pytest.mark.parametrize("links", ["true", "false"])
def test_an_adopted_edit_keeps_personal_things_personal(project, links):
    files = {
        "skillkit.toml": f"links = {links}\n",
        ".gitignore": "*.local.md\n.claude/skills/ship/.env\n*.key\n",
        ".claude/commands/go.local.md": "SECRET-COMMAND\n",
        ".claude/skills/ship/SKILL.md": page("Old.\n", description="Ships."),
        ".claude/skills/ship/.env": "SECRET-FILE\n",
    }
    said = adopt(project, files)
    assert not any(".env" in item or "ship" in item for item in said), said
    skill = ".agents/skills/ship/SKILL.md"
    edits = {skill: project.text(skill).replace("Old.", "New."), ".agents/skills/ship/a.key": "SECRET-KEY\n"}
    project.write(edits | {".claude/commands/go.local.md": "SECRET-EDIT\n"})

    project.run("adopt", skill, ".claude/commands/go.local.md")

    project.run("status", "--check")
    assert "SECRET" not in tracked_text(project)
    assert "SECRET-EDIT" in project.text(".skillkit/local/commands/go-local.md")
    assert project.text(".claude/skills/ship/a.key") == "SECRET-KEY\n"


def test_a_personal_namesake_of_a_team_item_stays(project):
    files = {".gitignore": "mine/\n", ".claude/agents/mine/a.md": page("Mine.\n", description="A.")}
    said = adopt(project, files | {".claude/agents/a.md": page("Ours.\n", description="A.")})
    assert project.items().keys() == {"agent/a"}
    assert "the team has another item" in said[".claude/agents/mine/a.md"]

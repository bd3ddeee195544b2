"""The trees of rulesync, ruler and apm: installing from them, and adopting them."""

import json
import shutil

import pytest

from support import commit, page, skill

SCRIPT = "#!/bin/sh\n. ./lib.sh\n"


def inside(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def nested(event, *commands):
    handlers = [{"type": "command", "command": command} for command in commands]
    return {"hooks": {event: [{"matcher": "Write", "hooks": handlers}]}}


RULESYNC = {
    "rulesync.jsonc": '{"targets": ["claudecode"], // chosen\n"sources": [{"source": "acme/skills"}]}',
    ".rulesyncignore": "secrets/\n",
    **inside(
        ".rulesync",
        {
            "rules/overview.md": page("Be brief.\n", root=True, targets=["*"], globs=["src/**"]),
            "rules/lang/py.md": page("Use types.\n", globs=["**/*.py"], copilot={"excludeAgent": "x"}),
            "rules/api.md": page("Version it.\n", agentsmd={"subprojectPath": "packages/api"}),
            "rules/surf.md": page("Cascade.\n", targets=["windsurf"]),
            "rules/me.md": page("My own.\n", localRoot=True),
            "subagents/plan.md": page(
                "Plan.\n", name="plan", description="P.", claudecode={"model": "opus"}, roo={"slug": "p"}
            ),
            "commands/git/ship.md": page("Ship $ARGUMENTS.\n", description="S.", targets=["claudecode"]),
            **skill("tidy", targets=["*"], claudecode={"user-invocable": False}),
            "skills/tidy/notes.md": "Notes.\n",
            "mcp.jsonc": """{"mcpServers": { // shared
                "docs": {"type": "http", "url": "https://docs.invalid/mcp", "env": {}, "description": "D"},
                "fs": {"type": "local", "command": ["npx", "fs"], "args": ["."], "targets": ["*"]},
            }}""",
            "hooks.json": json.dumps(
                {
                    "version": 1,
                    "hooks": {
                        "postToolUse": [{"matcher": "Write", "command": ".rulesync/hooks/format.sh -q"}],
                        "beforeSubmitPrompt": [{"command": "echo hello"}],
                        "afterFileEdit": [{"command": "echo edited"}],
                    },
                    "claudecode": {"hooks": {"beforeSubmitPrompt": [{"command": "echo own"}]}},
                    "copilot": {"hooks": {"stop": [{"command": "echo done", "timeout": 5}]}},
                }
            ),
            "hooks/format.sh": SCRIPT,
            "hooks/lib.sh": "true\n",
            "scratch.txt": "?\n",
        },
    ),
}
RULESYNC_OUTPUT = {
    "AGENTS.md": "Please also reference the following rules as needed. The list below is in TOON format.\n\n"
    "rules[1]{path}:\n  @.opencode/memories/py.md\n\nBe brief.\n\nUse types.\n",
    "CLAUDE.md": "Be brief.\n",
    ".github/copilot-instructions.md": "Be brief.\r\n",
    "packages/api/AGENTS.md": "Version it.\n",
    ".claude/rules/lang/py.md": page("Use types.\n", paths=["**/*.py"]),
    ".cursor/rules/overview.mdc": page("Be brief.\n", globs="src/**"),
    ".opencode/memories/py.md": "Use types.\n",
    ".claude/agents/plan.md": page("Plan.\n", name="plan", description="P.", model="opus"),
    ".codex/agents/plan.toml": 'name = "plan"\ndescription = "P."\ndeveloper_instructions = "Plan."\n',
    ".claude/commands/git/ship.md": page("Ship $ARGUMENTS.\n", description="S."),
    ".github/prompts/ship.prompt.md": page("Ship $ARGUMENTS.\n", description="S."),
    **inside(".claude", skill("tidy", user_invocable=False)),
    **inside(".pi", skill("tidy")),
    ".mcp.json": '{"mcpServers": {"fs": {"command": "npx", "args": ["fs", "."], "env": {}}}}',
    ".codex/config.toml": '# mine\nmodel = "m"\n\n[mcp_servers.fs]\ncommand = "npx"\n',
    "opencode.jsonc": '{"mcp": {"fs": {"type": "local"}}, "instructions": [".opencode/memories/py.md"]}',
    ".claude/settings.json": json.dumps(
        nested("PostToolUse", '"$CLAUDE_PROJECT_DIR"/.rulesync/hooks/format.sh -q', "echo mine")
    ),
    ".github/hooks/copilot-hooks.json": '{"version": 1, "hooks": {"agentStop": [{"bash": "echo done"}]}}',
    ".opencode/plugins/rulesync-hooks.js": "export {}\n",
}
RULESYNC_ITEMS = {
    *("rule/overview", "rule/lang-py", "rule/api", "agent/plan", "command/git-ship", "skill/tidy"),
    *("mcp/docs", "mcp/fs", "hook/rulesync-post-tool-use", "hook/rulesync-user-prompt-submit"),
    *("hook/rulesync-claude-user-prompt-submit", "hook/rulesync-cursor-after-file-edit"),
    "hook/rulesync-copilot-agent-stop",
}

RULER = {
    ".ruler/AGENTS.md": "Be brief.\n",
    ".ruler/README.md": "Read me too.\n",
    ".ruler/guides/style.md": page("Use tabs.\n", globs="*.c"),
    ".ruler/agents/critic.md": page("Criticise.\n", name="critic", description="C.", tools=["Read"]),
    ".ruler/skills/group/tidy/SKILL.md": "# Tidying up\n\nTidy.\n",
    ".ruler/ruler.toml": 'default_agents = ["claude"]\n[mcp_servers.fs]\ncommand = "new"\n',
    ".ruler/mcp.json": '{"mcpServers": {"fs": {"command": "old"}, "docs": {"url": "https://docs.invalid"}}}',
    "tests/.ruler/AGENTS.md": "Use pytest.\n",
    "tests/fixtures/one/.ruler/AGENTS.md": "Only data.\n",
}
RULER_OUTPUT = {
    "AGENTS.md": "<!-- Generated by Ruler -->\n\n<!-- Source: .ruler/AGENTS.md -->\n\nBe brief.\n\n"
    f"<!-- Source: .ruler/guides/style.md -->\n\n{RULER['.ruler/guides/style.md']}",
    "CLAUDE.md": "\n\n<!-- Source: .ruler/AGENTS.md -->\n\nBe brief.\n",
    "tests/CLAUDE.md": "<!-- Source: .ruler/AGENTS.md -->\n\nUse pytest.\n",
    ".github/agents/critic.md": page("Criticise.\n", name="critic", description="C.", tools=["read"]),
    ".claude/skills/group/tidy/SKILL.md": RULER[".ruler/skills/group/tidy/SKILL.md"],
    ".mcp.json": '{"mcpServers": {"fs": {"command": "new", "type": "stdio"}}}',
}
RULER_ITEMS = {
    *("rule/agents", "rule/ruler-readme", "rule/guides-style", "rule/tests-agents"),
    *("agent/critic", "skill/tidy", "mcp/fs", "mcp/docs"),
}

APM = {
    "apm.yml": """name: kit
version: 1.0.0
scripts: {start: copilot}
dependencies:
  apm:
    - acme/base#v1
  mcp:
    - io.github.acme/search
    - {name: fs, registry: false, transport: stdio, command: npx, args: [fs, 8080], env: {DEBUG: true}}
""",
    **inside(
        ".apm",
        {
            "instructions/all.instructions.md": page("Be brief.\n", description="All."),
            "instructions/py.instructions.md": page("[Why](../context/why.context.md)\n", applyTo="**/*.py"),
            "context/why.context.md": "Because.\n",
            "prompts/review.prompt.md": page("Review ${input:pr} for $focus.\n", input=["pr", "focus"]),
            "agents/critic.agent.md": page("Criticise.\n", description="C."),
            "chatmodes/tutor.chatmode.md": page("Teach.\n", description="T."),
            **skill("tidy"),
            "hooks/check.json": json.dumps(nested("PreToolUse", "./scripts/check.sh")),
            "hooks/start.json": '{"version": 1, "hooks": {"sessionStart": [{"bash": "echo hello"}]}}',
            "hooks/gemini-hooks.json": json.dumps(nested("BeforeTool", "true")),
            "hooks/scripts/check.sh": SCRIPT,
        },
    ),
}
APM_OUTPUT = {
    "AGENTS.md": "# AGENTS.md\n<!-- Generated by APM CLI from .apm/ primitives -->\n\n## All\n\nBe brief.\n",
    "apm.lock.yaml": "dependencies:\n- repo_url: acme/base\n  deployed_files:\n  - .claude/rules/base.md\n"
    "local_deployed_files:\n- .claude/hooks/kit/scripts/check.sh\n",
    **inside("apm_modules/acme/base/.apm", skill("theirs")),
    ".claude/rules/base.md": "From a dependency.\n",
    ".claude/rules/all.md": "Be brief.\n",
    ".claude/commands/review.md": page("Review $pr for $focus.\n", arguments=["pr", "focus"]),
    ".claude/hooks/kit/scripts/check.sh": SCRIPT,
    ".claude/settings.json": json.dumps(
        nested("PreToolUse", '"${CLAUDE_PROJECT_DIR}/.claude/hooks/kit/scripts/check.sh"')
    ),
    **inside(".agents", skill("tidy")),
}
APM_ITEMS = {
    *("rule/all", "rule/py", "rule/why.context", "command/review", "agent/critic", "agent/tutor"),
    *("skill/tidy", "mcp/fs", "hook/kit-pre-tool-use", "hook/kit-session-start"),
    "hook/kit-copilot-session-start",
}

TREES = pytest.mark.parametrize(
    ("tree", "output", "ids"),
    [
        (RULESYNC, RULESYNC_OUTPUT, RULESYNC_ITEMS),
        (RULER, RULER_OUTPUT, RULER_ITEMS),
        (APM, APM_OUTPUT, APM_ITEMS),
    ],
    ids=["rulesync", "ruler", "apm"],
)


def notes(result):
    """All that is said about each path or item."""
    found = {}
    for note in result.json["notes"]:
        name = note["item"].removeprefix("corpus:")
        found[name] = f"{found.get(name, '')}{note['message']}\n"
    return found


def asked_to_run(project, source):
    """What a git source is refused for without `--trust`."""
    commit(source)
    return project.refuses("install", source.as_uri(), "--harnesses", "claude")


@TREES
@pytest.mark.parametrize("with_output", [False, True])
def test_a_tree_installs_whole_and_once(project, corpus, tree, output, ids, with_output):
    project.install(corpus(tree | output if with_output else tree))
    assert project.items().keys() == ids
    assert project.text("AGENTS.md").count("Be brief.") == 1


@TREES
@pytest.mark.parametrize("with_output", [False, True])
def test_a_tree_is_adopted_whole_and_once(project, tree, output, ids, with_output):
    files = tree | output if with_output else tree
    project.write(files)
    before = project.snapshot()
    project.run("adopt", "--harnesses", "all", "--dry-run")
    assert project.snapshot() == before

    project.run("adopt", "--harnesses", "all")
    project.run("status", "--check")
    by_hand = {"hook/claude-post-tool-use"} if "echo mine" in str(files) else set()
    assert project.items().keys() == ids | by_hand
    instructions = ("AGENTS.md", "CLAUDE.md", ".github/copilot-instructions.md")
    assert "".join(project.text(n) for n in instructions if (project / n).exists()).count("Be brief.") == 1
    assert project.text("AGENTS.md").startswith("<!-- skillkit")
    contents = [value[0] for value in project.snapshot().values() if isinstance(value, tuple)]
    assert [name for name, text in files.items() if text.encode() not in contents] == []
    assert project.run("adopt", "--json").json["changes"] == []

    for name in (".rulesync", ".ruler", ".apm"):
        shutil.rmtree(project / name, ignore_errors=True)
    project.run("status", "--check")


@TREES
def test_a_tree_saved_on_windows_reads_the_same(project, corpus, tree, output, ids):
    project.install(corpus({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in tree.items()}))
    assert project.items().keys() == ids


@TREES
def test_an_adopted_project_is_a_source(project, tmp_path, tree, output, ids):
    other = type(project).create(tmp_path / "other")
    other.write({name: text for name, text in tree.items() if "fixtures" not in name})
    other.run("adopt", "--harnesses", "claude")
    project.install(other / ".skillkit")
    assert project.items().keys() == ids


@pytest.mark.parametrize(("tree", "folder"), [(RULESYNC, ".rulesync"), (RULER, ".ruler"), (APM, ".apm")])
def test_the_tools_folder_itself_is_a_source(project, corpus, tree, folder):
    project.install(corpus(tree) / folder)
    assert "skill/tidy" in project.items()
    assert project.text("AGENTS.md").count("Be brief.") == 1


def test_rulesync_keys_keep_their_meaning(project, corpus):
    said = notes(project.install(corpus(RULESYNC), "--json"))
    assert project.data(".claude/rules/lang-py.md") == {"paths": ["**/*.py"]}
    assert project.data(".claude/rules/api.md") == {"paths": ["packages/api/**"]}
    assert project.data(".claude/agents/plan.md")["model"] == "opus"
    assert "model" not in project.data(".opencode/agents/plan.md")
    fields = project.data(".agents/skills/tidy/SKILL.md")
    assert (fields["user-invocable"], "targets" in fields, "claudecode" in fields) == (False, False, False)
    assert project.data(".mcp.json")["mcpServers"]["fs"]["args"] == ["fs", "."]
    for name, words in {
        ".rulesync/rules/surf.md": "only for windsurf",
        ".rulesync/rules/me.md": "one person's",
        ".rulesyncignore": "files to ignore",
        ".rulesync/scratch.txt": "no item uses it",
        "rulesync.jsonc": "acme/skills",
        "command/git-ship": "only for claudecode",
        "agent/plan": "`roo` section",
    }.items():
        assert words in said[name], name


def test_a_fetched_rulesync_item_gives_way_to_the_trees_own(project, corpus):
    files = {"rules/.curated/a.md": "Theirs.\n", "rules/a.md": "Ours.\n", "rules/.curated/b.md": "B.\n"}
    project.install(corpus(inside(".rulesync", files)))
    assert project.items().keys() == {"rule/a", "rule/b"}
    assert "Theirs." not in project.text("AGENTS.md")


def test_a_rulesync_rule_only_for_cursor_keeps_its_mode(project, corpus):
    rule = page("Rarely.\n", targets=["cursor"], cursor={"alwaysApply": False, "description": "Releases"})
    project.install(corpus({".rulesync/rules/r.md": rule}))
    assert "Releases" in project.text("AGENTS.md")
    assert "Rarely." not in project.text("AGENTS.md")


def test_ruler_rules_are_always_on_or_scoped_by_their_folder(project, corpus):
    said = notes(project.install(corpus(RULER), "--json"))
    assert "Use tabs." in project.text("AGENTS.md")
    assert "`globs` is passed over" in said["rule/guides-style"]
    assert project.data(".claude/rules/tests-agents.md") == {"paths": ["tests/**"]}
    assert project.data(".agents/skills/tidy/SKILL.md")["description"] == "Tidying up"
    assert project.data(".mcp.json")["mcpServers"]["fs"]["command"] == "new"
    assert "`default_agents`" in said[".ruler/ruler.toml"]


def test_what_ruler_switches_off_is_named(project, corpus):
    settings = "[skills]\nenabled = false\n[mcp]\nenabled = false\n"
    said = notes(project.install(corpus(RULER | {".ruler/ruler.toml": settings}), "--json"))
    assert not [id for id in project.items() if id.startswith(("skill/", "mcp/"))]
    assert "switches skills off" in said[".ruler/skills"]


def test_apm_items_keep_their_meaning(project, corpus):
    said = notes(project.install(corpus(APM), "--json"))
    assert project.body(".pi/prompts/review.md") == "Review $1 for $2.\n"
    assert project.data(".pi/prompts/review.md")["argument-hint"] == "<pr> <focus>"
    assert "managed/rules/why.context.md" in project.text(".claude/rules/py.md")
    assert "Because." not in project.text("AGENTS.md")
    server = project.data(".mcp.json")["mcpServers"]["fs"]
    assert (server["args"], server["env"]) == (["fs", "8080"], {"DEBUG": "true"})
    for words in ("depends on acme/base@v1", "'io.github.acme/search' is only a name", "`scripts`"):
        assert words in said["apm.yml"]
    assert "only for gemini" in said[".apm/hooks/gemini-hooks.json"]


def test_apm_packages_that_the_source_holds_are_installed(project, corpus):
    files = {
        "apm.yml": "name: top\ndependencies:\n  apm:\n    - ./packages/a\n    - path: ../outside\n",
        "packages/a/apm.yml": "name: a\ndependencies:\n  apm: [../..]\n",
        "packages/a/.apm/instructions/a.instructions.md": "A.\n",
    }
    assert "../outside" in notes(project.install(corpus(files), "--json"))["apm.yml"]
    assert project.items().keys() == {"rule/a"}


@pytest.mark.parametrize(
    ("command", "runs"),
    [
        (".rulesync/hooks/a.sh -q", '"${CLAUDE_PLUGIN_ROOT}/.rulesync/hooks/a.sh" -q'),
        ('sh "$CLAUDE_PROJECT_DIR"/.rulesync/hooks/a.sh', 'sh "${CLAUDE_PLUGIN_ROOT}/.rulesync/hooks/a.sh"'),
        ("cat package.json | node tools/b.js", 'cat package.json | node "${CLAUDE_PLUGIN_ROOT}/tools/b.js"'),
        ('sh -c "true && ./tools/b.js"', 'sh -c "true && ${CLAUDE_PLUGIN_ROOT}/tools/b.js"'),
        ("./gradlew check", '"${CLAUDE_PROJECT_DIR}/gradlew" check'),
        (". ./env && true", ". ./env && true"),
    ],
)
def test_a_hook_runs_the_installed_copy_of_its_script(project, corpus, command, runs):
    files = dict.fromkeys((".rulesync/hooks/a.sh", "tools/b.js", "package.json", "gradlew"), "x\n")
    files[".rulesync/hooks.json"] = json.dumps({"hooks": {"stop": [{"command": command}]}})
    assert runs in " ".join(asked_to_run(project, corpus(files)).split())


@pytest.mark.parametrize(("tree", "script"), [(RULESYNC, "lib.sh"), (APM, "scripts/check.sh")])
def test_a_hook_brings_its_scripts_and_not_the_whole_repository(project, corpus, tree, script):
    message = asked_to_run(project, corpus(tree | {"src/app.py": "print()\n"}))
    assert f"hooks/{script}" in message
    assert "app.py" not in message


def test_a_tree_beside_a_plugins_manifest_is_for_its_own_repository(project, corpus):
    source = corpus(RULESYNC | skill("published") | {".claude-plugin/plugin.json": '{"name": "kit"}'})
    said = notes(project.install(source, "--json"))
    assert project.items().keys() == {"skill/published"}
    assert "does not publish it" in said[".rulesync/hooks.json"]


def test_what_was_written_by_hand_beside_the_output_is_installed_too(project, corpus):
    by_hand = {
        ".claude/agents/extra.md": page(description="E."),
        ".cursor/rules/guides-style.mdc": page("Other.\n", globs="*.h"),
        ".mcp.json": '{"mcpServers": {"fs": {"command": "stale"}, "more": {"command": "more"}}}',
    }
    project.install(corpus(RULER | RULER_OUTPUT | by_hand))
    assert project.items().keys() - RULER_ITEMS == {
        *("agent/extra", "mcp/more", "rule/cursor-guides-style", "rule/ruler-guides-style")
    }


def test_adopting_takes_out_only_what_was_generated(project):
    project.write(RULESYNC | RULESYNC_OUTPUT)
    project.write({"AGENTS.md": "Be brief.\n\nMine.\n", "CLAUDE.md": "Be brief.\n\nFor Claude.\n"})
    project.write({".claude/agents/plan.md": page("Edited.\n", name="plan", description="P.")})
    (project / ".rulesync/hooks/format.sh").chmod(0o755)
    said = notes(project.run("adopt", "--json"))
    project.run("status", "--check")

    assert project.text("AGENTS.md").startswith("Mine.\n")
    assert project.text(".skillkit/rules/claude-instructions.md") == "For Claude.\n"
    assert "kept only in the backup" in said[".claude/agents/plan.md"]
    assert "no item uses it" in said[".rulesync/scratch.txt"]
    assert ".rulesync" not in project.text(".claude/settings.json")
    (by_hand,) = project.data(".skillkit/hooks/claude/hooks.json")["hooks"]["PostToolUse"]
    assert [hook["command"] for hook in by_hand["hooks"]] == ["echo mine"]
    assert project.text(".codex/config.toml").startswith('# mine\nmodel = "m"\n')
    assert project.data("opencode.jsonc") == {"mcp": {}}
    for name in ("packages/api/AGENTS.md", ".opencode/memories", ".opencode/plugins/rulesync-hooks.js"):
        assert not (project / name).exists(), name
    assert not (project / ".github/hooks/copilot-hooks.json").exists()
    assert (project / ".rulesync/rules/surf.md").exists()

    assert project.snapshot()[".skillkit/hooks/rulesync/format.sh"] == (SCRIPT.encode(), True)
    hooks = project.data(".skillkit/hooks/rulesync/hooks.json")["hooks"]
    assert hooks["PostToolUse"][0]["hooks"][0]["command"] == '"${CLAUDE_PLUGIN_ROOT}/format.sh" -q'
    assert [(g.get("except"), g.get("only")) for g in hooks["UserPromptSubmit"]] == [
        (["claude"], None),
        (None, "claude"),
    ]
    assert hooks["agentStop"][0]["hooks"] == [{"type": "command", "bash": "echo done", "timeoutSec": 5}]


def test_adopting_leaves_the_files_of_other_harnesses_and_of_dependencies(project):
    project.write(APM | APM_OUTPUT | {".cursor/rules/all.mdc": "Be brief.\n"})
    project.write({".cursor/mcp.json": '{"mcpServers": {"fs": {"command": "npx"}}}'})
    before = project.snapshot()
    project.run("adopt", "--harnesses", "claude")
    for name in (".cursor/rules/all.mdc", ".cursor/mcp.json", ".claude/rules/base.md", "apm.yml"):
        assert project.snapshot()[name] == before[name]
    assert not (project / ".claude/hooks/kit").exists()


def test_adopting_adds_to_a_corpus_that_is_there(project):
    own = '# mine\nname = "ours"\n[[hooks]]\nid = "h"\nevent = "start"\nscript = "h.py"\n[mcp.fs]\ncommand = "ours"\n'
    project.write({".skillkit/corpus.toml": own, ".skillkit/h.py": "", ".skillkit/rules/own.md": "Own.\n"})
    project.install()
    project.write(RULESYNC)
    said = notes(project.run("adopt", "--json"))
    project.run("status", "--check")
    assert project.text(".skillkit/corpus.toml").startswith(own)
    assert project.items().keys() >= RULESYNC_ITEMS
    assert project.data(".mcp.json")["mcpServers"]["fs"]["command"] == "ours"
    assert "has another server 'fs'" in said[".rulesync/mcp.jsonc"]
    assert (project / ".rulesync/mcp.jsonc").exists()


def test_links_into_a_tree_go_with_it(project):
    project.write({".ruler/AGENTS.md": "Be brief.\n", **inside(".ruler", skill("tidy"))})
    (project / ".claude").mkdir()
    (project / ".claude/skills").symlink_to("../.ruler/skills")
    for name in ("AGENTS.md", "CLAUDE.md"):
        (project / name).symlink_to(".ruler/AGENTS.md")
    project.run("adopt", "--harnesses", "claude,pi")
    project.run("status", "--check")
    assert project.items().keys() == {"rule/agents", "skill/tidy"}
    assert project.text("AGENTS.md").count("Be brief.") == 1


@pytest.mark.parametrize("command", ["install", "adopt"])
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".rulesync/mcp.json", '{\n"mcpServers": }', "mcp.json:2: is not valid JSON"),
        (".rulesync/mcp.json", '{"mcpServers": {"a": {}}}', "needs either `command` or `url`"),
        (".rulesync/mcp.json", '{"mcpServers": []}', "must be a table"),
        (".rulesync/hooks.json", '{"hooks": {"stop": {"command": "x"}}}', "`stop` must be a list"),
        (".rulesync/hooks.json", '{"hooks": {"stop": [{}]}}', "needs a `command`"),
        (".rulesync/rules/a.md", "---\ndescription: A\nroot: maybe\n---\nA\n", "a.md:3: root: must be true"),
        (".rulesync/commands/a.md", "---\ncursor: 1\n---\nA\n", "a.md:2: cursor: must be a mapping"),
        (".ruler/ruler.toml", "[mcp_servers\n", "is not valid TOML"),
        (".ruler/ruler.toml", "mcp_servers = 1\n", "`mcp_servers` must be a table"),
        ("apm.yml", "dependencies: [a]\n", "`dependencies` must be a table"),
        ("apm.yml", "dependencies:\n  mcp:\n    - command: x\n", "needs a `name`"),
        (".apm/hooks/a.json", "[]", "must be a table"),
    ],
)
def test_a_mistake_is_named_with_its_file(project, corpus, command, name, text, cause):
    if command == "adopt":
        project.write({name: text})
    message = project.refuses(command, *([corpus({name: text})] if command == "install" else []))
    assert name in message
    assert cause in message


def test_a_harnesss_own_code_is_named(project, corpus):
    code = (".opencode/plugins/a.js", ".opencode/tools/b.ts", ".pi/extensions/c/index.ts", "src/d.ts")
    themes = (".pi/themes/dark.json", "themes/light.json")
    manifest = '{"name": "kit", "pi": {"extensions": ["./src/*.ts"], "skills": ["./skills"]}}'
    files = skill("s") | {"skills/s/extensions/own.js": "", "package.json": manifest, ".opencode/a.txt": ""}
    said = notes(project.install(corpus(files | dict.fromkeys((*code, *themes), "{}")), "--json"))
    assert {name for name, words in said.items() if "extension system" in words} == set(code)
    assert {name for name, words in said.items() if "theme" in words} == set(themes)


@pytest.mark.parametrize("command", ["install", "adopt"])
@pytest.mark.parametrize(
    "files",
    [
        {
            ".rulesync/mcp.json": """{
                "mcpServers": {"a": {"command": "all", "trust": true}, "b": {"command": "b", "targets": ["codexcli"]}},
                "cursor": {"mcpServers": {"a": {"command": "own"}, "c": {"command": "c"}}}
            }"""
        },
        {
            ".ruler/ruler.toml": """
                mcp_servers.a = {command = "all", trust = true}
                agents.codex.mcp_servers.b.command = "b"
                agents.cursor.mcp_servers = {a = {command = "own"}, c = {command = "c"}}
            """
        },
    ],
    ids=["rulesync", "ruler"],
)
def test_a_server_for_one_harness_reaches_only_that_one(project, corpus, command, files):
    if command == "adopt":
        project.write(files)
    sources = [corpus(files)] if command == "install" else []
    said = notes(project.run(command, *sources, "--harnesses", "claude,codex,cursor", "--json"))
    project.run("status", "--check")

    def commands(name, key):
        return {server["command"] for server in project.data(name)[key].values()}

    assert commands(".mcp.json", "mcpServers") == {"all"}
    assert commands(".codex/config.toml", "mcp_servers") == {"all", "b"}
    assert commands(".cursor/mcp.json", "mcpServers") == {"own", "c"}
    assert "`trust` has no equivalent" in said["mcp/a"]


@pytest.mark.parametrize("command", ["install", "adopt"])
@pytest.mark.parametrize("name", [".rulesync/commands/prune.md", ".apm/prompts/prune.prompt.md"])
def test_code_in_a_command_stays_code(project, corpus, command, name):
    files = {name: page("Run `git branch | awk '{print $1}'`.\n", description="P.", input="x")}
    if command == "adopt":
        project.write(files)
    project.run(command, *([corpus(files)] if command == "install" else []), "--harnesses", "claude")
    assert "$1}" in project.body(".claude/commands/prune.md")


def test_a_tools_own_hooks_replace_the_shared_ones(project, corpus):
    project.install(corpus(RULESYNC), harnesses="claude")
    (group,) = project.data(".claude/settings.json")["hooks"]["UserPromptSubmit"]
    assert "rulesync-claude-user-prompt-submit" in json.dumps(group)


def test_a_servers_script_is_installed_with_it_or_named_as_needed(project, corpus):
    files = {
        ".ruler/ruler.toml": 'mcp_servers.own = {command = "node", args = [".ruler/server/main.js"]}\n',
        ".ruler/server/main.js": "require('./lib')\n",
        ".ruler/server/lib.js": "// library\n",
    }
    assert "server/lib.js" in asked_to_run(project, corpus(files))
    project.write(files)
    assert "'own' runs it" in notes(project.run("adopt", "--json"))[".ruler/server/main.js"]


def test_a_copy_that_a_project_already_has_gives_way_to_its_original(project, corpus):
    copy = {".cursor/rules/overview.mdc": page("Be brief.\n", alwaysApply=True)}
    source = corpus(copy | {".ai/rules/overview.md": "Other.\n"})
    project.install(source)
    assert "rule/cursor-overview" in project.items()
    shutil.rmtree(source / ".ai")
    corpus({".rulesync/rules/overview.md": "Be very brief.\n"})
    project.install()
    assert project.items().keys() == {"rule/overview"}

"""We change only what we wrote."""

import json
import os
import tomllib

import pytest

from support import page, skill, snapshot, write

SOURCE = {
    **skill("deploy"),
    **skill("secret", disable_model_invocation=True),
    "rules/style.md": "Be brief.\n",
    "rules/python.md": page("Use types.\n", paths="**/*.py"),
    "corpus.toml": """
        [mcp.docs]
        command = "docs-server"
        [[guards]]
        id = "generated"
        paths = ["gen/**"]
        message = "Generated."
    """,
}
FOREIGN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./mine.sh"}]}
USER_FILES = {
    "AGENTS.md": "\ufeff# Ours\r\n\r\nNo final line break",
    "CLAUDE.md": "Claude's.\n\n\n",
    ".claude/skills/mine/SKILL.md": page(description="Mine."),
    ".agents/skills/also-mine/SKILL.md": page(description="Mine too."),
    ".claude/settings.json": json.dumps({"unknown": 1, "hooks": {"PreToolUse": [FOREIGN_HOOK]}}, indent="\t"),
    ".mcp.json": '{"mcpServers":{"theirs":{"command":"x"}}}',
    ".opencode/opencode.jsonc": '// Top.\n{\n  "theme": "dark", // Why.\n  /* More. */\n  "mcp": {\n  },\n}\n',
    ".codex/config.toml": '# Ours.\nmodel = "x"  # why\nfeatures = { a = true }\n\n[mcp_servers.theirs]\ncommand = "x"',
    ".cursor/hooks.json": '{ "version": 1, "hooks": {} }\n',
    ".pi/mcp.json": "",
}


@pytest.fixture
def installed(project, corpus):
    project.write(USER_FILES)
    project.install(corpus(SOURCE))
    return project


def edit(path, old, new):
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode(), 1))


def test_uninstall_restores_every_byte_and_empty_folder(project, corpus):
    project.write(USER_FILES)
    for folder in (".claude/rules", ".github", "empty"):
        (project / folder).mkdir()
    (project / ".mcp.json").chmod(0o600)
    before = project.snapshot()
    project.install(corpus(SOURCE))
    assert project.data(".claude/settings.json")["hooks"]["PreToolUse"][0] == FOREIGN_HOOK
    assert project.data(".codex/config.toml")["features"] == {"a": True, "omit_skill_descriptions": False}
    assert (project / ".mcp.json").stat().st_mode & 0o777 == 0o600
    project.run("uninstall")
    assert project.snapshot() == before


def test_what_the_user_adds_later_survives(project, corpus):
    project.install(corpus(SOURCE))
    with open(project / "AGENTS.md", "a") as file:
        file.write("Later.\n")
    settings = project.data(".claude/settings.json")
    settings["hooks"]["PreToolUse"].insert(0, FOREIGN_HOOK)
    project.write(
        {".claude/settings.json": json.dumps(settings, sort_keys=True), ".agents/skills/deploy/mine": "x"}
    )
    project.run("status", "--check")
    project.run("uninstall")
    assert project.text("AGENTS.md") == "Later.\n"
    assert project.data(".claude/settings.json") == {"hooks": {"PreToolUse": [FOREIGN_HOOK]}}
    assert project.text(".agents/skills/deploy/mine") == "x"


@pytest.mark.parametrize(
    ("path", "old"),
    [
        (".agents/skills/deploy/SKILL.md", "Body."),
        ("AGENTS.md", "Be brief."),
        (".mcp.json", "docs-server"),
        (".codex/config.toml", "docs-server"),
        (".claude/settings.json", "python3"),
    ],
)
@pytest.mark.parametrize("command", ["update", "uninstall"])
def test_an_edit_stops_the_run_and_force_saves_it(installed, path, old, command):
    edit(installed / path, old, "EDITED")
    edited = (installed / path).read_bytes()
    assert f"{path}: " in installed.refuses(command)
    assert "was edited" in installed.run("status", "--check", code=1).out
    assert any(line[:1] == "-" and "EDITED" in line for line in installed.run("diff").out.split("\n"))
    backup = installed.run(command, "--force", "--json").json["backup"]
    installed.run("uninstall")
    assert (installed / backup / path).read_bytes() == edited
    assert not (installed / path).exists() or "EDITED" not in installed.text(path)


def test_an_edit_that_keeps_size_and_time_is_drift(installed):
    path = installed / ".agents/skills/deploy/SKILL.md"
    status = path.stat()
    edit(path, "Body.", "Boby.")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    installed.run("status", "--check", code=1)


def test_all_that_is_in_the_way_is_reported_together(project, corpus):
    mine = {
        ".agents/skills/deploy/SKILL.md": "Mine.",
        ".claude/skills/secret/SKILL.md": "Mine.",
        ".mcp.json": '{"mcpServers": {"docs": {"command": "mine"}}}',
        ".pi": "A file.",
    }
    project.write({**mine, ".codex/config.toml": "a = \n", ".cursor/mcp.json": '{\n"a" 1}'})
    message = project.refuses("install", corpus(SOURCE), "--harnesses", "all", "--force")
    for place in (
        "deploy/SKILL.md:",
        "skills/secret:",
        ".mcp.json:",
        ".pi:",
        "config.toml:1:",
        "cursor/mcp.json:2:",
    ):
        assert place in message

    project.write({".codex/config.toml": "", ".cursor/mcp.json": "{}"})
    backup = project.install(corpus(SOURCE), "--force", "--json").json["backup"]
    assert {name: (project / backup / name).read_text() for name in mine} == mine


def test_an_equal_file_or_entry_of_the_users_stays_theirs(project, corpus):
    project.write(
        {
            ".agents/skills/deploy/notes.txt": "Same.",
            ".codex/config.toml": "project_doc_max_bytes = 10\n[features]\nomit_skill_descriptions = false\n",
        }
    )
    before = project.snapshot()
    report = project.install(corpus({**SOURCE, "skills/deploy/notes.txt": "Same."}))
    assert "project_doc_max_bytes in .codex/config.toml cuts AGENTS.md" in report.out
    project.run("uninstall")
    assert project.snapshot() == before


@pytest.mark.parametrize(
    "links",
    [
        {"CLAUDE.md": "AGENTS.md", ".claude/skills": "../.agents/skills"},
        {".agents/skills": "../.claude/skills"},
        {".claude": "config/claude"},
    ],
)
def test_the_users_links_keep_working(project, corpus, links):
    project.write({"AGENTS.md": "Mine.\n"})
    for name, target in links.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).symlink_to(target)
        if not target.endswith(".md"):
            (project / name).resolve().mkdir(parents=True)
    before = project.snapshot()
    project.install(corpus(SOURCE))
    assert {name: os.readlink(project / name) for name in links} == links
    assert project.text(".claude/skills/deploy/SKILL.md") == project.text(".agents/skills/deploy/SKILL.md")
    assert project.text("AGENTS.md").count("Be brief.") == 1
    assert not (project / ".claude/CLAUDE.md").exists()
    project.run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == before


def test_a_rule_that_quotes_our_markers_stays_text(project, corpus):
    project.install(corpus({"rules/meta.md": "<!-- skillkit:end rules -->\nAfter.\n"}))
    project.run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == {}


def test_a_torn_block_is_named(installed):
    edit(installed / "AGENTS.md", "<!-- skillkit:end rules -->", "")
    assert "AGENTS.md:4: the block 'rules' needs" in installed.refuses("uninstall", "--force")


class TestStayingInside:
    @pytest.fixture
    def outside(self, tmp_path):
        folder = write(
            tmp_path / "outside", {"SKILL.md": page(description="Secret."), "file.md": "Secret.\n"}
        )
        before = snapshot(folder)
        yield folder
        assert snapshot(folder) == before

    @pytest.mark.parametrize(
        "name", [".agents", ".claude/skills", ".skillkit", ".skillkit/state", ".mcp.json"]
    )
    def test_a_link_in_the_project(self, project, corpus, outside, name):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).symlink_to(outside / "file.md" if name.endswith("json") else outside)
        assert "leads outside" in project.refuses("install", corpus(SOURCE), "--harnesses", "all", "--force")

    def test_a_folder_that_became_a_link(self, installed, outside):
        (installed / ".claude/rules/python.md").unlink()
        (installed / ".claude/rules").rmdir()
        (installed / ".claude/rules").symlink_to(outside)
        assert "leads outside" in installed.refuses("uninstall", "--force")

    @pytest.mark.parametrize("name", ["skills/deploy/leak.md", "rules/leak.md", "skills/leak", "agents"])
    def test_a_link_in_the_source(self, project, corpus, outside, name):
        source = corpus(SOURCE)
        (source / name).symlink_to(outside / "file.md" if name.endswith(".md") else outside)
        assert f"{name}: is a link that leads out" in project.refuses("install", source)

    @pytest.mark.parametrize(
        "name", ["../outside/file.md", "{outside}/file.md", ".git/HEAD", "a/../../outside/file.md"]
    )
    @pytest.mark.parametrize("table", ["file", "document"])
    def test_a_path_in_the_lock(self, installed, outside, name, table):
        lock = installed.data("skillkit.lock")
        lock[f"{table} {name.format(outside=outside)}"] = "0" if table == "file" else {"created": True}
        installed.write({"skillkit.lock": json.dumps(lock)})
        installed.refuses("uninstall", "--force")

    def test_a_name_in_the_source(self, project, corpus, outside):
        project.install(corpus({**skill("fine"), "agents/a.md": page(name="../../../outside/file")}))
        assert "agent/a" in project.items()


@pytest.mark.parametrize("table", ["{}", "{ }", '{theirs={command="x"}}', '{ theirs = { command = "x" } }'])
def test_servers_leave_an_inline_table_as_they_found_it(project, corpus, table):
    project.write({".codex/config.toml": f"mcp_servers = {table}\n"})
    before = project.snapshot()
    servers = "".join(f'[mcp.{name}]\ncommand = "x"\n' for name in ("b", "ab", "cab"))
    project.install(corpus({"corpus.toml": servers}), harnesses="codex")
    assert {"b", "ab", "cab"} <= set(tomllib.loads(project.text(".codex/config.toml"))["mcp_servers"])

    project.run("uninstall")

    assert project.snapshot() == before

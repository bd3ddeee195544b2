"""What someone meets who adopts a lived-in repository and shares it with a team."""

import json
import os
import re
import shlex
import stat
from unittest import mock

import pytest

from skillkit_runtime import processes
from support import Project, commit, git, page, skill

pytestmark = pytest.mark.usefixtures("home")
TOKEN = "ghp_FAKEfakeFAKEfake0123456789abcdefABCD"
DEPLOY = ".claude/skills/deploy"
LIVED_IN = {
    ".gitignore": ".env\n",
    "CLAUDE.md": "# Shop\n\nUse pnpm.\n",
    f"{DEPLOY}/SKILL.md": page(name="deploy", description="Deploys."),
    ".mcp.json": json.dumps({"mcpServers": {"hub": {"command": "hub", "env": {"HUB_TOKEN": TOKEN}}}}),
}


def adopt(project, files=(), harnesses="claude,copilot"):
    project.write(LIVED_IN | dict(files))
    commit(project.root)
    return project.run("adopt", "--harnesses", harnesses).out


def append(project, path, text):
    project.write({path: project.text(path) + text})


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_uninstall_says_that_adopted_items_are_unread_and_its_way_back_works(project):
    adopt(project)
    commit(project.root)
    assert "where no harness reads them" in project.run("uninstall", "--dry-run").out
    assert "no harness reads" in project.run("uninstall", "--dry-run", "--json").json["notes"][0]["message"]

    report = project.run("uninstall").out
    for text in ("stay in .skillkit/", "`skillkit eject`", ".skillkit/state/backup/"):
        assert text in report
    for command in re.findall(r"`skillkit ((?:init|install)[^`]*)`", report):
        project.run(*shlex.split(command))
    assert git(project.root, "status", "--short") == ""


def test_uninstall_speaks_of_own_items_only_if_there_are_some(project, corpus):
    project.install(corpus(skill("a")))
    assert "Notes" not in project.run("uninstall").out


def test_ignored_output_is_named_at_install_and_in_a_clone(project, tmp_path):
    report = adopt(project, {".gitignore": ".vscode/\n"})
    assert re.search(r"`\.vscode/` in \.gitignore .*git add --force.*\(\.vscode/mcp\.json\)", report)
    assert ".vscode" not in re.search("Commit these.*", report)[0]

    status = project.clone(tmp_path / "first").run("status", "--check", code=1).out
    assert ".vscode/mcp.json: missing, and git ignores it" in status
    assert "`.vscode/` in .gitignore" in status

    git(project.root, "add", "--force", ".vscode/mcp.json")
    project.clone(tmp_path / "second").run("status", "--check")
    project.write({".skillkit/rules/more.md": "More.\n"})
    assert "git ignore" not in project.run("install", "--verbose").out


@pytest.mark.parametrize(
    ("lines", "is_named"),
    [(".agents/\n", True), ("*.md\n", True), ("*.md\n!SKILL.md\n", False), ("*\n", False)],
)
def test_an_ignored_skill_is_named(project, corpus, lines, is_named):
    project.write({".gitignore": lines})
    assert ("makes git ignore" in project.install(corpus(skill("a")), harnesses="pi").out) == is_named


def test_output_that_is_meant_to_be_ignored_is_not_named(project, corpus):
    project.write({"skillkit.toml": "commit = false\n", ".gitignore": ".pi/\n"})
    source = corpus(skill("a") | {"rules/b.md": page(paths="*.py")})
    assert "makes git ignore" not in project.install(source, harnesses="claude,pi").out
    project.write({"skillkit.toml": project.text("skillkit.toml").replace("false", "true")})
    project.write({".gitignore": project.text(".gitignore").replace(".pi/\n", "")})
    assert "makes git ignore" not in project.run("install").out


def test_git_is_asked_what_it_ignores_once_and_only_for_a_change(project, corpus):
    source = corpus(skill("a") | skill("b"))
    with mock.patch.object(processes, "start", wraps=processes.start) as start:
        project.install(source)
        project.run("status", "--check")
    assert sum("check-ignore" in call.args[0] for call in start.call_args_list) == 1


@pytest.mark.usefixtures("usual_umask")
@pytest.mark.parametrize("links", ["true", "false"])
@pytest.mark.parametrize("original", [0o600, 0o640, 0o644, 0o700])
@pytest.mark.parametrize(
    ("ignored", "layer"), [(".env", ".skillkit/local"), (DEPLOY, ".skillkit/local"), ("other", ".skillkit")]
)
def test_a_skills_file_gains_no_readers(project, ignored, layer, original, links):
    settings = {"skillkit.toml": f"sources = []\nlinks = {links}\n", ".gitignore": f"{ignored}\n"}
    project.write(LIVED_IN | settings | {f"{DEPLOY}/.env": "KEY=1\n"})
    (project / DEPLOY / ".env").chmod(original)

    assert "left out" not in project.run("adopt", "--harnesses", "claude,pi").out
    for folder in (f"{layer}/skills/deploy", ".agents/skills/deploy", DEPLOY):
        assert mode(project / folder / ".env") == original
    assert "left out" not in project.run("status", "--check", "--verbose").out
    project.write({f"{layer}/skills/deploy/.env": "KEY=2\n"})
    project.run("install")
    assert (project.text(f"{DEPLOY}/.env"), mode(project / DEPLOY / ".env")) == ("KEY=2\n", original)


@pytest.mark.usefixtures("usual_umask")
def test_a_personal_files_copy_follows_when_it_is_closed_to_others(project):
    adopt(project, {f"{DEPLOY}/.env": "KEY=1\n"})
    (project / ".skillkit/local/skills/deploy/.env").chmod(0o600)
    assert ".env: others can read it" in project.run("status", "--check", code=1).out
    project.run("install")
    assert mode(project / DEPLOY / ".env") == 0o600
    project.run("status", "--check")


@pytest.mark.usefixtures("usual_umask")
def test_a_file_that_is_adopted_as_an_edit_gains_no_readers(project):
    adopt(project)
    project.write({f"{DEPLOY}/.env": "KEY=1\n"})
    (project / DEPLOY / ".env").chmod(0o600)
    project.run("adopt", DEPLOY)
    assert mode(project / ".skillkit/local/skills/deploy/.env") == mode(project / DEPLOY / ".env") == 0o600


def test_personal_files_for_no_skill_are_named(project):
    adopt(project)
    project.write({".skillkit/local/skills/gone/.env": "KEY=1\n"})
    assert "no skill of this name (.skillkit/local/skills/gone)" in project.run("install", "--verbose").out


def test_a_token_is_traced_to_its_file_before_the_advice_to_commit(project):
    report = adopt(project)
    assert report.index("in .skillkit/corpus.toml, write `${HUB_TOKEN}`") < report.index("Commit these")

    project.write({".mcp.json": project.text(".mcp.json").replace(TOKEN, "${HUB_TOKEN}")})
    assert "belongs in .skillkit/corpus.toml" in project.run("status").out
    assert "belongs in .skillkit/corpus.toml" in project.refuses("install")
    assert "Make it in .skillkit/corpus.toml" in project.refuses("adopt", ".mcp.json", code=2)


@pytest.mark.parametrize("harnesses", ["claude", "claude,copilot"])
@pytest.mark.parametrize("paths", [(), ("CLAUDE.md",)])
def test_text_that_is_added_to_an_adopted_file_becomes_a_further_rule(project, paths, harnesses):
    adopt(project, harnesses=harnesses)
    first, placeholder = project.text(".skillkit/rules/claude-instructions.md"), project.text("CLAUDE.md")
    for number, text in ((2, "Never on Friday.\n"), (3, "Nor on Monday.\n")):
        append(project, "CLAUDE.md", f"\nUse pnpm.\n\n{text}")
        project.run("adopt", *paths)
        assert project.text(f".skillkit/rules/claude-instructions-{number}.md") == text
    assert project.text(".skillkit/rules/claude-instructions.md") == first
    assert project.text("CLAUDE.md").startswith(placeholder.partition("\n")[0])
    read_by_claude = "".join(
        p.read_text() for p in project.root.glob("**/CLAUDE.md") if "state" not in p.parts
    )
    assert [read_by_claude.count(text) for text in ("pnpm", "Friday", "Monday")] == [1, 1, 1]
    project.run("status", "--check")


@pytest.mark.parametrize("settings", [{}, {".gemini/settings.json": '{"ui": {"theme": "dark"}}\n'}])
def test_a_file_that_a_merge_brings_back_adds_nothing(project, settings):
    files = {"GEMINI.md": "Prefer named exports.\n"}
    adopt(project, files | settings | {".claude/rules/web.md": page(paths="*.js")}, "claude,copilot,gemini")
    commit(project.root)
    project.write(files)
    assert "mentions" not in project.run("adopt").out
    assert git(project.root, "status", "--short") == ""


def test_a_new_skill_is_adopted_by_its_path_unless_more_is_new(project):
    adopt(project)
    project.write({f".claude/{path}": text for path, text in (skill("new") | skill("other")).items()})
    refusal = project.refuses("adopt", ".claude/skills/new", code=2)
    assert "`skillkit adopt` without a path takes it, together with .claude/skills/other/SKILL.md" in refusal
    project.run("adopt", ".claude/skills/new", ".claude/skills/other")
    assert {"skill/new", "skill/other"} <= project.items().keys()


def test_a_clash_with_an_own_item_names_its_file(project):
    adopt(project, {".claude/rules/style.md": "Tabs.\n"})
    project.write({".github/instructions/style.instructions.md": page("Spaces.\n", applyTo="*.py")})
    assert "in .skillkit/rules/style.md; give it another name" in project.refuses("adopt")


def test_adopt_says_whose_instructions_reach_other_harnesses(project, tmp_path):
    files = {".github/copilot-instructions.md": "You are Copilot.\n"}
    assert re.search(r"now reaches every harness.*\.github/copilot-instructions\.md", adopt(project, files))
    assert "now reaches" not in adopt(Project.create(tmp_path / "alone"), harnesses="claude")


def test_a_clone_without_links_is_told_the_cause_and_the_remedy_works(project, tmp_path):
    adopt(project)

    def clone(name):
        commit(project.root)
        git(project.root, "clone", "-c", "core.symlinks=false", ".", tmp_path / name)
        return Project(tmp_path / name)

    status = clone("first").run("status", "--check", code=1).out
    for text in (f"{DEPLOY}: a plain file in place of a link", "core.symlinks", "`links = false`"):
        assert text in status
    append(project, "skillkit.toml", "links = false\n")
    assert "git ignore" not in project.run("install").out
    clone("second").run("status", "--check")


@pytest.mark.parametrize("command", ["install", "uninstall", "eject"])
@pytest.mark.parametrize(
    ("path", "line"), [(".prettierignore", "/.cache/"), (".gitattributes", "/.mcp.json -diff")]
)
def test_a_users_line_inside_a_list_of_generated_paths_is_saved(project, command, path, line):
    adopt(project, {".prettierrc": ""})
    edited = project.text(path).replace("# skillkit:end", f"{line}\n# skillkit:end")
    project.write({path: edited})
    assert f"`{line}` is inside skillkit's block" in project.run(command).out
    assert project.text(f".skillkit/state/backup/2/{path}") == edited


@pytest.mark.parametrize("setting", ["commit = true", "commit = false", "links = false"])
def test_generated_lines_go_without_a_backup(project, corpus, setting):
    project.write({".prettierrc": "", "skillkit.toml": f"{setting}\n"})
    files = {"skills/a/my run[1].cmd": "echo\r\n", "agents/b.md": "Act.\n", "rules/c.md": page(paths="*.py")}
    project.install(corpus(skill("a") | files))
    project.run("uninstall", "skill/a")
    project.run("uninstall")
    assert not (project / ".skillkit").exists()


def test_git_takes_the_paths_that_are_advised_for_the_commit(project):
    project.write({"AGENTS.md": "Tracked.\n", "GEMINI.md": "Tracked too.\n"})
    commit(project.root)
    project.write({"QWEN.md": "Never committed.\n"})

    report = project.run("adopt", "--harnesses", "gemini,qwen").out

    assert not (project / "QWEN.md").exists()
    paths = re.search("Commit these.*: (.*)", report)[1].split()
    git(project.root, "add", *paths)
    assert "GEMINI.md" in paths

"""The manual's links lead somewhere, its commands exist, and its examples do what it says."""

import json
import re
import runpy
import subprocess
import sys
import tomllib

import pytest
import typer
import yaml

from skillkit._cli.app import app
from skillkit_release.settings import read_settings
from support import ROOT, cli, commit, git, page, skill, write
from support.linting import headed, lint, pdf
from support.manual import FENCE, PAGES, command_lines, examples, follow, walk_through

pytestmark = pytest.mark.usefixtures("home")
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def prose(path):
    return FENCE.sub("", path.read_text("utf-8"))


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(path):
    def is_dead(link):
        name, _, anchor = link.partition("#")
        target = path.parent / name if name else path
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https://)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(path)))
    assert list(filter(is_dead, links)) == []


def test_the_readme_lists_every_page():
    readme = prose(PAGES[0])
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in readme] == []


def unknown_words(line):
    """The subcommands and options in a command line or a synopsis that the program does not have."""
    command, options = typer.main.get_command(app), set()
    for word in re.sub(r"-C \S+|[\[\]]", " ", line).split():
        options |= {name for parameter in command.params for name in parameter.opts}
        if word.startswith("--"):
            yield from {word} - options - {"--install-completion"}
        elif hasattr(command, "commands") and word.isalpha():
            if word not in command.commands:
                yield word
                return
            command = command.commands[word]


@each_page
def test_commands_and_options_exist(path):
    code = "".join(examples(path.stem, "sh") + examples(path.stem, "text"))
    lines = re.findall(r"(?m)(?:^|&& |\| )skillkit ([^#\n]*?)(?:  |$)", code)
    lines += re.findall(r"`skillkit ([^`]*)`", prose(path))
    assert [(line, word) for line in lines for word in unknown_words(line)] == []


def test_a_wrong_command_or_option_would_be_found():
    assert list(unknown_words("[-C DIR] eval grade [--json] --check")) == ["--check"]
    assert list(unknown_words("eval mark")) == ["mark"]


def test_the_readmes_picture_is_current():
    """`python tools/demo_picture.py` draws it again."""
    tool = runpy.run_path(ROOT / "tools/demo_picture.py")
    assert tool["picture"](tool["session"]()) == (ROOT / "docs/demo.svg").read_text("utf-8")


def test_the_readmes_tour(project, agent_kit):
    *_, doctor, _ = follow(examples("README", "sh")[1], project.root)
    assert "Claude Code" in doctor.out
    assert set(project.snapshot()) == {".skillkit", ".skillkit/rules", ".skillkit/rules/style.md"}


def test_getting_started(project, agent_kit):
    walk_through("getting-started", project)
    assert project.items().keys() == {"skill/pdf", "skill/style-guide", "agent/reviewer"}
    assert "Flatten a form" in project.text(".claude/skills/pdf/SKILL.md")


def test_your_own_items(project):
    walk_through("your-own-items", project)
    left = {path for path, content in project.snapshot().items() if content}
    own = ("rules/money.md", "rules/migrations.md", "corpus.toml", "commands/next.md")
    assert left == {f".skillkit/{path}" for path in own}


def test_authoring(project):
    *commands, watch = command_lines(examples("authoring", "sh")[0])
    for arguments in (*commands, [word for word in watch if word != "--watch"]):
        project.run(*arguments)
    assert (project / ".agents/skills/fill-forms/SKILL.md").exists()


def test_a_corpus(project, corpus):
    (manifest,) = examples("corpus", "toml")
    items = skill("migrations") | skill("other")
    items |= dict.fromkeys(["rules/style.md", "agents/reviewer.md", "commands/ship.md"], "Text.\n")

    project.install(corpus({"corpus.toml": manifest, **items}))
    assert set(project.items()) == {"rule/style", "mcp/docs"}
    assert set(project.data(".mcp.json")["mcpServers"]) == {"docs"}

    project.install("--profiles", "backend")
    backend = {"skill/migrations", "agent/reviewer", "command/ship", "mcp/tracker"}
    assert set(project.items()) == {"rule/style", "mcp/docs", *backend}
    assert set(project.data(".mcp.json")["mcpServers"]) == {"docs", "tracker"}


def test_a_project(project, corpus, home):
    profile = '[profiles.backend]\nskills = ["deploy", "review"]\n'
    kit = corpus({"corpus.toml": profile, **skill("deploy"), **skill("review")}, "hub/acme/agent-kit.git")
    commit(kit)
    git(kit, "tag", "v2")
    git(home, "config", "--global", f"url.{kit.parents[1].as_uri()}/.insteadOf", "https://github.com/")
    own = skill("review", "For {{team}}.\n", template=True)
    project.write({"skillkit.toml": examples("projects", "toml")[0]})
    write(project / "corpus", own)

    project.run("install")

    skills = {name.removeprefix("skill/") for name in project.items() if name.startswith("skill/")}
    assert skills >= {"continuity", "review", "house-review"}
    assert "deploy" not in skills
    assert project.body(".claude/skills/house-review/SKILL.md") == "For Payments.\n"


def test_the_starters_settings(project):
    project.write({"skillkit.toml": examples("starter", "toml")[0]})
    project.install()
    assert "PostgreSQL operations" in project.data(".agents/skills/learning-loop/SKILL.md")["description"]
    assert {"command/study", "command/exam"} & set(project.items()) == {"command/study"}
    assert (project / examples("starter", "text")[0].split()[1]).exists()


def test_the_runtimes_checks_and_payload(project):
    (checks,), (hints,), (payload,) = (examples("runtime", kind) for kind in ("toml", "yaml", "json"))
    project.write(
        {
            ".skillkit/corpus.toml": checks,
            ".skillkit/skills/sql/SKILL.md": headed(f"description: SQL.\n{hints}"),
            "tools/format-written-files": "#!/bin/sh\ncat > payload.json\n",
            "src/a.py": "print(1)\n",
        }
    )
    (project / "tools/format-written-files").chmod(0o755)
    project.install(harnesses="pi")

    def call(kind, **fields):
        event = json.dumps({"kind": kind, "session": "...", "cwd": str(project.root), **fields})
        engine = [sys.executable, project / ".skillkit/managed/hook.py", "pi"]
        return subprocess.check_output(engine, input=event, text=True)

    assert "Change it upstream" in call("before_tool", writes=["vendor/a.c"])
    assert "Do not rewrite" in call("before_tool", command="git push origin --force")
    assert "skills/sql/SKILL.md" in call("after_tool", writes=["db/a.sql"])
    assert "Use the logger" in call("after_tool", tool="write", writes=["src/a.py"])
    assert project.data("payload.json") == json.loads(payload) | {"project": str(project.root)}


def test_living_rules(project):
    (header,), (cases, settings) = examples("living-rules", "yaml"), examples("living-rules", "toml")
    parent, child, inventory = examples("living-rules", "text")[0].split()
    project.write(
        {
            parent: page(kind="rules", paths="src/**", summary="Wide."),
            child: headed(header),
            inventory: page(kind="inventory", summary="Handlers."),
            "skillkit.toml": settings,
        }
    )
    _, context = follow(examples("living-rules", "sh")[0], project.root)
    assert all(path in context.out for path in (parent, child, inventory))
    project.write({"evaluations/rules.toml": cases})
    assert project.run("rules", "test", "--json").json["passed"] == 2


def test_on_demand(project, agent_kit):
    _, found = follow(examples("on-demand", "sh")[0], project.root)
    assert "*" in found.out
    assert project.data("skillkit.toml")["on_demand"][0] in examples("on-demand", "toml")[0]


def test_lints_output_and_settings(corpus):
    assert (
        cli("-C", corpus(pdf("Run `python scripts/fill.py`.\n")), "lint", code=1).out
        == examples("lint", "text")[1]
    )

    body = "Never flatten a signed form. When it is a scan, read [scans](references/scans.md).\n"
    files = {
        "corpus.toml": examples("lint", "toml")[0],
        "skills/pdf/verification.json": examples("lint", "json")[0],
        "skills/pdf/references/scans.md": "Deskew first. It currently needs `search_notes` and a `user_id`.\n",
        **skill("legacy-a", "Long.\n" * 600, description="Use when old."),
    }
    assert lint(corpus(pdf(body) | files, "clean")) == []


def test_the_evaluation_files(corpus):
    trigger, evals = examples("eval", "json")
    files = {"trigger.json": trigger, "evals.json": evals, "files/sales.csv": ""}
    folder = corpus(skill("csv", description="Use when asked about tables."))
    write(folder / "evaluations/skills/csv", files)
    assert lint(folder) == []


def test_the_release_settings(tmp_path):
    (settings,) = examples("release", "toml")
    read = read_settings(write(tmp_path, {"skillkit-release.toml": settings}))
    assert read.python.index == tomllib.loads(settings)["python"]["index"]


def test_the_pre_commit_hook(project):
    (repository,) = yaml.safe_load(examples("commands", "yaml")[0])["repos"]
    hooks = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())}
    (arguments,) = command_lines(hooks[repository["hooks"][0]["id"]]["entry"])
    project.install()
    project.run(*arguments)
    (project / ".agents/skills/continuity/SKILL.md").unlink()
    project.run(*arguments, code=1)

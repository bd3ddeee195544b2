"""Input at and past each stated limit, and input that is built to be slow, under a cap on memory and time.

The caps are many times what any case needs. They catch work that grows faster than its input.
"""

import json
import os
import subprocess
import sys

import pytest

from skillkit._read import limits
from support import SKILLKIT, page, skill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

ITEM = limits.MB
HEADER = limits.FRONTMATTER_CHARACTERS - 1000
CPU_SECONDS = 30


def capped(project, *arguments, megabytes=1000):
    caps = ["prlimit", f"--cpu={CPU_SECONDS}", f"--as={megabytes * limits.MB}"]
    command = [*caps, *SKILLKIT, "-C", project.root, "install", *arguments, "--harnesses", "all"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode in (0, 1), f"ended by {result.returncode}"
    assert "unexpected" not in result.stderr, result.stderr[:1000]
    return result


def repeat(piece, size=ITEM):
    return piece * (size // len(piece))


def rule(header, body="Body.\n"):
    return f"---\n{header}\n---\n{body}"


def nested(depth):
    return "a: " + "[" * depth + "]" * depth


def aliases(number):
    return "a: &a x\nb: [" + "*a, " * number + "]"


def laughs():
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(10))


def globs(number):
    return "paths: " + json.dumps([f"{n}/**" for n in range(number)])


# fmt: off
EDGES = {
    "an item's size": (lambda n: "x" * n, limits.ITEM_BYTES, "larger than 5 MB"),
    "frontmatter": (lambda n: rule("a: " + "x" * (n - 4)), limits.FRONTMATTER_CHARACTERS, "over 100000 characters"),
    "nesting": (lambda n: rule(nested(n)), limits.YAML_DEPTH, "levels of nesting"),
    "aliases": (lambda n: rule(aliases(n)), limits.YAML_ALIASES, "100 aliases"),
    "values": (lambda n: rule("a: [" + "x, " * (n - 2) + "]"), limits.YAML_NODES, "10000 values"),
    "a glob's length": (lambda n: rule("paths: " + "x" * n), limits.GLOB_CHARACTERS, "longer than 1000"),
    "braces": (lambda n: rule(f"paths: a{{1..{n}}}"), limits.BRACE_EXPANSIONS, "more than 256 globs"),
    "globs": (lambda n: rule(globs(n)), limits.BRACE_EXPANSIONS * 4, "more than 1024 globs"),
}
# fmt: on


@pytest.mark.parametrize(("text", "limit", "message"), EDGES.values(), ids=list(EDGES))
def test_a_file_at_a_limit_installs_and_one_past_it_is_refused(project, corpus, text, limit, message):
    source = corpus({"rules/at.md": text(limit), "rules/past.md": text(limit + 1)})

    result = capped(project, source, "--skip-invalid")

    assert message in next(line for line in result.stdout.splitlines() if "past.md" in line)
    assert "Installed 1 rule" in result.stdout


def sparse(path, size):
    path.touch()
    os.truncate(path, size)


def test_a_file_of_a_skill(project, corpus):
    source = corpus(skill("at") | skill("past"))
    sparse(source / "skills/at/data", limits.FILE_BYTES)
    sparse(source / "skills/past/data", limits.FILE_BYTES + 1)

    assert "past/data: is larger than 50 MB" in capped(project, source, "--skip-invalid").stdout
    assert (project / ".agents/skills/at/data").stat().st_size == limits.FILE_BYTES


def test_the_size_of_a_source(project, corpus):
    source = corpus(skill("s"))
    for n in range(100):
        sparse(source / f"skills/s/{n}", limits.FILE_BYTES)

    assert "is larger than 1024 MB" in capped(project, source, megabytes=1500).stderr


def test_links_that_multiply_into_countless_files(project, corpus):
    source = corpus(skill("s") | {f"levels/{n}/file": "" for n in range(31)})
    (source / "skills/s/all").symlink_to("../../levels/0")
    for n in range(30):
        for name in "ab":
            (source / f"levels/{n}/{name}").symlink_to(f"../{n + 1}")

    assert "has more than 100,000 files" in capped(project, source).stderr


def test_the_depth_of_folders(project, corpus):
    at, past = (corpus({f"rules/{'d/' * (n - 1)}a.md": "Body.\n"}, str(n)) for n in (40, 41))

    assert "nests folders more than 40 deep" in capped(project, past).stderr
    assert "Installed 1 rule" in capped(project, at).stdout


@pytest.mark.parametrize(("name", "text"), [("corpus.toml", "a = %s"), ("profile-catalog.json", '{"a": %s}')])
def test_a_number_with_more_digits_than_python_reads(project, corpus, name, text):
    source = corpus(skill("s") | {name: text % ("9" * 5000)})

    assert f"{name}: has a number that is too long" in capped(project, source).stderr


def test_a_lock_in_a_source_that_is_too_deep_to_read_is_passed_over(project, corpus):
    source = corpus(skill("s") | {"skillkit.lock": "[" * 100_000})

    assert "Installed 1 skill" in capped(project, source).stdout


BODIES = {
    "blank lines": repeat("\n") + "x",
    "spaces": "x" + repeat(" ") + "x](a)",
    "a deep link": "[a](" + repeat("a/") + ")",
    "open links": repeat("]("),
    "links": repeat("[a](a.md)", ITEM // 10),
    "references": repeat("[a]: \n"),
    "tildes": repeat("~") + "](a)",
    "open fences": repeat("> ~~~~\n") + "](a)",
    "ticks": repeat("` ") + "](a)",
    "inputs": repeat("${input:"),
    "inputs with hints": repeat("${input:a:"),
    "expansions": repeat(" !`"),
    "shell blocks": "```!" + repeat(" "),
    "dollars": repeat("$1", ITEM // 10),
    "an open header": "---\n" + repeat("{} #\n"),
}


@pytest.mark.parametrize("name", BODIES)
def test_a_body_that_is_built_to_be_slow(project, corpus, name):
    source = corpus({"commands/a.md": BODIES[name], "rules/a.md": BODIES[name]})

    assert capped(project, source, "--dry-run").returncode == 0


HEADERS = [
    "paths:\n- a" + repeat(" ", HEADER) + "b",
    "paths: " + repeat("' ", HEADER),
    "paths: " + repeat("{", 900) + repeat("}", 90),
    "paths: " + repeat("[", 999),
    "paths: " + repeat("*a", 999),
    "paths: a{1..999999999999}",
    "description: " + repeat('"\\', HEADER),
    "description: |" + repeat(" ", HEADER) + "x",
    "a:" + repeat(" ", HEADER) + "b",
    "tools: " + repeat("a(", HEADER),
    "tools: mcp__" + repeat("_", HEADER),
    repeat("a:\n ", HEADER),
    repeat("a", HEADER) + "\nb: c",
    nested(HEADER // 2),
    laughs(),
]


def test_frontmatter_that_is_built_to_be_slow(project, corpus):
    files = {f"{kind}/{n}.md": rule(h) for n, h in enumerate(HEADERS) for kind in ("rules", "agents")}

    assert capped(project, corpus(files), "--skip-invalid").returncode == 0


def chain(length):
    includes = "".join(f'profiles.p{n}.includes = ["p{n + 1}"]\n' for n in range(length))
    return f'default_profiles = ["p0"]\n{includes}profiles.p{length}.rules = ["a"]\n'


TEMPLATE = {"template": True}
# fmt: off
SOURCES = {
    "a template that multiplies a value": lambda: {"rules/a.md": page(repeat("{{a}}"), **TEMPLATE), "corpus.toml": f'variables.a = "{"x" * 100_000}"'},
    "open sections": lambda: {"rules/a.md": page(repeat("{{#a}}", ITEM // 10) + "{{" + repeat(" ", ITEM // 2), **TEMPLATE), "corpus.toml": "variables.a = 1"},
    "a chain of profiles": lambda: {"rules/a.md": "Body.", "corpus.toml": chain(25_000)},
    "unknown names": lambda: {"rules/a.md": "Body.", "corpus.toml": "".join(f'profiles.p{n}.includes = ["q{n}"]\n' for n in range(5000))},
    "a key of many dots": lambda: {"rules/a.md": "Body.", "corpus.toml": repeat("a.", ITEM // 10) + "a = 1"},
    "many faulty checks": lambda: {"corpus.toml": "".join(f'[[guards]]\nid = "g{n}"\n' for n in range(20_000))},
    "namesakes": lambda: {f"plugins/p{n}/commands/a.md": f"Body {n}." for n in range(3000)},
    "hidden skills": lambda: {p: t for n in range(300) for p, t in skill(f"s{n}", disable_model_invocation=True).items()},
    "MCP servers": lambda: {"corpus.toml": "".join(f'mcp.s{n}.command = "x"\n' for n in range(200))},
}
PROJECTS = {
    "a long TOML value": {".codex/config.toml": 'notes = """\n' + "A line of the team's own notes.\n" * 10_000 + '"""\n'},
    "a large JSON file": {".mcp.json": json.dumps({"a": [[n] for n in range(30_000)]})},
    "deep JSON": {".mcp.json": "[" * 100_000},
    "deep TOML": {".codex/config.toml": "a = " + "[" * 100_000},
    "open JSON comments": {".mcp.json": repeat("/* ")},
    "many imports": {"CLAUDE.md": repeat("@AGENTS.md ", 200_000) + " @" + repeat(".", 200_000), "AGENTS.md": repeat(" ", 200_000) + repeat("` ", 200_000)},
}
# fmt: on


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_that_is_built_to_be_slow(project, corpus, name):
    result = capped(project, corpus(SOURCES[name]()), "--dry-run")

    assert "Would deliver" in result.stdout or "error: " in result.stderr


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_that_is_built_to_be_slow(project, corpus, name):
    project.write(PROJECTS[name])
    before = project.snapshot()
    source = corpus({**skill("s"), "rules/a.md": "Body.\n", "corpus.toml": "mcp.m.command = 'x'"})

    if capped(project, source).returncode == 0:
        project.run("uninstall")

    assert project.snapshot() == before

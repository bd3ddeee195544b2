"""Our own parsers on any input. test_editors.py has the editors' round trips."""

import io
import json
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcmatch import glob as wcglob

import skillkit
from skillkit._base.errors import Unreadable
from skillkit._formats.editors.base import Address
from skillkit._formats.editors.blocks import BlockEditor
from skillkit._read import frontmatter, items
from skillkit._read.glob_regex import to_regex
from skillkit._read.globs import parse_globs
from skillkit.formats import markdown
from skillkit_runtime.call import _usable
from skillkit_runtime.main import main
from skillkit_runtime.shell import effects_of
from support import Project, snapshot, write
from support.sample import SAMPLE


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.characters(codec="utf-8")).map("".join)


YAML = ["---", "\n", "\n  ", "- ", ": ", "*a", "&a ", " #", "\\u", "\\U", "d800", *"\"'[]{}|>!?\t,x1\\"]
KEYS = ["name", "description", "paths", "tools", "model", "metadata", "harnesses", "permission", "<<"]


@given(st.sampled_from(["skill", "rule", "agent", "command"]), made_of(*YAML, *(f"\n{k}: " for k in KEYS)))
def test_any_frontmatter_is_refused_or_read_and_written(kind, header):
    with suppress(Unreadable):
        item = items.build(
            kind, frontmatter.parse(f"---\n{header}\n---\nThe body."), "n", path=None, source="", dialect=""
        )
        assert item.body.endswith("The body.\n")
        written = markdown({"description": item.description, **item.extra}, "").encode().decode()
        assert frontmatter.parse(written).fields["description"] == item.description


@given(st.text("ab :#*[]{},&!%@`'\"-?\\", min_size=1).map(lambda text: f"x{text}".strip()))
def test_a_plain_description_is_its_own_text(text):
    assert frontmatter.parse(f"---\ndescription: {text}\n---\n").fields == {"description": text}


@given(made_of("**", "..", "[:alpha:]", *"*?[]{}!^-,/\\a"))
def test_any_glob_is_refused_or_compiles(text):
    with suppress(Unreadable):
        for glob in parse_globs(text):
            assert re.compile(to_regex(glob.removeprefix("!")))


GLOB_PIECES = st.sampled_from(
    ["*", "?", "[ab]", "[!a]", "[^b]", "[a-c]", "[[:digit:]]", "[]]", r"\*", *"ab.-1"]
)
SEGMENTS = st.lists(GLOB_PIECES, min_size=1, max_size=3).map("".join).filter(lambda text: text.strip("."))
NAMES = st.text("ab.-1]*", min_size=1, max_size=3).filter(lambda name: name.strip("."))


@given(
    st.lists(st.just("**") | SEGMENTS, min_size=1, max_size=3),
    st.lists(st.lists(NAMES, min_size=1, max_size=3), min_size=20),
)
def test_a_glob_matches_what_wcmatch_matches(segments, paths):
    glob, flags = "/".join(segments), wcglob.GLOBSTAR | wcglob.DOTGLOB | wcglob.FORCEUNIX
    for path in map("/".join, paths):
        assert bool(re.match(to_regex(glob), path)) == wcglob.globmatch(path, glob, flags=flags), path


@given(
    made_of("{{", "}}", "{{a}}", "{{#a}}", "{{/a}}", "{{#b}}", "{{/b}}", *"\n #/a"),
    st.sampled_from(["", "{{a}}"]),
)
def test_any_template_is_refused_or_filled(text, value):
    names = skillkit.tokens(text)
    with suppress(skillkit.SkillkitError):
        filled = skillkit.render_text(text, dict.fromkeys(names, value))
        assert len(filled) <= len(text) if names else filled == text
        assert not value or filled.count(value) >= text.count("{{a}}")


@given(
    st.lists(st.sampled_from(["{{a}}", "{{#a}}", "{{/a}}", "{{#b}}", "{{/b}}", "{{", "}}", "\n", " ", "x"])),
    st.text(),
)
def test_only_a_section_gets_a_template_refused(pieces, value):
    text = "".join(pieces)
    sections = [piece for piece in pieces if piece[2:3] in ("#", "/")]
    try:
        rendered = skillkit.render_text(text, dict.fromkeys(skillkit.tokens(text), f"<{value}>"))
    except skillkit.SkillkitError:
        assert sections
    else:
        assert rendered.count(f"<{value}>") >= pieces.count("{{a}}")


BEGIN, END = "<!-- skillkit:begin a -->", "<!-- skillkit:end a -->"


@given(made_of(BEGIN, END, f"\n{BEGIN}\n", f"\n{END}\n", "\r\n", "\n", " "))
def test_a_block_never_takes_text_beyond_its_markers(text):
    with suppress(Unreadable):
        editor = BlockEditor(text)
        editor.put(Address(("a",)), "OURS")
        editor.remove(Address(("a",)))
        block = rf"(?ms)^{BEGIN}[ \t]*\r?\n.*?^{END}[ \t]*(?:\r?\n|\Z)"
        assert "".join(editor.text.split()) == "".join(re.sub(block, "", text.removeprefix("\ufeff")).split())


commands = made_of("<<", "cat ", "sh -c ", "cd ", "mv ", "rm ", "sed -i ", "tee ", *"'\"\\\n;|&<>()`#*$~ \0x")


@given(commands)
def test_any_shell_command_gives_absolute_paths(command):
    effects = effects_of(_usable(command), os.path.abspath("nowhere"))
    assert all(map(os.path.isabs, effects.reads + effects.writes + effects.removes))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    project = Project.create(folder / "project")
    project.install(write(folder / "corpus", SAMPLE))
    return project


def outside_the_state(project):
    return {path: data for path, data in snapshot(project.root).items() if ".skillkit/state" not in path}


paths = made_of("..", "~", "/", "\0", "\ud800", "\udc80", "src/a.py", "a" * 300)


@given(paths=st.lists(paths, max_size=2), command=commands, session=paths)
def test_a_guard_holds_whatever_else_a_call_names(installed, paths, command, session):
    event = {"kind": "before_tool", "cwd": str(installed.root), "session": session, "command": command}
    event |= {"reads": paths, "writes": [*paths, "generated/a"]}
    stdin, stdout = io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())), io.StringIO()

    with mock.patch.object(sys, "stdin", stdin), redirect_stdout(stdout):
        main(str(installed / ".skillkit/managed"), str(installed / ".skillkit/state"), ["neutral"])

    assert "GUARD-MESSAGE" in json.loads(stdout.getvalue())["deny"]


values = st.recursive(
    paths | st.sampled_from([None, 1, True, "Bash", "Write", "Shell", "create", "apply_patch", "after_tool"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["command", "file_path", "path"]), inner)
    ),
    max_leaves=3,
)
FIELDS = (
    "kind session session_id agent_id cwd prompt tool_name tool_input toolName toolArgs writes reads limit"
)


@given(
    dialect=st.sampled_from(["neutral", "claude", "codex", "copilot postToolUse", "cursor"]),
    event=st.sampled_from(["PreToolUse", "PostToolUse", "postToolUse", "PreCompact", "Stop"]),
    payload=st.dictionaries(st.sampled_from(FIELDS.split()), values),
)
def test_no_payload_fails_a_hook_or_changes_the_project(installed, dialect, event, payload):
    before = outside_the_state(installed)
    hook = [sys.executable, "-I", "-S", ".skillkit/managed/hook.py", *dialect.split()]
    text = json.dumps({"hook_event_name": event, **payload})

    result = subprocess.run(hook, cwd=installed.root, input=text, capture_output=True, text=True)

    assert (result.returncode, "Traceback" in result.stderr) == (0, False)
    assert isinstance(json.loads(result.stdout or "{}"), dict)
    assert outside_the_state(installed) == before

"""`before-write`: how it is read and installed, and what the engine then does."""

import pytest

from skillkit_runtime.before_write import HELD
from support import page
from support.engine import Engine

RULE = {"rules/python.md": page("PYTHON-RULE\n", paths=["**/*.py"], before_write=True)}
NATIVE = (
    ".claude/rules/python.md",
    ".cursor/rules/python.mdc",
    ".github/instructions/python.instructions.md",
)


@pytest.mark.parametrize(
    ("line", "default", "is_held"),
    [
        ("before-write: true", "false", True),
        ("Before_Write:  Yes ", "false", True),
        ("", "true", True),
        ("before-write: false", "true", False),
        ("", "false", False),
    ],
)
def test_the_rule_decides_and_else_the_project(project, corpus, line, default, is_held):
    project.write({"skillkit.toml": f"before_write = {default}\n"})
    text = f'\ufeff---\npaths: "**/*.py"\n{line}\n---\nPYTHON-RULE\n'.replace("\n", "\r\n")
    project.install(corpus({".claude/rules/python.md": text}))

    assert ("PYTHON-RULE" in Engine(project)("before_tool", writes=["a.py"])) == is_held
    native = [project.text(path) for path in NATIVE if (project / path).exists()]
    assert bool(native) != is_held
    assert "before-write" not in "".join(native)


def test_a_write_is_held_once_and_again_after_a_compaction(project, corpus):
    project.install(corpus(RULE))
    engine = Engine(project)

    assert engine("before_tool", reads=["a.py"], removes=["b.py"], writes=["c.txt"]) == ""
    assert HELD in engine("before_tool", writes=["a.py"])
    assert engine("before_tool", writes=["a.py"]) == engine("after_tool", writes=["a.py"]) == ""
    engine("compact")
    assert HELD in engine("before_tool", command="echo > a.py")


def test_a_write_that_a_check_denies_does_not_use_the_rule_up(project, corpus):
    checks = """
        guards = [{ id = "a", paths = "a.py", message = "No." }]
        hooks = [{ id = "b", event = "before_tool", paths = "b.py", command = ["sh", "-c", "exit 2"] }]
    """
    project.install(corpus(RULE | {"corpus.toml": checks}))
    engine = Engine(project)

    held = [HELD in engine("before_tool", writes=[path]) for path in ("a.py", "b.py", "c.py")]

    assert held == [False, False, True]


def test_with_nowhere_to_remember_no_write_is_held(project, corpus):
    project.install(corpus(RULE))
    project.write({".skillkit/state/sessions": "a file in the folder's place"})
    engine = Engine(project)

    assert engine("before_tool", writes=["a.py"]) == ""
    assert "PYTHON-RULE" in engine("after_tool", writes=["a.py"])


def test_a_living_rule_brings_its_inventory_along(project, corpus):
    rules = {
        "rules/api/rules.md": page("API-RULE\n", kind="rules", paths=["api/**"], before_write=True),
        "rules/api/inventory.md": page("FILES\n", kind="inventory", paths=["api/**"]),
    }
    project.install(corpus(rules))
    engine = Engine(project)

    reason = engine("before_tool", writes=["api/a.py"])

    assert "API-RULE" in reason
    assert "inventory.md" in reason
    assert engine("after_tool", writes=["api/a.py"]) == ""


def test_a_key_that_cannot_work_is_named(project, corpus):
    assert (
        "`before-write` has no effect"
        in project.install(corpus({"rules/all.md": page(before_write=True)})).text
    )

    project.write({".skillkit/rules/bad.md": page(paths=["*.py"], before_write="soon")})
    said = project.run("install", code=None).text
    assert "bad.md" in said
    assert "must be true or false" in said

"""A corpus with one of everything. Each text is a marker that occurs nowhere else, so it can be counted."""

from support import page, skill

GUARD = """
[[guards]]
id = "generated"
paths = "generated/**"
message = "GUARD-MESSAGE"
"""

SAMPLE = {
    **skill("tidy", "SKILL-BODY\n", description="SKILL-DESCRIPTION", metadata={"hint-paths": "**/*.sql"}),
    **skill("secret", "HIDDEN-BODY\n", description="HIDDEN-DESCRIPTION", disable_model_invocation=True),
    "rules/always.md": "UNIVERSAL-RULE\n",
    "rules/python.md": page("PYTHON-RULE\n", paths=["src/**/*.py"]),
    "rules/web.md": page("WEB-RULE\n", applyTo="**/*.{ts,tsx}"),
    "agents/scout.md": page("AGENT-BODY\n", name="scout", description="AGENT-DESCRIPTION"),
    "commands/greet.md": page("COMMAND-BODY for $ARGUMENTS.\n", description="COMMAND-DESCRIPTION"),
    "corpus.toml": GUARD,
}
SKILL_FILE = ".agents/skills/tidy/SKILL.md"
HINT = "tidy (matches **/*.sql;"

SOURCE_FILES = {"src/one.py": "one = 1\n", "src/two.py": "two = 2\n"}
"""Files of a project that the Python rule applies to."""
OWN_INSTRUCTIONS = {"AGENTS.md": "OWN-AGENTS-TEXT\n", "CLAUDE.md": "OWN-CLAUDE-TEXT\n"}


def counts(text, *markers):
    return {marker: text.count(marker) for marker in markers}


def assert_once(text, *markers):
    assert counts(text, *markers) == dict.fromkeys(markers, 1), counts(text, *markers)


def assert_absent(text, *markers):
    assert counts(text, *markers) == dict.fromkeys(markers, 0), counts(text, *markers)


def assert_greeted(harness, text, arguments):
    """Codex fills no placeholder: the arguments stay in the user's message."""
    if harness.name == "codex":
        assert_once(text, "COMMAND-BODY for <the arguments in the user's message>.", f"$greet {arguments}")
    else:
        assert_once(text, "COMMAND-BODY", f"COMMAND-BODY for {arguments}.")

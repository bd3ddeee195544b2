"""How each harness reads the Markdown items that were written for it."""

from dataclasses import dataclass, replace
from pathlib import Path

from skillkit._read.placeholders import Placeholders


@dataclass(frozen=True)
class Format:
    native_kinds: tuple[str, ...] = ()
    """The kinds whose frontmatter goes back to the harness as it was written."""
    placeholders: Placeholders | None = None
    """None is the corpus's own spelling."""
    keeps_command_text: bool = True
    """False if the harness is sent the command in another format than it was written in."""
    runs_every_backtick: bool = False
    """It runs !`command` even in the middle of a word."""
    has_rule_modes: bool = False
    """A rule is always on only with `alwaysApply: true`."""
    skill_scopes: tuple[str, ...] = ()
    """The keys whose globs hide a skill until a file matches."""
    nested_kinds: tuple[str, ...] = ()
    """The kinds that it also finds in subfolders."""
    separator: str = "/"
    """What stands between the folders in the name of such a command."""
    names_skills_by_folder: bool = False
    """A skill's `name` is only a label."""
    names_agents_by_key: bool = False
    """An agent's `name` counts, and its path does not."""
    team_files: tuple[str, ...] = ()
    """Without one of these it falls back on AGENTS.md, but not for someone with personal instructions."""


OWN_FORMAT = Format()
_BRACES = Placeholders(first=None, has_braces=True)
_EVERY_KIND = ("rule", "agent", "command")
FORMATS = {
    "claude": Format(
        _EVERY_KIND,
        Placeholders(first=0, has_names=True),
        skill_scopes=("paths",),
        nested_kinds=_EVERY_KIND,
        separator=":",
        names_skills_by_folder=True,
        names_agents_by_key=True,
        team_files=("CLAUDE.md", ".claude/CLAUDE.md"),
    ),
    # Its agents are TOML, and it has no commands.
    "codex": Format(placeholders=Placeholders(first=1), names_agents_by_key=True),
    "copilot": Format(_EVERY_KIND, Placeholders(first=0), nested_kinds=("rule",)),
    "cursor": Format(
        _EVERY_KIND,
        Placeholders(first=None),
        has_rule_modes=True,
        skill_scopes=("paths", "globs"),
        nested_kinds=("rule",),
    ),
    "gemini": Format(
        ("agent", "command"), _BRACES, nested_kinds=("command",), separator=":", names_agents_by_key=True
    ),
    "opencode": Format(
        ("agent", "command"),
        Placeholders(first=1),
        runs_every_backtick=True,
        nested_kinds=("agent", "command"),
    ),
    "pi": Format(("agent", "command"), Placeholders(first=1, has_shell_forms=True)),
    "qwen": Format(
        _EVERY_KIND, _BRACES, nested_kinds=("rule", "command"), separator=":", names_agents_by_key=True
    ),
}
_PROMPT_FILE = Format(("command",), Placeholders(first=None), keeps_command_text=False)

SKILL_KEYS = {"claude": ("hooks", "disallowed-tools", "context", "agent", "model", "effort")}
"""The keys of a skill that only one harness acts on."""


def dialect_by_suffix(path: Path, *, is_in_a_corpus: bool) -> str:
    """For a file whose folder does not tell. A corpus may use Copilot's suffixes for its own format."""
    name = path.name.lower()
    if name.endswith(".mdc"):
        return "cursor"
    return "copilot" if name.endswith((".agent.md", ".instructions.md")) and not is_in_a_corpus else ""


def format_of(dialect: str, path: Path, *, is_in_a_plugin: bool = False) -> Format:
    if dialect == "copilot" and path.name.lower().endswith(".prompt.md"):
        return _PROMPT_FILE
    if path.name == ".cursorrules":  # older than the modes, and always on
        return OWN_FORMAT
    found = FORMATS.get(dialect, OWN_FORMAT)
    if is_in_a_plugin and found.placeholders and found.placeholders.first is not None:
        return replace(found, placeholders=replace(found.placeholders, first=0, may_count_from_one=True))
    return found

"""Names that harnesses and vendors use, by which lint tells a slip of the pen from a name that is rare."""

MODEL_WORDS = (
    "claude",
    "sonnet",
    "opus",
    "haiku",
    "gpt",
    "codex",
    "gemini",
    "inherit",
    "anthropic",
    "openai",
)
OTHER_MODEL_WORDS = ("code", "coder", "codes", "opt", "gptq", "gptj", "sonar")
"""Real words of models' names that are one letter from those above."""

_OF_CLAUDE_CODE = """
    AskUserQuestion BashOutput EnterPlanMode ExitPlanMode KillBash KillShell LSP SlashCommand TaskCreate
    TaskGet TaskList TaskOutput TaskStop TaskUpdate ToolSearch
"""
_OF_VS_CODE = """
    changes extensions findTestFiles githubRepo new openSimpleBrowser problems runNotebooks runTasks runTests
    searchResults terminalLastCommand terminalSelection testFailure think vscode vscodeAPI
"""
UNTRANSLATED_TOOLS = frozenset(f"{_OF_CLAUDE_CODE} {_OF_VS_CODE}".split())
"""Tools that one harness has, and that have no neutral name."""

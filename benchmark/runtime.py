"""The hook calls that are timed, as Codex makes them in a project with 500 rules and 500 skills."""

import json
import sys
from itertools import count
from pathlib import Path

import skillkit
from benchmark.corpora import write
from benchmark.timing import Job, run
from skillkit.formats import markdown

BASELINE = '`python3 -I -S -c "import json, re"`'
_PYTHON = [sys.executable, "-I", "-S"]
_CHECKS = """
guards = [{ id = "vendor", paths = ["vendor/**"], message = "No." }, { id = "push", command = 'git push.*-f', message = "No." }]
patterns = [{ id = "print", paths = ["**/*.py"], pattern = 'print\\(', message = "Log." }]
"""  # noqa: E501


def jobs(folder: Path) -> dict[str, Job]:
    """Installs the project in `folder`, and returns each call by its name in the table."""
    files = {"src/area-7/app.py": "x = 1\n", "README.md": "Text.\n", ".skillkit/corpus.toml": _CHECKS}
    for n in range(500):
        scope = f"src/area-{n}/**/*"
        files[f".skillkit/rules/rule-{n}.md"] = markdown({"paths": [f"{scope}.py"]}, "A rule.\n" * 50)
        fields = {"description": "A skill.", "metadata": {"hint-paths": f"{scope}.py {scope}.sql"}}
        files[f".skillkit/skills/skill-{n}/SKILL.md"] = markdown(fields, "A skill.\n")
    project = write(folder, files)
    skillkit.plan(project, harnesses=["codex"]).apply()
    sessions = count()

    def call(event: str, tool: str, command: str, *, is_new: bool = False) -> Job:
        fields = {
            "hook_event_name": event,
            "cwd": str(project),
            "tool_name": tool,
            "tool_response": "Success",
        }

        def payload() -> str:
            session = f"new-{next(sessions)}" if is_new else "old"
            return json.dumps({**fields, "session_id": session, "tool_input": {"command": command}})

        return Job([*_PYTHON, ".skillkit/managed/hook.py", "codex"], lambda: project, payload)

    patch = "*** Begin Patch\n*** Update File: src/area-7/app.py\n*** End Patch"
    found = {
        BASELINE: Job([*_PYTHON, "-c", "import json, re"], lambda: project),
        "guards before a shell command": call("PreToolUse", "Bash", "git status && cat README.md"),
        "after a read that matches nothing": call("PostToolUse", "Bash", "cat README.md"),
        "after an edit, with all delivered": call("PostToolUse", "apply_patch", patch),
        "after an edit, delivering a rule and a hint": call("PostToolUse", "apply_patch", patch, is_new=True),
    }
    for job in found.values():
        run(job)  # the first call compiles the runtime
    return found

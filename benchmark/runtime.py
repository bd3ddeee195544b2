"""The hook calls that are timed, as Codex makes them in a project with 500 rules and 500 skills."""

import hashlib
import json
import sys
from functools import partial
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
    found |= _hiding_jobs(folder.with_name(f"{folder.name}-secrets"))
    for job in found.values():
        run(job)  # the first call compiles the runtime
    return found


def _hiding_jobs(folder: Path) -> dict[str, Job]:
    """The same 100 KB of output, in a project of 200 folders with 100 secrets and in one without."""
    values = {f"KEY_{n}": hashlib.sha256(bytes([n])).hexdigest()[:40] for n in range(100)}
    shown = "".join(f"{name}={value}\n" for name, value in list(values.items())[:5])
    output = (shown + Path(json.decoder.__file__).read_text() * 20)[:100_000]
    files = {f"src/area-{n}/app.py": "" for n in range(200)} | {".skillkit/corpus.toml": _CHECKS}
    files[".env"] = "".join(f"{name}={value}\n" for name, value in values.items())
    jobs: dict[str, Job] = {}
    for name, settings in (("no [secrets]", ""), ("100 secrets to hide", '[secrets]\nfiles = [".env"]\n')):
        project = write(folder / str(len(jobs)), {**files, "skillkit.toml": f"sources = []\n{settings}"})
        skillkit.plan(project, harnesses=["codex"]).apply()
        call = {
            "hook_event_name": "PostToolUse",
            "session_id": "one",
            "cwd": str(project),
            "tool_name": "Bash",
        }
        payload = json.dumps({**call, "tool_input": {"command": "./run"}, "tool_response": output})
        command = [*_PYTHON, ".skillkit/managed/hook.py", "codex"]
        jobs[f"after 100 KB of output, with {name}"] = Job(
            command, partial(Path, project), partial(str, payload)
        )
    return jobs

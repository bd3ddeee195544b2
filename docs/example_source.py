"""Makes the repository that getting-started.md calls acme/agent-kit, in a folder on this machine.

Usage: eval "$(python docs/example_source.py FOLDER)"

It prints the variables that point git at that folder for as long as the shell runs.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

SKILLS = {
    "pdf": "Fill in forms, and read or merge PDF documents.",
    "xlsx": "Read and write spreadsheet documents, with their formulas.",
    "style-guide": "Our conventions for naming, errors and tests.",
    **{
        f"{cloud}-{topic}": f"Set up {topic} on {cloud.upper()}."
        for cloud in ("aws", "azure", "gcp")
        for topic in ("alerts", "backups", "builds", "databases", "networks", "queues", "secrets", "storage")
    },
}
REVIEWER = """---
name: reviewer
description: Reviews changes to code and documents.
tools: Read, Grep
skills: [style-guide]
---

Report what is wrong, the worst first.
"""
PDF_FORMS = "Flatten a form after you fill it in.\n"


def build(folder: Path) -> dict[str, str]:
    """Returns the variables for git."""
    folder.mkdir(parents=True)
    _git(folder, "init", "--initial-branch=main", "--object-format=sha1")
    files = {"LICENSE": "MIT License\n", "agents/reviewer.md": REVIEWER}
    for name, description in SKILLS.items():
        files[f"skills/{name}/SKILL.md"] = (
            f"---\nname: {name}\ndescription: {description}\n---\n\nWork on a copy.\n"
        )
    _release(folder, "v1.0.0", "Add the first skills", files)
    pdf = "skills/pdf/SKILL.md"
    _release(folder, "v1.1.0", "Flatten forms", {pdf: files[pdf] + PDF_FORMS})
    return {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{folder.resolve().as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": "https://github.com/acme/agent-kit.git",
    }


def _release(folder: Path, tag: str, subject: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    _git(folder, "add", "--all")
    _git(folder, "commit", "--message", subject)
    _git(folder, "tag", tag)


def _git(folder: Path, *arguments: str) -> None:
    """A fixed author and date, and none of the user's settings, keep the commits' ids the same."""
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        env[f"GIT_{role}_NAME"] = "example"
        env[f"GIT_{role}_EMAIL"] = "example@example.invalid"
        env[f"GIT_{role}_DATE"] = "2026-01-01T00:00:00Z"
    subprocess.run(["git", *arguments], cwd=folder, env=env, check=True, capture_output=True)


if __name__ == "__main__":
    for variable, value in build(Path(sys.argv[1])).items():
        print(f"export {variable}={shlex.quote(value)}")

"""Files of variables that `[secrets]` does not cover."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skillkit._base.paths import CONFIG
from skillkit._base.text import first_few
from skillkit._features.doctor.subject import Subject
from skillkit._formats.writing import toml_value
from skillkit._model.checkup import Finding
from skillkit._model.secrets import Secrets
from skillkit._read.glob_regex import to_regex
from skillkit._render.secret_globs import TEMPLATE

_DEPTH = 3
"""Enough for a monorepo's `apps/web/.env`."""
_SKIPPED = ("node_modules", "venv", "vendor", "target")


def findings(subject: Subject) -> Iterator[Finding]:
    if subject.project.target != "project":
        return
    tables = subject.selection.settings(Secrets).values()
    # A file that a negated glob names was left readable on purpose.
    regexes = [to_regex(glob.removeprefix("!")) for table in tables for glob in table.files]
    paths = [path for path in _env_files(subject.project.root) if not any(re.match(r, path) for r in regexes)]
    if not paths:
        return
    if tables:
        remedy = "Add each to `files` under [secrets], with `!` in front if it holds no secret."
    else:
        globs = toml_value([".env", ".env.*", "!.env.example"])
        remedy = f"Add a table [secrets] with `files = {globs}` to {CONFIG}, and run `skillkit install`."
    yield Finding(f"nothing keeps the values in {first_few(paths)} from the model", remedy)


def _env_files(root: Path) -> Iterator[str]:
    for base, folders, names in os.walk(root):
        folder = Path(base).relative_to(root)
        is_deep = len(folder.parts) >= _DEPTH
        folders[:] = sorted(name for name in folders if not (is_deep or name[0] == "." or name in _SKIPPED))
        for name in sorted(names):
            file = root / folder / name
            is_env = (name == ".env" or name.startswith(".env.")) and not TEMPLATE.fullmatch(name)
            if is_env and file.is_file() and file.stat().st_size:
                yield (folder / name).as_posix()

"""A session's temporary folders: a workspace outside the corpus, and a home with only a login."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from skillkit._base.errors import UsageError
from skillkit._drive.environment import bare_environment, cache_folder, scratch_home, write_texts
from skillkit._model.artifacts import File
from skillkit._model.evaluation import Login
from skillkit_runtime import processes

NETWORK_VARIABLES = ("*_PROXY", "*_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "USER")


def require_temp_outside(root: Path) -> None:
    temporary = Path(tempfile.gettempdir()).resolve()
    repository = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    if temporary.is_relative_to(repository):
        raise UsageError(
            f"the temporary folder {temporary} lies in {repository}, where the model could find the answers",
            remedy="Set TMPDIR to a folder outside it.",
        )


@contextmanager
def workspace(tag: str, files: Iterable[File]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_prefix(tag), ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        if git := shutil.which("git"):  # Harnesses look for skills as far up as the repository's root.
            processes.run(
                [git, "init", "--quiet", "--template="], cwd=folder, env=bare_environment(folder, folder)
            )
        for file in files:
            path = folder / file.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            if file.executable:
                path.chmod(0o755)
        yield folder


@contextmanager
def home(tag: str, login: Login) -> Iterator[Path]:
    with scratch_home(_prefix(tag)) as scratch:
        folder = scratch.resolve()
        write_texts(folder, login.files)
        for path, original in login.links.items():
            if original.exists():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                # On Windows, only a hard link needs no privilege.
                (os.link if sys.platform == "win32" else os.symlink)(original, folder / path)
        yield folder


def environment(home: Path, workspace: Path, login: Login) -> dict[str, str]:
    passed = {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in login.variables)
    }
    # A harness that is stopped cannot tidy up, so its temporary files go with its home.
    (temporary := home / "tmp").mkdir()
    temporary_variables = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    return {**passed, **login.env, **bare_environment(home, workspace), **temporary_variables}


def remove_leftovers(tag: str) -> None:
    """Remove what a killed process left of this run."""
    for parent in (Path(tempfile.gettempdir()), cache_folder()):
        for folder in parent.glob(f"{_prefix(tag)}*"):
            shutil.rmtree(folder, ignore_errors=True)


def _prefix(tag: str) -> str:
    return f"work-{tag}-"

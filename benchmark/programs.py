"""The two skillkits that are compared, each installed as a user would, in an environment of its own."""

import shutil
import subprocess
import sys
from pathlib import Path

FIRST_RELEASE = "bad11b1"
HARNESSES = "claude,codex,copilot,cursor,opencode,pi"
"""Those that it had."""
_ROOT = Path(__file__).parents[1]


def this_checkout(folder: Path) -> str:
    return _install(_ROOT, folder)


def first_release(folder: Path) -> str:
    """It is taken from this repository's history."""
    archive, source = folder / "source.tar", folder / "source"
    folder.mkdir(parents=True)
    subprocess.run(["git", "archive", f"--output={archive}", FIRST_RELEASE], cwd=_ROOT, check=True)
    shutil.unpack_archive(archive, source)
    return _install(source, folder)


def python_of(program: str) -> str:
    return str(Path(program).with_name("python"))


def _install(source: Path, folder: Path) -> str:
    """Returns the path of the program."""
    environment = folder / "environment"
    subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, environment], check=True)
    options = ["--quiet", "--no-sources", "--no-cache", "--compile-bytecode", f"--python={environment}"]
    subprocess.run(["uv", "pip", "install", *options, f"{source}[{HARNESSES}]"], cwd=folder, check=True)
    return str(environment / "bin" / "skillkit")

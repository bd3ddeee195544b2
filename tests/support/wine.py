"""A Windows Python under Wine. Wine is not Windows, and has neither git nor PowerShell here."""

import os
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import pytest

from support import PLUGINS, ROOT, Result, write
from support.real import cached, unavailable

_SETTINGS = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d"}
# Wine says that it has made a link, and makes nothing. This is what a user without Developer Mode gets.
_NO_LINKS = """\
import os

def symlink(*arguments, **options):
    raise OSError(22, "A required privilege is not held by the client", None, 1314)

os.symlink = symlink
"""


def on_drive(path):
    """Wine shows the whole file system as Z:."""
    return "Z:" + str(path).replace("/", "\\")


@dataclass
class Windows:
    env: dict
    executable: str

    def python(self, *arguments, cwd, stdin=b"", code=0, **variables):
        words = [on_drive(word) if isinstance(word, Path) else word for word in arguments]
        done = subprocess.run(
            ["wine", self.executable, *words],
            cwd=cwd,
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            timeout=240,
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace"))
        assert "error: unexpected" not in result.err, result.err
        assert code is None or result.code == code, result.text
        return result

    def skillkit(self, project, *arguments, code=0, **variables):
        return self.python("-m", "skillkit", *arguments, cwd=project.root, code=code, **variables)


def _requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [*project["dependencies"], "colorama"]  # which only Windows needs


def _install_dependencies(folder):
    for_windows = ["--python-platform", "windows", "--python-version", "3.11", "--only-binary", ":all:"]
    subprocess.run(
        ["uv", "pip", "install", "--quiet", "--target", folder, *for_windows, *_requirements()], check=True
    )


def _our_distributions(folder):
    """Their metadata, which names the plugins. The code itself is used where it lies."""
    for name in ("skillkit", *(f"skillkit-{plugin}" for plugin in PLUGINS)):
        distribution = metadata.distribution(name)
        files = {file: distribution.read_text(file) or "" for file in ("METADATA", "entry_points.txt")}
        write(folder / f"{name.replace('-', '_')}-{distribution.version}.dist-info", files)
    return write(folder, {"sitecustomize.py": _NO_LINKS})


def _add_missing_library(prefix):
    """Wheels that were written in Rust take random bytes from a library that Wine 8 lacks. It has them elsewhere."""
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        write(prefix, {"exports.def": "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"})
        subprocess.run(
            ["ld", "-m", "i386pep", "--shared", "-e0", "-o", library, prefix / "exports.def"], check=True
        )


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    executable = os.environ.get("SKILLKIT_WINDOWS_PYTHON")
    if not (sys.platform == "linux" and executable and shutil.which("wine")):
        unavailable("this needs Wine, and a python.exe in SKILLKIT_WINDOWS_PYTHON")
    folder = tmp_path_factory.mktemp("wine")
    dependencies = cached(f"windows {_requirements()}".encode(), _install_dependencies)
    code = [_our_distributions(folder / "site"), ROOT / "core", *ROOT.glob("plugins/*"), dependencies]
    env = {
        **_SETTINGS,
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(folder / "prefix"),
        "WINEPATH": on_drive(Path(executable).parent),
        "PYTHONPATH": ";".join(map(on_drive, code)),
        "PYTHONPYCACHEPREFIX": on_drive(folder / "bytecode"),
    }
    (folder / "prefix").mkdir()
    # What Wine leaves running would hold a pipe open.
    quietly = {"env": env, "check": True, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], **quietly)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], **quietly)
        _add_missing_library(folder / "prefix")
        yield Windows(env, executable)
    finally:
        subprocess.run(["wineserver", "--kill"], **quietly)
        shutil.rmtree(folder / "prefix", ignore_errors=True)

"""The empty home and the bare environment in which a harness runs."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

# What programs need to start at all; none of it can hold a credential.
_INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("skillkit", ensure_exists=True)


def bare_environment(home: Path, cwd: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "HOME": str(home),
        "USERPROFILE": str(home),
        "PWD": str(cwd),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
    }


@contextmanager
def scratch_home(prefix: str = "home-") -> Iterator[Path]:
    """An empty home in the user's cache: some harnesses distrust one in the system's temporary folder."""
    with TemporaryDirectory(prefix=prefix, dir=cache_folder(), ignore_cleanup_errors=True) as home:
        yield Path(home)


def write_texts(folder: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())

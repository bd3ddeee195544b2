"""The lock that lets one skillkit at a time change a project. It leaves no file in the project."""

import os
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from skillkit_runtime import locks


def exclusive(folder: Path) -> AbstractContextManager[None]:
    if sys.platform == "win32":  # It cannot lock a folder.
        import hashlib
        import tempfile

        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:32]
        return locks.holding(Path(tempfile.gettempdir(), f"skillkit-{name}.lock"))
    return locks.holding(folder, os.O_RDONLY)

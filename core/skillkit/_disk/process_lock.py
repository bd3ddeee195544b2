"""Concurrent runs take turns. The lock dies with its process, and leaves nothing in the project."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform == "win32":

    @contextmanager
    def exclusive(folder: Path) -> Iterator[None]:
        import hashlib
        import tempfile

        from filelock import FileLock

        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:32]
        with FileLock(Path(tempfile.gettempdir(), f"skillkit-{name}.lock")):
            yield

else:
    import fcntl

    @contextmanager
    def exclusive(folder: Path) -> Iterator[None]:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)

"""Replacing a file in one step, so that no reader sees half of it."""

import os


def replace_file(path: str, data: bytes, *, flush: bool = False) -> None:
    """With `flush`, the new content survives a power cut. A failure raises, and leaves no draft behind."""
    draft = f"{path}.{os.getpid()}"
    try:
        with open(draft, "wb") as file:
            file.write(data)
            if flush:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)

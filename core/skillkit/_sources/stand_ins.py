"""What lies in the cache in the place of a file that was not fetched.

A stand-in names the file's blob, so it can be fetched later and the cache's seal holds before and after.
It also names the commit. No real file can be taken for one, as no file holds the id of its own commit.
"""

_OPENING = "skillkit has not fetched this file of {commit}: "
LONGEST = len(_OPENING) + 2 * 64


def stand_in(commit: str, blob: str) -> bytes:
    return f"{_OPENING.format(commit=commit)}{blob}\n".encode()


def blob_named_by(content: bytes, commit: str) -> str:
    """Empty for a real file. The first `LONGEST` bytes are enough."""
    opening = _OPENING.format(commit=commit).encode()
    blob = content[len(opening) : len(opening) + len(commit)] if content.startswith(opening) else b""
    return blob.decode(errors="replace")

"""The script that a harness runs: `hook.py HARNESS`, with its payload on stdin. It always exits with 0."""

import json  # noqa: F401 - loaded from Python's own bytecode, before the cache is moved
import os
import sys


def prepare() -> tuple[str, str]:
    """Make the engine importable, and return its folder and the folder for its state."""
    managed = os.path.dirname(os.path.abspath(__file__))
    if os.path.basename(managed) == "managed":
        state = os.path.join(os.path.dirname(managed), "state")
    else:  # a native package, which writes neither to itself nor to the project
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        state = os.path.join(cache, "skillkit/state")
    try:
        ignore = os.path.join(state, ".gitignore")
        if not os.path.exists(ignore):
            os.makedirs(state, exist_ok=True)
            with open(ignore, "w") as file:
                file.write("*\n")
        sys.pycache_prefix = os.path.join(state, "bytecode")
    except OSError:
        sys.dont_write_bytecode = True  # guards hold in a read-only checkout too
    sys.path.insert(0, managed)
    return managed, state


def run() -> None:
    managed, state = prepare()
    from skillkit_runtime.main import main

    main(managed, state, sys.argv[1:])


if __name__ == "__main__":
    try:
        run()
    except Exception as error:
        print(f"skillkit: the call goes on unchecked: {error!r}", file=sys.stderr)
    sys.stdout.flush()
    os._exit(0)  # an orderly shutdown takes longer than the work did

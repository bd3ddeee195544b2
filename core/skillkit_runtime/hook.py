"""The script that a harness runs: `hook.py HARNESS`, with its payload on stdin. It always exits with 0.

It must start on a Python that is too old for the engine, so that it can say so.
"""

import gc

if __name__ == "__main__":
    gc.disable()  # The process is too short-lived to gain from it.

import json  # noqa: F401 - loaded from Python's own bytecode, before the cache is moved
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

OLDEST_PYTHON = (3, 9)
SELF_TEST_VARIABLE = "SKILLKIT_SELF_TEST"
"""Makes a call load the engine and echo its payload, and do nothing else."""


def folders() -> "tuple[str, str]":
    """The engine's folder, and the folder for its state."""
    managed = os.path.dirname(os.path.abspath(__file__))
    if os.path.basename(managed) == "managed":
        return managed, os.path.join(os.path.dirname(managed), "state")
    # A native package writes neither to itself nor to the project.
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return managed, os.path.join(cache, "skillkit/state")


def launch(work: "Callable[[str, str], int]", source: str) -> int:
    """Call `work` with those folders and the engine importable. A failure is logged, and gives 0."""
    managed, state = folders()
    if SELF_TEST_VARIABLE in os.environ:
        return _self_test(managed)
    try:
        _prepare_state(state)
        _make_importable(managed)
        return work(managed, state)
    except Exception as error:  # Some harnesses would take a crash for a denial.
        _log(managed, state, source, error)
        return 0


def _log(managed: str, state: str, source: str, error: Exception) -> None:
    """The log's module is run by its path, since the package may be what failed to load."""
    import runpy

    try:
        failures = runpy.run_path(os.path.join(managed, "skillkit_runtime", "failures.py"))
        failures["record_error"](state, source, error)
    except Exception:
        print(f"skillkit: {source}: {error!r}", file=sys.stderr)


def _make_importable(managed: str) -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise RuntimeError(
            f"skillkit needs Python 3.9 or later, but {sys.executable} is {sys.version.split()[0]}"
        )
    sys.path.append(managed)  # last, so that no file there can stand in for the standard library


def _prepare_state(state: str) -> None:
    ignore = os.path.join(state, ".gitignore")
    try:
        if not (os.path.exists(ignore) and os.path.getsize(ignore)):
            os.makedirs(state, exist_ok=True)
            with open(ignore, "w") as file:
                file.write("*\n")
    except OSError:
        sys.dont_write_bytecode = True  # guards hold in a read-only checkout too
        return
    sys.pycache_prefix = os.path.join(state, "bytecode")
    _mend_cut_bytecode()


def _mend_cut_bytecode() -> None:
    """On a full disk Python may keep a cut .pyc file, and would then fail on it for good."""
    loader_class: Any = type(globals()["__loader__"])  # SourceFileLoader, without the cost of importlib
    from_bytecode = loader_class.get_code

    def get_code(loader: "Any", name: str) -> "Any":
        try:
            return from_bytecode(loader, name)
        except (EOFError, ValueError, TypeError, ImportError):
            machinery = sys.modules[loader_class.__module__]  # an import could meet another cut file
            loader.set_data(machinery.cache_from_source(loader.path), b"")  # Python replaces an empty one.
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

    loader_class.get_code = get_code


def _self_test(managed: str) -> int:
    sys.dont_write_bytecode = True
    sys.pycache_prefix = os.devnull  # only the sources count
    try:
        _make_importable(managed)
        from skillkit_runtime.main import self_test

        self_test(managed, sys.argv[1:])
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
    return 0


def _handle_event(managed: str, state: str) -> int:
    from skillkit_runtime.main import main

    main(managed, state, sys.argv[1:])
    return 0


if __name__ == "__main__":
    try:
        launch(_handle_event, " ".join(sys.argv[1:2]))
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)  # an orderly shutdown takes longer than the work did

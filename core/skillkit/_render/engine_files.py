"""The runtime's modules, as the files that are copied into a project or a package."""

from functools import cache
from importlib import resources

from skillkit._model.artifacts import File


@cache
def engine_files(folder: str, package: str, entry: str = "", left_out: tuple[str, ...] = ()) -> list[File]:
    """A package's modules. The one that is run, `entry`, lies outside it."""
    inner = f"{folder}/{package.replace('.', '/')}"
    sources = (file for file in resources.files(package).iterdir() if file.is_file())
    return [
        File(f"{folder if file.name == entry else inner}/{file.name}", file.read_bytes())
        for file in sorted(sources, key=lambda file: file.name)
        if file.name.endswith((".py", ".mjs")) and file.name not in left_out
    ]


def ranking_files(folder: str) -> list[File]:
    """All that ranking needs, which is none of the engine but its `__init__.py`."""
    top = [file for file in engine_files(folder, "skillkit_runtime") if file.path.endswith("/__init__.py")]
    return [*top, *engine_files(folder, "skillkit_runtime.ranking")]

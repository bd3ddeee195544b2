"""What two skills from a large git source cost, in bytes fetched, memory and time."""

import random
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmark.programs import FIRST_RELEASE
from benchmark.timing import Job, run

HEADER = ("Two skills from a git source", "skillkit", FIRST_RELEASE)
_SKILLS = 300
_PICKED = ("skill-1", "skill-2")
_FILE_BYTES = 10_000
_UNRELATED_FILES = 100
_SIZES = (1, 10)


def rows(folder: Path, current: str, released: str) -> list[list[str]]:
    """The rows under `HEADER`. The released program has no `--only`, so it takes a profile of the two."""
    found: list[list[str]] = []
    for size in _SIZES:
        source = folder / str(size) / "source"
        megabytes = _build_source(source, size) / 1e6
        ours = _costs(current, source, ["--only", ",".join(_PICKED)], source.with_name("ours"))
        theirs = _costs(released, source, ["--profiles", "two"], source.with_name("released"))
        found += ([f"{work}, of {megabytes:.0f} MB", ours[work], theirs[work]] for work in ours)
    return found


def _build_source(root: Path, size: int) -> int:
    """Returns the bytes of its files. `size` multiplies all but the picked skills and each SKILL.md."""
    noise = random.Random(size)  # Random bytes, so that git cannot compress them.
    files = {"corpus.toml": f"[profiles.two]\nskills = {list(_PICKED)}\n".encode()}
    for name in (f"skill-{number}" for number in range(_SKILLS)):
        text = f"---\nname: {name}\ndescription: About {name}.\n---\n\n{noise.randbytes(1000).hex()}\n"
        files[f"skills/{name}/SKILL.md"] = text.encode()
        length = _FILE_BYTES if name in _PICKED else _FILE_BYTES * size
        files |= {f"skills/{name}/assets/{n}.bin": b"\0" + noise.randbytes(length) for n in range(3)}
    files |= {f"site/{n}.bin": noise.randbytes(5 * _FILE_BYTES * size) for n in range(_UNRELATED_FILES)}
    _git(root.parent.parent, "init", "--quiet", "--template=", str(root))
    _git(root, "config", "uploadpack.allowFilter", "true")  # as on GitHub
    _git(root, "config", "core.compression", "0")
    _commit(root, {"removed.bin": noise.randbytes(100 * _FILE_BYTES)})
    (root / "removed.bin").unlink()
    _commit(root, files)
    _git(root, "repack", "-a", "-d", "--quiet", "--window=0")
    return sum(map(len, files.values()))


def _costs(program: str, source: Path, choice: Sequence[str], folder: Path) -> dict[str, str]:
    project, cache, packs = folder / "project", folder / "cache", folder / "packs"
    _git(source, "init", "--quiet", "--template=", str(project))

    def cost(*arguments: str) -> str:
        packs.write_bytes(b"")
        # Git appends each pack that it receives to that file.
        command = ["env", f"XDG_CACHE_HOME={cache}", f"GIT_TRACE_PACKFILE={packs}", program, *arguments]
        timing = run(Job(command, lambda: project))
        fetched = packs.stat().st_size / 1e6
        return f"{fetched:.1f} MB fetched, {timing.peak_bytes / 1e6:.0f} MB, {timing.seconds:.2f} s"

    costs = {"first install": cost("install", source.as_uri(), *choice, "--harnesses", "claude,codex")}
    shutil.rmtree(cache)
    costs["`status --check` with an empty cache"] = cost("status", "--check")
    _commit(source, {f"skills/{_PICKED[0]}/assets/new.txt": folder.name.encode()})
    costs["`update`"] = cost("update")
    return costs


def _commit(root: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    _git(root, "add", "--all")
    _git(root, "-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "--quiet", "-m", "Change")


def _git(folder: Path, *arguments: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", *arguments], cwd=folder, check=True)

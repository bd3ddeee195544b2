"""Fetching with the user's own git, into a cache of one folder per commit."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._sources.export import export
from skillkit._sources.spec import GitSource
from skillkit_runtime import processes

COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# Set when we run inside a git hook, where they describe the user's repository and not ours.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)


def checkout(source: GitSource, pinned: str | None, progress: Callable[[str], None]) -> tuple[str, Path]:
    """The commit, and a folder with its files. A pinned commit that is cached needs no network."""
    if pinned is not None and not COMMIT.fullmatch(pinned):
        raise SkillkitError(Problem(f"the lock pins '{pinned}', which is no commit; run `skillkit update`"))
    cache = _cache_path(source.identity)
    commit = pinned or _resolve(source, progress)
    if commit and disk.is_dir(cache / commit):
        return commit, cache / commit
    progress(f"Fetching {source.text}")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as scratch:
        repository, files = Path(scratch, "git"), Path(scratch, "files")
        commit = _fetch(source, repository, commit)
        export(["git", f"--git-dir={repository}"], _environment(), commit, source, files)
        try:
            files.rename(cache / commit)
        except OSError:
            if not (cache / commit).is_dir():  # else another run was quicker
                raise
    return commit, cache / commit


def likely_readings(source: GitSource, *, ask_again: bool = False) -> list[GitSource]:
    """Where the ref ends in a web page's URL. The answer is cached, so that a pin needs no network.

    There are several only if the repository cannot tell, as when the branch is gone.
    """
    readings = source.readings()
    if len(readings) == 1 or COMMIT.fullmatch(source.ref) or source.ref == "HEAD":
        return readings[:1]
    memo = _cache_path("/".join([source.public_url, *source.place])).with_suffix(".ref")
    known = disk.read(memo).decode() if disk.exists(memo) and not ask_again else None
    if cached := [reading for reading in readings if reading.ref == known]:
        return cached
    listing = _run("ls-remote", "--heads", "--tags", "--", source.url).stdout
    refs = set(re.findall(r"\trefs/(?:heads|tags)/(\S+)", listing))
    for reading in readings:
        if reading.ref in refs:
            with suppress(OSError):  # The cache may be read-only.
                memo.parent.mkdir(parents=True, exist_ok=True)
                memo.write_bytes(reading.ref.encode())
            return [reading]
    return readings


def _cache_path(identity: str) -> Path:
    key = hashlib.sha256(identity.encode()).hexdigest()[:24]
    return platformdirs.user_cache_path("skillkit") / "git" / key


def _resolve(source: GitSource, progress: Callable[[str], None]) -> str | None:
    """The commit that the ref names now; None for an abbreviated one, which only a fetch can complete."""
    progress(f"Checking {source.text}")
    ref = source.ref or "HEAD"
    listing = _git(source, "ls-remote", "--", source.url, ref, f"{ref}^{{}}")
    commits = {name: commit for commit, _, name in (line.partition("\t") for line in listing.splitlines())}
    for name in (f"{ref}^{{}}", ref, f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", f"refs/heads/{ref}"):
        if name in commits:
            return commits[name]
    if not re.fullmatch(r"[0-9a-f]{7,64}", ref):
        raise UsageError(Problem(f"has no branch or tag '{ref}'", source.text))
    return ref if COMMIT.fullmatch(ref) else None


def _fetch(source: GitSource, repository: Path, commit: str | None) -> str:
    hashes = ["--object-format=sha256"] if commit and len(commit) == 64 else []
    _git(source, "init", "--quiet", "--bare", "--template=", *hashes, str(repository))
    fetch = (f"--git-dir={repository}", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
    if not commit or _run(*fetch, "--depth=1", "--", source.url, commit).exit_code:
        # Not every server gives out a single commit.
        _git(source, *fetch, "--", source.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    wanted = commit or source.ref
    found = _run(f"--git-dir={repository}", "rev-parse", "--verify", "--quiet", f"{wanted}^{{commit}}")
    if found.exit_code:
        raise UsageError(Problem(f"has no commit {wanted}; `skillkit update` moves the pin", source.text))
    return found.stdout.strip()


def _git(source: GitSource, *args: str) -> str:
    result = _run(*args)
    if result.exit_code:
        cause = source.scrub(" ".join(result.stderr.split()))
        raise UsageError(
            Problem(f"cannot be fetched, so its state is unknown; git says: {cause}", source.text)
        )
    return result.stdout


def _run(*args: str) -> processes.Finished:
    try:
        # In our own process group, since git may ask for a password on the terminal.
        return processes.run(["git", *args], env=_environment(), own_group=False)
    except FileNotFoundError:
        raise UsageError("a git source needs `git` on the PATH") from None


def _environment() -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return environment if sys.stdin and sys.stdin.isatty() else environment | {"GIT_TERMINAL_PROMPT": "0"}

"""Fetching with the user's own git, into a cache of one folder per commit."""

import hashlib
import re
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._sources.cache_check import is_whole, seal
from skillkit._sources.export import export
from skillkit._sources.git_program import Progress, environment, output, run, run_with_progress
from skillkit._sources.refs import COMMIT, Refs
from skillkit._sources.spec import GitSource, Revision

_MOST_COMMITS = 50


def checkout(source: GitSource, pinned: str | None, progress: Progress) -> tuple[Revision, Path]:
    """The commit, and a folder with its files. A pinned commit that is cached needs no network."""
    if pinned is not None and not COMMIT.fullmatch(pinned):
        raise SkillkitError(Problem(f"the lock pins '{pinned}', which is no commit; run `skillkit update`"))
    cache = _cache_path(source.identity)
    if not pinned:
        progress(f"Checking {source.text}")
    revision = Revision(pinned) if pinned else Refs(source).resolve()
    if COMMIT.fullmatch(revision.commit) and is_whole(cache / revision.commit):
        return revision, cache / revision.commit
    progress(f"Fetching {source.text}")
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as scratch:
        repository, files = Path(scratch, "git"), Path(scratch, "files")
        try:
            commit = _fetch(source, repository, revision.commit, progress)
        except UsageError as error:
            if not disk.is_dir(cache / revision.commit):
                raise
            damage = Problem(f"its copy in {cache / revision.commit} is not known to be whole", source.text)
            raise UsageError(damage, *error.problems) from None
        export(["git", f"--git-dir={repository}"], environment(), commit, source, files)
        seal(files, cache / commit)
        if (cache / commit).exists() and not is_whole(cache / commit):
            with suppress(FileNotFoundError):  # Another run may be mending it too.
                (cache / commit).rename(Path(scratch, "damaged"))
        try:
            files.rename(cache / commit)
        except OSError:
            if not (cache / commit).is_dir():  # else another run was quicker
                raise
    return Revision(commit, revision.tag), cache / commit


def history(source: GitSource, old: str, new: str) -> tuple[str, list[str]]:
    """The old commit, and those that lead from there to the new one, each as its id and subject."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        repository = Path(scratch, "git")
        log = (f"--git-dir={repository}", "log", "--no-show-signature", "--format=%h %s", "--abbrev=7")
        try:
            _fetch(source, repository, old, lambda _: None, depth=1, with_files=False)
            before, excluded = run(*log, "-1", old).stdout.strip(), [f"^{old}"]
        except UsageError:
            before, excluded = f"{old[:7]} (no longer in the repository)", []
        _fetch(source, repository, new, lambda _: None, depth=_MOST_COMMITS, with_files=False)
        commits = run(*log, f"-{_MOST_COMMITS}", new, *excluded).stdout or run(*log, "-1", new).stdout
    return before, commits.splitlines()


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
    listing = run("ls-remote", "--heads", "--tags", "--", source.url).stdout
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


def _fetch(
    source: GitSource,
    repository: Path,
    commit: str,
    progress: Progress,
    *,
    depth: int = 1,
    with_files: bool = True,
) -> str:
    """Returns the whole id of `commit`, which may be abbreviated."""
    hashes = f"--object-format={_hash_algorithm(source, commit)}"
    output(source, run("init", "--quiet", "--bare", "--template=", hashes, str(repository)))
    fetch = [f"--git-dir={repository}", "fetch", "--progress", "--no-tags", "--no-recurse-submodules"]
    if not with_files:
        fetch.append("--filter=tree:0")

    def fetches_alone() -> bool:
        return not run_with_progress(progress, *fetch, f"--depth={depth}", "--", source.url, commit).exit_code

    if not (COMMIT.fullmatch(commit) and fetches_alone()):  # Not every server gives out a single commit.
        everything = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        output(source, run_with_progress(progress, *fetch, "--", source.url, *everything))
    found = run(f"--git-dir={repository}", "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}")
    if found.exit_code:
        raise UsageError(Problem(f"has no commit {commit}; `skillkit update` moves the pin", source.text))
    return found.stdout.strip()


def _hash_algorithm(source: GitSource, commit: str) -> str:
    """The repository's own, which the length of a whole id shows. The user's default may be another."""
    if not COMMIT.fullmatch(commit):
        commit = output(source, run("ls-remote", "--", source.url)).partition("\t")[0]
    return "sha256" if len(commit) == 64 else "sha1"

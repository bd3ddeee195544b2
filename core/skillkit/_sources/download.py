"""Fetching objects into a scratch repository."""

from collections.abc import Collection
from pathlib import Path

from skillkit._base.errors import Problem, UsageError
from skillkit._sources.cache_check import hash_algorithm
from skillkit._sources.git_program import Progress, output, run, run_with_progress
from skillkit._sources.refs import COMMIT
from skillkit._sources.spec import GitSource
from skillkit_runtime.processes import Finished

NO_BLOBS, NO_TREES = "blob:none", "tree:0"
_REMOTE = "skillkit-source"


def fetch_commit(
    source: GitSource, repository: Path, commit: str, progress: Progress, *, depth: int = 1, filter: str = ""
) -> str:
    """Returns the whole id of `commit`, which may be abbreviated. A server is free to ignore `filter`."""
    fetch = _prepare(source, repository, commit, filter)
    done = None
    if COMMIT.fullmatch(commit):
        done = run_with_progress(progress, *fetch, f"--depth={depth}", _REMOTE, commit)
    if not done or (done.exit_code and not _refuses(filter, done)):  # Not every server gives out one commit.
        everything = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        done = run_with_progress(progress, *fetch, _REMOTE, *everything)
    if _refuses(filter, done):
        return fetch_commit(source, repository, commit, progress, depth=depth)
    output(source, done)
    found = run(f"--git-dir={repository}", "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}")
    if found.exit_code:
        raise UsageError(Problem(f"has no commit {commit}; `skillkit update` moves the pin", source.text))
    return found.stdout.strip()


def fetch_blobs(
    source: GitSource, repository: Path, commit: str, blobs: Collection[str], progress: Progress
) -> None:
    """In one request, into a new repository. If the server gives out no single blobs, the whole commit."""
    fetch = _prepare(source, repository, commit, NO_BLOBS)
    request = "".join(f"{blob}\n" for blob in sorted(blobs)).encode()
    if run_with_progress(progress, *fetch, "--stdin", _REMOTE, stdin=request).exit_code:
        fetch_commit(source, repository, commit, progress)


def _refuses(filter: str, done: Finished) -> bool:
    """A server may know filters, and yet forbid this one."""
    return bool(filter and done.exit_code and f"filter '{filter.partition(':')[0]}" in done.stderr)


def _prepare(source: GitSource, repository: Path, commit: str, filter: str) -> list[str]:
    """Makes the repository, and returns the start of a command that fetches into it."""
    if not COMMIT.fullmatch(commit):  # Any whole id shows the hash algorithm. The user's default may differ.
        commit = output(source, run("ls-remote", "--", source.url)).partition("\t")[0]
    hashes = f"--object-format={hash_algorithm(commit)}"
    output(source, run("init", "--quiet", "--bare", "--template=", hashes, str(repository)))
    # Given a URL and a filter, git would save the URL with its credentials, and fetch from it unasked.
    settings = {f"remote.{_REMOTE}.url": source.url, "maintenance.auto": "false", "gc.auto": "0"}
    options = ["--progress", "--no-tags", "--no-recurse-submodules"]
    if filter:
        settings |= {f"remote.{_REMOTE}.promisor": "true", f"remote.{_REMOTE}.partialCloneFilter": filter}
        options.append(f"--filter={filter}")
    flags = (word for key, value in settings.items() for word in ("-c", f"{key}={value}"))
    return [f"--git-dir={repository}", *flags, "fetch", *options]

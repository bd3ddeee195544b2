"""Fetching objects into a scratch repository."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from skillkit._base.errors import Problem, UsageError
from skillkit._sources.cache_check import hash_algorithm
from skillkit._sources.git_program import Progress, output, run, run_with_progress
from skillkit._sources.refs import COMMIT
from skillkit._sources.spec import GitSource
from skillkit_runtime.processes import Finished

NO_BLOBS, NO_TREES = "blob:none", "tree:0"
_REMOTE = "skillkit-source"
_ALL_REFS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_ALL_HISTORY = 2**31 - 1


class _Request(NamedTuple):
    wanted: tuple[str, ...]
    depth: int = 0
    filter: str = ""
    """Only with a depth, which git's "dumb" HTTP refuses. Given a filter, that starts itself without end."""
    stdin: bytes = b""


def fetch_commit(
    source: GitSource, repository: Path, commit: str, progress: Progress, *, depth: int = 1, filter: str = ""
) -> str:
    """Returns the whole id of `commit`, which may be abbreviated.

    A server may ignore or refuse `filter`, and not every one gives out a single commit.
    """
    _create(source, repository, commit)
    if COMMIT.fullmatch(commit):
        requests = [_Request((commit,), depth, filter), _Request((commit,), depth), _Request(_ALL_REFS)]
    else:
        requests = [_Request(_ALL_REFS, _ALL_HISTORY, filter), _Request(_ALL_REFS)]
    for request in dict.fromkeys(requests):
        done = _fetch(source, repository, request, progress)
        if not done.exit_code:
            break
    output(source, done)
    found = run(f"--git-dir={repository}", "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}")
    if found.exit_code:
        raise UsageError(Problem(f"has no commit {commit}; `skillkit update` moves the pin", source.text))
    return found.stdout.strip()


def fetch_blobs(
    source: GitSource, repository: Path, commit: str, blobs: Collection[str], progress: Progress
) -> None:
    """In one request, into a new repository. If the server gives out no single blobs, the whole commit."""
    _create(source, repository, commit)
    request = _Request(("--stdin",), 1, NO_BLOBS, "".join(f"{blob}\n" for blob in sorted(blobs)).encode())
    if _fetch(source, repository, request, progress).exit_code:
        fetch_commit(source, repository, commit, progress)


def _create(source: GitSource, repository: Path, commit: str) -> None:
    if not COMMIT.fullmatch(commit):  # Any whole id shows the hash algorithm. The user's default may differ.
        commit = output(source, run("ls-remote", "--", source.url)).partition("\t")[0]
    hashes = f"--object-format={hash_algorithm(commit)}"
    output(source, run("init", "--quiet", "--bare", "--template=", hashes, str(repository)))


def _fetch(source: GitSource, repository: Path, request: _Request, progress: Progress) -> Finished:
    # Given a URL and a filter, git would save the URL with its credentials, and fetch from it unasked.
    settings = [f"remote.{_REMOTE}.url={source.url}", "maintenance.auto=false", "gc.auto=0"]
    options = ["--progress", "--no-tags", "--no-recurse-submodules"]
    if request.depth:
        options.append(f"--depth={request.depth}")
        if request.filter:
            options.append(f"--filter={request.filter}")
            settings.append(f"remote.{_REMOTE}.promisor=true")
            settings.append(f"remote.{_REMOTE}.partialCloneFilter={request.filter}")
    git = (f"--git-dir={repository}", *(word for setting in settings for word in ("-c", setting)))
    return run_with_progress(progress, *git, "fetch", *options, _REMOTE, *request.wanted, stdin=request.stdin)

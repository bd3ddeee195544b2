"""Fetching with the user's own git, into a cache of one folder per commit."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import platformdirs

from skillkit._base.disk import disk
from skillkit._base.errors import Problem, SkillkitError, UsageError
from skillkit._read import limits
from skillkit._sources import stand_ins
from skillkit._sources.cache_check import PARTIAL, is_whole, seal, walk
from skillkit._sources.download import NO_BLOBS, NO_TREES, fetch_blobs, fetch_commit
from skillkit._sources.export import blob_sizes, export, replace_stand_ins, tree_entries
from skillkit._sources.git_program import Progress, run
from skillkit._sources.refs import COMMIT, Refs
from skillkit._sources.spec import GitSource, Revision

_MOST_COMMITS = 50


@dataclass
class Checkout:
    """A commit in the cache. Every folder and link is there, but a file may be only a stand-in."""

    source: GitSource
    revision: Revision
    folder: Path
    progress: Progress
    is_announced: bool = False
    """Whether the user has been told that the source is being fetched."""

    @property
    def is_partial(self) -> bool:
        return self.folder.name.endswith(PARTIAL)

    @cached_property
    def files(self) -> list[Path]:
        return [Path(entry) for _, entry in walk(os.fspath(self.folder))]

    def fetch_files(self, needed: Iterable[Path], likely: Iterable[Path] = ()) -> None:
        """In one request. `likely` come along, but are no reason to use the network."""
        if not (blobs := self._stand_ins_among(needed)):
            return
        blobs |= self._stand_ins_among(likely)
        if not self.is_announced:
            self.progress(f"Fetching {self.source.text}")
            self.is_announced = True
        with tempfile.TemporaryDirectory(dir=self.folder.parent, ignore_cleanup_errors=True) as scratch:
            repository, commit = Path(scratch, "git"), self.revision.commit
            fetch_blobs(self.source, repository, commit, set(blobs.values()), self.progress)
            replace_stand_ins(repository, commit, blobs, self.source)

    def _stand_ins_among(self, paths: Iterable[Path]) -> dict[Path, str]:
        """The blob of each, by its real path."""
        blobs = {}
        for path in {Path(os.path.realpath(path)) for path in paths}:
            # A file that is past the limit has been fetched, and keeps its stand-in.
            if (
                path.is_relative_to(self.folder)
                and path.is_file()
                and path.stat().st_size <= limits.FILE_BYTES
            ):
                with path.open("rb") as file:
                    if blob := stand_ins.blob_named_by(file.read(stand_ins.LONGEST), self.revision.commit):
                        blobs[path] = blob
        return blobs


def checkout(source: GitSource, pinned: str | None, progress: Progress, *, in_part: bool) -> Checkout:
    """A pinned commit that is cached needs no network. With `in_part`, a new one comes without its files."""
    if pinned is not None and not COMMIT.fullmatch(pinned):
        raise SkillkitError(Problem(f"the lock pins '{pinned}', which is no commit; run `skillkit update`"))
    cache = Path(disk.real_path(_cache_path(source.identity)))
    if not pinned:
        progress(f"Checking {source.text}")
    revision = Revision(pinned) if pinned else Refs(source).resolve()
    cached = [
        path for path in (cache / revision.commit, cache / (revision.commit + PARTIAL)) if disk.is_dir(path)
    ]
    if folder := next(filter(is_whole, cached), None):
        return Checkout(source, revision, folder, progress)
    progress(f"Fetching {source.text}")
    try:
        folder = _fetch_into(cache, source, revision.commit, progress, NO_BLOBS if in_part else "")
    except UsageError as error:
        damage = [Problem(f"its copy in {path} is not known to be whole", source.text) for path in cached]
        raise UsageError(*damage, *error.problems) from None
    revision = Revision(folder.name.removesuffix(PARTIAL), revision.tag)
    return Checkout(source, revision, folder, progress, is_announced=True)


def _fetch_into(cache: Path, source: GitSource, commit: str, progress: Progress, filter: str) -> Path:
    """Returns the commit's folder, which appears in one step."""
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, ignore_cleanup_errors=True) as scratch:
        repository, files = Path(scratch, "git"), Path(scratch, "files")
        commit = fetch_commit(source, repository, commit, progress, filter=filter)
        entries = tree_entries(repository, commit)
        links = {entry.blob for entry in entries if entry.is_link}
        if links and not links <= blob_sizes(repository).keys():  # A link's blob says where it leads.
            repository = Path(scratch, "links")
            fetch_blobs(source, repository, commit, links, progress)
        has_every_file = export(repository, commit, entries, source, files)
        folder = cache / (commit if has_every_file else commit + PARTIAL)
        seal(files, folder)
        if folder.exists() and not is_whole(folder):
            with suppress(FileNotFoundError):  # Another run may be mending it too.
                folder.rename(Path(scratch, "damaged"))
        try:
            files.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another run was quicker
                raise
    return folder


def history(source: GitSource, old: str, new: str) -> tuple[str, list[str]]:
    """The old commit, and those that lead from there to the new one, each as its id and subject."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        repository = Path(scratch, "git")
        log = (f"--git-dir={repository}", "log", "--no-show-signature", "--format=%h %s", "--abbrev=7")
        try:
            fetch_commit(source, repository, old, lambda _: None, filter=NO_TREES)
            before, excluded = run(*log, "-1", old).stdout.strip(), [f"^{old}"]
        except UsageError:
            before, excluded = f"{old[:7]} (no longer in the repository)", []
        fetch_commit(source, repository, new, lambda _: None, depth=_MOST_COMMITS, filter=NO_TREES)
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

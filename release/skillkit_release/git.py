"""Git commands on the local clone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from skillkit import Problem, UsageError
from skillkit_release.programs import ProgramError, run

UNFINISHED = "refs/skillkit/unfinished"


@dataclass(frozen=True)
class Commit:
    parents: list[str]
    time: int
    subject: str


class Git:
    def __init__(self, folder: Path) -> None:
        self.root = folder
        try:
            self.root = Path(self._git("rev-parse", "--show-toplevel").strip())
            self.head = self._git("rev-parse", "--verify", "HEAD").strip()
        except ProgramError as error:
            raise UsageError(Problem(f"needs a git repository with a commit; {error}", str(folder))) from None

    @cached_property
    def history(self) -> dict[str, list[str]]:
        """The parents of HEAD and of each of its ancestors."""
        if self._git("rev-parse", "--is-shallow-repository").strip() == "true":
            raise UsageError(
                "this clone is shallow, so the last release cannot be found",
                remedy="Run `git fetch --unshallow --tags`, or check out with `fetch-depth: 0`.",
            )
        lines = map(str.split, self._git("rev-list", "--parents", self.head).splitlines())
        return {commit: parents for commit, *parents in lines}

    def tags(self) -> dict[str, str]:
        """Each tag's commit."""
        fields = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
        lines = map(str.split, self._git("for-each-ref", fields, "refs/tags").splitlines())
        return {name: objects[-1] for name, *objects in lines}

    def tags_containing_head(self) -> list[str]:
        fields = "--format=%(refname:strip=2)"
        return self._git("for-each-ref", fields, "--contains=HEAD", "refs/tags").split()

    def commits(self, after: str | None, until: str) -> dict[str, Commit]:
        """`until` and its ancestors, without `after` and its own."""
        revisions = f"{after}..{until}" if after else until
        log = self._git("log", "-z", "--no-show-signature", "--format=%H %P%n%ct%n%s", revisions, "--")
        commits = {}
        for record in filter(None, log.split("\0")):
            hashes, time, subject = record.split("\n", 2)
            commit, *parents = hashes.split()
            commits[commit] = Commit(parents, int(time), subject)
        return commits

    def origin(self) -> str:
        """The URL of the remote `origin`, or an empty string."""
        return self._git("config", "--default=", "--get", "remote.origin.url").strip()

    def has_uncommitted_changes(self) -> bool:
        return bool(self._git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))

    def commit_time(self, commit: str) -> int:
        return int(self._git("log", "-1", "--no-show-signature", "--format=%ct", commit, "--"))

    def export(self, commit: str, parent: Path) -> Path:
        """Write a commit's files to `parent`/NAME. NAME is the clone's, as a corpus may be named after it."""
        copy = parent / self.root.name
        copy.mkdir(parents=True)
        with TemporaryDirectory() as scratch:
            index = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
            self._git("-c", "core.sparseCheckout=false", "read-tree", commit, env=index)
            same_everywhere = ("-c", "core.autocrlf=false", "-c", "core.eol=lf")
            self._git(*same_everywhere, "checkout-index", "--all", f"--prefix={copy.as_posix()}/", env=index)
        return copy

    def begin_release(self, tag: str) -> None:
        """Tag HEAD. With no GitHub release to show that it is finished, a second ref shows that it is not."""
        self._git("update-ref", f"{UNFINISHED}/{tag}", self.head)
        self._git("update-ref", f"refs/tags/{tag}", self.head, "")

    def is_unfinished(self, tag: str) -> bool:
        return bool(self._git("for-each-ref", f"{UNFINISHED}/{tag}"))

    def finish_release(self, tag: str) -> None:
        self._git("update-ref", "-d", f"{UNFINISHED}/{tag}")

    def _git(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        return run(["git", *arguments], doing="git", cwd=self.root, env=env)

"""Git commands on the local clone."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from skillkit import Problem, UsageError
from skillkit_release.programs import ProgramError, run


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

    def commits_since(self, commit: str | None) -> set[str]:
        revisions = f"{commit}..{self.head}" if commit else self.head
        return set(self._git("rev-list", revisions, "--").split())

    def has_uncommitted_changes(self) -> bool:
        return bool(self._git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))

    def commit_time(self) -> int:
        return int(self._git("log", "-1", "--no-show-signature", "--format=%ct", self.head, "--"))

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

    def tag(self, name: str) -> None:
        self._git("update-ref", f"refs/tags/{name}", self.head, "")

    def _git(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        return run(["git", *arguments], doing="git", cwd=self.root, env=env)

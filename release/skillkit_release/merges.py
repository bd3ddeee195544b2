"""Which pull requests a range of commits holds.

GitHub's link from a commit to its pull request can be late or missing, and costs a request for each commit.
So the list of merged pull requests comes first. The numbers in the commits' subjects check it, and the link
is asked for only where those two leave a doubt.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from skillkit import Problem
from skillkit_release.git import Git
from skillkit_release.github import GitHub
from skillkit_release.pulls import PullRequest

_NUMBER_IN_SUBJECT = re.compile(r"^Merge pull request #(\d{1,9})\b|\(#(\d{1,9})\)\s*$")
_CLOCK_MARGIN = 24 * 60 * 60  # a commit's time is that of whichever machine made it


@dataclass(frozen=True)
class Merges:
    pulls: list[PullRequest]
    """Oldest first."""
    disagreements: list[Problem]
    """Each may hide a pull request, and so its label."""


class MergeSearch:
    """Looks at the commits after `after` up to `until`. With `open_too`, open pull requests count."""

    def __init__(
        self, git: Git, github: GitHub, branch: str, after: str | None, until: str, *, open_too: bool
    ) -> None:
        self._git = git
        self._github = github
        self._branch = branch
        self._until = until
        self._open_too = open_too
        self._commits = git.commits(after, until)
        self._start = git.commit_time(after) if after else 0
        self._closed: dict[int, PullRequest] = {}
        self._found: dict[int, PullRequest] = {}
        self._disagreements: list[Problem] = []

    def run(self) -> Merges:
        if not self._commits:
            return Merges([], [])
        oldest = min(self._start, *(commit.time for commit in self._commits.values()))
        closed = self._github.closed_pulls(self._branch, _timestamp(max(oldest - _CLOCK_MARGIN, 0)))
        self._closed = {pull.number: pull for pull in closed}
        self._found = {p.number: p for p in closed if p.merged_at and p.merge_commit_sha in self._commits}
        strays = [pull for pull in closed if self._is_stray(pull)]
        self._walk(ask_about_all=bool(strays))
        for pull in strays:
            if pull.number not in self._found:
                cause = f"was merged into {self._branch}, but its commit is not in the branch's history"
                self._disagreements.append(Problem(cause, f"#{pull.number}"))
        pulls = sorted(self._found.values(), key=lambda p: (not p.merged_at, p.merged_at or "", p.number))
        return Merges(pulls, self._disagreements)

    def _is_stray(self, pull: PullRequest) -> bool:
        """Whether it was merged in this time and its commit is gone, as after a forced push."""
        commit = pull.merge_commit_sha
        if not pull.merged_at or commit in self._git.history:
            return False
        if not _timestamp(self._start) < pull.merged_at <= _timestamp(self._commits[self._until].time):
            return False
        return not (commit and self._github.is_on_branch(commit, self._branch, may_be_unknown=True))

    def _walk(self, *, ask_about_all: bool) -> None:
        listed = {pull.merge_commit_sha: pull for pull in self._found.values()}
        # The newest merge may not be listed yet. In its workflow, an open one's commit is a parent of HEAD.
        newest = {self._until, *(self._commits[self._until].parents if self._open_too else ())}
        unseen, waiting = set(self._commits), [self._until]
        while waiting:
            if (commit := waiting.pop()) not in unseen:
                continue
            unseen.remove(commit)
            named = self._unaccounted_pull(commit)
            if commit in listed:
                pulls = [listed[commit]]
            elif named or ask_about_all or commit in newest:
                pulls = list(filter(self._counts, self._github.pulls_of(commit)))
            else:
                pulls = []
            self._found |= {pull.number: pull for pull in pulls}
            if named and named.number not in self._found:
                self._check_named(commit, named, pulls)
            # A pull request's merge brings only its own commits. Any other merge may bring pull requests.
            parents = self._commits[commit].parents
            waiting += parents[:1] if any(pull.merged_at for pull in pulls) else parents

    def _unaccounted_pull(self, commit: str) -> PullRequest | None:
        """The pull request that the subject names, unless it is counted, released or another branch's."""
        match = _NUMBER_IN_SUBJECT.search(self._commits[commit].subject)
        if not match or (number := int(match[1] or match[2])) in self._found:
            return None
        pull = self._closed.get(number) or self._github.find_pull(number)
        if not pull or pull.base_branch != self._branch:
            return None
        if pull.merged_at and pull.merge_commit_sha in self._commits:
            self._found[number] = pull  # the list was behind
        return None if pull.merged_at and pull.merge_commit_sha in self._git.history else pull

    def _check_named(self, commit: str, named: PullRequest, pulls: list[PullRequest]) -> None:
        """Record that GitHub does not bear out the subject. `pulls` are those that it has for the commit."""
        if named.merged_at:
            state = "was merged as another commit"
        elif pulls:  # such as one that took over the commits of an abandoned one
            return
        else:
            state = "is not merged"
        cause = f"its subject names #{named.number}, which GitHub says {state}"
        self._disagreements.append(Problem(cause, f"commit {commit[:12]}"))

    def _counts(self, pull: PullRequest) -> bool:
        is_wanted = bool(pull.merged_at) or (self._open_too and pull.state == "open")
        return is_wanted and pull.base_branch == self._branch


def _timestamp(seconds: int) -> str:
    """As GitHub writes a time. Such texts sort as their times do."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

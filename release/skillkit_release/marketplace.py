"""A marketplace in git: a branch that holds the packed tree of the latest release."""

import re
import tarfile
from base64 import b64encode
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from skillkit import File, Problem, SkillkitError, plan_files
from skillkit.formats import json_text
from skillkit_release.github import page_of
from skillkit_release.programs import ProgramError, run, variable
from skillkit_release.reading import parse_json
from skillkit_release.repository import Repository
from skillkit_release.settings import settings_error
from skillkit_release.versions import Version

_RECORD, _LOCK = "skillkit-marketplace.json", "skillkit-marketplace.lock"
_NAME_ON_GITHUB = re.compile(r"\w[\w-]*/[\w.-]+")
_REMOTE_URL = re.compile(r"[\w+]+://|[\w.@-]{2,}:")
_GIT_OPTIONS = (
    *("-c", "core.autocrlf=false"),
    *("-c", "core.longpaths=true"),
    *("-c", "user.name=skillkit release"),
    *("-c", "user.email=skillkit@release.invalid"),
)
_REMEDY = (
    "Pushing needs `contents: write` and a branch without protection. "
    "A job's own token cannot write to another repository; set MARKETPLACE_TOKEN."
)


@dataclass(frozen=True)
class Remote:
    url: str
    branch: str

    def __str__(self) -> str:
        return f"{self.url}#{self.branch}"


@dataclass
class _Record:
    """What the branch holds."""

    format: Literal[1]
    version: str
    source: str
    """The repository that releases into it, as OWNER/NAME. Empty without a forge."""


def find_remote(repository: Repository) -> Remote | None:
    """Where the settings put the marketplace, if they ask for one."""
    corpus = repository.settings.corpus
    if not (corpus and corpus.marketplace):
        return None
    own = f"{repository.github.page}.git" if repository.github else repository.git.origin()
    url = corpus.marketplace.repository.strip() or own
    if not url:
        raise settings_error(
            "corpus.marketplace: needs `repository`, as this clone has no forge and no origin"
        )
    if re.match(r"(?i)https?://[^/]*@", url):
        raise settings_error("corpus.marketplace: the URL must hold no credentials; set MARKETPLACE_TOKEN")
    if _NAME_ON_GITHUB.fullmatch(url):
        url = f"{page_of(url.removesuffix('.git'))}.git"
    elif not _REMOTE_URL.match(url):
        url = str((repository.git.root / url).resolve())
    is_own = url.casefold().removesuffix(".git") == own.casefold().removesuffix(".git")
    branch = corpus.marketplace.branch or ("marketplace" if is_own else "main")
    if is_own and branch == repository.branch:
        raise settings_error(f"corpus.marketplace: {branch} is the branch that is released; name another")
    return Remote(url, branch)


class MarketplaceClone:
    """The marketplace's branch, fetched into an empty `folder`. The branch need not exist yet."""

    def __init__(self, remote: Remote, folder: Path, source: str) -> None:
        self._remote = remote
        self._folder = folder
        self._source = source
        self._ref = f"refs/heads/{remote.branch}"
        self._git("init", "--quiet")
        if self._ref in self._git("ls-remote", "--", remote.url, self._ref).split():
            self._git("fetch", "--quiet", "--depth=1", "--", remote.url, self._ref)
            self._git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        self.version = self._read_version()
        """The version that it holds."""

    def stage(self, archive: Path, version: Version) -> bool:
        """Put the archive's tree in place of the last one, and say whether that changed anything."""
        record = File(_RECORD, json_text(asdict(_Record(1, str(version), self._source))))
        plan = plan_files(self._folder, [*_files_in(archive), record], lock=_LOCK)
        if plan.conflicts:
            remedy = f"The marketplace was not changed. Remove these files from {self._remote}."
            raise SkillkitError(*plan.conflicts, remedy=remedy)
        is_changed = any(change.path != _LOCK for change in plan.changes)
        plan.apply()
        self.version = version
        return is_changed

    def push(self) -> None:
        """It is never forced, so it fails if someone else has pushed since the fetch."""
        self._git("add", "--all", "--force")  # or a .gitignore could drop a file of a skill
        self._git("commit", "--quiet", "--no-verify", "--message", f"Release {self.version}")
        self._git("push", "--quiet", "--", self._remote.url, f"HEAD:{self._ref}")

    def _read_version(self) -> Version | None:
        path, place = self._folder / _RECORD, f"{_RECORD} in {self._remote}"
        if not path.is_file():
            return None
        record = parse_json(path.read_bytes(), _Record, place)
        if record.source and self._source and record.source.casefold() != self._source.casefold():
            raise SkillkitError(
                Problem(f"is the marketplace of {record.source}", str(self._remote)),
                remedy=f"Name another branch or, if this repository was renamed, delete {_RECORD} there.",
            )
        try:
            return Version.parse(record.version)
        except ValueError as error:
            raise SkillkitError(Problem(str(error), place)) from None

    def _git(self, *arguments: str) -> str:
        options, env = list(_GIT_OPTIONS), {}
        if token := self._token():
            # The option names the variable, so the token is neither on disk nor in a command line.
            credentials = b64encode(f"x-access-token:{token}".encode()).decode()
            env["AUTHORIZATION"] = f"Authorization: Basic {credentials}"
            options.append(f"--config-env=http.{self._remote.url}.extraHeader=AUTHORIZATION")
        try:
            return run(["git", *options, *arguments], doing=f"git {arguments[0]}", cwd=self._folder, env=env)
        except ProgramError as error:
            raise SkillkitError(Problem(str(error), str(self._remote)), remedy=_REMEDY) from None

    def _token(self) -> str:
        """GitHub's token goes only to GitHub. Without a token, git uses the user's own credentials."""
        url = self._remote.url
        if url.startswith(page_of("")):
            return variable("MARKETPLACE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN")
        return variable("MARKETPLACE_TOKEN") if url.startswith(("http://", "https://")) else ""


def _files_in(archive: Path) -> list[File]:
    """The files of a release's archive, without the folder that holds them all."""
    with tarfile.open(archive) as tar:
        return [
            File(member.name.partition("/")[2], content.read(), executable=bool(member.mode & 0o100))
            for member in tar
            if member.isfile() and (content := tar.extractfile(member))
        ]

"""GitHub's REST API. A failed request always raises, and never counts as an empty answer."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import quote

from pydantic import AliasPath, Field

from skillkit import SkillkitError, UsageError
from skillkit.cli import progress
from skillkit_release import web
from skillkit_release.programs import redact, variable
from skillkit_release.pulls import PullRequest
from skillkit_release.reading import parse_json

if TYPE_CHECKING:
    import requests

T = TypeVar("T")
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_ATTEMPTS = 4
_LONGEST_WAIT = 600
_LONGEST_NOTES = 125_000
_TAG_MESSAGE = "Released with skillkit."
_TAG_REMEDY = (
    "Tagging needs `contents: write`, and no ruleset against it. If this commit's workflows are not those "
    "of the branch's newest commit, it also needs `workflows: write`, which a job's own token cannot have: "
    "release the newest commit, or use the token of an app or a user."
)


@dataclass
class _Tag:
    name: str
    sha: Annotated[str, Field(validation_alias=AliasPath("commit", "sha"))]


@dataclass
class _Object:
    sha: str
    type: str = ""
    message: str = ""


@dataclass
class _Reference:
    object: _Object


@dataclass
class _Repository:
    default_branch: str


@dataclass
class _Comparison:
    status: str


@dataclass
class _Asset:
    name: str
    url: str


@dataclass
class _Release:
    tag_name: str
    draft: bool
    url: str
    upload_url: str
    assets: list[_Asset]


class _Refused(SkillkitError):
    """GitHub answered 403 or 404, and not because of a rate limit."""


class GitHub:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
            raise UsageError("--repository must be OWNER/NAME")
        api = web.address(variable("GITHUB_API_URL") or "https://api.github.com", "GITHUB_API_URL")
        self.name = name
        self.page = page_of(name)
        self._base = f"{api}repos/{name}"
        self._token = variable("GITHUB_TOKEN", "GH_TOKEN")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise UsageError("the GitHub token holds a space, a line break or a character beyond ASCII")

    def default_branch(self) -> str:
        return self._get("", _Repository).default_branch

    def is_on_branch(self, commit: str, branch: str, *, may_be_unknown: bool = False) -> bool:
        url = f"{self._base}/compare/{quote(branch)}...{commit}?per_page=1"
        response = self._send("GET", url, may_be_missing=may_be_unknown)
        return response.ok and _decode(response, _Comparison).status in ("identical", "behind")

    def tags(self) -> dict[str, str]:
        return {tag.name: tag.sha for tag in self._pages("/tags", list[_Tag])}

    def pull(self, number: int) -> PullRequest:
        return self._get(f"/pulls/{number}", PullRequest)

    def find_pull(self, number: int) -> PullRequest | None:
        """`None` if the number is an issue's, or nothing's."""
        response = self._send("GET", f"{self._base}/pulls/{number}", may_be_missing=True)
        return _decode(response, PullRequest) if response.ok else None

    def closed_pulls(self, branch: str, updated_since: str) -> list[PullRequest]:
        query = f"&state=closed&base={quote(branch, safe='')}&sort=updated&direction=desc"
        newest_first = self._pages("/pulls", list[PullRequest], query)
        return list(takewhile(lambda pull: pull.updated_at >= updated_since, newest_first))

    def pulls_of(self, commit: str) -> list[PullRequest]:
        return list(self._pages(f"/commits/{commit}/pulls", list[PullRequest]))

    def has_release(self, tag: str) -> bool:
        """Whether the tag has a published release. A draft does not count."""
        return self._send("GET", f"{self._base}/releases/tags/{quote(tag)}", may_be_missing=True).ok

    def is_our_tag(self, tag: str) -> bool:
        """Whether `create_tag` made it."""
        target = self._target(tag)
        if not (target and target.type == "tag"):
            return False
        return self._get(f"/git/tags/{target.sha}", _Object).message.strip() == _TAG_MESSAGE

    def create_tag(self, tag: str, commit: str) -> None:
        """Create an annotated tag, whose message shows a later run that a release was begun."""

        def annotate() -> _Object:
            fields = {"tag": tag, "message": _TAG_MESSAGE, "object": commit, "type": "commit"}
            return _decode(self._send("POST", f"{self._base}/git/tags", json=fields), _Object)

        def refer_to(sha: str) -> None:
            target = self._target(tag)
            if not (target and target.sha == sha):
                self._send("POST", f"{self._base}/git/refs", json={"ref": f"refs/tags/{tag}", "sha": sha})

        try:
            annotation = web.retrying(annotate)
            web.retrying(lambda: refer_to(annotation.sha))
        except _Refused as error:
            raise SkillkitError(*error.problems, remedy=_TAG_REMEDY) from None

    def create_release(
        self, tag: str, notes: str, assets: Sequence[Path], *, is_prerelease: bool, is_latest: bool
    ) -> None:
        """Create a draft, or take the tag's existing one, upload the assets, and then publish it."""
        draft = web.retrying(lambda: self._filled_draft(tag, notes, assets))
        fields = {"draft": False, "prerelease": is_prerelease, "make_latest": str(is_latest).lower()}
        self._send("PATCH", draft.url, json={"tag_name": tag, **fields})

    def _target(self, tag: str) -> _Object | None:
        response = self._send("GET", f"{self._base}/git/ref/tags/{quote(tag)}", may_be_missing=True)
        return _decode(response, _Reference).object if response.ok else None

    def _filled_draft(self, tag: str, notes: str, assets: Sequence[Path]) -> _Release:
        drafts = (each for each in self._pages("/releases", list[_Release]) if each.draft)
        draft = next((each for each in drafts if each.tag_name == tag), None) or self._draft(tag, notes)
        for stale in draft.assets:
            if stale.name in (path.name for path in assets):
                self._send("DELETE", stale.url, may_be_missing=True)
        for path in assets:
            url = f"{draft.upload_url.partition('{')[0]}?name={quote(path.name)}"
            self._send("POST", url, data=path.read_bytes(), media_type="application/octet-stream")
        return draft

    def _draft(self, tag: str, notes: str) -> _Release:
        if len(notes) > _LONGEST_NOTES:
            ending = "\n\nThese notes are cut short. `skillkit release notes` at this tag prints them all.\n"
            notes = notes[: _LONGEST_NOTES - len(ending)] + ending
        fields = {"tag_name": tag, "name": tag, "body": notes, "draft": True}
        return _decode(self._send("POST", f"{self._base}/releases", json=fields), _Release)

    def _get(self, path: str, shape: type[T]) -> T:
        return _decode(self._send("GET", self._base + path), shape)

    def _pages(self, path: str, shape: type[list[T]], query: str = "") -> Iterator[T]:
        url: str | None = f"{self._base}{path}?per_page=100{query}"
        while url:
            response = self._send("GET", url)
            yield from _decode(response, shape)
            url = response.links.get("next", {}).get("url")

    def _send(
        self, method: str, url: str, *, may_be_missing: bool = False, media_type: str = "", **content: Any
    ) -> requests.Response:
        headers = dict(_HEADERS)
        if media_type:
            headers["Content-Type"] = media_type
        for attempt in range(1, _ATTEMPTS + 1):
            response = web.send(method, url, headers=headers, auth=self._authorize, **content)
            if response.ok or (may_be_missing and response.status_code == 404):
                return response
            wait = _retry_delay(response, attempt)
            if wait is None or wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                break
            progress(f"GitHub answered {response.status_code}; trying again in {wait} s")
            time.sleep(wait)
        if wait is not None:
            remedy = f"Repeat the command in {wait} s or later."
        elif self._token:
            remedy = (
                "A token needs `pull-requests: read` and `contents: read`; to publish, `contents: write`."
            )
        else:
            remedy = "GITHUB_TOKEN is not set."
        cause = f"GitHub answered {method} {url} with {response.status_code}: {_error_message(response)}"
        is_refused = wait is None and response.status_code in (403, 404)
        raise (_Refused if is_refused else SkillkitError)(redact(cause), remedy=remedy)

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """Add the token. If it were passed as a plain header, an entry in ~/.netrc would replace it."""
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def page_of(name: str) -> str:
    """The URL of the repository OWNER/NAME."""
    return f"{(variable('GITHUB_SERVER_URL') or 'https://github.com').rstrip('/')}/{name}"


def _retry_delay(response: requests.Response, attempt: int) -> int | None:
    """The seconds to wait before another try, as GitHub's documentation asks, or `None` if none can help."""
    headers = response.headers
    is_refusal = response.status_code in (403, 429)
    # A write that met a server error may have happened all the same.
    is_outage = response.status_code >= 500 and response.request.method == "GET"
    if not (is_refusal or is_outage):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if is_outage:
        return int(2**attempt)
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - int(time.time()), 0) + 1
    if response.status_code == 429 or "rate limit" in response.text:
        return int(30 * 2**attempt)
    return None


def _error_message(response: requests.Response) -> str:
    with suppress(ValueError, KeyError, TypeError):
        answer = response.json()
        return f"{answer['message']} {answer.get('errors', '')}".strip()
    return response.reason


def _decode(response: requests.Response, shape: type[T]) -> T:
    return parse_json(response.content, shape, f"the answer from {response.url} is not GitHub's")

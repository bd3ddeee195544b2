"""A Python package index: its simple API to see what it has, and twine to add to it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from html.parser import HTMLParser
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit

from skillkit import SkillkitError, UsageError
from skillkit_release import web
from skillkit_release.programs import ProgramError, secrets, twine, variable
from skillkit_release.settings import FILE

if TYPE_CHECKING:
    import requests

_MOST_REDIRECTS = 5
_LIMIT_REMEDY = (
    "The index limits how fast projects are created; PyPI allows 4 new ones in 24 hours. "
    "What is uploaded stays. Wait 24 hours, or ask the index to raise the limit."
)


class Index:
    def __init__(self, url: str, upload_url: str) -> None:
        if not url.strip():
            raise UsageError(
                "no index is set, and there is no default",
                remedy=f"Set `index` under [python] in {FILE}, or give --index or SKILLKIT_INDEX.",
            )
        self.url = web.address(url, "index")
        default_upload_url = re.sub(r"/\+?simple/$", "/", self.url)
        if not upload_url.strip() and default_upload_url == self.url:
            raise UsageError(
                "`index` is the URL that pip reads; unless it ends in /simple/, set `upload_url`"
            )
        self._upload_url = web.address(upload_url.strip() or default_upload_url, "upload_url")
        self._user = variable("TWINE_USERNAME") or "__token__"

    def compare(self, project: str, files: Sequence[Path]) -> list[tuple[Path, bool]]:
        """Those of `files` that the index has, each with whether it has the same bytes."""
        links = self._links(project)
        return [(path, self._is_same(path, links[path.name])) for path in files if path.name in links]

    def upload(self, files: Sequence[Path]) -> None:
        """Upload with twine. Without a password, twine tries trusted publishing."""
        env = {"TWINE_USERNAME": self._user, **secrets("TWINE_PASSWORD", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")}
        options = ("--non-interactive", "--disable-progress-bar", "--repository-url", self._upload_url)
        try:
            twine("upload", *options, *files, env=env)
        except ProgramError as error:
            if "HTTPError: 429" in str(error):
                raise SkillkitError(*error.problems, remedy=_LIMIT_REMEDY) from None
            raise

    def _links(self, project: str) -> dict[str, str]:
        """Each file's URL, by its name."""
        url = f"{self.url}{project}/"
        for _ in range(_MOST_REDIRECTS):
            response = self._get(url, allow_redirects=False)
            if not response.is_redirect:
                break
            url = urljoin(url, response.headers["location"])
            # An index sends pip to the public one for a project that it lacks. Ignore those files.
            if not self._is_same_host(url):
                return {}
        if response.status_code == 404:
            return {}
        page = _Anchors()
        page.feed(_content(response).decode(errors="replace"))
        links = (urljoin(url, target) for target in page.targets)
        return {unquote(urlsplit(link).path.rpartition("/")[2]): link for link in links}

    def _is_same(self, path: Path, link: str) -> bool:
        algorithm, _, digest = urlsplit(link).fragment.partition("=")
        if algorithm in ("md5", "sha1", "sha256", "sha384", "sha512"):
            return hashlib.new(algorithm, path.read_bytes()).hexdigest() == digest.lower()
        return _content(self._get(link, allow_redirects=True)) == path.read_bytes()

    def _get(self, url: str, *, allow_redirects: bool) -> requests.Response:
        headers = {"Accept": "text/html, */*;q=0.1", "Cache-Control": "max-age=0"}
        password = variable("TWINE_PASSWORD")
        auth = (self._user.encode(), password.encode()) if password and self._is_same_host(url) else None
        return web.send("GET", url, headers=headers, auth=auth, allow_redirects=allow_redirects)

    def _is_same_host(self, url: str) -> bool:
        return urlsplit(url).hostname == urlsplit(self.url).hostname


class _Anchors(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (target := dict(attrs).get("href")):
            self.targets.append(target)


def _content(response: requests.Response) -> bytes:
    if response.status_code != 200:
        is_refusal = response.status_code in (401, 403)
        raise SkillkitError(
            f"the index answered {response.url.partition('?')[0]} with {response.status_code}",
            remedy="Check TWINE_USERNAME and TWINE_PASSWORD." if is_refusal else "",
        )
    return response.content

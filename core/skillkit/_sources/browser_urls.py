"""The address of a forge's web page, as a repository and a place in it."""

import re
from typing import NamedTuple
from urllib.parse import unquote

_REPOSITORY = r"(?P<repository>/[^/]+/[^/]+)"
_PLACE = r"(?:refs/(?:heads|tags)/)?(?P<place>.+)"
# By the hosts that each is tried on. Anyone can host a forge, so most are known by their paths alone.
_PAGES = (
    (r"raw\.githubusercontent\.com", rf"{_REPOSITORY}/{_PLACE}"),
    (r"bitbucket\.org", rf"{_REPOSITORY}/(?:src|raw|branch|commits(?:/tag|/branch)?)/{_PLACE}"),
    (r"bitbucket\.org", rf"{_REPOSITORY}/src(?P<place>/?)"),
    # GitLab, where groups nest.
    (
        r"(?!github\.com$).*",
        rf"(?P<repository>/.+?)/-/(?:tree|blob|raw|blame|commits?|tags|releases)/{_PLACE}",
    ),
    # Gitea and Forgejo.
    (r"(?!github\.com$).*", rf"{_REPOSITORY}/(?:src|raw|blame|commits)/(?:branch|tag|commit)/{_PLACE}"),
    # GitHub, and the pages that the others have taken from it.
    (r".*", rf"{_REPOSITORY}/(?:tree|blob|raw|blame|commits?|releases/tag)/{_PLACE}"),
)
_WEB_HOSTS = {"raw.githubusercontent.com": "github.com", "www.github.com": "github.com"}
_VIEW_QUERY = re.compile(r"(?:^|&)(?:tab|ref_type|utm_\w+)=")
FORGES = re.compile(r"(?:www\.)?(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/")


class Page(NamedTuple):
    url: str
    """The repository's."""
    place: tuple[str, ...]
    """A ref and then a path. Only the repository can tell where one ends, as a ref may hold slashes."""


def parse_page(origin: str, rest: str) -> Page | None:
    """`origin` is the scheme and the host. None for a URL that is meant for git itself."""
    address, _, anchor = rest.partition("#")
    path, _, query = address.partition("?")
    if not origin.lower().startswith("http") or re.search(r"\.git(?:/*$|//|@)", path):
        return None
    host = re.split("//|@", origin)[-1]
    origin = origin.removesuffix(host) + _WEB_HOSTS.get(host.lower(), host)
    for hosts, pattern in _PAGES:
        if re.fullmatch(hosts, host.lower().removeprefix("www.")) and (page := re.fullmatch(pattern, path)):
            return Page(
                origin + page["repository"], tuple(map(unquote, filter(None, page["place"].split("/"))))
            )
    # On a repository's front page, `#name` is a ref unless something shows that a browser put it there.
    if _VIEW_QUERY.search(query) or (anchor == "readme" and FORGES.match(f"{host}/")):
        return Page(origin + path.rstrip("/"), ())
    return None

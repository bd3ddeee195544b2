"""A stand-in for the part of GitHub's documented REST API that a release uses, over a real git repository."""

import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

from support import commit, git, write

NAME = "acme/kit"
TOKEN = "ghs_dummyGitHubToken"
PAGE_SIZE = 2  # so that a client which ignores the Link header fails
NOT_FOUND = 404, {"message": "Not Found"}


class Forge:
    def __init__(self, root):
        self.root = root
        self.url = ""
        self.pulls = []
        self.pulls_by_commit = {}
        self.tags = {}
        """Only here, and not in the clone, as when the API has made them."""
        self.releases = []
        self.requests = []
        self.failures = []
        """Each is (pattern, status, headers), and answers the first request that matches, once."""

    def open(self, *labels, title="", body="It works.", user="someone", base="main"):
        number = len(self.pulls) + 1
        self.pulls.append(
            {
                "number": number,
                "title": title or f"Change {number}",
                "body": body,
                "state": "open",
                "merged_at": None,
                "user": {"login": user},
                "labels": [{"name": label} for label in labels],
                "base": {"ref": base},
            }
        )
        return self.pulls[-1]

    def merge(self, *labels, files=None, **fields):
        """Squash a new pull request into the branch that is checked out."""
        pull = self.open(*labels, **fields)
        pull.update(state="closed", merged_at=f"2026-01-01T00:{pull['number']:02}:00Z")
        head = commit(write(self.root, files or {}))
        self.pulls_by_commit[head] = [pull]
        return head

    def released(self, tag):
        self.tags[tag] = git(self.root, "rev-parse", "HEAD")
        self._create_release({"tag_name": tag, "draft": False})

    @property
    def writes(self):
        return [request for request in self.requests if not request.startswith("GET")]

    def answer(self, method, target, headers, body):
        """The status, the JSON and the headers."""
        request = f"{method} {unquote(urlsplit(target).path).removeprefix(f'/repos/{NAME}')}"
        query = {key: values[0] for key, values in parse_qs(urlsplit(target).query).items()}
        self.requests.append(request)
        if failure := next((f for f in self.failures if re.search(f[0], request)), None):
            self.failures.remove(failure)
            return failure[1], {"message": f"Refused {headers['Authorization']}"}, failure[2]
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if headers["X-GitHub-Api-Version"] != "2022-11-28":
            return 400, {"message": "Unsupported API version"}, {}
        is_json = headers["Content-Type"] == "application/json"
        status, value = self._route(request, query, json.loads(body) if is_json else body)
        if not isinstance(value, list):
            return status, value, {}
        page = int(query.get("page", 1))
        link = {"Link": f'<{self.url}{urlsplit(target).path}?page={page + 1}>; rel="next"'}
        rest = value[(page - 1) * PAGE_SIZE :]
        return status, rest[:PAGE_SIZE], link if rest[PAGE_SIZE:] else {}

    def _route(self, request, query, body):
        match re.split(" /?|/", request):
            case ["GET", ""]:
                return 200, {"default_branch": "main"}
            case ["GET", "tags"]:
                return 200, [{"name": name, "commit": {"sha": sha}} for name, sha in self.tags.items()]
            case ["GET", "compare", pair]:
                behind, ahead = map(int, git(self.root, "rev-list", "--left-right", "--count", pair).split())
                statuses = [["identical", "ahead"], ["behind", "diverged"]]
                return 200, {"status": statuses[bool(behind)][bool(ahead)]}
            case ["GET", "commits", sha, "pulls"]:
                return 200, self.pulls_by_commit.get(sha, [])
            case ["GET", "pulls", number] if int(number) <= len(self.pulls):
                return 200, self.pulls[int(number) - 1]
            case ["POST", "git", "refs"]:
                if (name := body["ref"].removeprefix("refs/tags/")) in self.tags:
                    return 422, {"message": "Reference already exists"}
                self.tags[name] = body["sha"]
                return 201, {"ref": body["ref"]}
            case [method, "releases", *rest]:
                return self._route_release([method, *rest], query, body)
        return NOT_FOUND

    def _route_release(self, route, query, body):
        match route:
            case ["GET"]:
                return 200, self.releases
            case ["GET", "tags", tag]:
                found = [each for each in self.releases if each["tag_name"] == tag and not each["draft"]]
                return (200, found[0]) if found else NOT_FOUND
            case ["POST"] if len(body["body"]) > 125_000:
                return 422, {"message": "Validation Failed"}
            case ["POST"]:
                return 201, self._create_release(body)
            case ["PATCH", number]:
                self.releases[int(number)].update(body)
                return 200, self.releases[int(number)]
            case ["POST", number, "assets"]:
                release, name = self.releases[int(number)], query["name"]
                if name in (asset["name"] for asset in release["assets"]):
                    return 422, {"message": "Validation Failed"}
                url = f"{self.url}/repos/{NAME}/releases/assets/{number}"
                release["assets"].append({"name": name, "url": url, "hex": body.hex()})
                return 201, release["assets"][-1]
            case ["DELETE", "assets", number]:
                self.releases[int(number)]["assets"].clear()
                return 204, None
        return NOT_FOUND

    def _create_release(self, fields):
        url = f"{self.url}/repos/{NAME}/releases/{len(self.releases)}"
        self.releases.append({"url": url, "upload_url": url + "/assets{?name,label}", "assets": [], **fields})
        return self.releases[-1]

    def handler(self):
        forge = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, value, headers = forge.answer(self.command, self.path, self.headers, body)
                self.send_response_only(status)
                for name, text in headers.items():
                    self.send_header(name, text)
                self.end_headers()
                self.wfile.write(b"" if value is None else json.dumps(value).encode())

            do_GET = do_POST = do_PATCH = do_DELETE = answer

        return Handler

"""A stand-in for the part of GitHub's documented REST API that a release uses, over a real git repository."""

import json
import os
import re
import subprocess
from base64 import b64encode
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

from support import git, write

NAME = "acme/kit"
TOKEN = "ghs_dummyGitHubToken"
PAGE_SIZE = 2  # so that a client which ignores the Link header fails
NOT_FOUND = 404, {"message": "Not Found"}


def timestamp(time):
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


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
        self.drops = []
        """Each is a pattern. The first request that matches is carried out, and its answer is lost."""
        self.unlisted = set()
        """The numbers of the pull requests that the list does not show yet."""
        self.push_tokens = {}
        self.annotations = {}
        self.tag_objects = {}
        self.before_request = lambda request: None

    def open(self, *labels, title="", body="It works.", user="someone", base="main"):
        number = len(self.pulls) + 1
        self.pulls.append(
            {
                "number": number,
                "title": title or f"Change {number}",
                "body": body,
                "state": "open",
                "merged_at": None,
                "merge_commit_sha": None,
                "updated_at": timestamp(datetime.now(UTC)),
                "user": {"login": user},
                "labels": [{"name": label} for label in labels],
                "base": {"ref": base},
            }
        )
        return self.pulls[-1]

    def merge(self, *labels, files=None, **fields):
        """Squash a new pull request into the branch that is checked out."""
        pull = self.open(*labels, **fields)
        return self.merged(pull, self.commit(f"Change (#{pull['number']})", files))

    def commit(self, subject, files=None):
        git(write(self.root, files or {}), "add", "--all")
        git(self.root, "commit", "--allow-empty", "--message", subject)
        return git(self.root, "rev-parse", "HEAD")

    def merged(self, pull, head):
        time = timestamp(datetime.fromisoformat(git(self.root, "log", "-1", "--format=%cI", head)))
        pull.update(state="closed", merged_at=time, updated_at=time, merge_commit_sha=head)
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
        self.before_request(request)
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
        if drop := next((pattern for pattern in self.drops if re.search(pattern, request)), None):
            self.drops.remove(drop)
            return None, None, {}
        if not isinstance(value, list):
            return status, value, {}
        page = int(query.get("page", 1))
        rest_query = urlencode(query | {"page": page + 1})
        link = {"Link": f'<{self.url}{urlsplit(target).path}?{rest_query}>; rel="next"'}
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
            case ["GET", "pulls"]:
                return 200, self._listed(query)
            case ["GET", "pulls", number] if int(number) <= len(self.pulls):
                return 200, self.pulls[int(number) - 1]
            case [method, "git", *rest]:
                return self._route_git([method, *rest], body)
            case ["POST", "uploads", number]:
                return self._upload(number, query["name"], body)
            case [method, "releases", *rest]:
                return self._route_release([method, *rest], body)
        return NOT_FOUND

    def _listed(self, query):
        assert (query["sort"], query["direction"]) == ("updated", "desc")
        pulls = [p for p in self.pulls if (p["state"], p["base"]["ref"]) == (query["state"], query["base"])]
        shown = [pull for pull in pulls if pull["number"] not in self.unlisted]
        return sorted(shown, key=lambda pull: (pull["updated_at"], pull["number"]), reverse=True)

    def _route_git(self, route, body):
        match route:
            case ["POST", "tags"]:
                sha = f"{len(self.annotations):040}"
                self.annotations[sha] = {
                    "sha": sha,
                    "message": body["message"],
                    "object": {"sha": body["object"]},
                }
                return 201, self.annotations[sha]
            case ["GET", "tags", sha]:
                return 200, self.annotations[sha]
            case ["POST", "refs"]:
                if (name := body["ref"].removeprefix("refs/tags/")) in self.tags:
                    return 422, {"message": "Reference already exists"}
                self.tags[name] = self.annotations[body["sha"]]["object"]["sha"]
                self.tag_objects[name] = {"type": "tag", "sha": body["sha"]}
                return 201, {"ref": body["ref"]}
            case ["GET", "ref", "tags", name] if name in self.tags:
                return 200, {"object": self.tag_objects.get(name, {"type": "commit", "sha": self.tags[name]})}
        return NOT_FOUND

    def _upload(self, number, name, body):
        assets = self.releases[int(number)]["assets"]
        if name in (asset["name"] for asset in assets):
            return 422, {"message": "Validation Failed"}
        assets.append(
            {"name": name, "url": f"{self.url}/repos/{NAME}/releases/assets/{number}", "hex": body.hex()}
        )
        return 201, assets[-1]

    def _route_release(self, route, body):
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
            case ["DELETE", "assets", number]:
                self.releases[int(number)]["assets"].clear()
                return 204, None
        return NOT_FOUND

    def _create_release(self, fields):
        url = f"{self.url}/repos/{NAME}/releases/{len(self.releases)}"
        # As on GitHub, files go to a URL that cannot be derived from the release's.
        upload_url = f"{self.url}/uploads/{len(self.releases)}{{?name,label}}"
        self.releases.append({"url": url, "upload_url": upload_url, "assets": [], **fields})
        return self.releases[-1]

    def remote(self, name=NAME, token=TOKEN):
        """The bare repository that git reaches at the forge's URL. Anyone may read it, and `token` push."""
        folder = self.root.parent / "forge" / f"{name}.git"
        folder.mkdir(parents=True)
        git(folder, "init", "--bare")
        self.push_tokens[name] = token
        return folder

    def serve_git(self, method, target, headers, body):
        """Git's own HTTP protocol. Returns the whole answer."""
        path, _, query = target.partition("?")
        self.before_request(f"{method} {target}")
        token = self.push_tokens.get(path.partition(".git/")[0].strip("/"))
        credentials = "Basic " + b64encode(f"x-access-token:{token}".encode()).decode()
        if "git-receive-pack" in target and headers["Authorization"] != credentials:
            return b"HTTP/1.0 403 Forbidden\r\n\r\n"
        env = {
            "GIT_PROJECT_ROOT": str(self.root.parent / "forge"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ci",
            "REQUEST_METHOD": method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        answer = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | env, capture_output=True
        ).stdout
        status = b"404 Not Found" if answer.startswith(b"Status: 404") else b"200 OK"
        return b"HTTP/1.0 " + status + b"\r\n" + answer

    def handler(self):
        forge = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if ".git/" in self.path:
                    self.wfile.write(forge.serve_git(self.command, self.path, self.headers, body))
                    return
                status, value, headers = forge.answer(self.command, self.path, self.headers, body)
                if status is None:
                    return
                self.send_response_only(status)
                for name, text in headers.items():
                    self.send_header(name, text)
                self.end_headers()
                self.wfile.write(b"" if value is None else json.dumps(value).encode())

            do_GET = do_POST = do_PATCH = do_DELETE = answer

        return Handler

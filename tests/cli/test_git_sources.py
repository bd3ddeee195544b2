"""Git sources: pins, the cache, credentials and trust."""

import base64
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import Project, commit, git, real_corpus, skill, write

pytestmark = pytest.mark.usefixtures("home")
BODY = ".agents/skills/s/SKILL.md"


@pytest.fixture
def repository(corpus):
    folder = corpus(skill("s", "One.\n"), "team.git")
    commit(folder)
    return folder


def move_on(repository, files):
    write(repository, files)
    return commit(repository)


@pytest.fixture
def server(repository):
    """Serves the repository over HTTP on loopback, to those who know the password."""

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == f"Basic {base64.b64encode(b'user:s3cret').decode()}":
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            return self.end_headers()

        def log_message(self, *arguments):
            pass

    git(repository, "update-server-info")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=repository)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{running.server_port}/.git"
        running.shutdown()


def test_install_keeps_the_pin_and_update_moves_it(project, repository):
    assert "Fetching" in project.install(repository.as_uri()).err
    latest = move_on(repository, {**skill("s", "Two.\n"), **skill("new")})
    project.run("install")
    assert project.body(BODY) == "One.\n"
    report = project.run("update").out
    assert "added: skill/new" in report
    assert "changed: skill/s" in report
    assert project.data("skillkit.lock")[f"source {repository.as_uri()}"] == {"commit": latest}


def test_the_cache_serves_offline_but_update_does_not_pretend(project, repository):
    project.install(repository.as_uri())
    shutil.rmtree(repository)
    (project / BODY).unlink()
    project.run("install")
    assert project.body(BODY) == "One.\n"
    assert "cannot be fetched" in project.refuses("update", code=2)


@pytest.mark.parametrize(
    "suffix", ["//sub#v1", "#v1:sub", "//sub@v1", "//sub#side", "//sub#{commit}", "//sub#{commit:.8}"]
)
def test_a_ref_and_a_subfolder(project, repository, suffix):
    wanted = move_on(repository, {"sub/rules/r.md": "Wanted."})
    git(repository, "tag", "--annotate", "--message", "v1", "v1")
    git(repository, "branch", "side")
    move_on(repository, {"sub/rules/r.md": "Later."})
    project.install(repository.as_uri() + suffix.format(commit=wanted))
    assert project.items().keys() == {"rule/r"}
    assert "Wanted." in project.text("AGENTS.md")


def test_owner_and_repo_go_through_the_users_git(project, repository, home):
    write(
        home,
        {
            ".gitconfig": f'[url "{repository.parent.as_uri()}/"]\ninsteadOf = https://github.com/acme/\n[core]\nautocrlf = true\n'
        },
    )
    move_on(repository, {"skills/s/notes.txt": "a\nb\n", ".gitattributes": "*.txt eol=crlf export-ignore\n"})
    project.install("acme/team@main")
    assert (project / ".agents/skills/s/notes.txt").read_bytes() == b"a\nb\n"
    project.run("uninstall", "acme/team")
    assert project.snapshot() == {}


@pytest.mark.parametrize(
    ("suffix", "message"),
    [
        ("#nope", "no branch or tag 'nope'"),
        ("//nope", "no folder 'nope'"),
        ("//../..", "leads out"),
        ("#--upload-pack=x", "is not a branch"),
    ],
)
def test_a_wrong_ref_or_subfolder(project, repository, suffix, message):
    assert message in project.refuses("install", repository.as_uri() + suffix, code=2)


@pytest.mark.parametrize("picks", [[], ["--only", "s"]])
def test_credentials_reach_no_file_and_no_message(project, server, home, picks):
    assert "wr0ng" not in project.refuses("install", f"http://user:wr0ng@{server}", code=2)
    result = project.install(f"http://user:s3cret@{server}", *picks, "--json")
    assert project.body(BODY) == "One.\n"
    assert "s3cret" not in result.text + str(project.snapshot()) + str(Project(home).snapshot())
    project.run("status", "--check")


def test_a_server_of_plain_files_gives_what_a_cached_part_lacks(project, repository, server, home):
    move_on(repository, {**skill("t"), "skills/t/notes.txt": "Notes."})
    git(repository, "config", "uploadpack.allowFilter", "true")
    git(repository, "update-server-info")
    url = f"http://user:s3cret@{server}"
    write(home, {".gitconfig": f'[url "{repository.as_uri()}"]\ninsteadOf = {url}\n'})
    project.install(url, "--only", "s")
    write(home, {".gitconfig": f'[url "{url}"]\ninsteadOf = http://{server}\n'})
    project.install("--only", "t")
    assert project.text(".agents/skills/t/notes.txt") == "Notes."


def test_a_link_out_of_the_repository_is_refused(project, repository, tmp_path):
    (repository / "skills/s/leak").symlink_to(write(tmp_path, {"secret": "x"}) / "secret")
    commit(repository)
    assert "leads out of the source" in project.refuses("install", repository.as_uri())


@pytest.mark.parametrize(
    ("files", "shown"),
    [
        ({"corpus.toml": "[mcp.m]\ncommand = 'run'\nargs = ['VERSION']"}, "MCP server m: run 1"),
        ({"corpus.toml": "[[gates]]\nid = 'g'\ncommand = ['make', 'VERSION']"}, "gate g: make 1"),
        (
            {"corpus.toml": "[[hooks]]\nid = 'h'\nevent = 'stop'\nscript = 'h.py'", "h.py": "VERSION"},
            "hook h on stop: h.py",
        ),
        ({"commands/c.md": "Status: !`git status VERSION`"}, "command c: git status 1"),
        ({"agents/a.md": "---\nhooks: {Stop: runVERSION}\n---\nGo."}, 'agent a: hooks = {"Stop": "run1"}'),
    ],
)
def test_what_runs_by_itself_needs_consent_again_when_it_changes(project, repository, files, shown):
    def publish(version):
        move_on(repository, {name: text.replace("VERSION", version) for name, text in files.items()})

    publish("1")
    assert shown in project.refuses("install", repository.as_uri())
    project.run("install", repository.as_uri(), "--trust")
    move_on(repository, skill("harmless"))
    project.run("update")
    publish("2")
    assert "--trust" in project.refuses("update", "--force")
    project.run("update", "--trust")


@pytest.mark.parametrize(("name", "count"), [("cratis", 42 + 35 + 12 + 18), ("cursor-rules", 26)])
def test_a_real_corpus_is_reproduced_from_the_lock_alone(project, tmp_path, home, name, count):
    repository = shutil.copytree(real_corpus(name), tmp_path / name, copy_function=shutil.copyfile)
    commit(repository)
    project.install(repository.as_uri())
    assert len(project.items()) == count

    move_on(repository, skill("later"))
    shutil.rmtree(home / ".cache", ignore_errors=True)
    second = Project.create(tmp_path / "second")
    second.write({name: project.text(name) for name in ("skillkit.toml", "skillkit.lock")})
    second.run("install")
    assert second.snapshot() == project.snapshot()

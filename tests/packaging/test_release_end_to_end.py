"""From labelled pull requests, through a real index and a real npm registry, to pip and Pi."""

import io
import json
import os
import signal
import subprocess
import sys
import tarfile
from http.server import BaseHTTPRequestHandler

import pexpect
import pytest
import requests

from skillkit.headless import Read
from support import PLUGINS, ROOT, SKILLKIT, Project, git, page, skill
from support.release_forge import TOKEN
from support.release_servers import PASSWORD, relay, serving
from support.release_toy import files_of

pytestmark = [pytest.mark.harness, pytest.mark.packaging]
SETTINGS = "skillkit-release.toml"
CORPUS = {
    "team/corpus.toml": 'name = "kit"\nnpm_scope = "acme"\n',
    "team/skills/brew/SKILL.md": skill("brew", description="MARK-SKILL")["skills/brew/SKILL.md"],
    "team/rules/always.md": "MARK-ALWAYS",
    "team/rules/python.md": page("MARK-SCOPED", paths="*.py"),
}


def run(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def this_repository():
    names = git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    return {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).exists()}


def publish_until_killed(project, index, *, uploads):
    """Let so many uploads through to the index, and kill the command in the middle of the next."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            size = int(self.headers["Content-Length"])
            if len(index.uploads) == uploads:
                self.rfile.read(size // 2)
                os.killpg(process.pid, signal.SIGKILL)
                return
            answer = requests.post(index.url, self.rfile.read(size), headers=dict(self.headers), timeout=60)
            self.send_response_only(answer.status_code)
            self.end_headers()

    with serving(Relay) as url:
        process = subprocess.Popen(
            [*SKILLKIT, "release", "publish", "--upload-url", url],
            cwd=project.root,
            env={**os.environ, "TMPDIR": str(project.root.parent)},  # a killed command leaves its files
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        _, errors = process.communicate()
    assert process.returncode == -signal.SIGKILL, errors.decode()


def pip_install(requirement, folder):
    """Returns the new environment's `skillkit`, and where each distribution came from."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile"]
    report = json.loads(run(*pip, "--quiet", "--report", "-", requirement))
    origins = {each["metadata"]["name"]: each["download_info"]["url"] for each in report["install"]}
    return folder / "bin/skillkit", {name: url for name, url in origins.items() if "skillkit" in name}


def harness_command(project, command, registry, home):
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "npm_config_registry": registry.url}
    subprocess.run(command, cwd=project.root, env=env, stdin=subprocess.DEVNULL, check=True)


def test_a_killed_release_is_finished_and_then_installs(
    index, registry, project, forge, harnesses, harness_home, tmp_path
):
    files = this_repository()
    forge.merge("no-release", files=files | {SETTINGS: files[SETTINGS] + b'[corpus]\npath = "team"\n'})
    forge.released("v1.4.2")
    forge.merge("minor", "pi", title="Add the team's corpus", files=CORPUS)
    head = forge.merge("patch")

    publish_until_killed(project, index, uploads=5)
    assert (len(index.uploads), forge.tags["v1.5.0"], len(forge.releases)) == (5, head, 1)
    assert registry.package("@acme/kit-pi") is None

    result = project.run("release", "publish", "--json")
    assert [step["state"] for step in result.json["steps"]].count("present") == 1 + 5
    siblings = [
        name
        for part in (*PLUGINS, "release")
        for name in files_of(f"skillkit_{part}".replace("-", "_"), "1.5.0")
    ]
    assert (sorted(index.uploads[:-2]), index.uploads[-2:]) == (
        sorted(siblings),
        files_of("skillkit", "1.5.0"),
    )
    assert registry.package("@acme/kit-opencode")["dist-tags"] == {"latest": "1.5.0"}
    assert not [token for token in (TOKEN, PASSWORD, registry.token) if token in result.text]
    release = forge.releases[1]
    assert (release["tag_name"], release["draft"]) == ("v1.5.0", False)
    assert git(project.root, "status", "--porcelain") == ""
    with tarfile.open(fileobj=io.BytesIO(bytes.fromhex(release["assets"][0]["hex"]))) as archive:
        manifests = [name for name in archive.getnames() if name.endswith("/plugin.json")]
        assert {json.load(archive.extractfile(name))["version"] for name in manifests} == {"1.5.0"}

    skillkit, origins = pip_install("skillkit[pi]", tmp_path / "venv")
    assert origins == {
        "skillkit": f"{index.url}/packages/skillkit-1.5.0-py3-none-any.whl",
        "skillkit-pi": f"{index.url}/packages/skillkit_pi-1.5.0-py3-none-any.whl",
    }
    assert run(skillkit, "--version") == "skillkit 1.5.0\n"
    managed, native = Project.create(tmp_path / "managed"), Project.create(tmp_path / "native")
    run(skillkit, "install", project / "team", cwd=managed.root)

    command = "pi install -l npm:@acme/kit-pi@1.5.0"
    assert f"\n{command}\n" in release["body"]
    harness_command(native, command.split(), registry, harness_home)

    for user in (managed, native):
        user.write({"a.py": "pass\n"})
        transcript = harnesses["pi"].run(user.root, Read("a.py"))
        marks = ("MARK-SKILL", "MARK-ALWAYS", "MARK-SCOPED")
        assert [transcript.first.count(mark) for mark in marks] == [1, 1, 0]
        assert transcript.last.count("MARK-SCOPED") == 1


def test_under_another_name(index, project, forge, tmp_path):
    settings = '[python]\nprojects = ["plugins/pi", "."]\nname = "acme-kit"\n'
    forge.merge("major", files=this_repository() | {SETTINGS: settings})
    project.run("release", "publish")
    assert index.uploads == files_of("acme_kit_pi", "1.0.0") + files_of("acme_kit", "1.0.0")
    skillkit, origins = pip_install("acme-kit[pi]", tmp_path / "venv")
    assert (origins, run(skillkit, "--version")) == ({}, "skillkit 1.0.0\n")
    assert json.loads(run(skillkit, "install", "--json", cwd=project.root))["harnesses"] == ["pi"]


@pytest.mark.parametrize("npm", [11, 12])
def test_a_corpus_alone_after_failures(registry, project, forge, monkeypatch, use_npm, npm):
    use_npm(npm)
    files = {name.removeprefix("team/"): text for name, text in CORPUS.items()}
    forge.merge("minor", files=files | {SETTINGS: "[corpus]\nharnesses = ['pi']\n"})
    publish = ("release", "publish", "--pre", "rc")
    with monkeypatch.context() as patch:
        patch.setenv("NPM_TOKEN", "a-wrong-token")
        message = project.run(*publish, code=1).text
    assert "npm publish of @acme/kit-pi failed" in message
    assert "has not expired" in message
    assert "a-wrong-token" not in message
    assert forge.releases == []

    forge.failures = [("PATCH /releases", 502, {})]
    project.run(*publish, code=1)
    steps = project.run(*publish, "--json").json["steps"]
    assert [step["state"] for step in steps] == ["present", "present", "published"]
    (release,) = forge.releases
    assert [asset["name"] for asset in release["assets"]] == ["my-project-plugins-0.1.0-rc.1.tar.gz"]
    assert registry.package("@acme/kit-pi")["dist-tags"]["rc"] == "0.1.0-rc.1"

    forge.tags.clear()
    forge.releases.clear()
    forge.merge("patch", files={"rules/always.md": "Changed."})
    assert "@acme/kit-pi@0.1.0-rc.1: is already at" in project.refuses(*publish)
    assert forge.tags == {}


def test_a_one_time_password_is_asked_for_or_explained(registry, project, forge, monkeypatch, use_npm):
    def ask_for_password(request):
        is_refused = request.command == "PUT" and request.headers["npm-otp"] != "123456"
        return (401, {"WWW-Authenticate": "OTP"}) if is_refused else None

    use_npm(12)
    forge.merge("minor", files=CORPUS | {SETTINGS: "[corpus]\npath = 'team'\nharnesses = ['pi']"})
    publish = ("release", "publish", "--no-lint")
    with relay(registry.url, ask_for_password) as url:
        monkeypatch.setenv("SKILLKIT_REGISTRY", url)
        message = project.run(*publish, code=1).err
        assert "npm publish of @acme/kit-pi needs a one-time password" in message
        assert "NPM_CONFIG_OTP" in message

        with pexpect.spawn(SKILLKIT[0], [*SKILLKIT[1:], *publish], cwd=project.root, timeout=120) as terminal:
            terminal.expect("Enter OTP:")
            terminal.sendline("123456")
            terminal.expect("0.1.0 is published")

        monkeypatch.setenv("NPM_CONFIG_OTP", "123456")
        forge.merge("patch")
        project.run(*publish)
    assert list(registry.package("@acme/kit-pi")["versions"]) == ["0.1.0", "0.1.1"]

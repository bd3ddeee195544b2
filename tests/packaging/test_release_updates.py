"""Users install a release with the commands in its notes, and later update with their own tools."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support import SKILLKIT, Project, git, skill
from support.release_servers import relay
from support.release_toy import files_of, pyproject

pytestmark = [pytest.mark.harness, pytest.mark.packaging]
SETTINGS = "skillkit-release.toml"
STEPS = ["POST /git/refs", "upload", "npm publish", "git-receive-pack", "POST /uploads", "PATCH /releases"]


def edition(number):
    return {"toy/__init__.py": f"print({number})", **skill("brew", description=f"EDITION-{number}.")}


def commands(release, title):
    """The commands in one harness's section of the notes."""
    section = release["body"].partition(f"### {title}\n")[2].partition("\n### ")[0]
    return [shlex.split(line) for line in re.findall(r"```sh\n(.*)\n```", section)]


@pytest.fixture
def user(tmp_path):
    return Project.create(tmp_path / "user")


def editions_seen(harness, user, home, env=None):
    first = harness.run(user.root, home=home, env=env).first
    return [number for number in range(1, 10) for _ in range(first.count(f"EDITION-{number}."))]


@pytest.mark.parametrize(("name", "title"), [("codex", "Codex"), ("copilot", "GitHub Copilot")])
def test_a_marketplace_brings_the_next_release(
    offline, project, forge, harnesses, harness_home, user, name, title
):
    harness = harnesses[name]
    env = {"COPILOT_HOME": str(harness_home / "kept")}  # each run rewrites the usual config.json
    forge.remote()
    settings = f"[corpus]\nnpm = false\nharnesses = ['{name}']\n[corpus.marketplace]"
    user.write({".codex/config.toml": "[features]\nomit_skill_descriptions = false\n"})
    for number, part in ((1, slice(2)), (2, slice(2, None))):
        forge.merge("minor", files={"corpus.toml": 'name = "kit"', SETTINGS: settings, **edition(number)})
        project.run("release", "publish", "--no-lint")
        for command in commands(forge.releases[-1], title)[part]:
            harness.command(user.root, harness_home, *command, env=env)
        assert editions_seen(harness, user, harness_home, env) == [number]


def publish_until_killed(project, forge, index, registry, step):
    """Kill the command when the release of HEAD reaches `step`, and in an upload after the first file."""
    head = git(project.root, "rev-parse", "HEAD")

    def kill_at(request):
        if step in request and (head in forge.tags.values() or step == STEPS[0]):
            os.killpg(process.pid, signal.SIGKILL)
            forge.failures = [(step, 500, {})]
            return 500, {}
        return None

    with ExitStack() as stack:
        uploads = relay(index.url, lambda _: kill_at("upload" if len(index.uploads) % 2 else ""))
        npm = relay(registry.url, lambda request: kill_at("npm publish" if request.command == "PUT" else ""))
        options = ["--upload-url", stack.enter_context(uploads), "--registry", stack.enter_context(npm)]
        forge.before_request = lambda request: step != "upload" and kill_at(request)
        process = subprocess.Popen(
            [*SKILLKIT, "release", "publish", "--no-lint", *options],
            cwd=project.root,
            env={**os.environ, "TMPDIR": str(project.root.parent)},  # a killed command leaves its files
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        _, errors = process.communicate()
    forge.before_request, forge.failures = lambda request: None, []
    assert process.returncode == -signal.SIGKILL, errors.decode()


def test_no_release_is_lost_to_a_kill_and_a_merge_at_any_step(
    index, registry, use_npm, project, forge, harnesses, harness_home, user, tmp_path
):
    use_npm(12)
    remote = forge.remote()
    settings = "[python]\n[corpus]\nharnesses = ['claude', 'pi']\n[corpus.marketplace]"
    files = {SETTINGS: settings, "pyproject.toml": pyproject("toy"), "corpus.toml": 'name = "kit"'}
    forge.merge("major", files=files | edition(1))
    project.run("release", "publish")

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    add, install, *update = commands(forge.releases[0], "Claude Code")
    _, follow, update_pi = commands(forge.releases[0], "Pi")

    def assert_users_get(number, claude, pi):
        subprocess.run(
            [sys.executable, "-m", "pip", "--python", python, "install", "--upgrade", "toy"], check=True
        )
        assert subprocess.check_output([python, "-I", "-c", "import toy"], text=True) == f"{number}\n"
        for name, lines in (("claude", claude), ("pi", [[*pi, "--approve"]])):
            for line in lines:
                harnesses[name].command(
                    user.root,
                    harness_home,
                    *line,
                    env={"npm_config_registry": registry.url, "PI_OFFLINE": ""},
                )
            assert editions_seen(harnesses[name], user, harness_home) == [number]

    assert_users_get(1, [add, install], follow)
    for number, step in enumerate(STEPS, 2):
        forge.merge("minor", files=edition(number))
        publish_until_killed(project, forge, index, registry, step)
        assert len([release for release in forge.releases if not release["draft"]]) == max(1, number - 2)
    forge.merge("patch", files=edition(9))
    project.run("release", "publish")
    assert_users_get(9, update, update_pi)

    # The run that was killed before its tag had published nothing, so the next one took its change along.
    versions = ["1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0", "1.5.1"]
    assert index.uploads == [name for version in versions for name in files_of("toy", version)]
    assert list(registry.package("kit-pi")["versions"]) == versions
    assert git(remote, "log", "--reverse", "--format=%s", "marketplace").split()[1::2] == versions
    assert [(each["tag_name"], each["draft"], len(each["assets"])) for each in forge.releases] == [
        (f"v{version}", False, 1) for version in versions
    ]

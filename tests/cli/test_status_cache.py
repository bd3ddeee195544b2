"""A run with nothing to do is answered from the status cache, and no change gets past that."""

import os
import shutil
import subprocess
import sys

import pytest

from support import SKILLKIT, commit, page, skill, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses links and run bits")

SOURCE = {
    **skill("a"),
    "skills/a/run.sh": "true\n",
    "rules/always.md": "Rule.\n",
    "shared/linked.md": page("Linked.\n", paths="*.py"),
    "templates/keep": "",
}
PLUGIN = """
from skillkit import File, hookimpl

@hookimpl
def skillkit_render(request):
    yield File("toy.txt", "one")
"""


def entry_point(name):
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
    return {
        f"{name}-1.dist-info/METADATA": metadata,
        f"{name}-1.dist-info/entry_points.txt": f"[skillkit]\n{name} = toy\n",
    }


class Scene:
    def __init__(self, folder, project):
        self.folder, self.project = folder, project
        self.environment = {**os.environ, "PYTHONPATH": str(folder / "site"), "PYTHONPROFILEIMPORTTIME": "1"}
        self.environment["PYTHONPYCACHEPREFIX"] = str(folder.parent / "bytecode")

    def run(self, *arguments):
        """The exit code, the output, and whether it made a plan."""
        options = {"cwd": self.project.root, "env": self.environment, "capture_output": True, "text": True}
        result = subprocess.run([*SKILLKIT, *(arguments or ("status", "--check"))], **options)
        assert "unexpected" not in result.stderr
        assert "Traceback" not in result.stderr
        errors = "".join(
            line for line in result.stderr.splitlines(True) if not line.startswith("import time")
        )
        return result.returncode, result.stdout + errors, "skillkit._project" in result.stderr


@pytest.fixture
def scene(tmp_path, project, corpus, home):
    (corpus(SOURCE) / "rules/linked.md").symlink_to("../shared/linked.md")
    (tmp_path / "current").symlink_to("corpus")
    write(tmp_path / "site", {"toy.py": PLUGIN, **entry_point("toy")})
    config = f'sources = ["{tmp_path}/current"]\nharnesses = ["all"]\nuser_layer = true\n'
    project.write({"skillkit.toml": config, "CLAUDE.md": "Mine. @docs/more.md\n", "docs/other.md": ""})
    scene = Scene(tmp_path, project)
    assert scene.run("install")[0] == 0
    scene.run()  # the install made folders, so this consults new paths
    _, output, _ = scene.run()
    assert scene.run() == (0, output, False)
    return scene


def edit_unseen(path, old, new):
    """Keeps the size and the modification time."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def relink(path, target):
    path.unlink()
    path.symlink_to(target)


def move_source(folder):
    write(shutil.copytree(folder / "corpus", folder / "next", symlinks=True), skill("b"))
    relink(folder / "current", "next")


# fmt: off
CHANGES = {
    "a managed file": lambda s: edit_unseen(s.project / ".agents/skills/a/SKILL.md", "Body", "Bodi"),
    "a managed block": lambda s: edit_unseen(s.project / "CLAUDE.md", "Rule.", "Rulf."),
    "a run bit": lambda s: (s.project / ".agents/skills/a/run.sh").chmod(0o755),
    "a managed link": lambda s: relink(s.project / ".claude/skills/a", "../../docs"),
    "a deletion": lambda s: (s.project / ".pi/extensions/skillkit-guidance/index.js").unlink(),
    "the selection": lambda s: edit_unseen(s.project / "skillkit.toml", '"all"', '"pi" '),
    "the lock": lambda s: edit_unseen(s.project / "skillkit.lock", '"item skill/a"', '"item skill/z"'),
    "a new instruction file": lambda s: s.project.write({"AGENTS.md": "New.\n"}),
    "an interrupted run": lambda s: s.project.write({".skillkit/state/journal.json": "[]"}),
    "a source's file behind a link": lambda s: edit_unseen(s.folder / "corpus/shared/linked.md", "Linked", "Linkef"),
    "a new item": lambda s: write(s.folder / "corpus", skill("b")),
    "a new file in a skill": lambda s: write(s.folder / "corpus", {"skills/a/new": ""}),
    "a new catalog": lambda s: write(s.folder / "corpus", {"templates/profile-catalog.json": "["}),
    "a source's link": lambda s: move_source(s.folder),
    "the project's corpus": lambda s: s.project.write({".skillkit/rules/own.md": "Own.\n"}),
    "a subtree's corpus": lambda s: s.project.write({"docs/.skillkit/rules/own.md": "Own.\n"}),
    "the user's corpus": lambda s: write(s.folder / "home", {".skillkit/rules/own.md": "Own.\n"}),
    "a plugin's code": lambda s: write(s.folder / "site", {"toy.py": PLUGIN.replace("one", "three")}),
    "a new plugin": lambda s: write(s.folder / "site", entry_point("other")),
}
# fmt: on
MESSAGES = {
    "a managed file": ".agents/skills/a/SKILL.md: was edited",
    "a managed block": "CLAUDE.md: the block 'rules' was edited",
    "a run bit": ".agents/skills/a/run.sh: out of date",
    "a managed link": ".claude/skills/a: was edited",
    "a deletion": ".pi/extensions/skillkit-guidance/index.js: missing",
    "the selection": "no longer wanted",
    "the lock": "skillkit.lock: out of date",
    "a new instruction file": "Not up to date",
    "an interrupted run": "the last run was interrupted",
    "a source's file behind a link": "changed: rule/linked",
    "a new item": "added: skill/b",
    "a new file in a skill": ".agents/skills/a/new: missing",
    "a new catalog": "profile-catalog.json:1: is not valid JSON",
    "a source's link": "added: skill/b",
    "the project's corpus": "added: rule/own",
    "a subtree's corpus": "added: rule/docs-own",
    "the user's corpus": "added: rule/own",
    "a plugin's code": "toy.txt: out of date",
    "a new plugin": "skillkit.lock: out of date",
}


@pytest.mark.parametrize("name", CHANGES)
def test_no_change_is_missed(scene, name):
    CHANGES[name](scene)

    code, output, _ = scene.run()

    assert code == 1
    assert MESSAGES[name] in output
    assert scene.run()[:2] == (code, output)


def test_every_file_that_a_plan_opens_is_recorded(scene):
    """Python reports each `open` and each listing to an audit hook, whichever code asked."""
    code = f"""
import os, sys
from skillkit import plan
from skillkit._base.disk import disk
opened = set()
sys.addaudithook(lambda event, args: event in ("open", "os.scandir", "os.listdir") and opened.add(str(args[0])))
with disk.recording() as inputs:
    plan(".")
ours = {{path for path in opened if path.startswith({str(scene.folder)!r}) and "/site" not in path}}
print(len(ours), sorted(ours - inputs.read - inputs.listed))
"""
    commit(scene.project.root)  # Outside a repository, subtrees are found by a walk that the cache repeats.
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        cwd=scene.project.root,
        env=scene.environment,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    number, _, missed = output.strip().partition(" ")
    assert (int(number) > 20, missed) == (True, "[]")


def test_the_cache_answers_only_its_own_command(scene):
    commit(scene.project.root)
    scene.run("install")  # It looks at more than `status` does.
    assert scene.run("install")[2]
    assert not scene.run("install")[2]

    assert "deleted" in scene.run("install", "--harnesses", "pi")[1]


def test_a_torn_cache_is_ignored(scene, home):
    (cache,) = (path for path in home.rglob("skillkit/status/*"))
    cache.write_text(cache.read_text()[:-9])

    code, _, is_planned = scene.run()

    assert (code, is_planned) == (0, True)


def test_a_users_settings_file_that_appears_later_is_seen(tmp_path, project, corpus, home):
    scene = Scene(tmp_path, project)
    command = (
        "install",
        str(corpus({**skill("a"), "corpus.toml": 'name = "kit"\n'})),
        "--harnesses",
        "claude",
    )
    write(home, {".claude/other": ""})
    assert [scene.run(*command)[2] for _ in range(5)][-1] is False

    write(home, {".claude/settings.json": '{"enabledPlugins": {"kit@kit": true}}'})

    scene.run(*command)
    assert project.data(".claude/settings.json")["enabledPlugins"] == {"kit@kit": False}

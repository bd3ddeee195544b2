"""A run with nothing to do is answered from a receipt, and no change gets past that."""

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
        return result.returncode, result.stdout, "skillkit._project" in result.stderr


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
    "the lock": lambda s: edit_unseen(s.project / "skillkit.lock", '"toy"', '"tox"'),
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


@pytest.mark.parametrize("name", CHANGES)
def test_no_change_is_missed(scene, name):
    CHANGES[name](scene)

    assert scene.run()[0] == scene.run()[0] == 1


def test_a_receipt_answers_only_its_own_command(scene):
    commit(scene.project.root)
    assert scene.run("install")[2]
    assert not scene.run("install")[2]

    assert "deleted" in scene.run("install", "--harnesses", "pi")[1]


def test_a_torn_receipt_is_ignored(scene, home):
    (receipt,) = (path for path in home.rglob("receipts/*"))
    receipt.write_text(receipt.read_text()[:-9])

    code, _, is_planned = scene.run()

    assert (code, is_planned) == (0, True)

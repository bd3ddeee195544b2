"""Any order of edits, branches, merges, pulls and deleted locks in two clones, committed or not.

Each version of an item holds a word of its own. The output is current when it holds just the sources' words.
"""

import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from support import Project, commit, git, page

USER_FILES = {"AGENTS.md": "Ours.\n", ".claude/rules/mine.md": "Mine.\n"}
ITEMS = {
    "skills/{}/SKILL.md": lambda word: page(word, description="A skill."),
    "rules/{}.md": lambda word: word,
    "rules/{}-py.md": lambda word: page(word, paths="*.py"),
    "commands/{}-now.md": lambda word: word,
}
IS_SOURCE = re.compile(r"\.skillkit/(?!managed|state)")
clones = st.sampled_from([0, 1])
edits = st.tuples(
    st.sampled_from(sorted(ITEMS)), st.sampled_from("ab"), st.sampled_from(["write", "write", "remove"])
)
ways_with_the_lock = st.sampled_from(["as git leaves it", "HEAD", "MERGE_HEAD", "deleted"])


def files_of(project):
    return {
        path: file[0].decode(errors="replace")
        for path, file in project.snapshot().items()
        if isinstance(file, tuple)
    }


def is_current(project):
    words = {True: set(), False: set()}
    for path, text in files_of(project).items():
        if not path.startswith(".skillkit/state/"):
            words[bool(IS_SOURCE.match(path))].update(re.findall(r"WORD\d+", text))
    return words[True] == words[False]


class TwoClones(RuleBasedStateMachine):
    def __init__(self, is_committed):
        super().__init__()
        self.is_committed = is_committed
        self.scratch = Path(tempfile.mkdtemp())
        self.numbers = count()
        self.settings = f'sources = []\nharnesses = ["claude", "pi"]\ncommit = {str(is_committed).lower()}\n'
        self.clones = []
        self.lines = [[], []]

    @initialize(has_merge_driver=st.booleans())
    def clone(self, has_merge_driver):
        first = Project.create(self.scratch / "first")
        first.write({**USER_FILES, "skillkit.toml": self.settings})
        first.run("install")
        self.clones = [first, first.clone(self.scratch / "second")]
        for project in () if has_merge_driver else self.clones:
            project.write({".git/info/attributes": "skillkit.lock merge=text\n"})

    @rule(who=clones, edit=edits, is_personal=st.booleans(), installs=st.booleans())
    def change_an_item(self, who, edit, is_personal, installs):
        self.edit(self.clones[who], *edit, is_personal=is_personal)
        if installs or is_personal:  # Only an install makes git ignore the personal files.
            self.install(self.clones[who])

    @rule()
    def add_a_line_of_ones_own(self):
        project, line = self.clones[0], f"Line {next(self.numbers)}."
        project.write({"AGENTS.md": f"{project.text('AGENTS.md')}{line}\n"})
        self.lines[0].append(line)

    @rule(who=clones, ours=edits, theirs=edits, lock=ways_with_the_lock)
    def branch_and_merge(self, who, ours, theirs, lock):
        project, branch = self.clones[who], f"branch-{next(self.numbers)}"
        commit(project.root)
        for switch, edit in ((("-c", branch), theirs), (("main",), ours)):
            git(project.root, "switch", *switch)
            self.edit(project, *edit)
            self.install(project)
            commit(project.root)
        self.merge(project, branch, lock)

    @rule(who=clones, lock=ways_with_the_lock)
    def pull(self, who, lock):
        project, other = self.clones[who], self.clones[1 - who]
        commit(project.root)
        commit(other.root)
        git(project.root, "fetch", other.root, "main")
        self.lines[who] = list(max(self.lines, key=len))  # Only one of them writes any.
        self.merge(project, "FETCH_HEAD", lock)

    @rule(who=clones, edit=edits)
    def delete_the_lock(self, who, edit):
        (self.clones[who] / "skillkit.lock").unlink()
        self.edit(self.clones[who], *edit)
        self.install(self.clones[who], may_change_tracked_files=True)

    def edit(self, project, pattern, name, action, is_personal=False):
        path = (
            f".skillkit/local/{pattern.format(f'my-{name}')}"
            if is_personal
            else f".skillkit/{pattern.format(name)}"
        )
        if action == "write":
            project.write({path: ITEMS[pattern](f"WORD{next(self.numbers)}\n")})
        else:
            (project / path).unlink(missing_ok=True)

    def merge(self, project, commit_to_merge, lock):
        with suppress(subprocess.CalledProcessError):
            git(project.root, "merge", "--no-commit", commit_to_merge)
        for path in git(project.root, "diff", "--name-only", "--diff-filter=U").split():
            if IS_SOURCE.match(path):  # The sources are the user's to settle.
                project.write(
                    {path: "Settled.\n"} if "SKILL" not in path else {path: page(description="Settled.")}
                )
        if (project / ".git/MERGE_HEAD").exists() and lock != "as git leaves it":
            git(project.root, "checkout", "HEAD" if lock == "deleted" else lock, "skillkit.lock")
            if lock == "deleted":
                (project / "skillkit.lock").unlink()
        self.install(project, may_change_tracked_files=lock == "deleted")
        commit(project.root)

    def install(self, project, may_change_tracked_files=False):
        if not is_current(project):
            project.run("status", "--check", code=1)
        before = git(project.root, "diff")
        project.run("install")
        assert is_current(project)
        assert self.is_committed or may_change_tracked_files or git(project.root, "diff") == before
        assert "my-" not in git(project.root, "status", "--porcelain", "--untracked-files=all")

    def teardown(self):
        try:
            for project, lines in zip(self.clones, self.lines, strict=False):
                self.install(project)
                project.run("status", "--check")
                project.run("uninstall")
                left = {path: text for path, text in files_of(project).items() if not IS_SOURCE.match(path)}
                left = {path: text for path, text in left.items() if not path.startswith(".skillkit/state/")}
                assert left.pop("AGENTS.md").split() == " ".join(["Ours.", *lines]).split()
                assert left == {".claude/rules/mine.md": "Mine.\n", "skillkit.toml": self.settings}
                assert not any((project / folder).exists() for folder in (".agents", ".pi", ".claude/skills"))
        finally:
            shutil.rmtree(self.scratch)


@pytest.mark.hypothesis
@pytest.mark.usefixtures("home")
@pytest.mark.parametrize("is_committed", [True, False], ids=["committed", "uncommitted"])
def test_nothing_is_orphaned_lost_or_stale(is_committed):
    few = settings(max_examples=settings().max_examples // 20, stateful_step_count=8)
    run_state_machine_as_test(lambda: TwoClones(is_committed), settings=few)

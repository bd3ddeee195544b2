"""Any order of installs, edits, updates and uninstalls, against a model of the tree."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from support import HARNESSES, Project, page, skill, write

names = st.sampled_from(["a", "b", "c"])
USER_FILES = {
    "AGENTS.md": "Mine.\n",
    "CLAUDE.md": "Claude's",
    ".claude/skills/mine/SKILL.md": "Mine.",
    ".claude/rules/mine.md": "Mine.",
    ".codex/config.toml": "# Mine.\n[features]\nx = 1\n",
    ".opencode/opencode.json": '{\n  // Mine.\n  "permission": {"edit": "ask"}\n}',
}


class Lifecycle(RuleBasedStateMachine):
    """`model` is a second project, to which the user does all the same things, and skillkit nothing."""

    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.project, self.model = (Project(write(self.scratch / name, {})) for name in ("project", "model"))
        self.source = write(self.scratch / "source", skill("base"))
        self.offered = {"base": "Body.\n"}
        self.delivered = None
        self.edit = None

    def teardown(self):
        shutil.rmtree(self.scratch)

    @rule(name=names, body=st.sampled_from(["One.\n", "Two.\n"]), hidden=st.booleans(), scoped=st.booleans())
    def author_writes(self, name, body, hidden, scoped):
        rule_text = page(body, paths="*.py") if scoped else body
        files = {f"rules/{name}.md": rule_text, f"commands/{name}.md": body, f"agents/{name}.md": body}
        write(self.source, {**skill(name, body, disable_model_invocation=hidden), **files})
        self.offered[name] = body

    @rule(name=names)
    def author_drops(self, name):
        shutil.rmtree(self.source / "skills" / name, ignore_errors=True)
        (self.source / f"rules/{name}.md").unlink(missing_ok=True)
        self.offered.pop(name, None)

    @rule(name=st.sampled_from(sorted(USER_FILES)))
    def user_adds_a_file(self, name):
        if not (self.project / name).exists():
            self.project.write({name: USER_FILES[name]})
            self.model.write({name: USER_FILES[name]})

    @precondition(lambda self: (self.model / "AGENTS.md").exists())
    @rule()
    def user_adds_a_line(self):
        for project in (self.project, self.model):
            project.write({"AGENTS.md": project.text("AGENTS.md") + "More.\n"})

    @precondition(lambda self: self.delivered and not self.edit)
    @rule(data=st.data())
    def user_edits_a_managed_file(self, data):
        self.edit = f".agents/skills/{data.draw(st.sampled_from(sorted(self.delivered)))}/SKILL.md"
        self.project.write({self.edit: "Edited.\n"})

    @rule(harnesses=st.sets(st.sampled_from(HARNESSES), min_size=1))
    def install(self, harnesses):
        self.change("install", self.source, "--harnesses", ",".join(harnesses))
        self.delivered = dict(self.offered)
        self.project.run("status", "--check")

    @precondition(lambda self: self.delivered)
    @rule()
    def update(self):
        self.change("update")
        self.delivered = dict(self.offered)

    @rule()
    def uninstall(self):
        self.change("uninstall")
        self.delivered = None

    def change(self, *arguments):
        if not self.edit:
            self.project.run(*arguments)
            return
        assert self.edit in self.project.refuses(*arguments)
        backup = Path(self.project.run(*arguments, "--force", "--json").json["backup"])
        assert (backup / self.edit).read_text() == "Edited.\n"
        shutil.rmtree(backup.parent)
        self.edit = None
        self.project.run(*arguments)

    @invariant()
    def the_tree_is_the_model_and_what_was_delivered(self):
        if self.delivered is None:
            assert self.project.snapshot() == self.model.snapshot()
        elif not self.edit:
            skills = (path.parent.name for path in self.project.root.glob(".agents/skills/*/SKILL.md"))
            assert {
                name: self.project.body(f".agents/skills/{name}/SKILL.md") for name in skills
            } == self.delivered


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(max_examples=settings().max_examples // 4, stateful_step_count=15)

"""The conformance suite for harness plugins. It needs pytest."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from string import Template
from typing import TypeVar

import pytest

from skillkit._base.paths import MANIFEST, OWN, SKILLS
from skillkit._conformance.samples import HOSTILE, TAME, everything
from skillkit._conformance.sandbox import Sandbox, differences, snapshot, write
from skillkit._conformance.values import values_by_path
from skillkit._features.doctor.probe import Options, Probed, probe
from skillkit._features.doctor.subject import Subject, examine
from skillkit._model.artifacts import Block, Entry
from skillkit._plugins.registry import Plugin, Plugins
from skillkit._project.source_reader import LoadOptions
from skillkit._render.context import Target

_Check = TypeVar("_Check", bound=Callable[..., None])
_TARGETS: dict[str, tuple[Target, ...]] = {}
"""By a check's name, so that they hold for a subclass's version of it too."""
_USERS_CONTENT = {".json": '{\n\t"mine": true\n}\n', ".toml": "mine = true  # Mine.\n", ".md": "Mine.\n"}


def _only(*targets: Target) -> Callable[[_Check], _Check]:
    def mark(check: _Check) -> _Check:
        _TARGETS[check.__name__] = targets
        return check

    return mark


class Conformance:
    """Subclass it under a name that starts with `Test`. Each check runs for each target of the harness."""

    harness: str
    """The name of an installed entry point in the group `skillkit`."""

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "sandbox" in metafunc.fixturenames:
            facts = Plugins().require([self.harness])[0].harness
            has = {"project": True, "user": facts.user_folders, "package": facts.packs}
            targets = _TARGETS.get(metafunc.function.__name__, has)
            metafunc.parametrize("sandbox", [target for target in targets if has[target]], indirect=True)

    @pytest.fixture
    def sandbox(
        self, request: pytest.FixtureRequest, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
    ) -> Sandbox:
        sandbox = Sandbox(tmp_path.resolve() / "one", Plugins(), self.harness, request.param)
        # No variable may lead to the real user's files.
        for name in ("XDG_CONFIG_HOME", *(name for p in sandbox.plugins for name in _folder_variables(p))):
            monkeypatch.delenv(name, raising=False)
        for name, value in sandbox.variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(sandbox.root)
        return sandbox

    def test_every_kind_is_delivered_or_noted(self, sandbox: Sandbox) -> None:
        coverage = sandbox.plan(everything()).rendered.coverage[sandbox.plugin.name]
        lost = ", ".join(coverage.unexplained)
        assert not lost, f"neither delivered nor explained in a note: {lost}"

    def test_hooks_write_nothing(self, sandbox: Sandbox) -> None:
        sandbox.plugin.discover(sandbox.root)
        sandbox.plan(everything())
        written = [path for path in snapshot(sandbox.folder) if not path.startswith("corpus/")]
        assert not written, f"a hook wrote {written}; return artifacts instead"

    def test_output_is_the_same_everywhere(self, sandbox: Sandbox) -> None:
        other = Sandbox(sandbox.folder.with_name("another"), sandbox.plugins, self.harness, sandbox.target)
        sandbox.plan(everything()).apply()
        other.deliver_in_a_new_process(everything())
        varying = differences(sandbox.delivered(), other.delivered())
        assert not varying, f"{varying} vary with the time, the place or the order of a set"

    def test_text_stays_text(self, sandbox: Sandbox) -> None:
        def read_back(text: str) -> dict[str, object]:
            sandbox.plan(everything(text)).apply()
            return values_by_path(sandbox.delivered(), text)

        tame, hostile = read_back(TAME), read_back(HOSTILE)
        broken = [path for path in differences(tame, hostile) if path in tame]
        assert not broken, f"quotes or line breaks change the data in {broken}; use skillkit.formats"

    def test_paths_stay_in_their_place(self, sandbox: Sandbox, monkeypatch: pytest.MonkeyPatch) -> None:
        for name in _folder_variables(sandbox.plugin):
            monkeypatch.setenv(name, str(sandbox.home / "moved"))
        sandbox.plan(everything()).apply()  # which refuses a path that leads outside the target
        strays = [path for path in sandbox.delivered() if not _is_in_place(path, sandbox)]
        assert not strays, f"{strays} lie outside the harness's folder; start paths with request.folder"

    @_only("project", "user")
    def test_uninstall_restores_the_users_files(self, sandbox: Sandbox) -> None:
        write(sandbox.root, _users_files(sandbox))
        before = snapshot(sandbox.root)
        _install_twice(sandbox, self.harness)  # which refuses to replace a file of the user's
        sandbox.uninstall()
        changed = differences(before, snapshot(sandbox.root))
        assert not changed, f"{changed} are not as they were"

    @_only("project", "user")
    def test_it_works_beside_the_other_harnesses(self, sandbox: Sandbox) -> None:
        _install_twice(sandbox, "all", self.harness)  # which refuses a clash

    @_only("project")
    def test_the_real_harness_gets_each_item_once(self, sandbox: Sandbox) -> None:
        items = {path: text for path, text in everything().items() if path != MANIFEST}
        sandbox.plan(items, ["all", self.harness]).apply()
        subject = examine(sandbox.project(), [self.harness], LoadOptions())
        result = probe(subject, sandbox.plugin, Options())
        if result.status in ("absent", "unprobeable"):
            pytest.skip(f"{self.harness} is not probed: {result.cause}")
        assert result.status == "probed", result.cause
        faults = list(_faults(result, subject, self.harness))
        assert not faults, "; ".join(faults)


def _folder_variables(plugin: Plugin) -> list[str]:
    return [name for folder in plugin.harness.user_folders for name in Template(folder).get_identifiers()]


def _is_in_place(path: str, sandbox: Sandbox) -> bool:
    if sandbox.target == "package":  # a marketplace's list lies in a hidden folder
        return path.startswith((f"{sandbox.plugin.name}/", "."))
    if sandbox.target == "user":
        is_dotfile = path.startswith(".") and "/" not in path
        is_own = sandbox.plugin.user_folder() in (sandbox.root / path).parents
        return is_dotfile or is_own or path.startswith((f"{OWN}/", f"{os.path.dirname(SKILLS)}/"))
    return True


def _users_files(sandbox: Sandbox) -> dict[str, str]:
    """Something of the user's in each file that the harness reads, or that the plugin adds to."""
    plan, facts = sandbox.plan(everything()), sandbox.plugin.harness
    paths = [artifact.path for _, artifact in plan.rendered.artifacts if isinstance(artifact, Block | Entry)]
    if sandbox.target == "project" and plan.context:
        paths += ["AGENTS.md", *facts.instructions(plan.context.files), *facts.root_files]
    return {path: text for path in paths if (text := _USERS_CONTENT.get(PurePosixPath(path).suffix))}


def _install_twice(sandbox: Sandbox, *harnesses: str) -> None:
    sandbox.plan(everything(), harnesses).apply()
    unsettled = [change.path for change in sandbox.plan(everything(), harnesses).changes]
    assert not unsettled, f"a second install changes {unsettled}; look at files through request.files"


def _faults(result: Probed, subject: Subject, harness: str) -> Iterator[str]:
    """The bad verdicts that no note of the plugin explains."""
    assert subject.plan
    notes = [note for name, note in subject.plan.rendered.notes if name == harness]
    scoped = (rule for rule in subject.selection.rules if rule.globs)
    coverage = subject.plan.rendered.coverage[harness]
    left_out = {item.id for item in subject.selection.items} - coverage.delivered - set(coverage.unexplained)
    excused = {
        "missing": left_out
        | {rule.id for rule in scoped if f"`{subject.context.plain_path(rule)}`" in result.received},
        "exposed": {note.item for note in notes},
        "cut": {note.item for note in notes if note.item.startswith("skill/")},
    }
    for verdict in result.verdicts:
        if verdict.state not in ("once", "hidden") and verdict.item not in excused.get(verdict.state, ()):
            yield ": ".join(filter(None, (verdict.item, verdict.state, verdict.cause)))

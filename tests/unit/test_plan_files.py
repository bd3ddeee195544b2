"""`skillkit.plan_files`: an install's safety for any folder."""

import json
import os

import pytest

from skillkit import Entry, File, Link, SkillkitError, UsageError, plan_files
from skillkit._disk import apply
from support import snapshot, write

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "not yet" / "there"


def test_files_come_change_and_go(folder):
    plan = plan_files(folder, (File(name, "1\n") for name in ("a", "in/b")), lock="x.lock")
    assert "+1" in plan.diff()
    assert not folder.exists()
    plan.apply()
    assert snapshot(folder).keys() == {"a", "in", "in/b", "x.lock"}

    write(folder, {"mine": ""})
    plan_files(folder, [File("a", "2\n")], lock="x.lock").apply()
    assert snapshot(folder).keys() == {"a", "mine", "x.lock"}
    assert (folder / "a").read_text() == "2\n"
    assert plan_files(folder, [File("a", "2\n")], lock="x.lock").changes == []

    plan_files(folder, [], lock="x.lock").apply()
    assert os.listdir(folder) == ["mine"]


def test_an_edit_is_refused_or_saved(folder):
    plan_files(folder, [File("a", "1")], lock="x.lock").apply()
    write(folder, {"a": "mine"})
    plan = plan_files(folder, [File("a", "2")], lock="x.lock")
    with pytest.raises(SkillkitError, match="a: was edited") as refusal:
        plan.apply()
    assert "adopt" not in refusal.value.remedy
    assert (plan.apply(force=True) / "a").read_text() == "mine"


def test_without_a_lock_the_files_are_the_users(folder):
    plan_files(folder, [File("a", "1")], lock=None).apply()
    assert os.listdir(folder) == ["a"]
    with pytest.raises(SkillkitError, match="a: is already there"):
        plan_files(folder, [File("a", "2")], lock=None).apply()


def test_an_interrupted_run_belongs_to_its_own_lock(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(apply, "_prune", lambda plan: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            plan_files(folder, [File("a", "1")], lock="a.lock").apply()
    (folder / "a.lock").unlink()
    plan_files(folder, [File("b", "1")], lock="b.lock").apply()
    assert (folder / "a").exists()
    plan_files(folder, [File("a", "2")], lock="a.lock").apply()
    assert snapshot(folder).keys() == {"a", "a.lock", "b", "b.lock"}


def test_a_project_in_the_folder_keeps_its_state(project):
    project.install(harnesses="agents")
    project.write({".skillkit/state/log": "kept"})
    before = project.snapshot()
    plan_files(project.root, [File("a", "1")], lock="x.lock").apply()
    assert before.items() <= project.snapshot().items()


def test_a_copy_stands_in_where_links_cannot_be_made(folder, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(os, "symlink", refuse)
    plan_files(folder, iter([File("real/a", "1"), Link("other", "real")]), lock="x.lock").apply()
    assert (folder / "other/a").read_text() == "1"


@pytest.mark.parametrize(
    ("artifacts", "lock", "cause"),
    [
        ([], "record.json", "must end in .lock"),
        ([], "skillkit.lock", "a project's own"),
        ([], "../x.lock", "leads outside"),
        ([File("../a", "")], "x.lock", "leads outside"),
        ([File("x.lock", "")], "x.lock", "both as the lock and as a file"),
        ([File("a", "1"), File("a", "2")], "x.lock", "a: is wanted twice"),
    ],
)
def test_wrong_requests(folder, artifacts, lock, cause):
    with pytest.raises(SkillkitError, match=cause):
        plan_files(folder, artifacts, lock=lock)


def test_a_file_is_no_folder(tmp_path):
    with pytest.raises(UsageError, match="is not a folder"):
        plan_files(write(tmp_path, {"a": ""}) / "a", [File("b", "")], lock="x.lock")


def test_a_name_in_a_list_is_matched_whole(tmp_path):
    (tmp_path / "a.json").write_text('{"off": ["db-mine"]}')
    entries = [Entry("a.json", ("off",), name, member=name) for name in ("db-old", "db")]
    plan_files(tmp_path, entries, lock="a.lock").apply()
    assert sorted(json.loads((tmp_path / "a.json").read_text())["off"]) == ["db", "db-mine", "db-old"]
    plan_files(tmp_path, [], lock="a.lock").apply()
    assert (tmp_path / "a.json").read_text() == '{"off": ["db-mine"]}'

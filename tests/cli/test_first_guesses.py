"""What a newcomer tries first either works, or names the command that does."""

import re
import shlex

import importlib_metadata
import pytest

from support import commit, git, page, skill

pytestmark = pytest.mark.usefixtures("home")
FILES = {
    **skill("pdf"),
    **skill("toolbar"),
    **skill("tenancy"),
    **skill("reactor", "See [the rule](../../rules/near.md).\n"),
    "rules/near.md": page("See [more](far.md).\n", paths="*.py"),
    "rules/far.md": "See [back](near.md)".ljust(399, "."),
}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")


@pytest.fixture
def source(corpus):
    folder = corpus(FILES, "kit")
    commit(folder)
    return folder


def advised(message, start):
    """The arguments of the command that a message quotes."""
    return shlex.split(re.search(f"`skillkit ({start}[^`]*)`", message)[1])


@pytest.mark.parametrize(
    ("guess", "added"),
    [
        ("install toolbar", ["toolbar"]),
        ("install skill/toolbar", ["toolbar"]),
        ("install skills/Toolbar", ["toolbar"]),
        ("install kit toolbar", ["toolbar"]),
        ("install toolbar,tenancy", ["toolbar", "tenancy"]),
        ("install --only toolbar tenancy", ["toolbar", "tenancy"]),
        ("install --only toolbar, skill/tenancy", ["toolbar", "tenancy"]),
        ("add toolbar", ["toolbar"]),
    ],
)
def test_a_guess_at_adding_an_item_names_a_command_that_works(guess, added, source, project):
    project.install(source.as_uri(), "--only", "pdf", harnesses="claude")
    message = project.refuses(*guess.split(), code=2)
    assert "Checking" not in message
    project.run(*advised(message, "install (?!SOURCE)"))
    assert project.items().keys() == {f"skill/{name}" for name in ("pdf", *added)}


def test_the_advice_names_one_of_several_sources(source, corpus, project):
    project.install(source, "--only", "pdf", harnesses="claude")
    project.run("install", corpus(skill("other") | {"commands/toolbar.md": "Go.\n"}), "--only", "other")
    project.run(*advised(project.refuses("install", "toolbar", code=2), "install"))
    assert project.items().keys() == {"skill/pdf", "skill/other", "skill/toolbar"}


def test_the_advice_does_not_cost_a_whole_source_unannounced(corpus, project):
    project.install(corpus(skill("a") | skill("draft", metadata={"internal": True})), harnesses="claude")
    assert "You have skill/a already" in project.refuses("install", "a", code=2)
    assert "removes its other items" in project.refuses("install", "draft", code=2)


@pytest.mark.parametrize(("text", "cause"), [("toolbr", "no such folder"), ("skill/x", "cannot be fetched")])
def test_a_name_that_is_neither_gets_both_answers(text, cause, source, project):
    project.install(source, "--only", "pdf", harnesses="claude")
    message = project.refuses("install", text, code=2)
    assert cause in message
    assert "--only A,B" in message
    assert "--only" not in project.refuses("install", "./toolbar", code=2)


def test_a_repository_may_have_a_kinds_name_for_its_owner(source, project, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{source.as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/skills/toolbar.git")
    project.install("skills/toolbar", "--only", "pdf", harnesses="claude")
    project.run("install", "skills/toolbar", "--only", "tenancy")
    assert project.items().keys() == {"skill/pdf", "skill/tenancy"}


@pytest.mark.parametrize(
    ("guess", "advice"),
    [
        ("remove pdf", "`skillkit uninstall pdf`"),
        ("add https://me:secret@example.invalid/x", "--only NAME"),
        ("publish", "`skillkit pack`"),
        ("new hook x", '`[[hooks]]` with `id = "x"`'),
        ("new mcp x", "`[mcp.x]`"),
        ("new secrets x", "`[secrets]`"),
    ],
)
def test_another_word_for_a_command_is_explained(guess, advice, project):
    assert advice in project.refuses(*guess.split(), code=2)


@pytest.mark.parametrize(("command", "extra"), [("release", "[release]"), ("scenario", "[harnesses]")])
def test_a_command_that_is_not_installed_names_its_extra(command, extra, project, monkeypatch):
    real = importlib_metadata.entry_points
    monkeypatch.setattr(
        importlib_metadata,
        "entry_points",
        lambda **query: () if query["group"] == "skillkit.commands" else real(**query),
    )
    assert extra in project.refuses(command, "plan", code=2)


def test_a_third_partys_command_comes_before_the_advice(project, add_plugin):
    add_plugin("add", "def add():\n    print('THEIRS')\n", group="skillkit.commands")
    assert project.run("add").out == "THEIRS\n"


def test_new_plugin_points_whoever_wants_to_publish_to_pack(project):
    assert "pack" in project.run("new", "--help").out
    assert "a new harness" in project.run("new", "plugin", "mine").out


def test_show_says_what_a_pick_would_bring(source, project):
    items = {item["id"]: item for item in project.run("show", source, "--json").json["items"]}
    assert items["skill/reactor"]["brings"] == ["rule/near", "rule/far"]
    assert items["skill/reactor"]["brought_tokens"] == items["rule/far"]["tokens"] == 100
    assert items["rule/far"]["brings"] == ["rule/near"]
    assert items["skill/pdf"]["brings"] == []
    assert "(brings 2 items, +100 tokens) About reactor." in project.run("show", source).out
    assert "rule/near, rule/far" in project.run("show", source, "reactor").err


def test_the_report_puts_picks_first_and_says_how_to_drop_the_rest(source, project):
    report = project.install(source, "--only", "reactor", harnesses="claude").out
    assert "added: skill/reactor, rule/far, rule/near" in report
    assert "came along" not in project.run("install", "--only", "pdf").out
    project.run(*advised(report, "uninstall"))
    assert project.items().keys() == {"skill/reactor", "skill/pdf"}


def test_skillkits_own_output_says_why_it_gives_nothing(source, project, tmp_path):
    packed = tmp_path / "packed"
    project.run("pack", source, "--out", packed, "--harnesses", "claude,pi", "--version", "1.0.0")
    why = "the output of `skillkit pack`"
    assert why in project.run("show", packed).out
    assert why in project.run("show", packed, "--json").json["problems"][0]
    assert why in project.refuses("install", packed, code=2)
    project.install(source, harnesses="claude")
    assert why in project.run("install", packed).out
    assert "name the `sources` in its skillkit.toml" in project.run("show", ".").out


def test_show_names_what_an_empty_source_holds(corpus, project):
    assert "notes.txt (no item uses it)" in project.run("show", corpus({"notes.txt": "Hello."})).out


@pytest.mark.parametrize(
    ("ref", "hint"),
    [
        ("1.0.0", "did you mean 'v1.0.0'?"),
        ("V1.0", "did you mean 'v1.0.0'?"),
        ("v2.0.0", "did you mean '2.0.0'?"),
        ("1.0.0-rc1", "did you mean 'v1.0.0-rc1'?"),
        ("Stable", "did you mean 'stable'?"),
        ("1.0.1", "its newest version is 2.0.0"),
    ],
)
def test_a_tag_in_another_spelling_is_suggested(ref, hint, source, project):
    for tag in ("v1.0.0", "v1.0.0-rc1", "2.0.0", "stable"):
        git(source, "tag", tag)
    assert hint in project.refuses("install", f"{source.as_uri()}@{ref}", code=2)


def test_an_update_names_what_a_pick_may_have_been_renamed_to(source, corpus, project):
    project.install(source.as_uri(), "--only", "toolbar,pdf", harnesses="claude")
    git(source, "rm", "-r", "skills/toolbar")
    commit(corpus(skill("tool-bars"), "kit"))
    assert "matches no item of kit; the nearest: skill/tool-bars" in project.run("update").out

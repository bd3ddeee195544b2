"""`show`, `--only`, profiles for one source, and dropping an item."""

import json

import pytest

from support import cli, commit, page, skill, snapshot
from support.kit import KIT, command, plugin

pytestmark = pytest.mark.usefixtures("home")
MANIFEST = """
[profiles.office]
description = "For documents."
skills = ["pdf", "xlsx"]

[profiles.cloud]
skills = ["azure-a", "azure-b"]

[mcp.docs]
command = "docs-server"
"""
FILES = {
    **skill("pdf", "PDF-BODY\n"),
    **skill("xlsx"),
    **skill("azure-a"),
    **skill("azure-b"),
    **skill("azure-draft", metadata={"internal": True}),
    **skill("style"),
    "agents/reviewer.md": page(description="Reviews.", skills=["style"]),
    "rules/long.md": "word " * 400,
    "rules/scoped.md": page(paths="*.py"),
    "corpus.toml": MANIFEST,
    "LICENSE": "\n   Apache License\n   Version 2.0, January 2004\n   http://example.invalid\n\nTerms.",
}


@pytest.fixture
def source(corpus):
    return corpus(FILES, "kit")


def test_show_needs_no_project_and_writes_nothing(source, tmp_path):
    before = snapshot(tmp_path)
    text = cli("-C", tmp_path, "show", source).out
    report = cli("-C", tmp_path, "show", source, "--json").json

    assert snapshot(tmp_path) == before
    for part in (
        "Apache License Version 2.0, January 2004 (LICENSE)",
        "mcp/docs: docs-server",
        "For documents.",
    ):
        assert part in text
    items = {item["id"]: item for item in report["items"]}
    assert items["skill/pdf"]["description"] == "About pdf."
    assert [items[id]["tokens"] for id in ("rule/long", "rule/scoped", "mcp/docs")] == [500, 0, None]
    assert "internal" in items["skill/azure-draft"]["unpublished"]
    assert report["profiles"][0]["items"] == ["skill/pdf", "skill/xlsx", "mcp/docs"]


def test_show_prints_an_item_or_names_the_nearest(source, project):
    assert project.run("show", source, "PDF").out == FILES["skills/pdf/SKILL.md"]
    assert "docs-server" in project.run("show", source, "mcp/docs", "--json").json["text"]
    assert "skill/xlsx" in project.refuses("show", source, "xslx", code=2)


def test_show_lists_the_rest_of_a_source_with_a_broken_item(corpus, project):
    result = project.run(
        "show", corpus(skill("good") | {"skills/bad/SKILL.md": "---\nname: bad\n---\nText."})
    )
    assert "skill/good" in result.out
    assert "skills/bad/SKILL.md" in result.err


def test_picks_are_saved_add_up_and_hold_through_an_update(source, corpus, project):
    commit(source)
    report = project.install(source.as_uri(), "--only", "pdf, agent/reviewer,skill/azure-*").out
    first = {"skill/pdf", "agent/reviewer", "skill/style", "skill/azure-a", "skill/azure-b"}
    assert project.items().keys() == first
    assert "needed by agent/reviewer (skill/style)" in report

    project.run("install", "kit", "--only", "azure-draft,mcp/docs", "--trust")
    corpus(skill("new") | {"commands/pdf.md": "Go.\n"}, "kit")
    commit(source)
    project.run("update")

    assert project.items().keys() == first | {"skill/azure-draft", "mcp/docs"}
    project.run("status", "--check")
    project.run("uninstall")
    assert project.snapshot() == {}


def test_a_later_pick_keeps_the_ref(project, agent_kit):
    project.install("acme/agent-kit@v1.0.0", "--only", "pdf")
    project.install("acme/agent-kit", "--only", "xlsx")
    assert project.data("skillkit.toml")["sources"] == ["acme/agent-kit@v1.0.0"]
    assert project.items().keys() == {"skill/pdf", "skill/xlsx"}


def test_a_pick_brings_linked_items_and_its_plugins_files_but_no_hook(project, corpus):
    body = "See [b](../b/notes/x.txt), then use kit:plan. Run ${CLAUDE_PLUGIN_ROOT}/server.py.\n"
    files = (
        skill("a", body) | skill("b", "[c](../c)\n") | skill("c") | skill("d") | {"skills/b/notes/x.txt": ""}
    )
    report = project.install(corpus(KIT | files), "--only", "a").out
    assert project.items().keys() == {"skill/a", "skill/b", "skill/c", "skill/plan"}
    assert (project / ".skillkit/managed/sources/corpus/server.py").exists()
    assert "files from elsewhere in its source (skill/a)" in report


def test_only_picked_code_needs_consent(project, corpus):
    source = corpus(plugin({"Stop": command("true")}, skill("a")))
    commit(source)
    project.install(source.as_uri(), "--only", "a")
    assert "would run" in project.refuses("install", "--only", "hook/kit-stop")


@pytest.mark.parametrize(
    ("only", "text"),
    [("pdf,reviwer", "agent/reviewer"), ("agent/pdf", "skill/pdf"), ("gcp-*", "nearest"), ("", "one name")],
)
def test_a_pick_that_matches_nothing_is_refused(only, text, source, project):
    assert text in project.refuses("install", source, "--only", only, code=2)


def test_a_broken_item_stops_only_whoever_picks_it(corpus, project):
    source = corpus(skill("good") | {"skills/bad/SKILL.md": "---\nname: bad\n---\nText."})
    assert "needs a `description`" in project.refuses("install", source, "--only", "bad", code=2)
    project.install(source, "--only", "good")
    project.run("status", "--check")


@pytest.mark.parametrize(
    "choice", [[], ["--only", "pdf,xlsx"], ["--only", "p*,x*"], ["--profiles", "office"]]
)
def test_one_item_can_be_dropped_and_picked_again(choice, source, project):
    project.install(source, *choice)
    before = project.items().keys()

    assert "removed: skill/pdf" in project.run("uninstall", "skill/pdf").out
    project.run("install")
    assert project.items().keys() == before - {"skill/pdf"}

    project.run("install", source, "--only", "pdf,xlsx")
    assert {"skill/pdf", "skill/xlsx"} <= project.items().keys()
    project.run("uninstall")
    assert project.snapshot() == {}


def test_a_renamed_item_is_dropped_by_its_new_name(source, project):
    project.write({"skillkit.toml": '# Mine.\n[rename]\npdf = "forms"\n'})
    project.install(source)
    assert "skill/xlsx" in project.refuses("uninstall", "skill/xslx", code=2)
    project.run("uninstall", "forms")
    assert {"skill/forms", "skill/pdf"}.isdisjoint(project.items())
    assert "# Mine." in project.text("skillkit.toml")


def test_profiles_for_one_source_leave_the_others_alone(source, project):
    project.install(source)
    whole = project.items().keys()
    project.run("install", "starter", "--profiles", "continuity")
    assert project.items().keys() >= whole | {"skill/continuity"}

    project.run("install", "kit", "--profiles", "cloud")
    assert {"skill/azure-a", "skill/continuity"} <= project.items().keys()
    assert "skill/pdf" not in project.items()
    assert "has no profile 'office'" in project.refuses("install", "starter", "--profiles", "office", code=2)


def test_a_new_source_is_whole_beside_another_sources_profiles(source, project):
    project.install("starter", "--profiles", "continuity")
    project.run("install", source)
    assert {"skill/pdf", "skill/azure-a", "skill/continuity"} <= project.items().keys()


def test_a_removed_source_takes_its_picks_along(source, project):
    project.install("starter")
    project.install(source, "--only", "pdf")
    project.run("uninstall", "kit")
    assert "picks" not in project.data("skillkit.toml")


def test_picks_for_an_unknown_source_are_refused(source, project):
    settings = f'sources = [{json.dumps(str(source))}]\n[picks.kti]\nonly = ["pdf"]\n'
    project.write({"skillkit.toml": settings})
    assert "picks: 'kti' must name one of the `sources`" in project.refuses("install", code=2)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('exclude = ["pfd"]', "'pfd' in skillkit.toml matches no item; did you mean 'pdf'?"),
        ('exclude = ["*"]', "gives nothing"),
        ('picks.kit.only = ["pdf", "gone"]', "the pick 'gone' in skillkit.toml matches no item"),
    ],
)
def test_a_setting_that_comes_to_nothing_is_reported(line, text, source, project):
    project.install(source)
    project.write({"skillkit.toml": f"{project.text('skillkit.toml')}{line}\n"})
    assert text in project.run("install").out


class TestPicksInInlineTables:
    @pytest.fixture(autouse=True)
    def _sources(self, project):
        project.write({f"src/{path}": text for name in "abc" for path, text in skill(name).items()})
        project.write({f"other/{path}": text for path, text in skill("o").items()})

    @pytest.mark.parametrize(
        "picks",
        [
            '[picks]\n"./src" = { only = ["skill/a"] } # mine',
            "[picks]\n\"./src\"={only=[\n  'skill/a',\n]} # mine",
            'picks = {"./src"={only=["skill/a"]}} # mine',
            'picks."./src" = {only=["skill/a"]} # mine',
        ],
    )
    def test_they_can_be_changed(self, project, picks):
        project.write({"skillkit.toml": f'sources = ["./src", "./other"]\n{picks}\n'})
        project.install((project / "src"), "--only", "b", harnesses="claude")
        project.run("uninstall", "skill/a")
        assert project.data("skillkit.toml")["picks"] == {"./src": {"only": ["skill/b"]}}
        assert "} # mine\n" in project.text("skillkit.toml")
        project.run("uninstall", "src")
        assert list(project.items()) == ["skill/o"]

    def test_a_comment_inside_one_is_not_dropped(self, project):
        picks = '[picks]\n"./src" = { only = [\n  "skill/a", # why\n] }\n'
        project.write({"skillkit.toml": f'sources = ["./src"]\n{picks}'})
        message = project.refuses("install", project / "src", "--only", "b", "--harnesses", "claude")
        assert "skillkit.toml: 'picks../src' cannot be changed without losing its comments" in message

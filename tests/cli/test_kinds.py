"""Servers, guards, patterns, gates and hooks are selected, layered and listed like any other item."""

import pytest

import skillkit
from support import FIXTURES, cli, skill
from support.engine import Engine

KIT = FIXTURES / "every-kind"
IDS = ["mcp/docs", "guard/vendored", "pattern/print", "gate/tests", "hook/greet"]
SERVER = '[mcp.docs]\ncommand = "{}"\n'
GUARD = '[[guards]]\nid = "docs"\npaths = "docs/**"\nmessage = "{}"\n'


def installed_ids(project):
    return {key.removeprefix("item ") for key in project.data("skillkit.lock") if key.startswith("item ")}


def test_every_kind_is_listed_and_counted(project):
    assert "3 MCP servers, 2 guards, 1 pattern, 1 gate, 1 hook for" in project.install(KIT).out
    assert set(project.items()) == installed_ids(project) > set(IDS)
    assert {item["id"] for item in project.items().values()} == set(project.items())


@pytest.mark.parametrize("id", IDS)
def test_an_excluded_item_reaches_no_file(project, id):
    project.write({"skillkit.toml": f'exclude = ["{id}"]\n'})

    assert "matches no item" not in project.install(KIT).out

    sign = {
        "mcp": b"docs-server",
        "guard": b"Change it upstream",
        "pattern": b"Use the logger",
        "gate": b'"make"',
        "hook": b"greet.py",
    }[id.partition("/")[0]]
    assert id not in installed_ids(project)
    assert [
        path for path, file in project.snapshot().items() if isinstance(file, tuple) and sign in file[0]
    ] == []


@pytest.mark.parametrize(
    ("selector", "gone"),
    [
        (" MCP/Docs ", {"mcp/docs"}),
        ("guards/vendored", {"guard/vendored"}),
        ("kit:vendored", {"guard/vendored"}),
        (f"{KIT.as_posix()}:tracker", {"mcp/tracker"}),
        ("other:vendored", set()),
        ("mcp/d*", {"mcp/docs", "mcp/derived"}),
        ("guard/*", {"guard/vendored", "guard/force-push"}),
        ("*/greet", {"command/greet", "hook/greet"}),
        ("greet", {"command/greet"}),
    ],
)
def test_selectors(project, selector, gone):
    project.install(KIT, harnesses="pi")
    everything = installed_ids(project)
    project.write({"skillkit.toml": project.text("skillkit.toml") + f'exclude = ["{selector}"]\n'})

    project.run("install")

    assert everything - installed_ids(project) == gone


@pytest.mark.parametrize("selector", ["guard/vendored", "Guards/VEND*", "kit:vendored", "acme/kit:guard/*"])
def test_a_native_package_follows_the_same_selectors(project, tmp_path, home, selector):
    cli("pack", KIT, "--out", tmp_path / "tree", "--harnesses", "pi")
    engine = Engine(project)
    engine.command[-1] = tmp_path / "tree/pi/runtime/hook.py"
    assert "Change it upstream." in engine("before_tool", writes=["vendor/a.c"])

    project.write({"skillkit.toml": f'sources = ["acme/kit"]\nexclude = ["{selector}"]\n'})

    assert not engine("before_tool", writes=["vendor/a.c"])


def test_a_server_and_a_guard_can_be_renamed(project):
    project.write({"skillkit.toml": '[rename]\n"mcp/docs" = "manual"\n"guard/vendored" = "theirs"\n'})
    project.install(KIT)
    assert set(project.data(".mcp.json")["mcpServers"]) == {"manual", "derived", "tracker"}
    assert "theirs" in Engine(project)("before_tool", writes=["vendor/a.c"])


def test_two_items_cannot_be_renamed_to_one_name(project):
    project.write({"skillkit.toml": '[rename]\n"mcp/d*" = "same"\n'})
    assert "mcp/docs and mcp/derived would both be the MCP server 'same'" in project.refuses("install", KIT)


def test_a_profile_can_name_a_server_and_the_others_come_with_every_profile(project, corpus):
    profiles = '[profiles.a]\nskills = ["a"]\n[profiles.b]\nmcp = ["docs"]\n'
    source = corpus({**skill("a"), "corpus.toml": profiles + SERVER.format("x") + GUARD.format("No.")})
    project.install(source, "--profiles", "a")
    assert installed_ids(project) == {"skill/a", "guard/docs"}
    project.install("--profiles", "b")
    assert installed_ids(project) == {"mcp/docs", "guard/docs"}


def test_a_profile_that_names_an_unknown_server_is_refused(project, corpus):
    source = corpus({"corpus.toml": SERVER.format("x") + '[profiles.b]\nmcp = ["dogs"]\n'})
    assert (
        "corpus.toml:4: the profile 'b' names the unknown MCP server 'dogs'; did you mean 'docs'?"
        in project.refuses("install", source)
    )


@pytest.mark.parametrize(
    ("id", "path", "text"),
    [
        ("mcp/docs", "corpus.toml", SERVER),
        ("guard/docs", "corpus.toml", GUARD),
        ("rule/docs", "rules/docs.md", "{}\n"),
    ],
)
def test_every_kind_is_layered_alike(project, corpus, id, path, text):
    sources = [corpus({path: text.format(name)}, name) for name in ("one", "two")]
    assert f'add exclude = ["two:{id}"]' in project.refuses("install", *sources)

    project.write({f".skillkit/{path}": text.format("ours")})
    project.install(*sources)
    assert project.items()[id]["reason"] == "own corpus, overrides one"

    (project / f".skillkit/{path}").unlink()
    project.write({"skillkit.toml": project.text("skillkit.toml") + f'exclude = ["one:{id}"]\n'})
    project.run("install")
    assert project.items()[id]["source"].endswith("two")


def test_the_public_selection_keeps_its_shape():
    selection = skillkit.load(KIT)
    assert {item.kind for item in selection.items} == {"skill", "rule", "agent", "command"}
    assert set(selection.reasons) == {item.id for item in selection.items}
    assert selection.mcp["docs"].command == "docs-server"
    assert [guard.id for guard in selection.guards] == ["vendored", "force-push"]

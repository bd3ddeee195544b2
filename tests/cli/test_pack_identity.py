"""What a package says about itself: the fields of its manifest, its licence and its README."""

import json

import pytest

from support import HARNESSES, commit, skill

MANIFESTS = {
    "agents": "plugin.json",
    "claude": ".claude-plugin/plugin.json",
    "codex": ".codex-plugin/plugin.json",
    "copilot": "plugin.json",
    "cursor": ".cursor-plugin/plugin.json",
    "opencode": "package.json",
    "pi": "package.json",
}
ABOUT = {"license": "MIT", "repository": "https://git.example/kit", "homepage": "https://kit.example"}
AUTHOR = {"name": "Acme", "email": "kit@acme.example", "url": "https://acme.example"}
IDENTITY = {
    "name": "tidy",
    "version": "2.3.4",
    "description": "Tidies.",
    "author": AUTHOR,
    **ABOUT,
    "keywords": ["a"],
}
HOOK = {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/greet.sh"}
PLUGIN = {
    ".claude-plugin/plugin.json": json.dumps(IDENTITY),
    "hooks/hooks.json": json.dumps({"hooks": {"SessionStart": [{"hooks": [HOOK]}]}}),
    "greet.sh": "echo HELLO",
    ".mcp.json": json.dumps({"mcpServers": {"docs": {"command": "docs"}}}),
    "LICENSE": "Terms.",
    **skill("a"),
}


def pack(project, source, *options):
    return project.run("pack", source, "--out", "out", "--harnesses", "all,agents", *options)


def manifest(project, harness):
    return project.data(f"out/{harness}/{MANIFESTS[harness]}")


def test_every_package_has_the_corpuss_fields_and_documents(project, corpus):
    fields = (
        "".join(f'{key} = " {value} "\r\n' for key, value in ABOUT.items())
        + 'keywords = ["a", "pi-package", "a"]'
    )
    documents = {"LICENSE-MIT": "One.\r\n", "Licence.txt": "Two.", "NOTICE": "Three.", "readme.md": "Four."}
    pack(project, corpus({**skill("a"), **documents, "license-check.py": "", "corpus.toml": fields}))

    assert set(HARNESSES) - set(MANIFESTS) == {"gemini", "qwen"}  # an extension's manifest has no such fields
    for harness in MANIFESTS:
        assert manifest(project, harness).items() >= ABOUT.items()
        assert "a" in manifest(project, harness)["keywords"]
    for harness in (*HARNESSES, "agents"):
        assert {
            name: (project / "out" / harness / name).read_bytes().decode() for name in documents
        } == documents
    assert manifest(project, "pi")["keywords"] == ["pi-package", "a"]
    assert not list((project / "out").rglob("license-check.py"))


def test_a_licence_that_the_user_put_in_a_package_stays(project, corpus):
    project.write({"out/pi/LICENSE": "Mine."})
    source = corpus({**skill("a"), "LICENSE": "Terms."})
    pack(project, source)
    pack(project, source, "--check")
    assert (project.text("out/pi/LICENSE"), project.text("out/claude/LICENSE")) == ("Mine.", "Terms.")


def test_a_licence_that_leads_out_of_the_source_is_named_and_not_packed(project, corpus, tmp_path):
    source = corpus(skill("a"))
    (tmp_path / "private").write_text("Private.")
    (source / "LICENSE").symlink_to(tmp_path / "private")
    assert "LICENSE: is a link that leads out of the source" in pack(project, source).out
    assert not list((project / "out").rglob("LICENSE"))


def test_a_subfolder_of_a_repository_gets_its_licence_and_not_its_readme(project, corpus, home):
    repository = corpus({"LICENSE": "Terms.", "README.md": "All else.", "team/rules/a.md": "Rule."})
    commit(repository)
    pack(project, f"{repository.as_uri()}//team")
    assert project.text("out/pi/LICENSE") == "Terms."
    assert not (project / "out/pi/README.md").exists()


@pytest.mark.parametrize("is_in_marketplace", [False, True])
def test_a_plugin_stays_what_it_is(project, corpus, is_in_marketplace):
    files = PLUGIN
    if is_in_marketplace:
        files = {f"plugins/x/{name}": text for name, text in PLUGIN.items()}
        files[".claude-plugin/marketplace.json"] = json.dumps(
            {"name": "m", "plugins": [{"name": "tidy", "source": "./plugins/x"}]}
        )
    pack(project, corpus(files, "a checkout"))

    assert manifest(project, "claude") == IDENTITY
    assert manifest(project, "pi")["name"] == "tidy-pi"
    assert manifest(project, "cursor")["author"] == {"name": "Acme", "email": "kit@acme.example"}
    assert project.text("out/claude/LICENSE") == "Terms."
    assert "SessionStart" in project.data("out/claude/hooks/hooks.json")["hooks"]
    assert list((project / "out/claude").rglob("greet.sh"))
    assert list(project.data("out/claude/.mcp.json")["mcpServers"]) == ["docs"]


def test_corpus_toml_and_the_option_come_before_the_plugins_manifest(project, corpus):
    pack(project, corpus(PLUGIN | {"corpus.toml": 'name = "kit"\nauthor = "Us"'}), "--version", "3.0.0")
    assert manifest(project, "claude") == IDENTITY | {
        "name": "kit",
        "version": "3.0.0",
        "author": {"name": "Us"},
    }


def test_the_short_and_odd_forms_of_a_plugins_fields(project, corpus):
    fields = {"name": "Tidy", "author": "Acme", "repository": {"url": "git+https://git.example/kit.git"}}
    odd = {"keywords": "a", "license": 3, "homepage": None}
    pack(project, corpus(PLUGIN | {".claude-plugin/plugin.json": json.dumps(fields | odd)}))
    assert manifest(project, "claude") == {
        "name": "tidy",
        "version": "0.1.0",
        "description": "The tidy corpus for coding agents.",
        "author": {"name": "Acme"},
        "repository": "git+https://git.example/kit.git",
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {".claude-plugin/plugin.json": '{"name": "a", "version": "2"}'},
            "plugin.json: the version '2' is not",
        ),
        ({"corpus.toml": 'homepage = "kit.example"'}, "corpus.toml: `homepage` must be a whole URL"),
        ({"corpus.toml": 'repository = "https://me:secret@git.example/a"'}, "`repository` holds credentials"),
        ({"corpus.toml": 'keywords = "a"'}, "corpus.toml:1: keywords"),
    ],
)
def test_a_bad_field_is_named_with_its_file(project, corpus, files, message):
    complaint = project.refuses("pack", corpus(PLUGIN | files), "--out", "out")
    assert message in complaint
    assert "secret" not in complaint


def test_a_packed_plugin_yields_to_an_install_under_its_own_name(project, corpus, home):
    source = corpus(PLUGIN, "checkout")
    project.run("pack", source, "--out", source.parent / "out")
    project.install(source, "--trust")
    assert project.data(".claude/settings.json")["enabledPlugins"] == {"tidy@tidy": False}
    assert "tidy" in project.text("skillkit.lock").partition('"packages"')[2].partition("]")[0]
    project.run("status", "--check")

"""What `new` writes is clean and installs, and the published schemas are true."""

import json
import tomllib

import jsonschema
import pytest

import skillkit
from support import ROOT, cli, page
from support.linting import lint, pdf
from support.manual import examples

KINDS = ("skill", "rule", "agent", "command")


def codes(folder):
    return {finding["code"] for finding in lint(folder, "--strict")}


def test_a_new_corpus_with_one_of_each_lacks_only_its_text_and_installs(project, tmp_path):
    cli("-C", tmp_path, "new", "corpus", "kit")
    for kind in KINDS:
        cli("-C", tmp_path / "kit/skills", "new", kind, f"my-{kind}")

    assert codes(tmp_path / "kit") == {"placeholder"}
    project.install(tmp_path / "kit")
    assert project.items().keys() == {"skill/example", *(f"{kind}/my-{kind}" for kind in KINDS)}


@pytest.mark.parametrize("name", ["review", "2024", "no"])
def test_a_project_gets_it_in_its_own_corpus(project, name):
    project.write({"agents/main.py": ""})
    created = [project.run("new", kind, name, "--json").json["created"] for kind in KINDS]

    assert created == [
        [f".skillkit/skills/{name}/SKILL.md"],
        *([f".skillkit/{k}s/{name}.md"] for k in KINDS[1:]),
    ]
    assert codes(project.root) == {"placeholder"}
    project.install()
    assert project.items().keys() >= {f"{kind}/{name}" for kind in KINDS}
    assert codes(project.root) == {"placeholder"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_description_stays_text(tmp_path, kind):
    text = 'Use when: "a" #1,\ntools: [*]'
    cli("-C", tmp_path, "new", kind, "a", "--description", text, "--in", "kit")
    assert skillkit.load(tmp_path / "kit").get(kind, "a").description == text
    assert codes(tmp_path / "kit") == {"placeholder"}


def test_an_item_that_no_profile_would_bring_is_pointed_out(corpus):
    folder = corpus({"corpus.toml": "default_profiles = []\n"})
    assert "once a profile in corpus.toml names it" in cli("-C", folder, "new", "rule", "a").out


@pytest.mark.parametrize(
    ("kind", "name", "code", "cause"),
    [
        ("skill", "pdf", 1, "skills/pdf/SKILL.md: is already the skill"),
        ("command", "git-sync", 1, "commands/git/sync.md: is already the command"),
        ("rule", "broken", 1, "rules/broken.md: exists"),
        ("corpus", "skills", 1, "skills: is not empty"),
        ("skill", "PDF Tools", 2, "such as 'pdf-tools'"),
        ("rule", "../up", 2, "lowercase letters"),
        ("skill", "claude-tips", 2, "must not contain 'claude'"),
        ("skill", "template", 2, "is not read as an item"),
        ("plugin", "skills", 1, "skills: is not empty"),
        *(("plugin", name, 2, "is taken") for name in ("pi", "agents", "all", "runtime")),
        ("skills", "a", 2, "did you mean 'skill'?"),
    ],
)
def test_refusals(project, kind, name, code, cause):
    project.write(pdf() | {"commands/git/sync.md": page(), "rules/broken.md": b"\xff"})
    assert cause in project.refuses("new", kind, name, code=code)


def published(name):
    return json.loads((ROOT / f"schemas/{name}.schema.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ["skillkit", "skillkit.local", "corpus"])
def test_the_published_schemas_are_current(name):
    refresh = f"stale; run: uv run skillkit schema {name}.toml > schemas/{name}.schema.json"
    assert published(name) == cli("schema", f"{name}.toml").json, refresh
    jsonschema.Draft7Validator.check_schema(published(name))
    assert "\\\\Z" not in json.dumps(published(name))


@pytest.mark.parametrize(
    ("name", "doc"),
    [
        ("skillkit", "projects"),
        ("skillkit", "starter"),
        ("corpus", "corpus"),
        ("corpus", "runtime"),
        ("corpus", "lint"),
    ],
)
def test_the_schemas_accept_the_manuals_examples(name, doc):
    jsonschema.validate(tomllib.loads(examples(doc, "toml")[0]), published(name))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("skillkit", "source = []"),
        ("skillkit", 'links = "no"'),
        ("skillkit.local", 'harnesses = ["claude"]'),
        ("corpus", "[profiles.a]\nskill = []"),
        ("corpus", '[[hooks]]\nid = "a"\nevent = "later"'),
        ("corpus", '[[guards]]\nid = "a b"'),
    ],
)
def test_the_schemas_reject_mistakes(name, text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(text), published(name))

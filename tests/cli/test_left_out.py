"""What an author published, what it depends on, and that all the rest is named."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import Project, commit, git, page, skill, write
from support.kit import command, plugin

LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"


def installed_text(project):
    return b"".join(entry[0] for entry in project.snapshot().values() if isinstance(entry, tuple))


def test_a_manifests_list_outranks_scanning(project, corpus):
    report = project.install(corpus(plugin(files=skill("a") | skill("b"), skills=["./skills/a"]))).out
    assert project.items().keys() == {"skill/a"}
    assert "does not publish it" in report
    assert "skills/b" in report


@pytest.mark.parametrize("folder", ["tests/fixtures/bad", "test/skills/bad", "src/__fixtures__/bad"])
def test_a_broken_fixture_refuses_nothing(folder, project, corpus):
    report = project.install(corpus(skill("good") | {f"{folder}/SKILL.md": "---\n: [\n---\n"})).out
    assert project.items().keys() == {"skill/good"}
    assert folder in report


def test_internal_skills_and_a_plugins_data_are_no_items(project, corpus):
    data = {"data/skills/sample/SKILL.md": page(name="sample", description="A sample.")}
    files = skill("public") | skill("private", metadata={"internal": True}) | data
    report = project.install(corpus(plugin(files=files))).out
    assert project.items().keys() == {"skill/public"}
    assert "internal (" in report


def test_what_the_sources_git_ignores_is_not_copied(project, corpus):
    secrets = {"skills/tool/.env": "SECRET-A", ".env": "SECRET-B", ".gitignore": ".env\n"}
    source = corpus(plugin({"Stop": command("true")}, skill("tool") | secrets))
    commit(source)
    report = project.install(source).out
    assert b"SECRET" not in installed_text(project)
    assert "skills/tool/.env" in report


def test_a_root_skill_does_not_swallow_the_collection(project, corpus):
    root = {"SKILL.md": page(name="index", description="The index.")}
    project.install(corpus(root | skill("a", "BODY-A") | {"agents/b.md": page(description="B.")}))
    assert project.items().keys() == {"skill/index", "skill/a", "agent/b"}
    assert not (project / ".agents/skills/index/skills").exists()


def test_an_example_inside_a_skill_is_no_skill(project, corpus):
    example = {"skills/maker/examples/SKILL.md": page(name="sample", description="A sample.")}
    project.install(corpus(skill("maker", "See [it](examples/SKILL.md).\n") | example))
    assert [path.parent.name for path in (project / ".agents/skills").rglob("SKILL.md")] == ["maker"]
    assert "(examples/SKILL.example.md)" in project.text(".agents/skills/maker/SKILL.md")


@pytest.mark.parametrize(
    "path", [".agents/skills/a/SKILL.md", ".claude/skills/a/SKILL.md", ".pi/prompts/go.md"]
)
def test_a_link_to_a_shared_file_keeps_working(path, project, corpus):
    shared = {"shared/list.md": "See [more](deep/more.txt).\n", "shared/deep/more.txt": "MORE"}
    files = skill("a", "[List](../../shared/list.md#top)\n") | {
        "commands/go.md": page("[List](../shared/list.md)\n", description="Go.")
    }
    project.install(corpus(files | shared))

    target = (project / path).parent / re.search(r"\[List\]\(([^)#]+)", project.text(path))[1]
    assert target.read_text() == shared["shared/list.md"]
    assert (target.parent / "deep/more.txt").read_text() == "MORE"


def test_an_lfs_pointer_and_a_submodule_are_named(project, corpus, home):
    modules = '[submodule "extra"]\n\tpath = skills/extra\n\turl = ../extra.git\n'
    source = corpus(skill("a") | {"skills/a/font.ttf": LFS_POINTER, ".gitmodules": modules})
    head = commit(source)
    git(source, "update-index", "--add", "--cacheinfo", f"160000,{head},skills/extra")
    git(source, "commit", "--message", "Add a submodule")

    report = project.install(source.as_uri()).out

    assert re.search(r"LFS.*font\.ttf|font\.ttf.*LFS", report)
    assert re.search(r"submodule.*skills/extra", report)
    assert not (project / ".agents/skills/a/font.ttf").exists()


FOLDERS = """
    . skills/a skills/a/scripts skills/b skills/group/c agents commands/git rules hooks docs shared lib
    tests/fixtures/x .claude/agents .cursor/rules .github/prompts .opencode/plugins .pi/extensions
    output-styles plugins/p/skills/d plugins/p/commands plugins/p/data
"""
NAMES = "SKILL.md one.md two.mdc run.py tool.ts data.json .env README.md LICENSE"
NOT_CONTENT = ("README.md", "LICENSE")
MANIFESTS = [
    {},
    plugin(),
    plugin(skills=["./skills/a"]),
    plugin({"Stop": command("true")}),
    {
        ".claude-plugin/marketplace.json": json.dumps(
            {"name": "m", "plugins": [{"name": "p", "source": "./plugins/p"}]}
        )
    },
]


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.sampled_from(FOLDERS.split()), st.sampled_from(NAMES.split())), max_size=14, unique=True
    ),
    st.sampled_from(MANIFESTS),
)
def test_every_file_is_delivered_or_named_or_no_content(places, manifest):
    files = {}
    for number, (folder, name) in enumerate(places):
        marker = f"MARKER-{number}-END"
        files[Path(folder, name).as_posix()] = marker, page(marker, description=f"File {number}.")
    with tempfile.TemporaryDirectory() as scratch:
        texts = {path: text for path, (_, text) in files.items()}
        source = write(Path(scratch, "source"), {**manifest, **texts})
        project = Project.create(Path(scratch, "project"))
        project.install(harnesses="claude")  # Then a source without items is no error.

        report = project.install("starter", source, "--json", harnesses="claude").json
        delivered = installed_text(project).decode()

    named = {note["item"].rstrip("/").removeprefix("source:") for note in report["notes"] if note["item"]}
    for path, (marker, _) in files.items():
        is_named = not named.isdisjoint(place.as_posix() for place in (Path(path), *Path(path).parents))
        assert marker in delivered or is_named or path.endswith(NOT_CONTENT), (path, report["notes"])

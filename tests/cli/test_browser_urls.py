"""Sources that are named by the address of a forge's web page."""

import shutil

import pytest

from support import commit, git, skill, write

pytestmark = pytest.mark.usefixtures("home")
BODY = ".agents/skills/s/SKILL.md"
GITHUB = "https://github.com/acme/team"
OWNERS = """
    github.com/acme gitlab.com/acme/tools/agents bitbucket.org/acme codeberg.org/acme git.example.invalid/acme
"""
ALL, ONE = {"skill/s", "skill/t"}, {"skill/s"}


@pytest.fixture
def repository(corpus, home):
    """Each ref has its name as the body of one skill. Every forge's address leads here."""
    folder = corpus({**skill("t"), "README.md": "About.\n", "my kit/rules/r.md": "Rule.\n"}, "team.git")
    for ref in ("v1", "kit/v2", "feature/skills", "main"):
        write(folder, skill("s", f"{ref}\n"))
        commit(folder)
        if ref != "main":
            git(folder, "branch" if ref.startswith("feature") else "tag", ref)
    rewrites = "".join(f"insteadOf = https://{owner}/\n" for owner in OWNERS.split())
    # With every other protocol off, an address that is misread fails instead of reaching a network.
    protocols = '[protocol]\nallow = never\n[protocol "file"]\nallow = always\n'
    write(home, {".gitconfig": f'[url "{folder.parent.as_uri()}/"]\n{rewrites}{protocols}'})
    return folder


def install(project, url):
    return project.install(url, harnesses="codex")


def skills(project):
    return {id for id in project.items() if id.startswith("skill/")}


@pytest.mark.parametrize(
    ("url", "ref", "expected"),
    [
        (f"{GITHUB}/", "main", ALL),
        (f"{GITHUB}#readme", "main", ALL),
        (f"{GITHUB}#v1", "v1", ALL),
        (f"{GITHUB}?tab=readme-ov-file#installation", "main", ALL),
        (f"{GITHUB}/tree/main/skills/", "main", ALL),
        (f"{GITHUB}/tree/HEAD/skills/s", "main", ONE),
        (f"{GITHUB}/tree/feature/skills?tab=readme-ov-file#usage", "feature/skills", ALL),
        (f"{GITHUB}/tree/feature/skills/skills/s", "feature/skills", ONE),
        (f"{GITHUB}/tree/feature%2Fskills/skills/s", "feature/skills", ONE),
        (f"{GITHUB}/blob/feature/skills/skills/s/SKILL.md?plain=1#L3-L5", "feature/skills", ONE),
        (f"{GITHUB}/blob/v1/README.md#usage", "v1", ALL),
        (f"{GITHUB}/blob/{{commit}}/skills/s/SKILL.md", "v1", ONE),
        (f"{GITHUB}/tree/{{commit:.8}}/skills/s", "v1", ONE),
        (f"{GITHUB}/raw/refs/tags/v1/skills/s/SKILL.md", "v1", ONE),
        (f"{GITHUB}/commit/{{commit}}#diff-0a1b", "v1", ALL),
        (f"{GITHUB}/releases/tag/kit/v2", "kit/v2", ALL),
        (f"{GITHUB}/releases/tag/kit%2Fv2", "kit/v2", ALL),
        ("https://www.github.com/acme/team/tree/v1", "v1", ALL),
        ("github.com/acme/team/tree/v1", "v1", ALL),
        ("acme/team/skills/s/SKILL.md@v1", "v1", ONE),
        ("https://raw.githubusercontent.com/acme/team/v1/skills/s/SKILL.md?token=abcd", "v1", ONE),
        ("https://raw.githubusercontent.com/acme/team/refs/heads/main/skills/s/SKILL.md", "main", ONE),
        ("https://git.example.invalid/acme/team/tree/v1/skills/s", "v1", ONE),
        ("https://gitlab.com/acme/tools/agents/team", "main", ALL),
        (
            "https://gitlab.com/acme/tools/agents/team/-/tree/feature/skills?ref_type=heads",
            "feature/skills",
            ALL,
        ),
        ("https://gitlab.com/acme/tools/agents/team/-/blob/v1/skills/s/SKILL.md?ref_type=tags#L2", "v1", ONE),
        ("https://gitlab.com/acme/tools/agents/team/-/tags/kit%2Fv2", "kit/v2", ALL),
        ("https://git.example.invalid/acme/team/-/commit/{commit}", "v1", ALL),
        ("https://bitbucket.org/acme/team/src/", "main", ALL),
        ("https://bitbucket.org/acme/team/src/main/", "main", ALL),
        ("https://bitbucket.org/acme/team/src/{commit}/skills/s/SKILL.md?at=v1#lines-2", "v1", ONE),
        ("https://bitbucket.org/acme/team/branch/feature/skills", "feature/skills", ALL),
        ("https://codeberg.org/acme/team/src/branch/feature/skills/skills/s", "feature/skills", ONE),
        ("https://codeberg.org/acme/team/raw/tag/v1/skills/s/SKILL.md", "v1", ONE),
        ("https://git.example.invalid/acme/team/src/commit/{commit}/skills", "v1", ALL),
    ],
)
def test_a_page_names_a_ref_and_a_folder(project, repository, url, ref, expected):
    url = url.format(commit=git(repository, "rev-parse", "v1"))
    install(project, url)
    assert project.body(BODY) == f"{ref}\n"
    assert skills(project) == expected
    project.run("status", "--check")
    project.run("uninstall", url)
    assert project.snapshot() == {}


def test_a_folder_with_a_space(project, repository):
    install(project, f"{GITHUB}/tree/main/my%20kit")
    assert project.items().keys() == {"rule/r"}


def test_a_link_to_a_plugins_manifest_means_the_plugin(project, repository):
    write(repository, {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/commands/go.md": "Go.\n"})
    commit(repository)
    install(project, f"{GITHUB}/blob/main/kit/.claude-plugin/plugin.json")
    assert project.items().keys() == {"command/go"}


def test_a_branch_with_a_slash_needs_no_network_once_it_is_cached(project, repository):
    write(repository, {"rules/top.md": "Rule.\n"})
    commit(repository)
    git(repository, "branch", "--force", "feature/skills")
    install(project, f"{GITHUB}/tree/feature/skills")
    assert "rule/top" in project.items()  # `skills` is a folder too
    shutil.rmtree(repository)
    before = project.snapshot()
    project.run("install", "--json")
    assert project.snapshot() == before


def test_a_pin_outlives_a_branch_with_a_slash(project, repository, home):
    install(project, f"{GITHUB}/tree/feature/skills/skills/s")
    git(repository, "branch", "--delete", "feature/skills")
    shutil.rmtree(home / ".cache")
    project.run("status", "--check")
    assert "has no branch or tag" in project.refuses("update", code=2)


def test_another_page_of_the_same_folder_changes_the_ref(project, repository):
    install(project, f"{GITHUB}/tree/feature/skills/skills/s")
    install(project, f"{GITHUB}/blob/v1/skills/s/SKILL.md")
    assert len(project.data("skillkit.toml")["sources"]) == 1
    assert project.body(BODY) == "v1\n"


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("tree/nope/skills", "has no branch or tag 'nope'"),
        ("tree/feature/skills/nope", "has no folder 'nope'"),
        ("blob/main/my%20kit/rules/r.md", "'my kit/rules/r.md' is a file; name the folder"),
        ("tree/main/%2E%2E/other", "leads out"),
        ("tree/--upload-pack=x/skills", "is not a branch"),
    ],
)
def test_a_page_that_cannot_be_installed(project, repository, page, message):
    assert message in project.refuses("install", f"{GITHUB}/{page}", code=2)

"""What is fetched and read follows what is picked, and the result is that of reading everything."""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

import pytest

from skillkit._model.config import Picks
from skillkit._project.partial_reading import PartialReading
from skillkit._read import limits
from skillkit._sources import export, git_program
from skillkit._sources import git as git_cache
from support import Project, cli, commit, git, page, skill, write
from support.kit import KIT

pytestmark = pytest.mark.usefixtures("home")
SIZE = 100_000


def noise(name, size=SIZE):
    """Bytes that git cannot compress."""
    return b"\0" + random.Random(name).randbytes(size)


def heavy(name, body="Body.\n", **fields):
    return skill(name, body, **fields) | {f"skills/{name}/data.bin": noise(name)}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def publish(folder, files, *, filters=True):
    """A `Path` among the files is a link's target."""
    write(folder, {name: content for name, content in files.items() if not isinstance(content, Path)})
    for name, target in files.items():
        if isinstance(target, Path):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(target)
    commit(folder)
    git(folder, "config", "uploadpack.allowFilter", str(filters))
    return folder.as_uri()


@dataclass
class Arrived:
    requests: int
    large_files: int


@pytest.fixture
def arrived(tmp_path, monkeypatch):
    """Returns what git has received since the last call."""
    log = tmp_path / "packs"
    monkeypatch.setenv("GIT_TRACE_PACKFILE", str(log))

    def since_last_call():
        packs = log.read_bytes() if log.exists() else b""
        log.unlink(missing_ok=True)
        return Arrived(packs.count(b"PACK\0\0\0\2"), len(packs) // SIZE)

    return since_last_call


LARGE = heavy("a") | heavy("b") | heavy("c") | heavy("d") | {"site/film.bin": noise("film")}


@pytest.fixture
def url(tmp_path):
    return publish(tmp_path / "kit", LARGE)


def test_two_picks_fetch_their_own_files_in_every_command(project, url, arrived, tmp_path, home):
    project.install(url, "--only", "a,b")
    assert arrived() == Arrived(requests=2, large_files=2)
    assert (project / ".agents/skills/a/data.bin").read_bytes() == noise("a")

    clone = project.clone(tmp_path / "clone")
    for command in (["status", "--check"], ["install"], ["list"]):
        shutil.rmtree(home / ".cache")
        arrived()
        clone.run(*command)
        assert arrived() == Arrived(requests=2, large_files=2)

    publish(tmp_path / "kit", {"skills/a/data.bin": noise("new"), **heavy("e")})
    assert "changed: skill/a" in project.run("update", "--diff").out
    assert arrived().large_files == 2
    assert (project / ".agents/skills/a/data.bin").read_bytes() == noise("new")


def test_a_wider_pick_and_show_fetch_only_what_is_missing(project, url, arrived, tmp_path):
    project.install(url, "--only", "a")
    arrived()
    assert "Fetching" in project.run("install", "--only", "b").err
    assert arrived() == Arrived(requests=1, large_files=1)
    assert (project / ".agents/skills/b/data.bin").read_bytes() == noise("b")
    assert "data.bin" in project.run("show", "kit", "c").err
    assert arrived() == Arrived(requests=1, large_files=2)
    cli("pack", url, "--out", tmp_path / "packed", "--harnesses", "claude")
    assert arrived() == Arrived(requests=1, large_files=1)


def test_what_is_cached_serves_offline_and_what_is_not_is_refused(project, url, tmp_path):
    project.write({".skillkit/rules/own.md": "Own.\n"})
    project.install(url, "--only", "a")
    shutil.rmtree(tmp_path / "kit")
    (project / ".agents/skills/a/data.bin").unlink()
    project.run("install")
    assert (project / ".agents/skills/a/data.bin").read_bytes() == noise("a")
    project.run("status", "--check")
    project.run("lint")
    assert "cannot be fetched" in project.refuses("install", "--only", "b", code=2)


def marketplace(*names):
    plugins = [{"name": name, "source": f"./plugins/{name}"} for name in names]
    return {".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": plugins})}


def plugin(name, files):
    return under(f"plugins/{name}", {**files, ".claude-plugin/plugin.json": json.dumps({"name": name})})


TWINS = under("one", heavy("x")) | under("two", skill("x") | {"skills/x/data.bin": noise("other")})
CHAIN = {f"docs/{n}.md": f"[Next]({n + 1}.md)" for n in range(20)} | {"docs/20.md": "![End](end.bin)"}
# Each has its files, the arguments after the URL, and the number of large files that are needed.
LAYOUTS = {
    "a link in a reference": (
        heavy("x") | {"skills/x/more.md": "See [b](../b/SKILL.md) and [it](../../site/film.bin)."},
        ["--only", "x"],
        3,
    ),
    "a chain of links": (
        skill("x", "[Start](../../docs/0.md)") | CHAIN | {"docs/end.bin": noise("end")},
        ["--only", "x"],
        1,
    ),
    "an agent's skill": (
        {"agents/x.md": page(description="X.", skills=["c"]), "rules/r.md": "Rule."},
        ["--only", "agent/x"],
        1,
    ),
    "a pattern": (heavy("x-1") | heavy("x-2"), ["--only", "skill/x-*"], 2),
    "a name that is not the folder's": (
        {"skills/folder/SKILL.md": page(name="x", description="X."), "skills/folder/data.bin": noise("x")},
        ["--only", "x"],
        1,
    ),
    "a hidden skill": (
        heavy("x") | {"skills/x/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
        ["--only", "x"],
        1,
    ),
    "symbolic links": (
        skill("x")
        | {"skills/x/film.bin": Path("../../site/film.bin"), "skills/x/shared": Path("../../shared")}
        | {"shared/data.bin": noise("shared"), "skills/y": Path("../store/skills/y")}
        | under("store", heavy("y")),
        ["--only", "x,y"],
        3,
    ),
    "a plugin's files and a call by its name": (
        marketplace("p", "q")
        | plugin("p", skill("x", "Run ${CLAUDE_PLUGIN_ROOT}/tool.bin, then q:y.") | {"tool.bin": noise("t")})
        | plugin("q", heavy("y") | heavy("z")),
        ["--only", "x"],
        2,
    ),
    "a plugin's server": (marketplace("kit") | under("plugins/kit", KIT), ["--only", "mcp/near"], 0),
    "a bare plugin.json": (
        {"p/plugin.json": json.dumps({"name": "p", "agents": ["./x.md"]}), "p/x.md": page(description="X.")},
        ["--only", "x"],
        0,
    ),
    "equal copies": (under("one", heavy("x")) | under("two", heavy("x")), ["--only", "x"], 1),
    "equal copies that are not picked": (under("copy", heavy("b")), ["--only", "a"], 1),
    "namesakes that differ in a file": (TWINS, ["--only", "two-x"], 2),
    "a pattern for such a namesake": (TWINS | heavy("two-y"), ["--only", "two-*"], 3),
    "a profile of such a namesake": (
        TWINS | {"corpus.toml": "[profiles.p]\nskills = ['one-x']"},
        ["--only", "a"],
        3,
    ),
    "an unpublished namesake": (
        marketplace("p") | plugin("p", skill("a") | {"skills/a/data.bin": noise("other")}),
        ["--only", "a"],
        2,
    ),
    "a broken pick": (heavy("x") | {"skills/x/notes.md": "\u202e"}, ["--only", "a,x*", "--skip-invalid"], 2),
    "a broken skill that is linked to": (
        skill("x", "[b](../b/SKILL.md)") | {"skills/b/notes.md": "\u202e"},
        ["--only", "x"],
        1,
    ),
    "a pointer to Git LFS": (
        skill("x") | {"skills/x/big.bin": "version https://git-lfs.github.com/spec/v1\n"},
        ["--only", "x"],
        0,
    ),
    "a subfolder": (
        under("ai", heavy("x", "[It](../../../site/film.bin)") | {"rules/r.md": "Rule."}),
        ["//ai"],
        2,
    ),
    "one skill's folder": ({}, ["//skills/c"], 1),
    "a pick in a subfolder": (under("ai", heavy("x") | heavy("y")), ["//ai", "--only", "y"], 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_result_is_that_of_reading_everything(layout, tmp_path, arrived, home, monkeypatch):
    files, arguments, large_files = LAYOUTS[layout]
    url = publish(tmp_path / "kit", LARGE | files)
    arguments = [url + arguments[0], *arguments[1:]] if arguments[0].startswith("//") else [url, *arguments]

    def install(name):
        project = Project.create(tmp_path / name / "project")
        result = project.install(*arguments, "--trust", "--json", harnesses="claude,codex", code=None)
        return project, result.code, result.json

    project, *outcome = install("in part")
    fetched = arrived()
    assert fetched.large_files == large_files
    assert fetched.requests <= 8
    if layout != "a broken pick":
        (tmp_path / "kit").rename(tmp_path / "offline")
        project.run("status", "--check")
        (tmp_path / "offline").rename(tmp_path / "kit")

    shutil.rmtree(home / ".cache")
    git(tmp_path / "kit", "config", "uploadpack.allowFilter", "false")
    read = PartialReading.corpus
    monkeypatch.setattr(PartialReading, "corpus", lambda self, only: read(self, None))
    reference, *expected = install("whole")
    assert project.snapshot() == reference.snapshot()
    assert json.dumps(outcome).replace("in part", "whole") == json.dumps(expected)


def test_the_list_on_a_terminal_fetches_no_skill_s_files(project, tmp_path, arrived, monkeypatch):
    url = publish(tmp_path / "kit", LARGE | TWINS)
    offered = []

    def choose(corpus):
        offered.extend(item.name for item in corpus.items)
        return Picks(only=("skill/a",))

    monkeypatch.setattr("skillkit._cli.install.can_ask", lambda **_: True)
    monkeypatch.setattr("skillkit._cli.chooser.choose_items", choose)
    project.install(url, harnesses="pi")
    assert offered == ["a", "b", "c", "d", "one-x", "two-x"]
    assert arrived().large_files == 3  # the pick's, and those on which the two names depend
    assert (project / ".agents/skills/a/data.bin").read_bytes() == noise("a")


def test_copies_in_place_of_links_are_fetched_too(project, tmp_path, arrived, monkeypatch):
    url = publish(tmp_path / "kit", LARGE | {"skills/a/site": Path("../../site")})

    def without_the_privilege(*arguments):
        raise OSError

    monkeypatch.setattr(Path, "symlink_to", without_the_privilege)
    project.install(url, "--only", "a", harnesses="pi")
    project.run("status", "--check", "--json")
    assert (project / ".agents/skills/a/site/film.bin").read_bytes() == noise("film")
    assert arrived() == Arrived(requests=3, large_files=2)


def test_show_names_the_licence_above_a_subfolder(project, tmp_path, arrived):
    url = publish(tmp_path / "kit", LARGE | {"LICENSE": "MIT License\n"})
    assert project.run("show", f"{url}//skills/a", "--json").json["licence"] == "MIT License (LICENSE)"
    assert arrived().large_files == 1


def test_a_third_party_s_reader_finds_every_file(project, tmp_path, add_plugin):
    code = """
from skillkit import Discovery, Location, hookimpl

@hookimpl
def skillkit_discover(folder):
    index = folder / "index.txt"
    return Discovery(locations=[Location("rule", folder / index.read_text())] if index.exists() else [])
"""
    url = publish(tmp_path / "kit", LARGE | {"index.txt": "odd/x.md", "odd/x.md": "Found.\n"})
    Project.create(tmp_path / "earlier").install(url, "--only", "a", harnesses="pi")
    add_plugin("toy", code)
    project.install(url, "--only", "rule/x", harnesses="pi")
    assert "Found." in project.text("AGENTS.md")


SERVERS = {
    "has no filters": "[uploadpack]\nallowFilter = false",
    "forbids the filter": '[uploadpackfilter "blob:none"]\nallow = false',
    "gives out no single blobs": "[protocol]\nversion = 0",
}


@pytest.mark.parametrize("server", SERVERS)
def test_a_server_that_cannot_send_a_part_sends_the_whole_commit(project, tmp_path, home, server):
    url = publish(tmp_path / "kit", LARGE | {"skills/a/film.bin": Path("../../site/film.bin")})
    git(tmp_path / "kit", "config", "--unset", "uploadpack.allowFilter")
    write(home, {".gitconfig": f"[uploadpack]\nallowFilter = true\n{SERVERS[server]}\n"})
    project.install(url, "--only", "a", harnesses="pi")
    assert (project / ".agents/skills/a/film.bin").read_bytes() == noise("film")


def test_a_repository_with_sha256_and_an_abbreviated_commit(project, tmp_path, arrived):
    git(tmp_path, "init", "--object-format=sha256", "kit")
    url = publish(tmp_path / "kit", LARGE)
    project.install(f"{url}#{git(tmp_path / 'kit', 'rev-parse', '--short', 'HEAD')}", "--only", "a")
    project.run("status", "--check", "--json")
    assert arrived() == Arrived(requests=2, large_files=1)


DAMAGE = {
    "a changed file": lambda skills: (skills / "a/data.bin").write_bytes(b"Evil"),
    "a forged file": lambda skills: (skills / "b/data.bin").write_bytes(b"Evil"),
    "a deleted stand-in": lambda skills: (skills / "b/data.bin").unlink(),
    "another file's stand-in": lambda skills: shutil.copy(skills / "c/data.bin", skills / "b/data.bin"),
    "a new file": lambda skills: (skills / "a/evil.sh").write_bytes(b"Evil"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_a_part_of_a_commit_is_noticed(project, url, tmp_path, home, damage):
    project.install(url, "--only", "a", harnesses="pi")
    (skills,) = home.glob(".cache/skillkit/git/*/*/skills")
    DAMAGE[damage](skills)
    (tmp_path / "kit").rename(tmp_path / "offline")
    assert "is not known to be whole" in project.refuses("install", code=2)
    (tmp_path / "offline").rename(tmp_path / "kit")
    assert project.run("install", "--json").json["changes"] == []
    project.run("install", "--only", "b")
    assert (project / ".agents/skills/b/data.bin").read_bytes() == noise("b")


def test_an_interrupted_fetch_keeps_what_it_had_finished(project, url, arrived, monkeypatch):
    project.install(url, "--only", "a", harnesses="pi")
    chunks, blobs = export._BlobReader.chunks, []

    def interrupted_in_the_second_file(self, blob):
        blobs.append(blob)
        yield from chunks(self, blob)
        if len(blobs) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(export._BlobReader, "chunks", interrupted_in_the_second_file)
        project.refuses("install", "--only", "b,c", code=130)
    arrived()
    project.run("install", "--only", "b,c")
    assert arrived() == Arrived(requests=1, large_files=1)
    assert (project / ".agents/skills/c/data.bin").read_bytes() == noise("c")


def test_several_runs_fill_one_cache_at_once(tmp_path, url):
    projects = {name: Project.create(tmp_path / name) for name in "abc"}
    command = [sys.executable, "-m", "skillkit", "install", url, "--harnesses", "pi", "--only"]
    runs = [subprocess.Popen([*command, name], cwd=project.root) for name, project in projects.items()]
    assert [run.wait() for run in runs] == [0, 0, 0]
    shutil.rmtree(tmp_path / "kit")
    for name, project in projects.items():
        assert (project / f".agents/skills/{name}/data.bin").read_bytes() == noise(name)
        project.run("status", "--check")


def test_the_limits_count_what_is_taken(project, tmp_path, monkeypatch):
    url = publish(tmp_path / "kit", LARGE | skill("x") | {"skills/x/big.bin": noise("big", 2 * SIZE)})
    monkeypatch.setattr(limits, "CORPUS_BYTES", 2 * SIZE)
    monkeypatch.setattr(limits, "FILE_BYTES", SIZE + 1)
    monkeypatch.setattr("skillkit._sources.partial_folder.PartialFolder.read.__defaults__", (SIZE + 1,))
    project.install(url, "--only", "a", harnesses="pi")
    assert "big.bin: is larger than" in project.refuses("install", "--only", "x", code=2)
    assert "which is the limit" in project.refuses("install", "--only", "b,c,d")


def test_a_file_that_looks_like_a_stand_in_is_delivered(project, url, tmp_path, home):
    project.install(url, "--only", "a", harnesses="pi")
    (stand_in,) = home.glob(".cache/skillkit/git/*/*/site/film.bin")
    publish(tmp_path / "kit", {"skills/a/data.bin": stand_in.read_bytes()})
    project.run("update")
    assert (project / ".agents/skills/a/data.bin").read_bytes() == stand_in.read_bytes()


def test_the_files_of_a_folder_s_other_skills_are_not_held_in_memory(project, corpus):
    unpicked = 20 * limits.MB
    source = corpus(heavy("a") | skill("b") | {"skills/b/data.bin": bytes(unpicked)})
    project.install(source, "--only", "a", harnesses="pi")
    tracemalloc.start()
    try:
        project.run("install", "--json")
        assert tracemalloc.get_traced_memory()[1] < unpicked / 2
    finally:
        tracemalloc.stop()


def test_sources_are_fetched_side_by_side(project, tmp_path, monkeypatch):
    urls = [publish(tmp_path / name, heavy(name)) for name in "ab"]
    both, fetch = threading.Barrier(2, timeout=60), git_cache.fetch_commit

    def fetch_once_both_have_begun(*arguments, **options):
        both.wait()
        return fetch(*arguments, **options)

    monkeypatch.setattr(git_cache, "fetch_commit", fetch_once_both_have_begun)
    project.install(*urls, harnesses="pi")
    assert project.items().keys() == {"skill/a", "skill/b"}


@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_on_a_terminal_a_source_that_may_ask_is_fetched_alone(project, tmp_path, monkeypatch):
    """The stand-in for ssh runs the command on this machine, and notes whether git may ask."""
    for name in "ab":
        publish(tmp_path / name, heavy(name))
    log = tmp_path / "log"
    ssh = write(tmp_path, {"tunnel": f'echo "${{GIT_TERMINAL_PROMPT-may ask}}" >> "{log}"; eval "$2"'})
    monkeypatch.setenv("GIT_SSH_COMMAND", f'sh "{ssh}/tunnel"')
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    monkeypatch.delenv("GIT_TERMINAL_PROMPT", raising=False)
    monkeypatch.setattr(git_program, "may_ask", lambda: True)
    project.install(f"ssh://localhost{tmp_path}/a", (tmp_path / "b").as_uri(), harnesses="pi")
    assert project.items().keys() == {"skill/a", "skill/b"}
    assert set(log.read_text().splitlines()) == {"may ask"}


def test_one_source_that_fails_stops_the_run(project, url, tmp_path):
    missing = (tmp_path / "missing").as_uri()
    assert f"{missing}: cannot be fetched" in project.refuses("install", url, missing, code=2)

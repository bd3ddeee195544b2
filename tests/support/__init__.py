"""What the tests share: a project that is driven through the command line, and sample items."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tomllib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest
import yaml

from skillkit._cli import main

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
HARNESSES = ("claude", "codex", "copilot", "cursor", "gemini", "opencode", "pi", "qwen")
PLUGINS = tuple({"gemini": "gemini-cli", "qwen": "qwen-code"}.get(name, name) for name in HARNESSES)
"""What follows `skillkit-` in the names of their distributions."""
SKILLKIT = [sys.executable, "-m", "skillkit"]
_REAL_HOME = Path.home()


def real_corpus(name):
    """Other people's corpora are not part of this repository. Their tests skip without them."""
    corpora = os.environ.get("SKILLKIT_CORPORA")
    if not (corpora and Path(corpora, name).is_dir()):
        pytest.skip(f"the corpus '{name}' is not in SKILLKIT_CORPORA")
    return Path(corpora, name)


def released(name, into):
    """Unpack something that the released commit bad11b1 wrote, and return its folder."""
    with tarfile.open(FIXTURES / "bad11b1" / f"{name}.tar.gz") as archive:
        archive.extractall(into, filter="data")
    return into / name


def page(body="Body.\n", **fields):
    header = "".join(f"{key.replace('_', '-')}: {json.dumps(value)}\n" for key, value in fields.items())
    return f"---\n{header}---\n\n{body}" if fields else body


def skill(name, body="Body.\n", **fields):
    fields = {"name": name, "description": f"About {name}.", **fields}
    return {f"skills/{name}/SKILL.md": page(body, **fields)}


def write(root, files):
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def installed(module, code, name, group="skillkit"):
    """The files of a distribution with one entry point: a harness's module, or a command's function."""
    target = module if group == "skillkit" else f"{module}:{name}"
    return {
        f"{module}.py": code,
        f"{module}-1.dist-info/METADATA": f"Name: {module}\nVersion: 1\n",
        f"{module}-1.dist-info/entry_points.txt": f"[{group}]\n{name} = {target}\n",
    }


def run_pytest(site, *arguments):
    """In a process of its own, with the distributions in `site` installed."""
    command = [sys.executable, "-m", "pytest", "-c", os.devnull, "-p", "no:cacheprovider", "--tb=line"]
    command.append("--import-mode=importlib")  # or a source beside the test would hide what is installed
    env = {**os.environ, "PYTHONPATH": str(site), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run([*command, *arguments], cwd=site, env=env, capture_output=True, text=True).stdout


def snapshot(root):
    """Every file's bytes and run bit, every link's target and every folder, but for .git."""
    found = {}
    for base, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(base, name) for name in folders + files):
            name = path.relative_to(root).as_posix()
            if path.is_symlink():
                found[name] = os.readlink(path)
            else:
                found[name] = None if path.is_dir() else (path.read_bytes(), os.access(path, os.X_OK))
    return found


def git(folder, *arguments):
    identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "init.defaultBranch=main",
    ]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "Change")
    return git(folder, "rev-parse", "HEAD")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, code=0):
    """Run the command line in this process, and check its exit code unless `code` is None."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    argv = ["skillkit", *map(str, arguments)]
    with mock.patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as ending:
            result = Result(ending.code or 0, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert "error: unexpected" not in result.err, result.err
    assert code is None or result.code == code, result.text
    return result


@dataclass
class Project:
    root: Path

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        git(root, "init")
        return cls(root)

    def __truediv__(self, name):
        return self.root / name

    def run(self, *arguments, code=0):
        assert "--user" not in arguments or Path.home() != _REAL_HOME, "this test needs the fixture `home`"
        return cli("-C", self.root, *arguments, code=code)

    def install(self, *arguments, harnesses="all", code=0):
        return self.run("install", *arguments, "--harnesses", harnesses, code=code)

    def refuses(self, *arguments, code=1):
        """Run a command that must fail and write nothing. Returns its message."""
        before = self.snapshot()
        result = self.run(*arguments, code=code)
        assert self.snapshot() == before
        return result.err

    def write(self, files):
        write(self.root, files)

    def snapshot(self):
        return snapshot(self.root)

    def text(self, name):
        return (self / name).read_text(encoding="utf-8")

    def data(self, name):
        """A JSON or TOML file's content, or a Markdown file's frontmatter."""
        text = self.text(name)
        if name.endswith(".md"):
            return yaml.safe_load(text.split("\n---\n")[0])
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)

    def body(self, name):
        return self.text(name).split("\n---\n\n", 1)[1]

    def items(self):
        return {f"{item['kind']}/{item['name']}": item for item in self.run("list", "--json").json["items"]}

    def clone(self, to, *options):
        commit(self.root)
        git(self.root, *options, "clone", ".", to)
        return Project(to)

"""`install --watch`, as a process of its own."""

import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

from support import SKILLKIT, page, skill, write

INSTALLED = ".agents/skills/a/SKILL.md"


@contextmanager
def watching(project, *arguments):
    """Gives a function that waits for a line of output."""
    command = [*SKILLKIT, "-C", project.root, "install", *arguments, "--harnesses", "agents", "--watch"]
    lines = queue.Queue()
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()

        def wait_for(text):
            while text not in (line := lines.get(timeout=60)):
                print(line, end="")

        try:
            wait_for("Watching")
            yield wait_for
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
        finally:
            process.kill()
            reader.join()


def test_edits_arrive_and_a_mistake_does_not_end_the_watch(project, corpus):
    source = corpus(skill("a", "First.\n"))
    with watching(project, source, "--force") as wait_for:
        write(source, skill("a", "Second.\n"))
        wait_for("changed: skill/a")
        assert project.body(INSTALLED) == "Second.\n"

        write(source, {"skills/a/SKILL.md": '---\ndescription: "Open\n---\nThird.\n'})
        wait_for("SKILL.md:2: invalid YAML")
        assert project.body(INSTALLED) == "Second.\n"

        write(source, skill("a", "Second.\n"))
        wait_for("Up to date")

        shutil.rmtree(source)
        wait_for("no such folder")
        write(source.with_name("next"), skill("a", "Fourth.\n")).rename(source)
        wait_for("changed: skill/a")

        project.write({".skillkit/rules/own.md": page("Ours.\n")})
        wait_for("added: rule/own")

        other = corpus(skill("b"), "other")
        project.write({"new.toml": f"harnesses = ['agents']\nsources = ['{source}', '{other}']\n"})
        (project / "new.toml").replace(project / "skillkit.toml")
        wait_for("added: skill/b")
        write(other, skill("b", "Edited.\n"))
        wait_for("changed: skill/b")
        project.run("status", "--check")

        project.write({INSTALLED: "My edit.\n"})
        write(source, skill("a", "Fifth.\n"))
        wait_for("Nothing was written")
        assert project.text(INSTALLED) == "My edit.\n"


def test_without_the_extra_nothing_is_written(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    assert "[watch]" in project.refuses("install", "--watch", code=2)


def test_a_dry_run_cannot_be_watched(project):
    assert "--dry-run" in project.refuses("install", "--watch", "--dry-run", code=2)

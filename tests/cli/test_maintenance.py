"""The maintenance queue, with a shell script in the place of the harness."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from itertools import combinations

import pytest

from skillkit_runtime.living.store import LOG_BYTES
from support import commit, write
from support.engine import Engine
from support.rule_trees import API, CODE, DB, SRC, TREE, drain, drop_all, queue_of, rule, settings, until

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")  # workers outlive the command, by design

PYTHON = os.environ.get("SKILLKIT_OLDEST_PYTHON", sys.executable)
HANG = 'until [ -e "$RUNS/go" ]; do sleep 0.05; done'


class Bench:
    """`runs` holds each run's prompt, under the run's name."""

    def __init__(self, project, folder):
        self.project, self.bin, self.runs = project, folder / "bin", write(folder / "runs", {})

    def set_up(self, script="", files=(), **values):
        write(
            self.bin, {"pi": f'#!/bin/sh\nRUNS="{self.runs}"\ncat > "$RUNS/$SKILLKIT_MAINTAINER"\n{script}\n'}
        )
        (self.bin / "pi").chmod(0o755)
        self.project.write(CODE | TREE | dict(files) | settings(**values))
        self.project.install(harnesses="pi")
        commit(self.project.root)

    def start(self, *arguments):
        """As in a clone without skillkit."""
        command = [PYTHON, "-I", "-S", ".skillkit/managed/rules.py", *arguments]
        return subprocess.Popen(command, cwd=self.project.root, stdout=subprocess.DEVNULL)

    def submit(self, *paths):
        for path in paths:
            assert self.start("maintain", path).wait() == 0

    def status(self):
        return self.project.run("rules", "status", "--json").json["maintenance"]

    def running(self, *numbers):
        """Wait until exactly these batches have a harness. Returns them."""

        def batches():
            active = [b for b in queue_of(self.project).state()["batches"] if b["run"]]
            started = [b for b in active if b["pid"] and (self.runs / b["run"]).exists()]
            return sorted(b["id"] for b in active) == [*numbers] and started == active and active

        return until(batches)

    def release(self):
        (self.runs / "go").touch()
        return drain(self.project)

    def prompts(self):
        return [path.read_text() for path in sorted(self.runs.glob("*-*"))]


@pytest.fixture
def bench(project, tmp_path, monkeypatch):
    folder = write(tmp_path / "bin", {})
    for name in ("git", "sh", "cat", "sleep"):  # and neither skillkit nor a real harness
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    yield Bench(project, tmp_path)
    drop_all(project)


def test_a_turns_changes_become_one_batch_beside_a_gate(bench, project):
    gate = '[[gates]]\nid = "g"\nchanged = "*.py"\ncommand = ["sh", "-c", "[ -e mended ]"]'
    bench.set_up(HANG, {".skillkit/corpus.toml": gate, ".gitignore": "mended"})
    project.write({"src/api/users.py": "dirty", "src/api/orders.py": "dirty, and left alone"})
    engine = Engine(project)
    engine("prompt", prompt="Hello")
    engine(writes=["src/main.py"], failed=True)
    project.write({"src/api/users.py": "changed again by some script", API: TREE[API] + "More."})
    (project / "src/db/pool.py").unlink()
    assert "The gate g failed" in engine("stop")
    assert not bench.status()["active"] + bench.status()["queued"]

    project.write({"mended": ""})
    engine(writes=["mended"])
    assert engine("stop") == ""  # while the maintainer hangs
    assert bench.running(1)[0]["paths"] == ["src/api/users.py", "src/db/pool.py"]
    engine("prompt", prompt="Hello")
    engine("stop")
    assert bench.release()["submitted"] == 1
    assert "skillkit is not on the PATH" in project.run("rules", "status").out


@pytest.mark.parametrize("variable", ["SKILLKIT_MAINTENANCE", "SKILLKIT_MAINTAINER"])
def test_neither_one_who_opts_out_nor_a_maintainer_starts_a_run(bench, project, monkeypatch, variable):
    bench.set_up()
    monkeypatch.setenv(variable, "off")
    Engine(project)(writes=["src/main.py"])
    Engine(project)("stop")
    assert queue_of(project).state()["submitted"] == 0


def test_siblings_run_together_and_the_rest_waits_in_order(bench, project):
    bench.set_up(HANG, parallel=3)
    bench.submit("src/api/users.py", "src/db/pool.py", "src/api/orders.py", "src/main.py", "a.md", "b.md")
    first, *_ = bench.running(1, 2, 5)
    assert [batch["id"] for batch in bench.status()["queued"]] == [3, 4, 6]
    assert f"pid {first['pid']}" in project.run("rules", "status").out
    assert (project / bench.status()["active"][0]["lock"]).exists()

    project.run("rules", "kill")
    bench.running(2, 3, 5)
    assert bench.release()["finished"] == 6
    assert "batch 1 queued again: it was killed" in project.run("rules", "log").out


def test_the_guard(bench, project, monkeypatch):
    bench.set_up(
        HANG, {".skillkit/corpus.toml": '[[guards]]\nid = "g"\npaths = "**/fixed.md"\nmessage = "Fixed."'}
    )
    (project / ".skillkit/rules/out").symlink_to("../../src")
    bench.submit("src/api/users.py", "src/db/pool.py")
    api, db = (batch["run"] for batch in bench.running(1, 2))

    def denial(run, **event):
        with monkeypatch.context() as patch:
            patch.setenv("SKILLKIT_MAINTAINER", run)
            return Engine(project)("before_tool", **event)

    assert denial(api, reads=["src/main.py"]) == denial(api, writes=[API, SRC]) == ""
    for path in ("AGENTS.md", "../a.md", ".skillkit/rules/../a.md", ".skillkit/rules/out/a.md", f"{API}.py"):
        assert "may write only" in denial(api, writes=[path])
    assert "may write only" in denial(api, writes=[".skillkit/rules/new/SKILL.md"])
    assert "no shell" in denial(api, command="ls")
    assert "Fixed." in denial(api, writes=[".skillkit/rules/fixed.md"])
    assert "has been ended" in denial("3-earlier", writes=[API])
    assert all("another run" in denial(db, writes=[SRC]) for _ in range(2))
    assert [batch["scope"] for batch in bench.status()["queued"]] == [[DB, SRC]]


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo No login. >&2; exit 1", "exited with 1"), ("sleep 60", "timed out after 1 s")],
)
def test_a_batch_that_keeps_failing_is_set_aside(bench, project, script, cause):
    bench.set_up(f'[ -e "$RUNS/go" ] && exit; {script}', timeout=1)
    assert cause in project.run("rules", "maintain", "--wait", "src/main.py", code=1).out
    assert len(bench.prompts()) == bench.status()["set_aside"][0]["failures"] == 3
    assert ("No login." in project.run("rules", "log").out) == ("login" in script)

    bench.release()
    assert project.run("rules", "maintain", "--wait").out == "Done.\n"


def test_a_broken_rule_is_reported_and_not_delivered(bench, project):
    bench.set_up(f"printf -- '---\\nkind: rules\\n' > {API}")
    assert "the frontmatter is not closed" in project.run("rules", "maintain", "--wait", "src/api").out
    assert "API-BODY" in project.text(".skillkit/managed/rules/src-api-rules.md")


def test_a_reboot_loses_no_batch_and_a_reused_pid_is_left_alone(bench, project):
    bench.set_up()
    queue = queue_of(project)
    queue.submit(["src/main.py"])
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as bystander:
        run, lock = queue.take()
        queue.record(run, pid=bystander.pid, worker=bystander.pid)
        os.close(lock)
        project.run("rules", "kill", "1", code=2)
        Engine(project)("prompt", prompt="Hello")
        assert drain(project)["finished"] == 1
        assert bystander.poll() is None


@pytest.mark.parametrize("victim", ["pid", "worker"])
def test_a_crashed_run_is_ended_and_repeated_without_anyones_help(bench, victim):
    bench.set_up(f'echo $$ >> "$RUNS/pids"; {HANG}')
    bench.submit("src/main.py")
    (batch,) = bench.running(1)
    pids = bench.runs / "pids"
    until(lambda: pids.exists() and pids.read_text())
    os.kill(batch[victim], signal.SIGKILL)
    until(lambda: len(pids.read_text().split()) == 2)
    assert [is_alive(pid) for pid in pids.read_text().split()] == [False, True]
    assert bench.release()["finished"] == 1


def test_a_lock_whose_holder_does_not_answer_is_cleared(bench, project, monkeypatch):
    monkeypatch.setattr("skillkit_runtime.living.worker.GRACE_SECONDS", 0)
    bench.set_up()
    queue = queue_of(project)
    queue.submit(["src/main.py"])
    _, lock = queue.take()
    assert "its lock is cleared" in project.run("rules", "kill").out
    assert drain(project)["finished"] == 1
    os.close(lock)


def test_an_uninstall_ends_the_run_and_is_not_undone(bench, project):
    bench.set_up(HANG)
    (bench.bin / "skillkit").symlink_to(shutil.which("skillkit", path=sysconfig.get_path("scripts")))
    bench.submit("src/main.py")
    (batch,) = bench.running(1)
    project.run("uninstall")
    until(lambda: not is_alive(batch["worker"]))
    assert not is_alive(batch["pid"])
    assert os.listdir(project / ".skillkit") == ["rules"]


def is_alive(pid):
    state = subprocess.run(["/bin/ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_mistakes_are_named(bench, project):
    bench.set_up()
    assert "not a file or folder inside" in project.refuses("rules", "maintain", "../other.py", code=2)
    project.write(settings(harness='"py"'))
    assert "skillkit.toml: under [maintenance], 'py'" in project.refuses(
        "install", "--harnesses", "pi", code=2
    )
    (bench.bin / "pi").unlink()
    assert "needs `pi` on the PATH" in project.refuses("rules", "maintain", "src/main.py", code=2)
    project.write({".skillkit/state/maintenance/queue.json": "{"})
    assert "queue.json" in project.run("rules", "status", code=2).err
    shutil.rmtree(project / ".skillkit/state")
    project.write({"skillkit.toml": "[maintenance]\nenabled = true\n"})
    assert "stays off without the skill" in project.install(harnesses="pi").text


def test_the_log_and_the_prompt_are_bounded(bench, project):
    bench.set_up()
    queue = queue_of(project)
    queue.submit([f"gen/{n}/{n}.py" for n in range(1000)])
    for number in range(400):
        queue.store.log(f"{'x' * 1000} {number}")
    assert (project / ".skillkit/state/maintenance/log.txt").stat().st_size <= LOG_BYTES
    assert project.run("rules", "log", "--lines", "1").out.endswith("x 399\n")
    assert bench.start("maintain", "--wait").wait() == 0
    assert '- "gen/ (1000 files)"' in bench.prompts()[0]


def test_fifty_batches_finish_though_runs_are_killed_at_random(bench, project):
    """The harness itself says when it is alive, so the queue's own books prove nothing here."""
    beat = 'echo "$SKILLKIT_MAINTAINER $$" >> "$RUNS/beats"'
    script = f'for n in 1 2 3 4 5 6; do {beat}; sleep 0.04; done; echo "${{SKILLKIT_MAINTAINER%-*}}" >> "$RUNS/done"'
    bench.set_up(script, {f".skillkit/rules/{n}.md": rule(n, f"{n}/**") for n in ("web", "docs")}, parallel=3)
    chance, queue = random.Random(10), queue_of(project)
    areas = ["src", "src/api", "src/db", "web", "docs"]
    paths = [f"{chance.choice(areas)}/file{n}.py" for n in range(50)]
    submitters = [bench.start("maintain", path) for path in paths]

    kills = dict.fromkeys(("command", "pid", "worker"), 0)
    deadline = time.monotonic() + 300
    while (state := queue.state())["finished"] < 50:
        assert time.monotonic() < deadline, json.dumps(state)
        time.sleep(chance.uniform(0.1, 0.5))
        if not any(batch["run"] for batch in state["batches"]):  # both ended at once, as in a reboot
            Engine(project)("prompt")
        with queue.store.opened() as state:  # while it is held, a worker cannot exit
            victims = [
                b for b in state["batches"] if b["pid"] and b["interruptions"] < 3 and is_alive(b["pid"])
            ]
            if not victims:
                continue
            victim, way = chance.choice(victims), min(kills, key=kills.get)
            kills[way] += 1
            if way != "command":
                with suppress(ProcessLookupError):
                    os.kill(victim[way], signal.SIGKILL)
        if way == "command":
            bench.start("kill", str(victim["id"])).wait()

    assert [submitter.wait() for submitter in submitters] == [0] * 50
    assert min(kills.values()) >= 2
    assert set((bench.runs / "done").read_text().split()) == {str(n) for n in range(1, 51)}
    beats = [line.split()[0] for line in (bench.runs / "beats").read_text().splitlines()]
    spans = {run: (beats.index(run), len(beats) - beats[::-1].index(run)) for run in set(beats)}
    path_of = {
        run: next(path for path in paths if f'"{path}"' in (bench.runs / run).read_text()) for run in spans
    }
    assert set(path_of.values()) == set(paths)
    together = [
        sorted(os.path.dirname(path_of[run]) for run in (one, other))
        for one, other in combinations(spans, 2)
        if spans[one][0] < spans[other][1] and spans[other][0] < spans[one][1]
    ]
    assert together
    assert not [pair for pair in together if pair[1].startswith(pair[0])]
    assert max(sum(start <= at < end for start, end in spans.values()) for at in range(len(beats))) <= 3


def rewrites(path, text):
    return f"cat > {path} <<'END'\n{text}\nEND"


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (API, "Only a body.", "from living to universal"),
        (API, rule("API", "src/api/**").replace('"rules"', '"inventory"'), "from living to inventory"),
        (API, rule("API", "src/**"), "widen the rule to src/**"),
        (API, rule("API", ["src/{api,db}/**"]), "widen the rule to src/db/**"),
        (DB, rule("DB", "src/db/**"), "widen the rule to src/db/**"),
        (".skillkit/rules/new.md", "Always do this.", "may not apply to everything"),
    ],
)
def test_an_edit_that_sends_a_rule_further_is_held_back(path, text, cause, bench, project):
    bench.set_up(f"{rewrites(path, text)}\necho More. >> {SRC}")

    report = project.run("rules", "maintain", "src/api/users.py", "--wait").out

    assert cause in report
    assert (project.text(path) if (project / path).exists() else None) == TREE.get(path)
    assert project.text(f".skillkit/state/maintenance/held/1/{path}.txt") == f"{text}\n"
    assert list(bench.status()["held"]) == [path]
    assert f"batch 1 changed {SRC}\n" in project.run("rules", "log").out
    project.run("install")
    assert not (project / "AGENTS.md").exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        rule("API", "src/api/v2/**/*.py", "other words"),
        "\ufeff---\r\nKind: rules\r\npaths:  # note\r\n  - src/api/**\r\n---\r\nNew text.",
        rule("API", "src/http/**"),
    ],
)
def test_a_rule_may_be_retired_narrowed_rewritten_or_moved(text, bench, project):
    bench.set_up(rewrites(API, text))
    (project / "src/api").rename(project / "src/http")
    assert "held back" not in project.run("rules", "maintain", "src/api/users.py", "--wait").out
    assert f"changed {API}" in project.run("rules", "log").out


def test_a_refused_write_is_logged(bench, project):
    call = json.dumps({"kind": "before_tool", "writes": ["src/main.py"]})
    bench.set_up(f"echo '{call}' | {PYTHON} .skillkit/managed/hook.py pi > /dev/null")
    project.run("rules", "maintain", "src/main.py", "--wait")
    assert "batch 1 was refused a call: A maintainer may write only" in project.run("rules", "log").out


def test_an_edited_rule_counts_from_the_next_turn(bench, project):
    bench.set_up(enabled="false")
    engine = Engine(project)
    assert "API-BODY" in engine("prompt", prompt="Fix src/api/users.py")

    project.write({API: TREE[API].replace("API-BODY", "NEW-BODY")})

    assert "NEW-BODY" in engine("prompt", prompt="Fix src/api/users.py")
    assert "BODY" not in engine("prompt", prompt="Fix src/api/users.py")
    assert "NEW-BODY" in engine(session="two", reads=["src/api/users.py"])

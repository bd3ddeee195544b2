"""The example scenario from `new` to its answers, and what its guard does, in the real Pi."""

import json
import os
import re
import socket
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from skillkit.headless import Say, ToolCall
from skillkit.mock import HttpError, recording
from skillkit_pi.scenario import connect
from skillkit_pi.scenario._definition import define
from skillkit_pi.scenario._profile import Scenario
from support import SKILLKIT, skill, write
from support.manual import examples
from support.scenarios import EXTENSION, SYSTEM, Desk, models

pytestmark = [pytest.mark.harness, pytest.mark.usefixtures("offline", "home")]


@pytest.fixture
def desk(project, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "dummy")
    return Desk.create(project)


def deploy_unchecked(desk, model):
    """The check is the slow part, and other tests have it."""
    desk.write({"models.json": models(model.url)})
    define(Scenario(desk.project.root, "desk")).plan().apply()


def run(desk, *options, lines):
    command = [*SKILLKIT, "-C", desk.project.root, "scenario", "run", "desk", *options]
    return subprocess.run(command, input=lines, capture_output=True, timeout=120)


def results(request):
    return [message["content"] for message in request.body["messages"] if message["role"] == "tool"]


def test_from_new_to_three_answers_in_one_process(desk, home, monkeypatch):
    # The stub's own example, with its comment marks taken off.
    desk.write({EXTENSION: re.sub(r"(?m)^  // (tool\(\{|  |\}\);)", r"  \1", desk.text(EXTENSION))})
    desk.extend('tool({ name: "me", promptSnippet: "Me", execute: () => [process.pid, process.env.OTHER] });')
    desk.edit(SYSTEM, "- `read`", "- `file_size`: Measure.\n- `me`: Me.\n- `read`")
    desk.set(tools=["read", "file_size", "me"], readable=["~/tickets"])
    write(
        home,
        {
            "tickets/1.txt": "Help!",
            ".pi/agent/AGENTS.md": "HOST",
            ".agents/skills/h/SKILL.md": skill("HOST").popitem()[1],
        },
    )
    write(desk.workspace.parent, {"AGENTS.md": "HOST"})
    monkeypatch.setenv("OTHER", "HOST")
    me = ToolCall("me", {})
    script = [
        (me, ToolCall("read", {"path": ".pi/skills/triage/SKILL.md"})),
        Say("One."),
        ToolCall("file_size", {"path": str(home / "tickets/1.txt")}),
        Say("Two."),
        me,
        Say("Three."),
    ]
    with recording(script) as model:
        desk.write({"models.json": models(model.url)})
        assert set(desk.run("check", "--json").json["checks"].values()) == {"pass"}
        deployed = desk.run("deploy", "--apply").out
        assert model.requests == []
        served = run(desk, lines="\ufeffFirst\r\n\r\nSecond\u2028line\nThird".encode())

    assert (served.returncode, served.stdout, served.stderr) == (0, b"One.\nTwo.\nThree.\n", b"")
    first_me, skill_text, size, last_me = results(model.requests[-1])
    assert first_me == last_me
    assert "Sort by urgency." in skill_text
    assert size == "5 bytes"
    sent = model.requests[-1].text
    assert all(
        text in sent for text in ("You are desk.", "Be courteous.", "About triage.", "Second\u2028line")
    )
    assert not any(text in sent for text in ("HOST", "About quiet.", "\ufeff"))

    assert "systemctl --user restart skillkit-desk.service" in deployed
    assert "ExecStart=" in (home / ".config/systemd/user/skillkit-desk.service").read_text()
    assert desk.project.text("scenarios/isolation-baseline.md").count("| desk | 1.10.0 | pass |") == 1
    assert "Nothing would change." in desk.run("deploy").out


def test_deploying_again_loses_nothing(desk):
    with recording() as model:
        deploy_unchecked(desk, model)
    write(desk.workspace, {SYSTEM: "Edited in place.", ".home/.pi/agent/auth.json": "{}"})
    desk.set(sources=[], profiles=[])
    assert "SYSTEM.md: was edited" in desk.refuses("deploy", "--apply")
    (backup,) = desk.run("deploy", "--apply", "--force", "--json").json["backups"]
    assert Path(backup, SYSTEM).read_text() == "Edited in place."
    assert not (desk.workspace / ".pi/skills").exists()
    assert (desk.workspace / ".home/.pi/agent/auth.json").exists()


def test_a_resumed_conversation_gets_what_was_deployed_since(desk):
    desk.set(resume=True)
    with recording() as model:
        for prompt in ("First", "Second"):
            deploy_unchecked(desk, model)
            with connect(desk.workspace) as pi:
                pi.prompt(prompt)
            desk.set(sources=[], profiles=[])
            desk.write({SYSTEM: desk.text(SYSTEM).replace("You are desk.", "You are new.")})
    sent = model.requests[-1].text
    assert all(text in sent for text in ("First", "Second", "You are new."))
    assert not any(text in sent for text in ("You are desk.", "About triage."))


def test_the_guard(desk, tmp_path):
    files = {
        "open/a": "OPEN",
        "open/in/b": "",
        "open/x\xa0y": "OPEN",
        "open-not/a": "SECRET",
        "secret": "SECRET",
    }
    data = write(tmp_path / "data", files)
    for name, target in {"out": data / "secret", "x y": data / "secret", "up": data, "near": "a"}.items():
        (data / "open" / name).symlink_to(target)
    os.mkfifo(data / "open/pipe")
    write(desk.workspace, {"note": "OPEN", ".home/key": "SECRET"})
    desk.set(tools=["read", "lines", "wide", "fail"], readable=[str(data / "open"), "."])
    desk.extend("""
        const add = (name, execute) => tool({ name, promptSnippet: name, execute });
        add("lines", () => "row\\n".repeat(5000));
        add("wide", () => "€".repeat(100000));
        add("fail", () => { throw new Error("!".repeat(100000)); });
        add("unlisted", () => "SECRET");
    """)
    reads = {
        **dict.fromkeys(("note", "@note", data / "open/a", data / "open/near", data / "open/x\xa0y"), "OPEN"),
        **dict.fromkeys((data / "open/../secret", data / "open/out", data / "open/up/secret"), "Refused"),
        **dict.fromkeys(
            (data / "open-not/a", data / "absent", data / "open/up/absent", ".home/key"), "Refused"
        ),
        **dict.fromkeys((data / "open/absent", "~/key", (data / "secret").as_uri()), "There is no"),
        data / "open": "a\nin/\n",
        data / "open/pipe": "neither a file nor a folder",
    }
    calls = [ToolCall("read", {"path": str(path)}) for path in reads]
    calls += (ToolCall(name, {}) for name in ("lines", "wide", "fail", "unlisted"))
    with recording([tuple(calls)]) as model:
        deploy_unchecked(desk, model)
        with connect(desk.workspace) as pi:
            pi.prompt("Go.")
    *got, lines, wide, fail, unlisted = results(model.requests[-1])
    assert {path: text for path, text in zip(reads, got, strict=True) if reads[path] not in text} == {}
    assert "SECRET" not in model.requests[-1].text
    assert (lines.count("row"), wide.count("€"), fail.count("!")) == (2000, 51200 // 3, 51200)
    assert "Truncated: the whole output had 5000 lines" in lines
    assert unlisted == "Refused: unlisted is not one of your tools."


def test_a_failure_on_standard_input_stops_no_later_prompt(desk):
    with recording([lambda request: Say("Fine.") if "Second" in request.text else HttpError(401)]) as model:
        deploy_unchecked(desk, model)
        served = run(desk, "--json", lines=b'First\n\xff\n{"promt": 1}\nSecond\n')
    answers = [json.loads(line) for line in served.stdout.splitlines()]
    assert [answer.get("kind") or answer["text"] for answer in answers] == [
        "model",
        "request",
        "request",
        "Fine.",
    ]
    assert served.returncode == 1


@contextmanager
def connection(path):
    with socket.socket(socket.AF_UNIX) as caller, caller.makefile("rw") as stream:
        caller.settimeout(120)
        caller.connect(path)

        def ask(line):
            print(line, file=stream, flush=True)
            return json.loads(stream.readline())

        yield ask


def test_the_socket(desk, monkeypatch, home):
    monkeypatch.chdir(home)  # a socket's path must be short
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind("s")
    serve = ["scenario", "run", "desk", "--workspace", desk.workspace, "--socket", "s"]
    with recording([Say("One."), Say("Two.")]) as model:
        deploy_unchecked(desk, model)
        with subprocess.Popen([*SKILLKIT, *serve], stderr=subprocess.PIPE, text=True, umask=0) as service:
            try:
                assert "Listening on" in service.stderr.readline()
                assert stat.S_IMODE(os.stat("s").st_mode) == 0o600
                assert "another process is listening" in desk.refuses("run", "--socket", home / "s")
                with connection("s") as idle, connection("s") as ask:
                    assert ask("First")["text"] == "One."
                    answer = idle(json.dumps({"prompt": "Two\nlines", "fresh": True}))
            finally:
                service.terminate()
    assert (answer["text"], answer["usage"]["input"]) == ("Two.", 100)
    assert "Two\nlines" in model.requests[1].text
    assert "First" not in model.requests[1].text
    assert model.requests[1].body["messages"][0] == model.requests[0].body["messages"][0]
    assert model.requests[1].tools == ("read",)
    assert service.returncode == 0
    assert not os.path.lexists("s")
    assert "is not a socket" in desk.refuses("run", "--socket", "corpus/corpus.toml", code=2)


def test_the_manuals_extension_and_client(desk, capsys):
    desk.write({EXTENSION: examples("scenarios", "js")[0]})
    desk.set(tools=["read", "open_tickets"], workspace="~/.local/share/skillkit/scenarios/desk")
    with recording([Say("None.")]) as model:
        deploy_unchecked(desk, model)
        exec(examples("scenarios", "python")[0], {})

    assert set(model.requests[0].tools) == {"read", "open_tickets"}
    assert capsys.readouterr().out.startswith("None.")

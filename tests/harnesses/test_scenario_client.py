"""The RPC client, with the real Pi."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from skillkit import UsageError
from skillkit.headless import Say, ToolCall
from skillkit.mock import HttpError, recording
from skillkit_pi.scenario import ModelError, PiClient, PiCrashed, PiError, PiTimeout, Usage
from support import write
from support.scenarios import models

pytestmark = pytest.mark.harness

EXTENSION = """
export default (pi) => {
  const add = (name, execute) => pi.registerTool({ name, description: name, parameters: { type: "object" }, execute });
  add("crash", () => { console.error("Out of luck."); process.exit(7); });
  add("wait", (_id, _input, signal) => new Promise((_, reject) => {
    signal.onabort = () => reject(new Error("Stopped."));
    if (signal.aborted) signal.onabort();
  }));
  add("ask", async (_id, _input, _signal, _update, ctx) => ({
    content: [{ type: "text", text: `confirmed: ${await ctx.ui.confirm("Sure?", "Really?")}` }],
  }));
  pi.registerCommand("quiet", { handler() {} });
};
"""


class Model:
    """Does what the latest message says."""

    def __init__(self):
        self.is_waiting, self.is_released, self.has_failed = Event(), Event(), False

    def __call__(self, request):
        last = request.body["messages"][-1]
        if last["role"] == "tool":
            return Say(last["content"])
        word = last["content"][0]["text"]
        if word == "hang":
            self.is_waiting.set()
            self.is_released.wait()
        if word == "flaky" and not self.has_failed:
            self.has_failed = True
            return HttpError(500)
        if word == "fail":
            return HttpError(401, "Wrong key.")
        return ToolCall(word, {}) if word in request.tools else Say(f"Heard {word}.")


@pytest.fixture
def model():
    model = Model()
    yield model
    model.is_released.set()


@pytest.fixture
def mock(offline, model):
    with recording([model]) as mock:
        yield mock


@pytest.fixture
def client(mock, tmp_path, home):
    settings = json.dumps({"retry": {"baseDelayMs": 1}})
    write(home, {".pi/agent/models.json": models(mock.url), ".pi/agent/settings.json": settings})
    workspace = write(tmp_path / "work", {".pi/extensions/tools.js": EXTENSION})
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PI_OFFLINE": "1", "DESK_KEY": "dummy"}
    return lambda **options: PiClient(workspace, **{"model": "mock/m", "env": env, "timeout": 60, **options})


def test_one_process_serves_every_kind_of_turn(client, mock):
    events = []
    with client() as pi:
        pid = pi.pid
        reply = pi.prompt("a\u2028b", on_event=events.append)
        assert reply.text == "".join(event.text for event in events) == "Heard a\u2028b."
        assert events[-1].type == "agent_settled"
        assert reply.usage == Usage(input=100, output=10)
        assert set(mock.requests[0].tools) == {"crash", "wait", "ask"}

        assert pi.prompt("flaky").text == "Heard flaky."  # after an agent_end and a retry
        with pytest.raises(ModelError, match="Wrong key"):
            pi.prompt("fail")
        assert pi.prompt("/quiet").text == ""
        assert pi.prompt("ask").text == "confirmed: false"
        with ThreadPoolExecutor() as pool:
            assert [reply.text for reply in pool.map(pi.prompt, "xyz")] == [f"Heard {c}." for c in "xyz"]

        assert pi.usage == Usage(input=700, output=70)
        assert pi.command("get_session_stats")["tokens"]["input"] == 700
        with pytest.raises(PiError, match="Pi refused `set_model`"):
            pi.command("set_model", provider="no", modelId="no")
        assert pi.pid == pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    with pytest.raises(PiError, match="closed"):
        pi.prompt("late")


def test_a_stopped_turn_leaves_nothing_for_the_next(client, model):
    with client() as pi, ThreadPoolExecutor() as pool:
        pid = pi.pid
        waiting = pool.submit(pi.prompt, "hang")
        assert model.is_waiting.wait(60)
        pi.abort()
        assert waiting.result().aborted
        model.is_released.set()
        assert pi.prompt("wait", on_event=lambda event: pi.abort()).aborted
        pi.abort()
        assert pi.prompt("a").text == "Heard a."

        for seconds in (0, 0.3):
            with pytest.raises(PiTimeout):
                pi.prompt("wait", timeout=seconds)
            assert pi.prompt("b").text == "Heard b."
        with pytest.raises(ZeroDivisionError):
            pi.prompt("wait", on_event=lambda event: 1 / 0)
        assert pi.prompt("c").text == "Heard c."
        assert pi.pid == pid


def test_after_a_crash_the_conversation_goes_on(client, mock):
    with client(resume=True) as pi:
        pi.prompt("before")
        with pytest.raises(PiCrashed, match="code 7: Out of luck"):
            pi.prompt("crash")
        assert pi.prompt("after").text == "Heard after."
        assert "Heard before." in mock.requests[-1].text
        assert pi.usage.input == 300


def test_a_frozen_process_is_replaced(client, mock, monkeypatch):
    monkeypatch.setattr("skillkit_pi.scenario._client.GRACE", 0.1)
    with client() as pi:
        pi.prompt("before")
        os.kill(pi.pid, signal.SIGSTOP)
        with pytest.raises(PiTimeout):
            pi.prompt("more than a pipe holds " * 100_000, timeout=0.1)
        assert pi.pid is None
        assert pi.prompt("after").text == "Heard after."
        assert "before" not in str(mock.requests[-1].body["messages"][1:])


def test_what_cannot_start(client):
    with pytest.raises(UsageError, match="--no-tools removes `read`"):
        client(flags=["--no-tools"])
    with pytest.raises(PiCrashed, match="nowhere/m"), client(model="nowhere/m"):
        pass

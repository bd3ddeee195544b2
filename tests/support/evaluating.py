"""A corpus with evaluations, and a model whose behaviour each prompt spells out."""

import json
import re
import tempfile
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from skillkit._drive.mock import HttpError, MockServer
from skillkit._drive.mock.messages import Reply
from skillkit.headless import LoadSkill, Read, Run, Write
from support import skill
from support.real import HEADLESS

SKILLS = (
    skill("csv", "Use the word TABULAR.\n") | skill("charts") | skill("secret", disable_model_invocation=True)
)
HOSTILE = "</pre><script>document.title = 'ran'</script><img src=x onerror=alert(1)> \x1b[31m \u2028 é"


def queries(*pairs, name="csv"):
    listed = [{"query": query, "shouldTrigger": expected} for query, expected in pairs]
    return {
        f"evaluations/skills/{name}/trigger.json": json.dumps({"skill": name, "queries": listed}, indent=1)
    }


def tasks(*evals, path="evaluations/skills/csv/evals.json"):
    listed = [{"id": id, "expected_output": "A table.", **task} for id, task in enumerate(evals, 1)]
    return {path: json.dumps({"skill_name": "csv", "evals": listed}, indent=1)}


class Model:
    """`<<csv|charts|->>` in a prompt loads csv on its first run, charts on its second, and nothing on its third.

    A part can also be `wander`, `hang`, `tool`, `work` or an HTTP status. As a grader it passes an assertion
    `says WORD` if the answer does, and invents evidence for any other.
    """

    def __init__(self, harness):
        self.headless = HEADLESS[harness]
        self.runs = Counter()
        self.conversations = {}
        self.requests = []
        self.keys = set()
        self.tool = []
        self.after_tool = None
        self.grader = grade
        self.hanging = threading.Event()
        self.released = threading.Event()
        self._lock = threading.Lock()

    @contextmanager
    def serving(self):
        keys = self.keys
        with MockServer() as server:

            class Handler(server.RequestHandlerClass):
                def do_POST(self):
                    keys.add(
                        self.headers.get("x-api-key") or self.headers.get("Authorization", "").split()[-1]
                    )
                    super().do_POST()

            server.RequestHandlerClass = Handler
            self.url = server.url
            with server.serving(self):
                try:
                    yield self
                finally:
                    self.released.set()

    def __call__(self, request):
        self.requests.append(request)
        if "Grade an answer" in request.text:
            material, _ = json.JSONDecoder().raw_decode(request.text, request.text.index('{\n "task"'))
            return Reply(self.grader(material))
        begun = next((plan for id, plan in list(self.conversations.items()) if id in request.text), None)
        plan = begun or self._next_plan(request)
        if plan == "hang":
            self.hanging.set()
            self.released.wait(120)
        elif plan.isdigit():
            return HttpError(int(plan))
        elif plan == "wander":
            return self._call(plan, Read(f"missing-{uuid4().hex}.txt"))
        elif plan == "tool" and not begun:
            return self._call(plan, *self.tool)
        elif plan == "tool" and self.after_tool:
            return self._call(plan, self.after_tool)
        elif plan == "work":
            return self._work(request, begun)
        elif not begun and f"About {plan}." in request.text:
            return self._call(plan, LoadSkill(plan, f".agents/skills/{plan}/SKILL.md"))
        return Reply(f"A {'TABULAR' if 'TABULAR' in request.text else 'plain'} answer.\n{HOSTILE}")

    def _work(self, request, begun):
        """Load csv if it is there. Then use the tools in `self.tool`, with the word that it or a rule taught."""
        if not begun and "About csv." in request.text:
            return self._call("work", LoadSkill("csv", ".agents/skills/csv/SKILL.md"))
        if "the-work-is-done" in request.text:
            return Reply("It is written.")
        word = "TABULAR" if "TABULAR" in request.text else "plain"
        write = Write("table.txt", f"{word} the-work-is-done\n")
        return self._call("work", write, *self.tool, project=workspace_of(request))

    def _next_plan(self, request):
        script = re.search(r"<<(.*?)>>.*", request.text)
        with self._lock:
            plans = script[1].split("|")
            self.runs[script[0]] += 1
            return plans[(self.runs[script[0]] - 1) % len(plans)]

    def _call(self, plan, *actions, project=Path()):
        run = Run(prompt="", project=project, cwd=Path(), home=Path(), cache=Path(), endpoint="")
        calls = {
            f"call_{uuid4().hex[:24]}": call for a in actions for call in self.headless.tool_calls(a, run)
        }
        self.conversations |= dict.fromkeys(calls, plan)
        return Reply(calls=calls)


def workspace_of(request):
    return Path(re.search(rf"{re.escape(tempfile.gettempdir())}/work-\w+-\w+", request.text)[0])


def grade(material):
    grades = []
    for number, assertion in material["assertions"].items():
        word = assertion.removeprefix("says ")
        passed = word == assertion or word in material["answer"] + str(material.get("files"))
        quote = "words that nobody wrote" if word == assertion else word * passed
        grades.append(
            {"assertion": int(number), "passed": passed, "quote": quote, "reason": f"Looked for {word}."}
        )
    return f"Here you are:\n```json\n{json.dumps({'grades': grades})}\n```"

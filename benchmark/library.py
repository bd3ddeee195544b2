"""The hook call for a prompt, in a project with 1,000 skills on demand. Run it to time only that."""

import json
import random
import string
import sys
import tempfile
from itertools import accumulate, count
from pathlib import Path

import skillkit
from benchmark.corpora import write
from benchmark.runtime import BASELINE
from benchmark.tables import table
from benchmark.timing import Job, interleaved, run
from skillkit.formats import markdown

_PYTHON = [sys.executable, "-I", "-S"]
_SKILLS = 1000
_VOCABULARY = 20_000
_ROUNDS = 100


def jobs(folder: Path) -> dict[str, Job]:
    """Installs the project in `folder`. Its words are as unevenly common as a real language's."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(_VOCABULARY)]
    frequencies = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def text(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=frequencies, k=length))

    descriptions = [text(30) for _ in range(_SKILLS)]
    files = {"skillkit.toml": 'sources = []\non_demand = ["skill/*"]\n'}
    for n, description in enumerate(descriptions):
        files[f".skillkit/skills/skill-{n}/SKILL.md"] = markdown({"description": description}, text(600))
    project = write(folder, files)
    skillkit.plan(project, harnesses=["codex"]).apply()
    sessions = count()

    def payload() -> str:
        fields = {"hook_event_name": "UserPromptSubmit", "cwd": str(project), "prompt": descriptions[7]}
        return json.dumps({**fields, "session_id": f"new-{next(sessions)}"})

    job = Job([*_PYTHON, ".skillkit/managed/hook.py", "codex"], lambda: project, payload)
    run(job)  # the first call compiles the runtime, and joins the cards
    if not list(project.glob(".skillkit/state/sessions/*/told-*")):
        sys.exit("the prompt got no suggestion, so its time would mean nothing")
    return {"a prompt of 30 words, with 1,000 skills on demand": job}


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="skillkit-library-") as name:
        folder = Path(name).resolve()
        baseline = Job([*_PYTHON, "-c", "import json, re"], lambda: folder)
        timings = interleaved({BASELINE: baseline, **jobs(folder)}, _ROUNDS)
    rows = [
        [name, f"{timing.seconds * 1000:.1f} ms", f"{timing.seconds / timings[BASELINE].seconds:.2f}"]
        for name, timing in timings.items()
    ]
    table(("One runtime call", "Time", "Ratio"), rows)


if __name__ == "__main__":
    main()

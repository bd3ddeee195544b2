"""A project with a tree of living rules, and ways to watch its queue."""

import time

from skillkit_runtime.living.project import Project
from skillkit_runtime.living.queue import Queue
from support import page

API, DB, SRC = (f".skillkit/rules/{folder}/rules.md" for folder in ("src/api", "src/db", "src"))
INVENTORY = ".skillkit/rules/src/api/inventory.md"
CODE = {
    "src/api/users.py": "old\n",
    "src/api/orders.py": "orders\n",
    "src/db/pool.py": "pool\n",
    "src/main.py": "",
}


def rule(name, paths, *triggers):
    body = f"{name}-BODY says how this part of the code is written.\n"
    return page(body, kind="rules", paths=paths, summary=f"{name}-SUMMARY.", triggers=triggers)


TREE = {
    SRC: rule("SRC", "src/**", "source layout"),
    API: rule("API", "src/api/**", "add endpoint", "authentication"),
    INVENTORY: page(
        "INVENTORY-BODY lists every handler there is.\n", kind="inventory", summary="The handlers."
    ),
    DB: rule("DB", "src/db/**/*.py", "database query"),
}


def settings(**values):
    lines = "".join(f"{key} = {value}\n" for key, value in {"enabled": "true", **values}.items())
    return {"skillkit.toml": f'sources = ["starter"]\nprofiles = ["rules"]\n\n[maintenance]\n{lines}'}


def queue_of(project):
    return Queue(Project(str(project.root)))


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def drain(project):
    """Wait until no batch is queued or active. Returns the state."""
    queue = queue_of(project)
    until(lambda: all(batch["state"] == "set aside" for batch in queue.state()["batches"]))
    return queue.state()


def drop_all(project):
    """So that a failed test leaves no process behind."""
    while (project / "skillkit.lock").exists() and (batches := queue_of(project).state()["batches"]):
        project.run("rules", "kill", "--drop", batches[-1]["id"], code=None)

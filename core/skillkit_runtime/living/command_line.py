"""The command line of `rules.py`, for a clone without skillkit and for a harness's own commands."""

from __future__ import annotations

import os
import re
import sys

from skillkit_runtime.living import Refusal, worker
from skillkit_runtime.living.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from skillkit_runtime.living.views import Report

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")  # a model's output must not steer the terminal


def main(root: str, arguments: list[str]) -> int:
    project = Project(root)
    try:
        if arguments[:1] == ["work"]:
            worker.work(project, *arguments[1:])
        elif arguments[:1] == ["keep"]:
            worker.supervise(project, arguments[1], int(arguments[2]))
        else:
            report = _report(project, _parse(arguments))
            text = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], "\n".join([*report.lines, ""]))
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
            return 0 if report.ok else 1
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 2
    return 0


def _parse(arguments: list[str]) -> Namespace:
    import argparse

    parser = argparse.ArgumentParser(description="What `skillkit rules` does, with Python alone.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("context", help="explain which rules a prompt gets").add_argument("prompt", nargs="?")
    status = commands.add_parser("status", help="list the rules, the runs and the queue")
    status.add_argument("part", nargs="?", choices=["rules", "queue", "summary"])
    maintain = commands.add_parser("maintain", help="bring the rules for some files up to date")
    maintain.add_argument("files", nargs="*")
    maintain.add_argument("--harness", default="")
    maintain.add_argument("--model", default="")
    maintain.add_argument("--wait", action="store_true")
    commands.add_parser("log", help="show the end of the log").add_argument("--lines", type=int)
    kill = commands.add_parser("kill", help="end a run, and start the next")
    kill.add_argument("batch", nargs="?", type=int)
    kill.add_argument("--drop", action="store_true")
    return parser.parse_args(arguments)


def _report(project: Project, options: Namespace) -> Report:
    from skillkit_runtime.living import views

    if options.command == "context":
        return views.context(project, options.prompt, os.getcwd())
    if options.command == "status":
        parts = {
            "rules": views.rules_status,
            "queue": views.queue_status,
            "summary": views.summary,
            None: views.status,
        }
        return parts[options.part](project)
    if options.command == "maintain":
        report = views.maintain(
            project, options.files, os.getcwd(), harness=options.harness, model=options.model
        )
        return views.wait(project, report.data["batches"]) if options.wait else report
    if options.command == "log":
        return views.log(project, options.lines or views.LOG_LINES)
    return views.kill(project, options.batch, drop=options.drop)

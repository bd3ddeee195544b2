"""The files of a GitHub Actions job: its event, its outputs and its summary."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from skillkit_release.programs import variable
from skillkit_release.pulls import PullRequest
from skillkit_release.reading import read_json


@dataclass
class _Event:
    pull_request: PullRequest | None = None


def event_pull_request() -> PullRequest | None:
    path = variable("GITHUB_EVENT_PATH")
    return read_json(Path(path), _Event).pull_request if path else None


def set_outputs(values: Mapping[str, str | bool | None]) -> None:
    """Set the step's outputs. No value may hold a line break, so none may come from a pull request."""
    for name, value in values.items():
        text = str(value).lower() if isinstance(value, bool) else value
        _append("GITHUB_OUTPUT", f"{name}={text or ''}\n")


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown}\n")


def _append(name: str, text: str) -> None:
    if path := variable(name):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)

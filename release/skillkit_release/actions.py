"""The files of a GitHub Actions job: its event, its outputs and its summary."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from skillkit_release.programs import variable
from skillkit_release.pulls import PullRequest
from skillkit_release.reading import read_json


@dataclass
class _MergeGroup:
    head_ref: str


@dataclass
class _Event:
    pull_request: PullRequest | None = None
    merge_group: _MergeGroup | None = None


def event_pull_request() -> PullRequest | None:
    return _event().pull_request


def queued_pull_request() -> int | None:
    """In a merge queue, the event names the pull request only in its branch: .../main/pr-NUMBER-COMMIT."""
    group = _event().merge_group
    match = re.search(r"/pr-(\d+)-\w+$", group.head_ref) if group else None
    return int(match[1]) if match else None


def _event() -> _Event:
    path = variable("GITHUB_EVENT_PATH")
    return read_json(Path(path), _Event) if path else _Event()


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

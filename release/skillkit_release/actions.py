"""What a GitHub Actions job hands in and takes back: its event, its outputs and its summary."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from skillkit import Problem, UsageError
from skillkit_release.programs import variable
from skillkit_release.pulls import PullRequest


class _Event(msgspec.Struct):
    pull_request: PullRequest | None = None


def event_pull_request() -> PullRequest | None:
    if not (path := variable("GITHUB_EVENT_PATH")):
        return None
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=_Event).pull_request
    except msgspec.DecodeError as error:
        raise UsageError(Problem(f"is not a GitHub event: {error}", path)) from None


def set_outputs(values: Mapping[str, str | bool | None]) -> None:
    """No value may hold a line break, so none may come from a pull request."""
    texts = {name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()}
    _append("GITHUB_OUTPUT", "".join(f"{name}={text or ''}\n" for name, text in texts.items()))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", f"{markdown}\n")


def _append(name: str, text: str) -> None:
    if path := variable(name):
        with open(path, "a", encoding="utf-8") as file:
            file.write(text)

"""Checks before any paid call: the harness runs against the mock, to show what the model would get."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from skillkit._base.errors import UsageError
from skillkit._base.text import first_few
from skillkit._drive.mock import MockServer, Request
from skillkit._drive.mock.messages import Reply
from skillkit._drive.traces import plain
from skillkit._features.eval.runner import NoResult, Runner, SessionInput
from skillkit._model.artifacts import File
from skillkit._model.evaluation import Login
from skillkit._model.items import Skill

_PROMPT = "Say that the preflight check is over."
_MIN_TIMEOUT = 60
_MATCHED_LENGTH = 40


def check_listing(runner: Runner, files: Sequence[File], skills: Collection[Skill]) -> list[str]:
    """Every skill must be listed. Returns those whose description does not arrive whole."""
    listing = _listing(runner, files, skills)
    if missing := [skill.name for skill in skills if skill.name not in listing]:
        raise UsageError(
            f"{runner.target.harness} does not list {first_few(missing)} to the model",
            remedy="`skillkit doctor --probe` in a project with this corpus tells why.",
        )
    return [skill.name for skill in skills if plain(skill.description) not in plain(listing[skill.name])]


def check_baseline(runner: Runner, skills: Collection[Skill]) -> None:
    if present := list(_listing(runner, (), skills)):
        raise UsageError(
            f"{runner.target.harness} lists {first_few(present)} even without the corpus, "
            "so there is no baseline",
            remedy="The harness or this machine has a skill of that name. Rename yours, or remove that one.",
        )


def check_no_tools(runner: Runner) -> None:
    if tools := _first_request(runner, SessionInput(prompt=_PROMPT, tools=False)).tools:
        raise UsageError(
            f"a grader must have no tools, and {runner.target} keeps {first_few(tools)}",
            remedy="Grade with another harness: --harness NAME.",
        )


def _listing(runner: Runner, files: Sequence[File], skills: Collection[Skill]) -> dict[str, str]:
    """The description under which each of `skills` is listed."""
    text = _first_request(runner, SessionInput(prompt=_PROMPT, files=files)).text
    if (entries := runner.driver.headless.listed_skills(text)) is None:
        text = plain(text)
        return {
            s.name: text for s in skills if s.name in text and plain(s.description)[:_MATCHED_LENGTH] in text
        }
    listed = dict(entries)
    return {skill.name: listed[skill.name] for skill in skills if skill.name in listed}


def _first_request(runner: Runner, inputs: SessionInput) -> Request:
    with MockServer() as server, server.serving(lambda request: Reply("It is over.")):
        target = replace(runner.target, base_url=server.url)
        timeout = max(runner.timeout, _MIN_TIMEOUT)
        try:
            replace(runner, target=target, login=Login(), api_key="dummy", timeout=timeout).run("", inputs)
        except NoResult as cause:
            raise UsageError(f"{target.harness} does not run with these options: {cause}") from None
    if not (asking := [request for request in server.requests if _PROMPT in request.text]):
        raise UsageError(f"{target.harness} did not put the prompt to the model that it was given")
    return max(asking, key=lambda request: len(request.tools))  # A title is asked for without tools.

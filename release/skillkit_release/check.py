"""Checking a pull request's release label and description."""

from collections.abc import Iterator, Sequence

from skillkit_release.description import Description
from skillkit_release.pulls import PullRequest
from skillkit_release.settings import Labels


def find_problems(pull: PullRequest, labels: Labels, templates: Sequence[str]) -> Iterator[str]:
    if pull.is_dependabots:
        return
    intents = labels.intents(pull.label_names)
    if not intents:
        yield f"there is no release label; add one of {labels}"
    elif len(intents) > 1:
        given = ", ".join(name for name in pull.label_names if labels.intents([name]))
        yield f"the labels {given} ask for different releases; keep one"
    if set(intents) <= {"none"}:
        return
    description = Description(pull.body, templates)
    if description.is_only_template:
        yield "the description is the untouched template; say what changes, for the release notes"
    elif not description.notes():
        yield "the description is empty; say what changes, for the release notes"
    for line in description.placeholders:
        yield f"the description has the placeholder '{line}', which would be published"

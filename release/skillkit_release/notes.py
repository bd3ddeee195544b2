"""Release notes: the changes by label, the corpus's items, and a section from each harness."""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import indent

from skillkit import Release, release_notes
from skillkit_release.corpus import UNPACKED, Packed
from skillkit_release.description import Description
from skillkit_release.marketplace import Remote
from skillkit_release.pulls import PullRequest
from skillkit_release.settings import Labels, label_key
from skillkit_release.versions import Version

_GROUPS = ("major", "minor", "patch", "dependency", "other")


def changes(pulls: Sequence[PullRequest], labels: Labels, templates: Sequence[str]) -> Iterator[str]:
    for group in _GROUPS:
        if members := [pull for pull in pulls if _group(pull, labels) == group]:
            yield f"## {group.capitalize()} changes"
            yield from (_entry(pull, templates) for pull in members)


def items(changed: Mapping[str, list[str]]) -> Iterator[str]:
    lines = [
        f"- {change.capitalize()}: {', '.join(f'`{id}`' for id in ids)}"
        for change, ids in changed.items()
        if ids
    ]
    if lines:
        yield "## Corpus"
        yield "\n".join(lines)


def harnesses(
    version: Version,
    pulls: Sequence[PullRequest],
    labels: Labels,
    packed: Packed | None,
    marketplace: Remote | None,
) -> Iterator[str]:
    noted = [pull for pull in pulls if _group(pull, labels)]

    def release_for(harness: str) -> Release:
        npm_name = packed.npm_names.get(harness) if packed else None
        return Release(
            version=str(version),
            changes=[
                _title(pull) for pull in noted if label_key(harness) in map(label_key, pull.label_names)
            ],
            steps=[step for name, step in packed.steps if name == harness] if packed else [],
            package=f"{npm_name}@{version}" if npm_name else "",
            name=packed.name if packed else "",
            marketplace_url=marketplace.url if marketplace else "",
            marketplace_branch=marketplace.branch if marketplace else "",
        )

    if sections := release_notes(release_for):
        yield "## Harnesses"
        if packed and any(UNPACKED in text for text in sections.values()):
            yield f"`{UNPACKED}` stands for the absolute path where you unpack `{packed.archive_name}`."
        for title, text in sections.items():
            yield f"### {title}\n\n{text.strip()}"


def _group(pull: PullRequest, labels: Labels) -> str | None:
    if "none" in labels.intents(pull.label_names):
        return None
    return "dependency" if pull.is_dependabots else pull.intent(labels) or "other"


def _entry(pull: PullRequest, templates: Sequence[str]) -> str:
    """A pull request as a list item. Indented there, an unclosed code block cannot swallow the next."""
    notes = "" if pull.is_dependabots else Description(pull.body, templates).notes()
    return f"- **{_title(pull)}**\n\n{indent(notes.expandtabs(4), '  ')}" if notes else f"- {_title(pull)}"


def _title(pull: PullRequest) -> str:
    """The title and number, with all Markdown escaped except code spans."""
    pieces = re.split(r"((?<!`)`[^`]+`(?!`))", " ".join(pull.title.split()))
    pieces[::2] = (re.sub(r"[\\`*_\[\]<>&~$#]|^[-+]", r"\\\g<0>", text) for text in pieces[::2])
    title = re.sub(r"^(\d+)([.)] )", r"\1\\\2", "".join(pieces))
    return f"{title} (#{pull.number})"

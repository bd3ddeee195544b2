"""A run's saved options: laying new ones over them, and telling how those of two runs differ."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from skillkit._features.eval.records import Manifest, Scope, Target

Options = TypeVar("Options", Target, Scope)


def with_options(saved: Options, given: Mapping[str, Any]) -> Options:
    """`saved` with the options that were given. One that is left out keeps its saved value."""
    return replace(saved, **{name: given[name] for name in vars(saved) if given.get(name) is not None})


def changed_options(before: Options, after: Options) -> Iterator[str]:
    def show(value: object) -> str:
        if isinstance(value, tuple):
            value = ",".join(value)
        return str(value or "not set")

    for name, old in vars(before).items():
        if old != (new := getattr(after, name)):
            yield f"--{name.replace('_', '-')} was {show(old)} and is {show(new)}"


def differences(before: Manifest, after: Manifest) -> list[str]:
    """The differences that forbid mixing the results of two runs."""
    if before.kind != after.kind:
        return [f"it was `eval {before.kind}` and is `eval {after.kind}`"]
    found = [*changed_options(before.target, after.target), *changed_options(before.scope, after.scope)]
    if not found and (before.cases, before.inputs_digest) != (after.cases, after.inputs_digest):
        found.append("the evaluations have changed")
    if before.target.harness == after.target.harness and before.corpus_digest != after.corpus_digest:
        found.append("the corpus's skills have changed")
    return found

"""File names that rules and checks apply to."""

import re
from collections.abc import Sequence

from skillkit._model.items import Rule
from skillkit._read.glob_regex import to_regex


def sample_paths(rules: Sequence[Rule], stem: str) -> dict[str, str]:
    """By rule id, a path that the rule applies to. Rules share a path where they can."""
    found: dict[str, str] = {}
    for rule in sorted(rules, key=lambda rule: -min(map(len, rule.globs))):  # the most particular first
        candidates = (*dict.fromkeys(found.values()), *paths_for(rule.globs, stem))
        if path := next((path for path in candidates if takes(rule.globs, path)), None):
            found[rule.id] = path
    return found


def paths_for(globs: Sequence[str], stem: str) -> list[str]:
    """A path for each glob, unless a negated one excludes it."""
    examples = (_example(glob, stem) for glob in globs if not glob.startswith("!"))
    return [path for path in dict.fromkeys(examples) if takes(globs, path)]


def takes(globs: Sequence[str], path: str) -> bool:
    hits = [glob for glob in globs if re.match(to_regex(glob.removeprefix("!")), path)]
    return bool(hits) and not any(glob.startswith("!") for glob in hits)


def _example(glob: str, stem: str) -> str:
    path = re.sub(r"(?:^|(?<=/))\*\*$", f"{stem}.txt", glob.lstrip("/")).replace("**/", "")
    path = re.sub(r"\[[!^][^\]]*\]|\?", "_", path)
    path = re.sub(r"\[(.)[^\]]*\]", r"\1", path)
    return re.sub(r"\*+", stem, re.sub(r"\.\*$", ".txt", path)).replace("\\", "")

"""Merging the folders of a run's shards into one set of results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skillkit._base.errors import Problem, SkillkitError
from skillkit._base.text import plural
from skillkit._features.eval.folder import MANIFEST, RunFolder
from skillkit._features.eval.options import differences
from skillkit._features.eval.records import Grade, Manifest, Result
from skillkit._read.evaluation_cases import Case


@dataclass(frozen=True)
class MergedRun:
    manifest: Manifest
    folders: Sequence[Path]
    results: dict[str, Result]
    grades: dict[str, Grade]
    gaps: list[str]
    """What the run lacks."""

    @property
    def needs_grading(self) -> bool:
        """Whether it has assertions for a model, and no grade at all."""
        return bool(self.manifest.keys_to_grade) and not self.grades

    @property
    def finished(self) -> list[Case]:
        """The cases that have all their calls. A partial case would be biased, as failures are not random."""
        manifest = self.manifest
        return [
            case for case in manifest.cases if all(c.key in self.results for c in manifest.calls_of(case))
        ]


def merge_shards(paths: Sequence[Path], *, every_shard: bool = True) -> MergedRun:
    """Merge shards. Each path is a run's folder, or a folder of them."""
    folders = [RunFolder(path) for path in dict.fromkeys(run for path in paths for run in _runs_in(path))]
    first = folders[0].manifest()
    shards: dict[int, RunFolder] = {}
    results: dict[str, Result] = {}
    grades: dict[str, Grade] = {}
    gaps = []
    for folder in folders:
        manifest = folder.manifest()
        index, _ = manifest.scope.shard_numbers
        causes = differences(first, _normalized(manifest, first))
        if causes or index in shards:
            cause = "; ".join(causes) or f"both are shard {manifest.scope.shard}"
            other = shards.get(index, folders[0])
            raise SkillkitError(
                Problem(f"is not another shard of {other.path}: {cause}", str(folder.path)),
                remedy="Name the folders of one run. To compare two runs, use --against.",
            )
        shards[index] = folder
        results |= folder.results.read()
        grades |= folder.current_grades()
        if lacking := sum(call.key not in results for call in manifest.calls):
            gaps.append(f"{folder.path} lacks {lacking:,} of {plural(len(manifest.calls), 'call')}")
    _, total = first.scope.shard_numbers
    gaps += [f"shard {n}/{total} is missing" for n in range(1, total + 1) if every_shard and n not in shards]
    to_grade = results.keys() & first.keys_to_grade
    if grades and (ungraded := len(to_grade - grades.keys())):
        gaps.append(f"{ungraded:,} of {plural(len(to_grade), 'answer')} are not graded")
    graders = {(grade.grader.harness, grade.grader.model, grade.grader.thinking) for grade in grades.values()}
    if len(graders) > 1:
        raise SkillkitError(
            "the shards had different graders", remedy="Grade them all with the same options."
        )
    return MergedRun(first, [folder.path for folder in folders], results, grades, gaps)


def _runs_in(path: Path) -> list[Path]:
    inner = [] if (path / MANIFEST).exists() else sorted(file.parent for file in path.glob(f"*/{MANIFEST}"))
    return [run.resolve() for run in inner or [path]]


def _normalized(other: Manifest, first: Manifest) -> Manifest:
    """`other` without what may differ between shards: the shard's index, and the model's address."""
    scope = other.scope
    if scope.shard_numbers[1] == first.scope.shard_numbers[1]:
        scope = replace(scope, shard=first.scope.shard)
    return replace(other, scope=scope, target=replace(other.target, base_url=first.target.base_url))

"""`adopt --probe`: comparing each harness before and after, and the report of that."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from skillkit._base.errors import NOTHING_WRITTEN, SkillkitError, UsageError
from skillkit._base.text import plural
from skillkit._cli.output import progress
from skillkit._drive.session import stopping_children
from skillkit._features.doctor.before_after import Comparison, compare
from skillkit._features.doctor.probe import Options
from skillkit._project.adoption.plan import Adoption
from skillkit._project.install_root import InstallRoot


def require_no_difference(project: InstallRoot, adoption: Adoption) -> dict[str, Comparison]:
    plugins, options = project.plugins.require(adoption.plan.harnesses), Options(every_command=True)
    progress(f"Probing {', '.join(adoption.plan.harnesses)}, before and after")
    with ThreadPoolExecutor(2) as pool, stopping_children():
        runs = {plugin.name: pool.submit(compare, project, adoption, plugin, options) for plugin in plugins}
        comparisons = {name: run.result() for name, run in runs.items()}
    remedy = f"{NOTHING_WRITTEN} Without --probe, `adopt` goes on all the same."
    differences = [f"{name}: {text}" for name, result in comparisons.items() for text in result.differences]
    if differences:
        raise SkillkitError(*differences, remedy=remedy)
    if all(result.cause for result in comparisons.values()):
        raise UsageError(*lines(comparisons), remedy=remedy)
    return comparisons


def lines(comparisons: Mapping[str, Comparison]) -> list[str]:
    found = []
    for name, result in comparisons.items():
        if result.cause:
            found.append(f"{name}: not probed: {result.cause}")
        else:
            found.append(f"{name}: the same before and after, in {plural(len(result.same), 'item')}")
    return found


def as_json(comparisons: Mapping[str, Comparison]) -> dict[str, Any]:
    return {name: {"same": result.same, "cause": result.cause} for name, result in comparisons.items()}

"""`adopt PATH` for a path that is no edit, but something new of the user's."""

from collections.abc import Sequence

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError
from skillkit._base.text import first_few
from skillkit._project.adoption.plan import Adoption, plan_adoption
from skillkit._project.install_root import InstallRoot
from skillkit._project.overrides import NotAnEdit
from skillkit._project.source_reader import LoadOptions


def plan_adoption_of(
    project: InstallRoot, paths: Sequence[str], refusal: NotAnEdit, load_options: LoadOptions
) -> Adoption:
    """New files are adopted together, so `paths` must name them all. `refusal` holds for what is not new."""
    try:
        adoption = plan_adoption(project, project.config.harnesses, load_options)
    except SkillkitError as error:
        is_about_it = any(_is_in(problem.path, refusal.path) for problem in error.problems)
        raise (error if is_about_it else refusal) from None
    new = list(dict.fromkeys(file for files in adoption.origins.values() for file in files))
    if not any(_is_in(file, refusal.path) for file in new):
        notes = [note for note in adoption.notes if _is_in(note.item, refusal.path)]
        raise UsageError(*refusal.problems, *(Problem(note.message, note.item) for note in notes))
    others = [file for file in new if not any(_is_in(file, path) for path in paths)]
    if others or not all(any(_is_in(file, path) for file in new) for path in paths):
        along = f", together with {first_few(others)}" if others else ""
        raise UsageError(
            Problem("is new, and no edit to a file that skillkit manages", refusal.path),
            remedy=f"{NOTHING_WRITTEN} `skillkit adopt` without a path takes it{along}.",
        )
    return adoption


def _is_in(file: str, path: str) -> bool:
    return f"{file}/".startswith(f"{path}/")

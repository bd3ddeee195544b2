"""Rendering a project: the team's items, then one person's, and which of the output is for git."""

from collections.abc import Callable
from dataclasses import dataclass, field

from skillkit._base.paths import LOCAL, LOCAL_CONFIG, MANAGED
from skillkit._disk.tree import parents
from skillkit._formats.editors.lines import sorted_lines
from skillkit._model.artifacts import Artifact, Block, File, Note
from skillkit._model.items import StandingRule
from skillkit._model.selection import SelectedItems
from skillkit._project.git_visibility import GitVisibility
from skillkit._project.personal_output import PersonalOutput
from skillkit._render.context import RenderContext
from skillkit._render.formatters import with_ignore_lists
from skillkit._render.gather import Rendered, gather
from skillkit._render.standing import combine, standing_rules_file, with_standing

_ALWAYS_IGNORED = sorted_lines(f"/{LOCAL}\n/{LOCAL_CONFIG}\n/{MANAGED}/")
ContextFor = Callable[[SelectedItems], RenderContext]


@dataclass
class ProjectOutput:
    context: RenderContext
    rendered: Rendered
    packages: tuple[str, ...]
    """Those of the team's sources."""
    private: set[str] = field(default_factory=set)
    """The files and links that git is not to see."""
    umasks: dict[str, int] = field(default_factory=dict)
    """By path, for personal files beside a team's skill: the permissions that their originals lack."""

    def is_private(self, path: str) -> bool:
        """Where links are off, a folder of copies stands for one."""
        return bool(self.private) and not self.private.isdisjoint((path, *parents(path)))


def render_project(
    context_for: ContextFor, team: SelectedItems, everything: SelectedItems, visibility: GitVisibility
) -> ProjectOutput:
    """The team's output is made without a look at the personal items, so that it is the same for everyone."""
    context = context_for(team)
    output = ProjectOutput(context, gather(context), context.packages)
    if context.target != "project":
        return output
    standing_rules: list[StandingRule] = []
    if context.config.commit:
        output.rendered.artifacts = with_ignore_lists(output.rendered.artifacts, context.files)
    else:
        if _needs_a_tracked_file(output, visibility):
            standing_rules += combine(context, context.unscoped_rules, "skillkit-team")
            context = context_for(with_standing(team, standing_rules))
            output.rendered = gather(context)
        _keep_from_git(output, visibility)

    if personal_ids := {item.id for item in everything.items} - {item.id for item in team.items}:
        output.context = context_for(everything)
        universal = [rule for rule in output.context.unscoped_rules if rule.id in personal_ids]
        personal_rules = combine(output.context, universal, "skillkit-local")
        standing_rules += personal_rules
        personal = PersonalOutput(output.rendered, output.private, context, visibility)
        personal.add(
            context_for(with_standing(everything, standing_rules)),
            personal_ids | {rule.id for rule in personal_rules},
        )
    else:
        output.rendered.notes += (("", note) for note in everything.notes[len(team.notes) :])
    for file in standing_rules_file(output.rendered, standing_rules):
        output.rendered.artifacts.append(("", file))
        output.private.add(visibility.path_of(file))
    return output


def _needs_a_tracked_file(output: ProjectOutput, visibility: GitVisibility) -> bool:
    """Whether the universal rules would change one."""
    ids = {rule.id for rule in output.context.unscoped_rules}
    carriers = (a for _, a in output.rendered.artifacts if not ids.isdisjoint(a.carries))
    return any(map(visibility.is_seen_by_git, carriers))


def _keep_from_git(output: ProjectOutput, visibility: GitVisibility) -> None:
    """For `commit = false`. Only entries in a tracked file that has no local counterpart stay for git."""
    rendered = output.rendered
    artifacts: list[tuple[str, Artifact]] = []
    for harness, wanted in rendered.artifacts:
        artifact = (
            (visibility.in_local_settings(wanted) or wanted) if visibility.is_seen_by_git(wanted) else wanted
        )
        artifacts.append((harness, artifact))
        if visibility.is_seen_by_git(artifact):
            message = "skillkit's entries in this file of yours have no other place; commit them with it"
            rendered.notes.append(("", Note(message, artifact.path)))
        else:
            output.private.add(visibility.path_of(artifact))
    rendered.artifacts = with_ignore_lists(artifacts, output.context.files, is_committed=False)
    output.private |= {visibility.path_of(a) for _, a in rendered.artifacts if isinstance(a, File)}
    rendered.artifacts.append(("", Block(".gitignore", "generated", _ALWAYS_IGNORED)))

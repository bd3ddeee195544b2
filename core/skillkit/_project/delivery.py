"""Rendering a project: the team's items, then one person's, and which of the output is for git."""

from collections.abc import Callable
from dataclasses import dataclass, field

from skillkit._base.paths import LOCAL, LOCAL_CONFIG, MANAGED
from skillkit._disk.tree import parents
from skillkit._formats.editors.lines import in_order
from skillkit._model.artifacts import Artifact, Block, File, Note
from skillkit._model.items import StandingRule
from skillkit._model.selection import SelectedItems
from skillkit._project.personal_output import PersonalOutput
from skillkit._project.privacy import Privacy
from skillkit._render import standing
from skillkit._render.context import RenderContext
from skillkit._render.formatters import protected
from skillkit._render.gather import Rendered, gather

_ALWAYS_IGNORED = in_order(f"/{LOCAL}\n/{LOCAL_CONFIG}\n/{MANAGED}/")
ContextFor = Callable[[SelectedItems], RenderContext]


@dataclass
class Delivery:
    context: RenderContext
    rendered: Rendered
    packages: tuple[str, ...]
    """Those of the team's sources."""
    private: set[str] = field(default_factory=set)
    """The files and links that git is not to see."""

    def is_private(self, path: str) -> bool:
        """Where links are off, a folder of copies stands for one."""
        return bool(self.private) and not self.private.isdisjoint((path, *parents(path)))


def deliver(
    context_for: ContextFor, team: SelectedItems, everything: SelectedItems, privacy: Privacy
) -> Delivery:
    """The team's output is made without a look at the personal items, so that it is the same for everyone."""
    context = context_for(team)
    delivery = Delivery(context, gather(context), context.packages)
    if context.target != "project":
        return delivery
    standing_rules: list[StandingRule] = []
    if context.config.commit:
        delivery.rendered.artifacts = protected(delivery.rendered.artifacts, context.files)
    else:
        if _needs_a_tracked_file(delivery, privacy):
            standing_rules += standing.folded(context, context.unscoped_rules, "skillkit-team")
            context = context_for(standing.with_standing(team, standing_rules))
            delivery.rendered = gather(context)
        _keep_from_git(delivery, privacy)

    if personal_ids := {item.id for item in everything.items} - {item.id for item in team.items}:
        delivery.context = context_for(everything)
        universal = [rule for rule in delivery.context.unscoped_rules if rule.id in personal_ids]
        folded = standing.folded(delivery.context, universal, "skillkit-local")
        standing_rules += folded
        output = PersonalOutput(delivery.rendered, delivery.private, context, privacy)
        output.add(
            context_for(standing.with_standing(everything, standing_rules)),
            personal_ids | {rule.id for rule in folded},
        )
    else:
        delivery.rendered.notes += (("", note) for note in everything.notes[len(team.notes) :])
    for file in standing.for_the_runtime(delivery.rendered, standing_rules):
        delivery.rendered.artifacts.append(("", file))
        delivery.private.add(privacy.path_of(file))
    return delivery


def _needs_a_tracked_file(delivery: Delivery, privacy: Privacy) -> bool:
    """Whether the universal rules would change one."""
    ids = {rule.id for rule in delivery.context.unscoped_rules}
    carriers = (a for _, a in delivery.rendered.artifacts if not ids.isdisjoint(a.carries))
    return any(map(privacy.is_for_git, carriers))


def _keep_from_git(delivery: Delivery, privacy: Privacy) -> None:
    """For `commit = false`. Only entries in a tracked file that has no local counterpart stay for git."""
    rendered = delivery.rendered
    artifacts: list[tuple[str, Artifact]] = []
    for harness, wanted in rendered.artifacts:
        artifact = (privacy.in_local_settings(wanted) or wanted) if privacy.is_for_git(wanted) else wanted
        artifacts.append((harness, artifact))
        if privacy.is_for_git(artifact):
            message = "skillkit's entries in this file of yours have no other place; commit them with it"
            rendered.notes.append(("", Note(message, artifact.path)))
        else:
            delivery.private.add(privacy.path_of(artifact))
    rendered.artifacts = protected(artifacts, delivery.context.files, is_committed=False)
    delivery.private |= {privacy.path_of(a) for _, a in rendered.artifacts if isinstance(a, File)}
    rendered.artifacts.append(("", Block(".gitignore", "generated", _ALWAYS_IGNORED)))

"""The part of a corpus that a scenario gets: its skills and its universal rules."""

from collections.abc import Iterator
from pathlib import Path

import skillkit
from skillkit import File, Item, Rule, Selection, Skill
from skillkit.formats import markdown
from skillkit_pi.scenario._deployed import SKILLS
from skillkit_pi.scenario._profile import Profile, Scenario


def select(scenario: Scenario, profile: Profile) -> Selection:
    if profile.sources == ():
        return Selection()
    return skillkit.load(
        *(_source(text, scenario.project) for text in profile.sources or ()),
        project=scenario.project if profile.sources is None else None,
        profiles=profile.profiles,
        variables=profile.variables,
        user_layer=False,
    )


def skill_files(selection: Selection) -> Iterator[File]:
    for skill in selection.skills:
        folder = f"{SKILLS}/{skill.name}"
        frontmatter = {"name": skill.name, "description": skill.description, **skill.extra}
        frontmatter |= {"disable-model-invocation": skill.hidden or None, **skill.overrides.get("pi", {})}
        yield File(f"{folder}/SKILL.md", markdown(frontmatter, skill.body))
        yield from (File(f"{folder}/{f.path}", f.data, executable=f.executable) for f in skill.files)


def rules(selection: Selection) -> list[str]:
    return [rule.body.strip() for rule in selection.rules if _is_delivered(rule)]


def notes(selection: Selection) -> Iterator[str]:
    yield from (f"{note.message} ({note.item})" if note.item else note.message for note in selection.notes)
    left = [item.id for item in selection.items if not _is_delivered(item)]
    left += (f"mcp/{name}" for name in selection.mcp)
    left += (kind for kind in ("guards", "patterns", "gates", "hooks") if getattr(selection, kind))
    if left:
        more = f" and {len(left) - 8} more" if len(left) > 8 else ""
        yield f"a scenario takes only skills and universal rules, so not {', '.join(left[:8])}{more}"


def _is_delivered(item: Item) -> bool:
    return isinstance(item, Skill) or (isinstance(item, Rule) and not item.globs and not item.on_request)


def _source(text: str, project: Path) -> str | Path:
    """Resolve a source that is a folder against the project, and not against the current folder."""
    is_folder = text.startswith(".") or (text != "starter" and (project / text.partition("/")[0]).exists())
    return project / text if is_folder and text else text

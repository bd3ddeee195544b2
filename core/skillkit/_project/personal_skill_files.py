"""One person's files beside a skill of the team's, such as its `.env`.

They lie in `.skillkit/local/skills/NAME/`, which then has no SKILL.md.
"""

import posixpath
from collections.abc import Mapping
from dataclasses import replace

from skillkit._base.disk import disk
from skillkit._base.paths import LOCAL
from skillkit._disk.tree import Content, read
from skillkit._model.artifacts import LEFT_OUT, File, Note
from skillkit._model.items import Skill
from skillkit._model.selection import SelectedItems
from skillkit._project.file_modes import delivered_paths, umask_of
from skillkit._project.project_output import ProjectOutput
from skillkit._read.folder import Folder
from skillkit._sources.own import folders_beside_skills


def personal_folder(skill_name: str) -> str:
    return f"{LOCAL}/skills/{skill_name}"


def add_personal_skill_files(
    output: ProjectOutput, team: SelectedItems, coming: Mapping[str, Content]
) -> None:
    """`coming` are files that this run is about to write."""
    context = output.context
    if context.target != "project" or not (coming or disk.is_dir(context.tree.root / LOCAL)):
        return
    for skill in team.skills:
        base = personal_folder(skill.name)
        files = _files_in(Folder(context.tree.root / base, "."))
        files |= {
            path.removeprefix(f"{base}/"): c for path, c in coming.items() if path.startswith(f"{base}/")
        }
        if "skill.md" not in map(str.lower, files):
            for name, content in files.items():
                _add(output, skill, name, content)
    for folder in folders_beside_skills(context.tree.root / LOCAL):
        if all(skill.name != folder.name for skill in team.skills):
            message = f"{LEFT_OUT}: it has no SKILL.md, and the team has no skill of this name"
            output.rendered.notes.append(("", Note(message, personal_folder(folder.name))))


def _files_in(folder: Folder) -> dict[str, Content]:
    paths = folder.walk(folder.root) if disk.is_dir(folder.root) else ()
    contents = {path: read(folder.real(path)) for path in paths}
    return {
        folder.display_path(path): replace(content, umask=umask_of(path))
        for path, content in contents.items()
        if content and content.kind == "file"
    }


def _add(output: ProjectOutput, skill: Skill, name: str, content: Content) -> None:
    rendered = output.rendered
    folder = posixpath.dirname(output.context.plain_path(skill))
    if any(artifact.path == f"{folder}/{name}" for _, artifact in rendered.artifacts):
        message = f"{LEFT_OUT}: the team's skill has a file of this name"
        rendered.notes.append(("", Note(message, f"{personal_folder(skill.name)}/{name}", needs_action=True)))
        return
    rendered.artifacts.append(("", File(f"{folder}/{name}", content.data, executable=content.executable)))
    paths = delivered_paths(output, skill, name)
    output.private.update(paths)
    if content.umask:
        output.umasks |= dict.fromkeys(paths, content.umask)

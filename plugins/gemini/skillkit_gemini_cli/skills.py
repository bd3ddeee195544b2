"""Skills. Gemini CLI ignores `disable-model-invocation`, so a hidden skill becomes a command."""

from collections.abc import Iterator

from skillkit import Artifact, Entry, File, Note, Request, Skill
from skillkit.declarative import Skills
from skillkit.formats import toml_text
from skillkit.translate import without_expansions


def deliver(request: Request) -> Iterator[Artifact | Note]:
    hidden = [skill for skill in request.skills if skill.hidden]
    if request.target == "package":  # which cannot switch a skill off
        pages = {request.path_of(skill) for skill in hidden}
        yield from (file for file in request.skill_files() if file.path not in pages)
    else:
        is_moved = request.folder != ".gemini"  # GEMINI_CLI_HOME also moves where it looks for .agents
        yield from Skills(link="{folder}/skills/{name}" if is_moved else "")(request)
        settings = f"{request.folder}/settings.json"
        yield from (Entry(settings, ("skills", "disabled"), s.name, member=s.name) for s in hidden)
    for skill in hidden:
        yield from _as_command(request, skill)


def _as_command(request: Request, skill: Skill) -> Iterator[File | Note]:
    path = request.path_of(skill)
    if request.target == "package":
        folder = f"~/.gemini/extensions/{request.package.name}/skills/{skill.name}"
    else:
        folder = ("~/" if request.target == "user" else "") + path.removesuffix("/SKILL.md")
    text = f"Follow this skill, whose files are in `{folder}`:\n\n{request.body(skill, at=path)}"
    prompt, notes = without_expansions(skill, text)
    fields = {"description": skill.description, "prompt": prompt}
    yield File(f"{request.folder}/commands/{skill.name}.toml", toml_text(fields), carries=[skill.id])
    yield from notes

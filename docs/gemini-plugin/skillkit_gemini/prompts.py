"""Commands and hidden skills, as Gemini CLI's TOML prompts."""

import re
from collections.abc import Iterator

from skillkit import Artifact, Entry, File, Item, Note, Request
from skillkit.formats import toml_text
from skillkit.translate import without_model


def commands(request: Request) -> Iterator[Artifact | Note]:
    for command in request.commands:
        prompt = command.spell(everything="{{args}}", position=lambda n: f"<word {n} of: {{{{args}}}}>")
        prompt = request.body(command, at="GEMINI.md", text=prompt)  # the model follows links from the root
        yield from _prompt_file(request, command, prompt)
        yield from request.left_out(command)
        yield from without_model(command)


def hidden_skills(request: Request) -> Iterator[Artifact | Note]:
    """Gemini CLI ignores the flag in SKILL.md, so the skill is disabled and becomes a command."""
    home = "~/" if request.target == "user" else ""
    for skill in request.skills:
        if skill.hidden:
            key = ("skills", "disabled")
            yield Entry(f"{request.folder}/settings.json", key, skill.name, member=skill.name)
            path = request.path_of(skill)
            prompt = f"Follow this skill, from `{home}{path}`:\n\n{request.body(skill, at=path)}"
            yield from _prompt_file(request, skill, prompt)


def _prompt_file(request: Request, item: Item, prompt: str) -> Iterator[Artifact | Note]:
    prompt, defused = re.subn(r"(?<=[!@])\{", " {", prompt)
    fields = request.fields(item, {"description": item.description, "prompt": prompt})
    yield File(f"{request.folder}/commands/{item.name}.toml", toml_text(fields), carries=[item.id])
    if defused:
        yield Note("`!{` and `@{` got a space, or they would run a command or read a file", item.id)

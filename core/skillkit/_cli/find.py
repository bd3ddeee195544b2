"""The command `find`."""

from typing import Annotated

import typer

from skillkit._base.errors import UsageError
from skillkit._base.text import first_few
from skillkit._cli.common import Invocation, Json, User, invocation
from skillkit._cli.named_source import read_source
from skillkit._cli.output import print_json, progress, say, table
from skillkit._model.items import Skill
from skillkit._project.personal import load_selection
from skillkit._project.source_reader import LoadOptions
from skillkit._select.ranking import ranking_of

_SHOWN_WORDS = 6


def find(
    context: typer.Context,
    prompt: Annotated[list[str], typer.Argument(metavar="PROMPT", help="A task, or a few words.")],
    source: Annotated[
        str | None, typer.Option("--source", metavar="SOURCE", help="Rank this source's skills instead.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="At most this many skills.")] = 10,
    user: User = False,
    as_json: Json = False,
) -> None:
    """Rank the installed skills for a prompt, and show the words that matched. No model is asked."""
    text = " ".join(prompt).strip()
    if not text:
        raise UsageError("the prompt is empty; give a task, or a few words")
    if source is not None and user:
        raise UsageError("--source ranks skills that need not be installed, so it takes no --user")
    call = invocation(context)
    skills, library = _installed(call, user) if source is None else _of_source(call, source)
    ranking = ranking_of(skills)
    among_library = ranking if len(library) == len(skills) else ranking_of(library)
    suggested = {match.name for match in among_library.suggest(text)}
    matches = ranking.rank(text, limit)
    if as_json:
        descriptions = {skill.name: skill.description for skill in skills}
        rows = [
            {
                "name": match.name,
                "score": round(match.score, 3),
                "matched": match.words,
                "suggested": match.name in suggested,
                "description": descriptions[match.name],
            }
            for match in matches
        ]
        print_json({"ok": True, "skills": rows})
    elif matches:
        cells = [
            (
                f"{m.name} *" if m.name in suggested else m.name,
                f"{m.score:.2f}",
                first_few(m.words, _SHOWN_WORDS),
            )
            for m in matches
        ]
        table(("SKILL", "SCORE", "MATCHED"), cells)
        if any(match.name in suggested for match in matches):
            say("* On demand, it is suggested to the model for this prompt.")
    else:
        say("No skill has any of these words." if skills else "There are no skills to rank.")


def _installed(call: Invocation, user: bool) -> tuple[list[Skill], list[Skill]]:
    """All the skills, and those on demand."""
    with call.open_project(user=user) as project:
        project.require_set_up()
        selection = load_selection(project, LoadOptions(progress=progress))
    return list(selection.skills), [skill for skill in selection.skills if skill.id in selection.on_demand]


def _of_source(call: Invocation, source: str) -> tuple[list[Skill], list[Skill]]:
    """All its skills, and those that `install --on-demand` could offer."""
    corpus = read_source(call, source)
    skills = [item for item in corpus.items if isinstance(item, Skill) and item.id not in corpus.unpublished]
    return skills, [skill for skill in skills if not skill.hidden]

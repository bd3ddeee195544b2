"""The command `new`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from skillkit._base.errors import NOTHING_WRITTEN, Problem, SkillkitError, UsageError, suggestion
from skillkit._base.paths import MANIFEST, OWN
from skillkit._base.text import display_path
from skillkit._cli.common import Json, invocation
from skillkit._cli.output import print_json, say
from skillkit._features.new.scaffolds import SCAFFOLDS
from skillkit._formats.writing import toml_key, toml_value
from skillkit._model.kinds import KINDS, MANIFEST_KINDS, KindInfo
from skillkit._model.manifest import Manifest
from skillkit._plugins.registry import Plugins, harness_extras
from skillkit._project.find_corpus import corpus_to_extend
from skillkit._read.corpus import read_corpus
from skillkit._read.discover import is_passed_over
from skillkit._read.folder import Folder
from skillkit._read.names import DESCRIPTION_LIMIT, NAME, NAME_RULE, RESERVED_WORD, slug
from skillkit._sources.fetch import readers_of

_KINDS = [*SCAFFOLDS, "eval"]
_UNTOUCHED = f"{NOTHING_WRITTEN} Choose another name."
# As a value of --harnesses, a module's suffix or a hidden folder, each means something else.
_RESERVED_PLUGIN_NAMES = ("all", "release", "runtime", "git", "skillkit")


def new(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="|".join(_KINDS), autocompletion=lambda: _KINDS)],
    name: Annotated[str, typer.Argument(metavar="NAME")],
    description: Annotated[str, typer.Option("--description", metavar="TEXT", help="What it is for.")] = "",
    folder: Annotated[
        Path | None, typer.Option("--in", metavar="DIR", help="Write it in this corpus or folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Start an item, its evaluation, a corpus or a plugin. Nothing that exists is overwritten.

    A `plugin` is a Python package that teaches skillkit a new harness. To publish your own items as a
    plugin that a harness installs, start a `corpus`, and run `skillkit pack` on it.
    """
    call, kind = invocation(context), kind.strip().lower()
    if kind == "eval":
        from skillkit._features.new.evaluation import NEXT_STEP, first_cases

        root = (call.cwd / folder.expanduser()).resolve() if folder else corpus_to_extend(call.cwd)
        _create(first_cases(root, name.strip().lower()), [NEXT_STEP], call.cwd, as_json)
        return
    if table := next((info for info in MANIFEST_KINDS if kind in (info.name, info.plural)), None):
        raise UsageError(f"{table.label}s are tables in {MANIFEST}; {_how_to_add(table, name)}")
    if not (scaffold := SCAFFOLDS.get(kind)):
        raise UsageError(f"'{kind}' is no kind of thing that can be made{suggestion(kind, _KINDS)}")
    _check(kind, name, description)
    if kind == "plugin" and name in {*_RESERVED_PLUGIN_NAMES, *harness_extras(), *call.plugins.loaded}:
        raise UsageError(f"the name '{name}' is taken; a plugin needs the name of a new harness")
    if folder:
        root = (call.cwd / folder.expanduser()).resolve()
    else:
        root = corpus_to_extend(call.cwd) if scaffold.is_item else call.cwd
    steps = [scaffold.next_step.format(name=name)]
    if scaffold.is_item:
        steps += _steps_to_add(root, f"{kind}/{name}", call.plugins, call.cwd)
    elif (root / name).is_dir() and any(entry != ".git" for entry in os.listdir(root / name)):
        raise SkillkitError(Problem("is not empty", display_path(root / name, call.cwd)), remedy=_UNTOUCHED)
    files = {root / path: text for path, text in scaffold.files(name, description.strip()).items()}
    _create(files, steps, call.cwd, as_json)


def _how_to_add(kind: KindInfo, name: str) -> str:
    empty = getattr(Manifest(), kind.plural)
    if isinstance(empty, tuple):
        table = f"`[[{kind.plural}]]` with `id = {toml_value(name)}`"
    else:
        table = f"`[{kind.plural}]`" if empty is None else f"`[{kind.plural}.{toml_key(name)}]`"
    return f"add {table} there. `skillkit schema {MANIFEST}` lists its keys"


def _create(files: Mapping[Path, str], steps: list[str], cwd: Path, as_json: bool) -> None:
    _write(files, cwd)
    created = [display_path(path, cwd) for path in files]
    if as_json:
        print_json({"ok": True, "created": created, "steps": steps})
    else:
        say(f"Created {', '.join(created)}", style="green")
        say("\n".join(steps))


def _check(kind: str, name: str, description: str) -> None:
    if not NAME.fullmatch(name):
        hint = f", such as '{slug(name)}'" if NAME.fullmatch(slug(name)) else ""
        raise UsageError(f"the name '{name}' must be {NAME_RULE}{hint}")
    if kind == "skill" and (reserved := RESERVED_WORD.search(name)):
        raise UsageError(f"a skill's name must not contain '{reserved[0]}'")
    if kind in KINDS and is_passed_over(kind, name):
        raise UsageError(f"a {kind} named '{name}' is not read as an item; choose another name")
    if len(description) > DESCRIPTION_LIMIT:
        raise UsageError(f"the description must be within {DESCRIPTION_LIMIT:,} characters")


def _steps_to_add(root: Path, id: str, plugins: Plugins, cwd: Path) -> list[str]:
    """What else the user must do to add the item to the corpus. Raises if its name is taken."""
    if not root.is_dir():
        return []
    corpus = read_corpus(Folder(root, "", ask_git=root.name != OWN), root.name, readers_of(plugins))
    if taken := next((item for item in corpus.items if item.id == id), None):
        problem = Problem(f"is already the {taken.kind} '{taken.name}'", display_path(taken.path, cwd))
        raise SkillkitError(problem, remedy=_UNTOUCHED)
    if corpus.manifest.default_profiles is None or root.name == OWN:
        return []
    return [f"Projects get it only once a profile in {display_path(root / MANIFEST, cwd)} names it."]


def _write(files: Mapping[Path, str], cwd: Path) -> None:
    if existing := [path for path in files if os.path.lexists(path)]:
        raise SkillkitError(
            *(Problem("exists", display_path(path, cwd)) for path in existing), remedy=_UNTOUCHED
        )
    for path, text in files.items():
        data = text.encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb") as file:
            file.write(data)

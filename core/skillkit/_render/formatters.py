"""Keeping the project's formatters away from what is generated, so that their check and ours both pass."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from skillkit._base.paths import LOCK, STATE
from skillkit._disk.project_files import ProjectFiles
from skillkit._formats.editors.lines import sorted_lines
from skillkit._model.artifacts import Artifact, Block, Entry, File
from skillkit._render.generated import Generated, attributes, generated_paths, pattern

RUFF_SETTINGS = ".ruff.toml"
_PRETTIER_ENDINGS = ("js", "mjs", "cjs", "ts", "mts", "cts")
_PRE_COMMIT = ".pre-commit-config.yaml"


@dataclass(frozen=True)
class _Formatter:
    """One with an ignore file in the syntax of .gitignore, and comments that switch it off in Markdown."""

    package: str
    config_files: Sequence[str]
    ignore_file: str
    off: str
    on: str


_FORMATTERS = (
    _Formatter(
        "prettier",
        (
            ".prettierrc",
            *(
                f".prettierrc.{ending}"
                for ending in ("json", "json5", "yaml", "yml", "toml", *_PRETTIER_ENDINGS)
            ),
            *(f"prettier.config.{ending}" for ending in _PRETTIER_ENDINGS),
        ),
        ".prettierignore",
        "<!-- prettier-ignore-start -->",
        "<!-- prettier-ignore-end -->",
    ),
    _Formatter(
        "markdownlint-cli",
        (".markdownlintrc", *(f".markdownlint.{ending}" for ending in ("json", "jsonc", "yaml", "yml"))),
        ".markdownlintignore",
        "<!-- markdownlint-disable -->",
        "<!-- markdownlint-enable -->",
    ),
)


def with_ignore_lists(
    artifacts: Sequence[tuple[str, Artifact]], files: ProjectFiles, *, is_committed: bool = True
) -> list[tuple[str, Artifact]]:
    """A project's artifacts, and what tells git and its formatters that they are generated."""
    in_use = [formatter for formatter in _FORMATTERS if _is_used(formatter, files)]
    plain = [artifact for _, artifact in artifacts]
    generated = generated_paths(plain, files)
    # Another layout is no edit in these, but each new entry would fail the formatter's check.
    settings = sorted({files.real(a.path) for a in plain if isinstance(a, Entry) and ".json" in a.path})
    added: list[Artifact] = [*_for_ruff(generated, files)]
    places = [*(generated.places if is_committed else _folders_of_kinds(generated.places)), *settings]
    if places:  # Formatters do not read the .gitignore inside it.
        places.append(f"{STATE}/")
    added += _for_biome(places, files)
    if patterns := sorted_lines("\n".join(map(pattern, places))):
        added += (Block(formatter.ignore_file, "generated", patterns) for formatter in in_use)
    if is_committed:
        added += attributes(generated, [LOCK, *(formatter.ignore_file for formatter in in_use)])
    wrapped = [(harness, _wrapped(a, in_use) if isinstance(a, Block) else a) for harness, a in artifacts]
    return [*wrapped, *(("", artifact) for artifact in added)]


def without_formatter_comments(text: str) -> str:
    """A block's text without the comments that we put around it."""
    for formatter in reversed(_FORMATTERS):
        text = text.strip().removeprefix(formatter.off).removesuffix(formatter.on)
    return text.strip()


def _folders_of_kinds(places: Sequence[str]) -> list[str]:
    """Such as `.agents/skills/`. The lists are tracked, so they must not change with each item."""
    return sorted({re.sub(r"^([^/]+/[^/]+/).*", r"\1", place) for place in places})


def _is_used(formatter: _Formatter, files: ProjectFiles) -> bool:
    keys = (("devDependencies", formatter.package), ("dependencies", formatter.package), (formatter.package,))
    return (
        any(map(files.has, (formatter.ignore_file, *formatter.config_files)))
        or any(files.value("package.json", *key) is not None for key in keys)
        or formatter.package in files.text(_PRE_COMMIT)
    )


def _wrapped(block: Block, formatters: Sequence[_Formatter]) -> Block:
    if not block.path.lower().endswith(".md"):
        return block
    text = block.text.strip()
    for formatter in formatters:
        # A rule's own comment would switch the formatter on again.
        inner = re.sub(rf"(?m)^(?:{formatter.off}|{formatter.on})$\n?", "", text)
        text = f"{formatter.off}\n{inner}\n\n{formatter.on}"
    return replace(block, text=text)


def _for_ruff(generated: Generated, files: ProjectFiles) -> Iterator[File]:
    """Ruff has no ignore file, but takes the settings that are nearest to a file."""
    is_used = files.has("ruff.toml") or files.has(".ruff.toml") or "ruff" in files.text(_PRE_COMMIT)
    if not (is_used or files.value("pyproject.toml", "tool", "ruff") is not None):
        return
    scripts = [path for path in generated.files if path.endswith((".py", ".pyi", ".ipynb", ".md"))]
    for folder in (place for place in generated.places if place.endswith("/")):
        settings = folder + RUFF_SETTINGS
        if settings not in generated.files and any(path.startswith(folder) for path in scripts):
            yield File(settings, '# Generated by skillkit, like the files here.\nexclude = ["*"]\n')


def _for_biome(places: Sequence[str], files: ProjectFiles) -> Iterator[Entry]:
    path = next(filter(files.has, ("biome.json", "biome.jsonc")), None)
    if not (path and places):
        return
    globs = [
        LOCK,
        *(f"{place}**" if place.endswith("/") else place for place in places),
    ]
    off = {"enabled": False}
    if "/schemas/1." in json.dumps(files.value(path, "$schema")):
        override = {"include": globs, "formatter": off, "linter": off, "organizeImports": off}
    else:
        override = {"includes": globs, "formatter": off, "linter": off, "assist": off}
    yield Entry(path, ("overrides",), override, member=LOCK)

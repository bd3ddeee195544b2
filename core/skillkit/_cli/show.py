"""The command `show`."""

import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Annotated

import typer

from skillkit._base.errors import UsageError
from skillkit._base.text import plural
from skillkit._cli import summary
from skillkit._cli.common import Json, invocation
from skillkit._cli.named_source import read_source
from skillkit._cli.output import print_json, say, table, truncated, warn
from skillkit._features.show.overview import ItemRow, Overview, overview_of, total_tokens
from skillkit._model.corpus import Corpus
from skillkit._model.items import BaseItem
from skillkit._project.item_diffs import written_text
from skillkit._project.loading import left_out_line
from skillkit._select.picks import picked_by
from skillkit._select.selectors import no_such_item

_NARROWEST_DESCRIPTION = 40


def show(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="As for `install`.", show_default=False)],
    item: Annotated[
        str | None, typer.Argument(metavar="[ITEM]", help="A name, or a pattern such as 'skill/pdf-*'.")
    ] = None,
    search: Annotated[
        str,
        typer.Option("--search", metavar="WORDS", help="Only items with these in their name or description."),
    ] = "",
    as_json: Json = False,
) -> None:
    """List what a source holds, or print one of its items. Nothing is installed."""
    corpus = read_source(invocation(context), source)
    overview = overview_of(corpus)
    ids = [row.id for row in overview.items] if item is None else picked_by(item, corpus)
    if item is not None and not ids:
        raise UsageError(no_such_item(item, [corpus]))
    words = search.lower().split()
    rows = [row for row in overview.items if row.id in ids]
    rows = [row for row in rows if all(word in f"{row.id} {row.description}".lower() for word in words)]
    single = next(i for i in corpus.items if i.id == ids[0]) if item is not None and len(ids) == 1 else None
    if as_json:
        text = {"text": _text(single)} if single else {}
        problems = [str(problem) for problem in corpus.problems]
        problems += [corpus.why_empty] if corpus.why_empty else []
        print_json({**asdict(replace(overview, items=rows)), **text, "problems": problems})
    elif single:
        say(_text(single).rstrip("\n"))
        if single.files:
            say(f"It comes with: {', '.join(file.path for file in single.files)}", err=True)
        for row in (row for row in rows if row.brings):
            cost = f"about {row.brought_tokens:,} more tokens in every request"
            say(f"Picking it also brings, for {cost}: {', '.join(row.brings)}", err=True)
    elif corpus.why_empty:
        say(f"{overview.source} gives nothing: {corpus.why_empty}")
    elif item is not None or words:
        _show_items(rows)
    else:
        _show_overview(overview, corpus)
    for passage in () if as_json else (passage for row in rows for passage in row.suspicious):
        warn(passage)


def _text(item: BaseItem) -> str:
    return written_text(item).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _show_overview(overview: Overview, corpus: Corpus) -> None:
    kinds = Counter(row.id.partition("/")[0] for row in overview.items)
    say(f"{overview.source}: {summary.kinds(kinds)}", style="bold")
    if overview.description:
        say(overview.description)
    say(f"Licence: {overview.licence or 'none is named'}")
    default = [row for row in overview.items if row.is_default]
    cost = f"about {total_tokens(default):,} tokens in every request"
    say(f"A plain install takes {plural(len(default), 'item')}, for {cost}.")
    if overview.items:
        say()
        _show_items(overview.items)
    elif corpus.left_out:
        say(left_out_line(corpus))
    if overview.profiles:
        say()
        rows = [
            (p.name, "remote" if p.is_remote else str(len(p.items)), f"{p.tokens:,}", p.description)
            for p in overview.profiles
        ]
        _table(("PROFILE", "ITEMS", "TOKENS", "DESCRIPTION"), rows)
    for problem in corpus.problems:
        warn(f"cannot be read: {problem}")


def _show_items(items: Sequence[ItemRow]) -> None:
    if not items:
        say("No item matches.")
        return
    rows = [(item.id, "?" if item.tokens is None else f"{item.tokens:,}", item.summary) for item in items]
    _table(("ITEM", "TOKENS", "DESCRIPTION"), rows)
    if any(item.runs for item in items):
        say("\nWould run by itself:", style="bold")
    for item in items:
        for command in item.runs:
            say(f"  {item.id}: {command}")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """On a terminal, each row is cut to one line. A pipe gets all the text, for searching."""
    if sys.stdout.isatty():
        used = sum(max(map(len, column)) + 2 for column in list(zip(header, *rows, strict=True))[:-1])
        room = max(shutil.get_terminal_size().columns - used, _NARROWEST_DESCRIPTION)
        rows = [(*row[:-1], truncated(row[-1], room)) for row in rows]
    table(header, rows)

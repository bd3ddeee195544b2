"""Printing results as Markdown."""

from collections.abc import Iterable, Sequence


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / (whole or 1):.0%})"

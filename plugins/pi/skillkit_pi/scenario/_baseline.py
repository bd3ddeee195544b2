"""scenarios/isolation-baseline.md: the latest result of each scenario with each version of Pi."""

from collections.abc import Iterable, Mapping

from skillkit_pi.scenario._profile import SCENARIOS, Scenario

BASELINE = f"{SCENARIOS}/isolation-baseline.md"
_INTRODUCTION = """\
# Isolation baseline

`skillkit scenario check` keeps one row here for each scenario and version of Pi. Format 1.
"""


def record(scenario: Scenario, version: str, results: Mapping[str, str]) -> None:
    """Add or update the row for this scenario and version. All other text and the line ends stay."""
    path = scenario.project / BASELINE
    old = path.read_bytes() if path.exists() else b""
    lines = (old or _INTRODUCTION.encode()).splitlines(keepends=True)
    newline = b"\r\n" if b"\r\n" in old else b"\n"

    def row(cells: Iterable[str]) -> bytes:
        return f"| {' | '.join(cells)} |".encode() + newline

    header = row(("scenario", "Pi", *results))
    new_row = row((scenario.name, version, *results.values()))
    if _cells(header) not in map(_cells, lines):
        lines += [newline, header, row("---" for _ in _cells(header))]
    start = end = [*map(_cells, lines)].index(_cells(header)) + 2
    while end < len(lines) and lines[end].lstrip().startswith(b"|"):
        end += 1
    same_key = [n for n in range(start, end) if _cells(lines[n])[:2] == _cells(new_row)[:2]]
    if not same_key:
        lines.insert(end, new_row)
    elif _cells(lines[same_key[0]]) != _cells(new_row):
        lines[same_key[0]] = new_row
    new = b"".join(line if line.endswith((b"\n", b"\r")) else line + newline for line in lines)
    if new != old:
        draft = path.resolve().with_suffix(f".{scenario.name}.new")
        draft.write_bytes(new)
        draft.replace(path.resolve())


def _cells(line: bytes) -> list[bytes]:
    return [cell.strip().lower() for cell in line.strip().strip(b"|").split(b"|")]

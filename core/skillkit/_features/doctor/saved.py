"""A probe's results in a file, and what has changed since."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from skillkit._base.errors import Problem, Unreadable, UsageError
from skillkit._base.text import decode_text
from skillkit._features.doctor.probe import Probed
from skillkit._features.doctor.verdicts import AS_INTENDED
from skillkit._formats.schema import FORMAT, load_json, to_data
from skillkit._formats.writing import json_text


@dataclass(frozen=True)
class SavedHarness:
    version: str
    status: str
    items: dict[str, str]
    """Each item's verdict, by its id."""


@dataclass(frozen=True)
class SavedProbe:
    format: int
    probed: dict[str, SavedHarness]


@dataclass(frozen=True)
class Difference:
    harness: str
    subject: str
    """`version`, `status` or an item's id."""
    before: str | None
    after: str | None
    is_worse: bool = False


def summarise(results: Mapping[str, Probed], versions: Mapping[str, str | None]) -> SavedProbe:
    harnesses = {}
    for name, result in results.items():
        items: dict[str, str] = {verdict.item: verdict.state for verdict in result.verdicts}
        harnesses[name] = SavedHarness(versions[name] or "unknown", result.status, items)
    return SavedProbe(FORMAT, harnesses)


def load(path: Path) -> SavedProbe:
    try:
        return load_json(decode_text(path.read_bytes()), SavedProbe)
    except OSError as error:
        raise UsageError(Problem(f"cannot be read: {error.strerror}", str(path))) from None
    except Unreadable as error:
        raise UsageError(error.at(path), remedy="Name a file that `doctor --probe --save` wrote.") from None


def check_target(path: Path) -> None:
    """Before the probe, which takes a while. Only an earlier probe's file may be replaced."""
    if not path.parent.is_dir():
        raise UsageError(Problem("cannot be written: its folder does not exist", str(path)))
    if path.exists() and path.stat().st_size:
        try:
            load(path)
        except UsageError as error:
            raise UsageError(*error.problems, remedy="--save replaces only a file that it wrote.") from None


def save(probe: SavedProbe, path: Path) -> None:
    try:
        path.write_bytes(json_text(to_data(probe)).encode())
    except OSError as error:
        raise UsageError(Problem(f"cannot be written: {error.strerror}", str(path))) from None


def differences(before: SavedProbe, after: SavedProbe) -> Iterator[Difference]:
    """For the harnesses that were asked for this time."""
    for name, new in after.probed.items():
        old = before.probed.get(name)
        if old is None:
            yield Difference(name, "status", None, new.status)
            continue
        if old.version != new.version:
            yield Difference(name, "version", old.version, new.version)
        if old.status != new.status:
            yield Difference(name, "status", old.status, new.status, is_worse=old.status == "probed")
            continue
        for item in old.items | new.items:
            was, now = old.items.get(item), new.items.get(item)
            if was != now:
                is_worse = was in AS_INTENDED and now not in (*AS_INTENDED, "untried", None)
                yield Difference(name, item, was, now, is_worse)

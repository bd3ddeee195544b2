"""Applies the edits of findings. All other bytes stay as they are, line endings included."""

import codecs
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from skillkit._features.lint.findings import Edit, LintFinding


def apply_edits(findings: Iterable[LintFinding]) -> set[Path]:
    """Returns the files that changed."""
    edits: dict[Path, list[Edit]] = defaultdict(list)
    for finding in findings:
        if finding.edit:
            edits[Path(finding.path).resolve()].append(finding.edit)
    changed = set()
    for path, wanted in edits.items():
        before = path.read_bytes()
        if (after := _edited(before, wanted)) != before:
            _replace(path, after)
            changed.add(path)
    return changed


def _edited(data: bytes, edits: list[Edit]) -> bytes:
    """An edit that overlaps another waits for the next pass."""
    keeps_bom = data.startswith(codecs.BOM_UTF8) and not any(edit.drops_bom for edit in edits)
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    newline = found[0] if (found := re.search(rb"\r\n?|\n", data)) else b"\n"
    free_before = len(lines) + 2
    for edit in sorted(edits, key=lambda edit: -edit.start):
        if edit.end <= free_before and edit.start < free_before:
            lines[edit.start - 1 : edit.end - 1] = [line.encode() + newline for line in edit.lines]
            free_before = edit.start
    return (codecs.BOM_UTF8 if keeps_bom else b"") + b"".join(lines)


def _replace(path: Path, data: bytes) -> None:
    """Write the file by one rename, so that a full disk cannot leave half of the author's file."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        staged = Path(folder, "fixed")
        staged.write_bytes(data)
        shutil.copymode(path, staged)
        os.replace(staged, path)

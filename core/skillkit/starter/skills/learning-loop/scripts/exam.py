#!/usr/bin/env python3
"""Print the questions of an exam file without their answers, or with them.

A line that starts with `Q:` opens a question, and one that starts with `A:` opens its answer.
"""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

LABEL = re.compile(r"(?im)^[ \t>#*_-]*(?:\d+[.)] *)?[*_]*(q|a|question|answer) *\d*[*_]* *:[*_]*")


def pairs(text: str) -> list[tuple[str, str]]:
    """Raises `ValueError` unless questions and answers take turns."""
    labels = list(LABEL.finditer(text))
    for number, label in enumerate(labels):
        expected = "QA"[number % 2]
        if label[1][0].upper() != expected:
            line = text.count("\n", 0, label.start()) + 1
            raise ValueError(f"line {line} should start with `{expected}:`")
    if not labels or len(labels) % 2:
        raise ValueError("each question needs a line that starts with `Q:`, and then one with `A:`")
    texts = [part.strip() for part in LABEL.split(text)[2::2]]
    return [(texts[number], texts[number + 1]) for number in range(0, len(texts), 2)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["questions", "answers"])
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    try:
        exam = pairs(options.file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        print(f"{options.file}: {error}", file=sys.stderr)
        return 2
    for number, (question, answer) in enumerate(exam, 1):
        text = f"{number}. {question}\n" + (f"   Answer: {answer}\n" if options.part == "answers" else "")
        sys.stdout.buffer.write(text.encode())
    return 0


if __name__ == "__main__":
    sys.exit(main())

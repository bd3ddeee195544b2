"""`find.py WORD...` prints the library's skills that fit best. It is for the model, and needs only Python."""

import os
import sys

_SHOWN = 8


def main(managed: str, words: "list[str]") -> int:
    from skillkit_runtime.library.cards import Library

    if not words:
        print("usage: find.py WORD...", file=sys.stderr)
        return 2
    library = Library(managed, os.path.join(os.path.dirname(managed), "state"))
    lines = [
        f"- {match.name} ({library.skill_file(match.name)}): {library.description(match.name)}"
        for match in library.ranking().rank(" ".join(words), _SHOWN)
    ]
    text = "\n".join(lines) or "No skill has any of these words. Try others, or go on without a skill."
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    return 0


if __name__ == "__main__":
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.dont_write_bytecode = True
    sys.path.append(folder)
    sys.exit(main(folder, sys.argv[1:]))

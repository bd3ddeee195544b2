"""The library's index: one card for each skill, and a cache that joins them for searching.

The cards are committed. A card depends on its own skill alone, so two branches never change the same one by
chance. The cache is like bytecode: the first call after a change makes it, and git ignores it.
"""

from __future__ import annotations

import json
import marshal
import os

from skillkit_runtime import Json
from skillkit_runtime.ranking import scores
from skillkit_runtime.ranking.scores import Ranking

FOLDER = "library"
FORMAT = 1
_CACHE = "library.cache"


class Library:
    def __init__(self, managed: str, state: str) -> None:
        self._cards = os.path.join(managed, FOLDER)
        self._cache = os.path.join(state, _CACHE)
        self._root = os.path.dirname(os.path.dirname(managed))

    def ranking(self) -> Ranking:
        # Both git and skillkit replace a file to change it, which renews the time of its folder.
        times = [os.stat(path).st_mtime_ns for path in (self._cards, scores.__file__)]
        stamp = (FORMAT, times, len(os.listdir(self._cards)))
        try:
            with open(self._cache, "rb") as file:
                saved_stamp, names, postings = marshal.loads(file.read())
            if saved_stamp == stamp:
                return Ranking(names, postings)
        except (OSError, EOFError, ValueError, TypeError):
            pass  # missing or cut short, so it is made again
        names = [name.removesuffix(".json") for name in os.listdir(self._cards) if name.endswith(".json")]
        ranking = Ranking.of({name: self._card(name) for name in names})
        self._save(marshal.dumps((stamp, list(ranking.names), dict(ranking.postings))))
        return ranking

    def description(self, name: str) -> str:
        return str(self._card(name)["description"])

    def skill_file(self, name: str) -> str:
        return os.path.join(self._root, ".agents", "skills", name, "SKILL.md")

    def _card(self, name: str) -> Json:
        path = os.path.join(self._cards, f"{name}.json")
        with open(path, "rb") as file:
            try:
                return dict(json.load(file))
            except ValueError as error:
                raise ValueError(f"{path}: {error}; `skillkit install --force` mends it") from None

    def _save(self, data: bytes) -> None:
        """Only where git is sure to ignore it."""
        if not os.path.exists(os.path.join(os.path.dirname(self._cache), ".gitignore")):
            return
        draft = f"{self._cache}.{os.getpid()}"
        try:
            with open(draft, "wb") as file:
                file.write(data)
            os.replace(draft, self._cache)
        except OSError:  # a read-only checkout or a full disk is only slower
            if os.path.exists(draft):
                os.unlink(draft)


def shortened(text: str, length: int) -> str:
    """Cut at the end of a word, if one is near."""
    if len(text) <= length:
        return text
    start = text[: max(0, length - 3)]
    words = start.rpartition(" ")[0]
    return f"{words if len(words) > length // 2 else start}..."

"""Prints how well skills are ranked: the tables of docs/on-demand.md. It needs SKILLKIT_CORPORA."""

import hashlib
import json
import math
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from benchmark.tables import share, table
from skillkit_runtime.ranking.scores import Ranking
from skillkit_runtime.ranking.weights import weigh_skill

_UNRELATED = Path(__file__).with_name("data") / "unrelated-prompts.txt"
Record = Mapping[str, str]
Ranker = Callable[[str], list[str]]


def main() -> None:
    folder = Path(os.environ.get("SKILLKIT_CORPORA", ""), "skill-prompts")
    if not folder.is_dir():
        sys.exit("SKILLKIT_CORPORA must name a folder that holds skill-prompts")
    skills, prompts = records(folder / "skills.jsonl"), records(folder / "prompts.jsonl")
    ranking = Ranking.of({s["name"]: weigh_skill(s["name"], s["description"], s["body"]) for s in skills})
    rankers: dict[str, Ranker] = {
        "plain BM25": partial(
            _plain_bm25, {s["name"]: _words(f"{s['name']} {s['description']}") for s in skills}
        ),
        "`find`": lambda prompt: [match.name for match in ranking.rank(prompt, 5)],
        "suggested": lambda prompt: [match.name for match in ranking.suggest(prompt)],
    }
    parts = {
        "tuning": [prompt for prompt in prompts if not _is_held_out(prompt["skill"])],
        "held out": [prompt for prompt in prompts if _is_held_out(prompt["skill"])],
        "all": prompts,
    }
    rows = [[part, name, *_found(parts[part], rankers[name])] for part in parts for name in rankers]
    table(("Prompts", "Ranking", "First", "Among five"), rows)

    rows = []
    for kind, texts in _unrelated().items():
        halves = (texts[::2], texts[1::2])
        rows.append(
            [kind, *(share(sum(bool(ranking.suggest(text)) for text in half), len(half)) for half in halves)]
        )
    table(("Unrelated prompts with a suggestion", "Tuning", "Held out"), rows)


def records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _is_held_out(skill: str) -> bool:
    """By skill, since one skill's prompts are much alike."""
    return hashlib.sha256(skill.encode()).digest()[0] % 2 == 1


def _found(prompts: Sequence[Record], ranker: Ranker) -> list[str]:
    ranked = [(prompt["skill"], ranker(prompt["prompt"])) for prompt in prompts]
    return [share(sum(skill in names[:top] for skill, names in ranked), len(ranked)) for top in (1, 5)]


def _unrelated() -> dict[str, list[str]]:
    sections = re.findall(r"(?m)^\[(.+)\]\n([^\[]*)", _UNRELATED.read_text(encoding="utf-8"))
    return {kind: text.splitlines() for kind, text in sections}


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z0-9]+", text.lower()))


def _plain_bm25(documents: Mapping[str, Counter[str]], prompt: str) -> list[str]:
    """With k1 = 1.2 and b = 0.75, on names and descriptions."""
    usual_length = sum(words.total() for words in documents.values()) / len(documents)
    scores = dict.fromkeys(documents, 0.0)
    for word in _words(prompt):
        having = {name: words for name, words in documents.items() if word in words}
        rarity = math.log((len(documents) + 1) / (len(having) + 0.5))
        for name, words in having.items():
            scores[name] += rarity * words[word] / (words[word] + 0.3 + 0.9 * words.total() / usual_length)
    return sorted(scores, key=scores.__getitem__, reverse=True)


if __name__ == "__main__":
    main()

"""What an item may be called, and how its name is made from a source's text."""

import re
import unicodedata
from collections import Counter

from skillkit._model.items import Rule
from skillkit._model.kinds import KINDS
from skillkit._model.manifest import Profile

DESCRIPTION_LIMIT = 1024
NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")
NAME_RULE = "1 to 64 lowercase letters, digits and single hyphens"
RESERVED_WORD = re.compile("anthropic|claude")


def slug(text: str, keep: str = "") -> str:
    """A name that is safe as a file name everywhere. `keep` lists other characters to allow."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))  # accents
    words = re.sub(rf"(?:[^\w{keep}]|_)+", "-", unicodedata.normalize("NFC", plain).lower())
    return words.strip("-.")[: 200 if keep else 64].strip("-.")


def item_name(kind: str, text: str) -> str:
    """The name that `text` gives an item of a kind. A rule's may hold dots, and a table's stays as it is."""
    if KINDS[kind].settings:
        return text.strip()
    return slug(text, "." if kind == "rule" else "")


def profile_item_ids(profile: Profile) -> list[str]:
    """The ids of the items that a profile names."""
    named = ((kind.name, name) for kind in KINDS.values() for name in getattr(profile, kind.plural))
    return [f"{kind}/{item_name(kind, name)}" for kind, name in named]


def place_in_tree(rule: Rule) -> str | None:
    """The end of a rule's path that its name was made from, such as `src/api/rules.md`."""
    *folders, stem = rule.path.with_suffix("").parts
    tails = ([*folders[start:], stem] for start in range(len(folders), 0, -1))
    return next((f"{'/'.join(tail)}.md" for tail in tails if slug("-".join(tail), ".") == rule.name), None)


def server_name(name: str, default: str = "server") -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-_")[:64] or default


class HookNames:
    """Names the hooks of one plugin or tree. A name that repeats gets a number."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._uses: Counter[str] = Counter()

    def next(self, event: str, dialect: str = "") -> str:
        """`dialect` is given for a hook that serves only that harness."""
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", event)
        name = slug(f"{self._prefix}-{dialect}-{words}")
        self._uses[name] += 1
        return f"{name}-{self._uses[name]}" if self._uses[name] > 1 else name

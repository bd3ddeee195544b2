"""What a rule's frontmatter says about when the rule is sent. The runtime has no YAML reader.

It reads the forms that rules are written in. A form that it cannot read looks like a rule without paths,
so a doubtful edit is held back.
"""

from __future__ import annotations

import re

_FRONTMATTER = re.compile(r"\s*--- *\n(.*?\n)?--- *(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"""(?m)^["']?([\w-]+)["']? *:""")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\n])+")


class Header:
    def __init__(self, text: str) -> None:
        text = text.lstrip("\ufeff").replace("\r\n", "\n")
        found = _FRONTMATTER.match(text)
        self.body = (text[found.end() :] if found else text).strip()
        _, *pieces = _KEY.split((found and found[1]) or "")
        fields = {pieces[at].lower(): pieces[at + 1] for at in range(0, len(pieces), 2)}
        self.globs = [glob for key in ("paths", "applyto", "globs") for glob in _globs(fields.get(key, ""))]
        role = _word(fields.get("kind", ""))
        if _word(fields.get("alwaysapply", "")) in ("true", "yes", "on"):
            self.kind = "universal"
        elif role == "inventory":
            self.kind = "inventory"
        elif (role in ("rule", "rules") or "triggers" in fields) and (
            self.globs or fields.get("triggers", "").strip(" []\n")
        ):
            self.kind = "living"
        elif self.globs and not {"**", "**/*", "*"}.intersection(self.globs):
            self.kind = "scoped"
        else:
            self.kind = "on-request" if "alwaysapply" in fields and not self.globs else "universal"

    def covers(self, glob: str) -> bool:
        """Whether its globs take all that `glob` does, judged by a shallow and a deep example."""
        patterns = [_pattern(own) for own in self.globs if not own.startswith("!")]
        examples = (
            re.sub(r"[*?]", "\0", _rooted(glob).replace("**/", way).replace("**", "\0/\0"))
            for way in ("", "\0/\0/")
        )
        return glob in self.globs or all(any(re.fullmatch(p, path) for p in patterns) for path in examples)


def _word(value: str) -> str:
    return value.partition(" #")[0].strip(" \n\"'").lower()


def _globs(value: str) -> list[str]:
    value = re.sub(r"(?m)(?:^| )#.*$|^ *- ", "", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    spelt = (text.strip(" \"'") for text in _GLOB.findall(value))
    return [glob for text in spelt if text for glob in _without_braces(text)]


def _without_braces(glob: str) -> list[str]:
    if not (group := re.search(r"\{([^{}]*)\}", glob)):
        return [glob]
    start, end = glob[: group.start()], glob[group.end() :]
    return [plain for choice in group[1].split(",") for plain in _without_braces(start + choice + end)]


def _rooted(glob: str) -> str:
    glob = glob.removeprefix("./")
    if "/" not in glob.rstrip("/") and glob != "**":
        glob = f"**/{glob}"
    return glob.lstrip("/") + ("**" if glob.endswith("/") else "")


def _pattern(glob: str) -> str:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    return "".join(
        wildcards.get(part) or re.escape(part) for part in re.split(r"(\*\*/|\*\*|\*|\?)", _rooted(glob))
    )

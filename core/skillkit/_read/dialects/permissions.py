"""The harnesses' own lists of permissions, and rulesync's, as entries of `[permissions]`."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from skillkit._base.errors import Unreadable
from skillkit._base.text import first_few
from skillkit._model.permissions import DECISIONS, Decision, parse_permission
from skillkit._read.dialects.settings import SERVER_FILES

CODEX_RULES = ".codex/rules"
_CODEX_DECISIONS: dict[str, Decision] = {"allow": "allow", "prompt": "ask", "forbidden": "deny"}
_NAMES = {"bash": "Bash", "read": "Read", "edit": "Edit", "write": "Edit", "webfetch": "WebFetch"}
_UNKNOWN = "skillkit has no entry that means the same"
_DEFAULT = "it is a default for a whole tool, which each harness sets for itself"
_EXCEPTION = "the list has an exception, and in [permissions] the strictest entry wins"


@dataclass(frozen=True)
class NativeRule:
    """One rule of a list. It has either an `entry` or the `obstacle` to one."""

    written: str
    decision: Decision
    entry: str = ""
    obstacle: str = ""
    key: tuple[str, ...] = ()
    """Where it is in its file: the array that holds `written`, or its own key."""


def claude_lists(table: Mapping[str, Any]) -> Iterator[NativeRule]:
    for decision, rules in _arrays(table):
        negated = {rule.partition("(")[0] for rule in rules if "(!" in rule}
        for rule in rules:
            key = ("permissions", decision)
            if rule.partition("(")[0] in negated:
                yield NativeRule(rule, decision, obstacle=_EXCEPTION)
            elif decision == "allow" and re.match(r"(?:Write|MultiEdit|NotebookEdit|Glob|Grep)\(", rule):
                yield NativeRule(rule, decision, obstacle="it has no effect there, and would have one here")
            else:
                yield _checked(rule, decision, rule.strip(), key)


def cursor_lists(table: Mapping[str, Any]) -> Iterator[NativeRule]:
    for decision, rules in _arrays(table):
        yield from (
            _checked(r, decision, _from_cursor(r, decision), ("permissions", decision)) for r in rules
        )


def _from_cursor(rule: str, decision: Decision) -> str:
    tool, _, pattern = rule.strip().removesuffix(")").partition("(")
    if tool == "Shell" and (command := re.fullmatch(r"([\w./-]+)(?::\*|:([\w ./=-]+) \*)?", pattern)):
        return f"Bash({' '.join(filter(None, command.groups()))} *)"
    if tool in ("Read", "Write"):
        is_rooted = pattern.startswith("/") or (decision == "allow" and "/" not in pattern)
        return f"{_NAMES[tool.lower()]}({'/' if is_rooted else ''}{pattern})"
    if tool == "Mcp" and pattern.count(":") == 1:
        return f"mcp__{pattern.replace(':', '__')}"
    return f"WebFetch(domain:{pattern})" if tool == "WebFetch" else ""


def opencode_table(table: Mapping[str, Any], servers: list[str]) -> Iterator[NativeRule]:
    """The last match wins there. A tool's rules are taken only if the strictest one would win too."""
    for tool, setting in table.items():
        rules = _rules(setting)
        specific = [(pattern, decision) for pattern, decision in rules if pattern != "*"]
        denies_by_default = "deny" in (table.get("*"), dict(rules).get("*"))
        lifts_default = denies_by_default and any(decision != "deny" for _, decision in rules)
        has_late_default = any(pattern == "*" for pattern, _ in rules[1:])  # which overrides all before it
        has_exception = lifts_default or has_late_default or _has_exception(specific)
        for pattern, decision in rules:
            key = ("permission", tool, pattern) if isinstance(setting, dict) else ("permission", tool)
            written, entry = _written(tool, pattern), _from_opencode(tool, pattern, servers)
            if pattern == "*" and decision != "deny" and not entry.startswith("mcp__"):
                yield NativeRule(written, decision, obstacle=_DEFAULT)
            elif has_exception or (tool == "read" and "allow" in dict(specific).values()):
                yield NativeRule(written, decision, obstacle=_EXCEPTION)
            else:
                yield _checked(written, decision, entry, key)


def _from_opencode(tool: str, pattern: str, servers: list[str]) -> str:
    if server := max((name for name in servers if tool.startswith(f"{name}_")), key=len, default=""):
        return f"mcp__{server}__{tool.removeprefix(f'{server}_')}"
    if pattern == "*":
        return _entry(tool, pattern) if tool.isalpha() else ""
    if tool in ("read", "edit"):  # Its `*` crosses folders, and its paths start at the project.
        if re.fullmatch(r"\*[^*?/]+", pattern):
            return _entry(tool, pattern)
        is_plain = re.fullmatch(r"[^*?/~][^*?]*(?:(?<=/)\*+)?", pattern)
        return _entry(tool, "/" + re.sub(r"\*+$", "**", pattern)) if is_plain else ""
    return _entry(tool, pattern) if tool in ("bash", "task", "skill") and "?" not in pattern else ""


def rulesync_table(table: Mapping[str, Any]) -> Iterator[NativeRule]:
    for tool, setting in table.items():
        rules = _rules(setting)
        for pattern, decision in rules:
            written = _written(tool, pattern)
            is_weakened = any(_is_weaker(other, decision) for _, other in rules)
            if pattern == "*" and is_weakened:
                yield NativeRule(written, decision, obstacle=_DEFAULT)
            else:
                yield _checked(written, decision, _entry(tool, pattern))
        if len(rules) != (len(setting) if isinstance(setting, dict) else 1):
            raise Unreadable(f"each setting under `permission.{tool}` must be allow, ask or deny")


def codex_rules(text: str) -> Iterator[NativeRule]:
    """The calls of `prefix_rule` that hold only plain values. Starlark spells those as Python does."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError):
        raise Unreadable("it cannot be read as a list of rules") from None
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("prefix_rule"), [], keywords)):
                try:
                    fields = {word.arg: ast.literal_eval(word.value) for word in keywords}
                    decision, words = _CODEX_DECISIONS[fields.get("decision", "allow")], fields["pattern"]
                    command = " ".join(words)
                except (ValueError, KeyError, TypeError):
                    yield NativeRule(f"line {statement.lineno}", "ask", obstacle=_UNKNOWN)
                    continue
                is_plain = command.split() == words and "*" not in command
                yield _checked(command, decision, f"Bash({command} *)" if is_plain else "")


def _arrays(table: Mapping[str, Any]) -> Iterator[tuple[Decision, list[str]]]:
    for decision in DECISIONS:
        if isinstance(table.get(decision), list):
            yield decision, [rule for rule in table[decision] if isinstance(rule, str)]


def _rules(setting: Any) -> list[tuple[str, Decision]]:
    """A tool's setting is one decision, or one for each pattern."""
    by_pattern = setting if isinstance(setting, dict) else {"*": setting}
    return [(pattern, decision) for pattern, decision in by_pattern.items() if decision in DECISIONS]


def _has_exception(rules: list[tuple[str, Decision]]) -> bool:
    """Whether a rule weakens an earlier one."""
    return any(
        _is_weaker(later, earlier) and (fnmatchcase(second, first) or fnmatchcase(first, second))
        for position, (first, earlier) in enumerate(rules)
        for second, later in rules[position + 1 :]
    )


def _is_weaker(decision: Decision, other: Decision) -> bool:
    return DECISIONS.index(decision) < DECISIONS.index(other)


def _written(tool: str, pattern: str) -> str:
    return tool if pattern == "*" else f"{tool}({pattern})"


def _entry(tool: str, pattern: str) -> str:
    return _written(_NAMES.get(tool, tool), pattern)


def _checked(written: str, decision: Decision, entry: str, key: tuple[str, ...] = ()) -> NativeRule:
    try:
        permissions = parse_permission(decision, entry)
    except Unreadable:
        return NativeRule(written, decision, obstacle=_UNKNOWN)
    if any(permission.tool == "unknown" for permission in permissions):
        return NativeRule(written, decision, obstacle=_UNKNOWN)
    if decision == "ask" and not any(permission.pattern for permission in permissions):
        return NativeRule(written, decision, obstacle=_DEFAULT)  # Some harnesses would refuse every call.
    return NativeRule(written, decision, entry, key=key)


def obstacles(listed: list[NativeRule]) -> Iterator[str]:
    """One message for each reason that rules have no entry."""
    for reason in dict.fromkeys(rule.obstacle for rule in listed if rule.obstacle):
        names = first_few([rule.written for rule in listed if rule.obstacle == reason], most=10)
        yield f"the permission {names}, since {reason}"


LIST_FILES = {".claude/settings.json": claude_lists, ".cursor/cli.json": cursor_lists}
"""The reader of each file that has arrays under `permissions`."""
TABLE_FILES = tuple(path for harness, path, _ in SERVER_FILES if harness == "opencode")
"""The files that have a table for `opencode_table` under `permission`."""

"""`ls` and `find`, whose output names the files that the next command works on."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope
from skillkit_runtime.shell.wrappers import run_for_each

_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_WITH_VALUE = ("-name", "-iname", "-path", "-ipath", "-wholename", "-type", "-maxdepth", "-mindepth")
_WITHOUT_VALUE = ("(", ")", "!", "-not", "-o", "-or", "-a", "-and", "-prune", "-depth", "-xdev")
_ACTIONS = ("-print", "-print0", "-delete", *_RUNNERS)
_MAX_TERMS = 100


def _ls(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    arguments = Arguments(words)
    if not scope.is_output_used or arguments.has("l R"):
        return UNKNOWN
    names: list[str] = []
    for word in arguments.operands or ["."]:
        if scope.is_folder(word) and not arguments.has("d"):
            listed = scope.effects.names(scope.path(word))
            names += (name for name in listed if name[0] != "." or arguments.has("a A"))
        else:
            names.append(word)
    return "".join(f"{name}\n" for name in names)


def _find(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    if not scope.is_output_used and {"-delete", *_RUNNERS}.isdisjoint(words):
        return UNKNOWN
    words = [word for word in words if word not in ("-H", "-L", "-P")]
    count = next((n for n, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    search = _Search(scope, _terms(words[count:]))
    for start in words[:count] or ["."]:
        search.walk(start)
    return search.act()


def _terms(words: list[str]) -> list[list[str]]:
    """Each operator, test and action with its arguments."""
    terms, rest = [], iter(words)
    for word in rest:
        term = [word]
        if word in _WITH_VALUE:
            term.append(next(rest, ""))
        elif word in _RUNNERS:
            for argument in rest:
                if argument == ";" or (argument == "+" and term[-1] == "{}"):
                    break
                term.append(argument)
        terms.append(term)
    if not any(term[0] in _ACTIONS for term in terms):
        return [["("], *terms, [")"], ["-print"]]
    return terms


class _Search:
    def __init__(self, scope: Scope, terms: list[list[str]]) -> None:
        self._scope = scope
        self._terms = terms
        self._found: dict[int, list[str]] = {n: [] for n, term in enumerate(terms) if term[0] in _ACTIONS}
        """By the position of an action, the paths that reach it."""
        self._at = 0
        self._path = ""
        self._is_pruned = False

    def walk(self, start: str) -> None:
        scope, terms = self._scope, self._terms
        if len(terms) > _MAX_TERMS or any(t[0] not in _WITH_VALUE + _WITHOUT_VALUE + _ACTIONS for t in terms):
            for paths in self._found.values():  # with a test such as `-mtime`, only the folder is known
                paths.append(f"{start}/{UNKNOWN}")
            return
        limits = {term[0]: int(term[1][:9]) for term in terms if "depth" in term[0] and term[-1].isdecimal()}
        pending = [(start, 0)]
        while pending and scope.effects.afford(len(terms) // 4):
            self._path, depth = pending.pop()
            self._at, self._is_pruned = 0, False
            if depth >= limits.get("-mindepth", 0):
                self._any(is_reached=True)
            if not self._is_pruned and depth != limits.get("-maxdepth") and self._type() == "d":
                names = scope.effects.names(scope.path(self._path))
                pending += ((f"{self._path.rstrip('/')}/{name}", depth + 1) for name in reversed(names))

    def act(self) -> str:
        scope, printed = self._scope, []
        for position, paths in self._found.items():
            action, *command = self._terms[position]
            if action == "-delete":  # it leaves a folder that still holds something
                scope.remove([path for path in paths if not scope.is_folder(path)])
            elif action in ("-exec", "-ok"):
                run_for_each(scope, command, "{}", paths)
            elif action in _RUNNERS:
                run_for_each(scope, command, "{}", scope.paths(paths))
            else:
                printed += paths
        return "".join(f"{path}\n" for path in printed)

    def _any(self, is_reached: bool) -> bool:
        """Evaluate up to a closing parenthesis. Unless `is_reached`, only pass over the terms."""
        earlier, current = False, True
        while self._at < len(self._terms):
            operator = self._terms[self._at][0]
            if operator not in (")", "-o", "-or"):
                current &= self._one(is_reached and current and not earlier)
                continue
            self._at += 1
            if operator == ")":
                break
            earlier, current = earlier or current, True
        return earlier or current

    def _one(self, is_reached: bool) -> bool:
        if self._at == len(self._terms):
            return True
        name, value = self._terms[self._at][0], self._terms[self._at][-1]
        self._at += 1
        if name == "(":
            return self._any(is_reached)
        if name in ("!", "-not"):
            return not self._one(is_reached)
        if not is_reached:
            return True
        if name == "-type":
            return self._type() in value
        if name in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            text = os.path.basename(self._path.rstrip("/")) if name in ("-name", "-iname") else self._path
            return fnmatchcase(text.lower(), value.lower()) if name[1] == "i" else fnmatchcase(text, value)
        if name in _ACTIONS:
            self._found[self._at - 1].append(self._path)
        self._is_pruned |= name == "-prune"
        return True

    def _type(self) -> str:
        if os.path.islink(self._scope.path(self._path)) and not self._path.endswith("/"):
            return "l"
        return "d" if self._scope.is_folder(self._path) else "f"


HANDLERS = {"ls": _ls, "find": _find}

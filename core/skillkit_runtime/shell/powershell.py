"""Following a command in PowerShell.

It runs each statement as it reads it. A value is text with one item to a line, so a loop needs one pass:
its variable holds all the items at once.
"""

from __future__ import annotations

import re

from skillkit_runtime.shell import cmdlets
from skillkit_runtime.shell.scanner import Scanner
from skillkit_runtime.shell.scope import UNKNOWN, Scope

_WORD_ENDS = frozenset(" \t\r\n;&|<>(){},")
_BARE_ENDS = _WORD_ENDS | frozenset("`'\"$")
_REDIRECT = re.compile(r"[1-6*]?>(?:&[12]|>)?")
_ASSIGNMENT = re.compile(r"\$([\w:]+)(?:[ \t]*=|[ \t]+in\b)", re.IGNORECASE)
_VARIABLE = re.compile(r"\{([\w:]*)\}|(\w+(?::\w+)?)")
_MEMBER = re.compile(r"\.\w+")
_PATH_MEMBERS = (".fullname", ".path", ".pspath")


def interpret(scope: Scope, text: str) -> str:
    return _Shell(scope, text).statements("")


class _Shell(Scanner):
    def __init__(self, scope: Scope, text: str) -> None:
        super().__init__(text)
        self._scope = scope

    def statements(self, closer: str) -> str:
        """Up to `closer`. What is nested too deeply is read as if it came after."""
        if not self._scope.may_nest():
            return UNKNOWN
        self._scope.depth += 1
        values = []
        while self._skip_blanks() and not (closer and self._take((closer,))):
            if self._take((";", "\n", "&&", "||", ")", "}")):
                continue
            assignment = self._match(_ASSIGNMENT)
            value = self._pipeline(is_output_used=bool(assignment or closer))
            if assignment:
                self._scope.variables[_variable_name(assignment[1])] = value
            else:
                values.append(value)
        self._scope.depth -= 1
        return "\n".join(filter(None, values))

    def _pipeline(self, is_output_used: bool) -> str:
        piped = UNKNOWN
        while True:
            self._skip_blanks()
            is_value = self._text.startswith(("'", '"', "$", "(", "@", "["), self._at)
            words = self._words()
            is_last = self._text.startswith("||", self._at) or not self._take(("|",))
            self._scope.is_output_used = is_output_used or not is_last
            if is_value:
                piped = words[0] if len(words) == 1 else UNKNOWN
            else:
                piped = cmdlets.run(self._scope, words, piped)
            if is_last:
                return piped
            self._scope.variables["_"] = piped
            while self._skip_blanks() and self._take(("\n",)):
                pass

    def _words(self) -> list[str]:
        words: list[list[str]] = []
        while self._skip_blanks() and not self._text.startswith((";", "\n", "|", "&&", ")", "}"), self._at):
            if redirect := self._match(_REDIRECT):
                if "&" not in redirect[0] and self._skip_blanks():
                    self._scope.write(cmdlets.paths(self._scope, self._word()))
            elif self._take((",",)):
                if self._skip_blanks() and words:
                    words[-1].append(self._word())
            elif not self._take(("&", "<")):
                words.append([self._word()])
        return ["\n".join(items) for items in words]

    def _word(self) -> str:
        if opener := self._take(("(", "@(", "{", "@{")):
            return self._members(self.statements(")" if opener[-1] == "(" else "}"))
        if opener := self._take(("@'", '@"')):  # a here-string
            return self._skip_past(f"\n{opener[1]}@").strip("\r\n")
        pieces = []
        while (character := self._peek()) and character not in _WORD_ENDS:
            if character not in _BARE_ENDS:
                pieces.append(self._run_until(_BARE_ENDS))
                continue
            self._at += 1
            if character == "'":
                pieces.append(self._skip_past("'") + ("'" if self._peek() == "'" else ""))
            elif character == '"':
                pieces.append(self._quoted())
            elif character == "$":
                pieces.append(self._members(self._expansion()))
            else:
                pieces.append(self._escaped())
        word = "".join(pieces)
        if "]::" in word and self._take(("(",)):
            return cmdlets.call_method(self._scope, word, self.statements(")").split("\n"))
        return word

    def _quoted(self) -> str:
        pieces = [self._run_until('"`$')]
        while special := self._take(("`", "$", '""')):
            if special == "$":
                pieces.append(self._expansion())
            else:
                pieces.append(self._escaped() if special == "`" else '"')
            pieces.append(self._run_until('"`$'))
        self._at += 1
        return "".join(pieces)

    def _escaped(self) -> str:
        character = self._peek()
        self._at += 1
        return character

    def _expansion(self) -> str:
        if self._take(("(",)):
            return self.statements(")")
        if not (found := self._match(_VARIABLE)):
            return "$"
        name = _variable_name(found[1] or found[2] or "")
        return {"NULL": "", "TRUE": "true", "FALSE": "false"}.get(name, self._scope.variable(name))

    def _members(self, value: str) -> str:
        while member := self._match(_MEMBER):
            value = value if member[0].lower() in _PATH_MEMBERS else UNKNOWN
        return value

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _skip_blanks(self) -> bool:
        """Pass over blanks and comments, and return whether any text is left."""
        while skipped := self._take((" ", "\t", "\r", "`\n", "`\r\n", "<#", "#")):
            if skipped == "<#":
                self._skip_past("#>")
            elif skipped == "#":
                self._run_until("\n")
        return self._at < len(self._text)


def _variable_name(text: str) -> str:
    name = text.upper().removeprefix("ENV:")
    return "_" if name == "PSITEM" else name

"""The syntax of POSIX shells, with bash's additions. Any text parses, in one pass."""

from __future__ import annotations

from skillkit_runtime.shell.scanner import Scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Word = list[tuple[str, Any, bool]]
    """Its parts. Each has a kind (`text`, `variable` or `script`), a value, and whether it is quoted."""
    Script = list[tuple[list["Command"], str]]
    """Its pipelines, each with the operator that follows it."""

_MAX_DEPTH = 24
_WORD_ENDS = frozenset(" \t\r\n;&|<>()")
_BARE_ENDS = _WORD_ENDS | frozenset("\\'\"$`")
_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", ">|", ">&", "<&", "<>", "&>", "<", ">")
_OPERATORS = (";;&", "&&", "||", ";;", ";&", "|&", ";", "&", "|", "\n")
_CLOSERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_FILLERS = ("then", "elif", "else", "do", "!")


class Command:
    def __init__(self) -> None:
        self.kind = "simple"
        """Or the word that opens it, such as `(`, `{` or `for`; or `function`."""
        self.words: list[Word] = []
        self.redirects: list[tuple[str, Word]] = []
        """The word of a here-document is its text."""
        self.body: Script = []
        self.size = 0
        """In characters, which is what running it once more costs."""


class Parser(Scanner):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text)
        self._depth = depth
        self._heredocs: list[tuple[str, Word]] = []

    def script(self, closer: str = "") -> Script:
        """Up to `closer`. What is nested too deeply is read as if it came after."""
        script: Script = []
        pipeline: list[Command] = []
        self._depth += 1
        while self._depth <= _MAX_DEPTH and self._skip_blanks():
            if closer and self._take_keyword(closer):
                break
            if self._text.startswith("&>", self._at) or not (operator := self._take(_OPERATORS)):
                pipeline.append(self._command())
                continue
            if operator in ("|", "|&"):
                self._skip_lines()
                continue
            if pipeline:
                script.append((pipeline, operator))
                pipeline = []
            if operator == "\n":
                self._read_heredocs()
            elif closer == "esac" and operator in (";;", ";&", ";;&"):
                self._skip_case_pattern()
        self._depth -= 1
        return [*script, (pipeline, "")] if pipeline else script

    def _command(self) -> Command:
        command, start = Command(), self._at
        while self._skip_blanks() and any(map(self._take_keyword, _FILLERS)):
            pass
        if self._take_keyword("time") and self._skip_blanks():
            self._take_keyword("-p")
            self._skip_blanks()
        self._compound(command)
        while self._skip_blanks():
            if self._redirect(command):
                continue
            if self._peek() == "(" and len(command.words) == 1 and self._take(("()", "( )")):
                self._function(command)
            if command.kind != "simple" or not (word := self._word()):
                break
            command.words.append(word)
        if self._at == start:
            self._at += 1  # a stray `)`
        command.size = self._at - start
        return command

    def _compound(self, command: Command) -> None:
        if self._text.startswith("((", self._at) and self._skip_arithmetic():
            return
        if self._take(("(",)):
            command.kind, command.body = "(", self.script(")")
        elif self._take_keyword("[["):  # in which `>` compares
            self._skip_past("]]")
        elif opener := next(filter(self._take_keyword, _CLOSERS), ""):
            command.kind, command.body = opener, self.script(_CLOSERS[opener])
        elif self._take_keyword("for") and self._skip_blanks():
            if self._peek() == "(":
                self._skip_arithmetic()
            while self._skip_blanks() and (word := self._word()):
                command.words.append(word)
            command.kind, command.body = "for", self.script("done")
        elif self._take_keyword("case"):
            self._skip_blanks()
            self._word()
            self._skip_case_pattern()
            command.kind, command.body = "case", self.script("esac")
        elif self._take_keyword("function") and self._skip_blanks():
            command.words.append(self._word())
            self._skip_blanks()
            self._take(("()",))
            self._function(command)

    def _function(self, command: Command) -> None:
        self._skip_lines()
        if self._take(("{",)):
            command.kind, command.body = "function", self.script("}")

    def _redirect(self, command: Command) -> bool:
        start = self._at
        self._skip_any("0123456789")
        if self._text.startswith(("<(", ">("), self._at) or not (operator := self._take(_REDIRECTS)):
            self._at = start
            return False
        self._skip_blanks()
        word = self._word()
        command.redirects.append((operator, word))
        if operator in ("<<", "<<-"):
            self._heredocs.append((operator, word))
        return True

    def _read_heredocs(self) -> None:
        for operator, word in self._heredocs:
            delimiter = "".join(value for kind, value, _ in word if kind == "text")
            lines = []
            while self._at < len(self._text):
                line = self._skip_past("\n")
                line = line.lstrip("\t") if operator == "<<-" else line
                if line.rstrip("\r") == delimiter:
                    break
                lines.append(line + "\n")
            text = "".join(lines)
            if any(is_quoted for _, _, is_quoted in word):
                word[:] = [("text", text, True)]
            else:
                word[:] = Parser(text, self._depth).quoted("")
        self._heredocs = []

    def _word(self) -> Word:
        word: Word = []
        if self._take(("<(", ">(")):
            word += [("variable", "", True), ("script", self.script(")"), True)]  # a name that is not known
        while (character := self._peek()) and character not in _WORD_ENDS:
            if character not in _BARE_ENDS:
                word.append(("text", self._run_until(_BARE_ENDS), False))
                if word[-1][1].endswith("=") and self._take(("(",)):  # an array
                    self._skip_past(")")
                    word.append(("variable", "", True))
                continue
            self._at += 1
            if character == "\\":
                if not self._take(("\n", "\r\n")):
                    word.append(("text", self._peek(), True))
                    self._at += 1
            elif character == "'":
                word.append(("text", self._skip_past("'"), True))
            elif character == '"' or (character == "$" and self._take(('"',))):
                word += self.quoted('"')
            elif character == "$" and self._take(("'",)):
                word.append(("text", self._escaped_until("'", "'\\"), True))
            else:
                word.append(self._expansion(character, is_quoted=False))
        return word

    def quoted(self, closer: str) -> Word:
        """The inside of double quotes or, without a `closer`, of a here-document."""
        word: Word = [("text", "", True)]
        special = "\\$`" + closer
        while self._peek():
            word.append(("text", self._run_until(special), True))
            character = self._peek()
            self._at += 1
            if character in ("", closer):
                break
            if character != "\\":
                word.append(self._expansion(character, is_quoted=True))
            elif not self._take(("\n",)):
                word.append(("text", self._take(tuple(special)) or "\\", True))
        return word

    def _expansion(self, opener: str, is_quoted: bool) -> tuple[str, Any, bool]:
        """What follows a `$` or a backquote. A variable without a name is a value that is not known."""
        if opener == "`":
            return "script", Parser(self._escaped_until("`", "`\\$"), self._depth).script(), is_quoted
        if self._text.startswith("((", self._at) and self._skip_arithmetic():
            return "variable", "", is_quoted
        if self._take(("(",)):
            return "script", self.script(")"), is_quoted
        if self._take(("{",)):
            return "variable", self._skip_past("}"), is_quoted
        start = self._at
        if not self._take(tuple("0123456789@*#?$!-")):
            while self._peek().isalnum() or self._peek() == "_":
                self._at += 1
        name = self._text[start : self._at]
        return ("variable", name, is_quoted) if name else ("text", "$", True)

    def _skip_arithmetic(self) -> bool:
        """Pass over `((...))`, unless it turns out to be a subshell that starts with another."""
        depth = 0
        for end in range(self._at, min(self._at + 200, len(self._text))):
            depth += (self._text[end] == "(") - (self._text[end] == ")")
            if depth == 1 and end > self._at:
                if is_arithmetic := self._text.startswith("))", end):
                    self._at = end + 2
                return is_arithmetic
        return False

    def _skip_case_pattern(self) -> None:
        self._skip_lines()
        if not self._text.startswith("esac", self._at):
            self._skip_past(")")

    def _skip_blanks(self) -> bool:
        """Pass over blanks and a comment, and return whether any text is left."""
        self._skip_any(" \t\r")
        while self._take(("\\\n", "\\\r\n")):
            self._skip_any(" \t\r")
        if self._peek() == "#":
            self._run_until("\n")
        return self._at < len(self._text)

    def _skip_lines(self) -> None:
        while self._skip_blanks() and self._take(("\n",)):
            self._read_heredocs()

    def _take_keyword(self, keyword: str) -> bool:
        end = self._at + len(keyword)
        if not self._text.startswith(keyword, self._at):
            return False
        if keyword != ")" and end < len(self._text) and self._text[end] not in _WORD_ENDS:
            return False
        self._at = end
        return True

"""Which files a shell command plainly reads, writes or removes. Variables and scripts are not followed."""

from __future__ import annotations

import os

_READERS = {"cat", "sed", "head", "tail", "less", "bat", "rg", "grep"}
_PREFIXES = {"sudo", "env", "command", "time", "nohup", "then", "do", "else", "if", "!", "{", "git"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
_SEPARATORS = ";&|()\n`"


class Effects:
    """The absolute paths that a command reads, writes and removes."""

    def __init__(self, command: str, cwd: str) -> None:
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.removes: list[str] = []
        self._cwd = cwd
        self._follow(command)

    def _follow(self, command: str) -> None:
        for words, outputs in _Lexer(command).commands():
            self.writes += self._paths(outputs)
            while words and (words[0] in _PREFIXES or "=" in words[0]):
                words = words[1:]
            if words:
                self._simple(os.path.basename(words[0]), words[1:])

    def _simple(self, program: str, arguments: list[str]) -> None:
        options = [word for word in arguments if word.startswith("-")]
        operands = [word for word in arguments if word and not word.startswith("-")]
        if program == "cd" and operands:
            self._cwd = os.path.join(self._cwd, os.path.expanduser(operands[0]))
        elif program in _SHELLS and operands and any("c" in option for option in options):
            self._follow(operands[0])
        elif program == "sed" and any(option.startswith(("-i", "--in-place", "-Ei")) for option in options):
            self.writes += filter(os.path.isfile, self._paths(operands))
        elif program in ("rg", "grep"):
            if not {"-l", "-L", "-c", "-q", "--files", "--files-with-matches"} & set(options):
                self.reads += self._paths(operands[1:])
        elif program in _READERS:
            self.reads += self._paths(operands)
        elif program in ("tee", "touch", "truncate"):
            self.writes += self._paths(operands)
        elif program in ("rm", "unlink"):
            self.removes += self._paths(operands)
        elif program in ("cp", "mv") and len(paths := self._paths(operands)) > 1:
            *sources, target = paths
            inside = [os.path.join(target, os.path.basename(source)) for source in sources]
            self.writes += inside if os.path.isdir(target) else [target]
            if program == "mv":
                self.removes += sources

    def _paths(self, words: list[str]) -> list[str]:
        paths = []
        for word in words:
            found = []
            if "*" in word:
                import glob

                found = glob.glob(os.path.join(glob.escape(self._cwd), os.path.expanduser(word)))
            paths += found or [os.path.normpath(os.path.join(self._cwd, os.path.expanduser(word)))]
        return paths


class _Lexer:
    """Splits a command line into simple commands: their words, and the files that they redirect into."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0

    def commands(self) -> list[tuple[list[str], list[str]]]:
        found: list[tuple[list[str], list[str]]] = [([], [])]
        heredocs: list[str] = []
        while self._at < len(self._text):
            character = self._text[self._at]
            if character == "#":
                self._skip_to("\n")
            elif character in "<>":
                self._redirect(found[-1], heredocs)
            elif character in _SEPARATORS:
                self._at += 1
                while character == "\n" and heredocs:
                    self._skip_heredoc(heredocs.pop(0))
                found.append(([], []))
            elif character.isspace():
                self._at += 1
            elif self._text.startswith("\\\n", self._at):
                self._at += 2
            else:
                word = self._word()
                if not (word.isdigit() and self._text.startswith(">", self._at)):  # the 2 of `2>file`
                    found[-1][0].append(word)
        return found

    def _redirect(self, command: tuple[list[str], list[str]], heredocs: list[str]) -> None:
        operator = self._take("<>&|-")
        self._take(" \t")
        word = self._word()
        if operator in ("<<", "<<-"):
            heredocs.append(word)
        elif operator == "<":
            command[0].append(word)
        elif operator in (">", ">>", ">|") and word:
            command[1].append(word)

    def _word(self) -> str:
        word, quote = [], ""
        while self._at < len(self._text):
            character = self._text[self._at]
            if not quote and (character.isspace() or character in _SEPARATORS or character in "<>"):
                break
            self._at += 1
            if character == "\\" and quote != "'":
                word.append(self._text[self._at : self._at + 1])
                self._at += 1
            elif character == quote or (not quote and character in "\"'"):
                quote = "" if quote else character
            else:
                word.append(character)
        return "".join(word)

    def _take(self, characters: str) -> str:
        start = self._at
        while self._at < len(self._text) and self._text[self._at] in characters:
            self._at += 1
        return self._text[start : self._at]

    def _skip_to(self, character: str) -> str:
        start, end = self._at, self._text.find(character, self._at)
        self._at = len(self._text) if end < 0 else end
        return self._text[start : self._at]

    def _skip_heredoc(self, delimiter: str) -> None:
        while self._at < len(self._text):
            line = self._skip_to("\n")
            self._at += 1
            if line.strip() == delimiter:
                return

"""Following a command in a POSIX shell."""

from __future__ import annotations

import os

from skillkit_runtime.shell import programs
from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.posix_syntax import Command, Parser
from skillkit_runtime.shell.scope import UNKNOWN, Scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skillkit_runtime.shell.posix_syntax import Script, Word

_DECLARATIONS = ("export", "local", "readonly", "declare", "typeset")
_HARMLESS = (":", "true", "false", "set", "test", "[", "exit", "return", "sleep", "wait")
_EXPANDING = frozenset("{*?[")


def interpret(scope: Scope, text: str) -> str:
    return _Shell(scope, {}).script(Parser(text, scope.depth).script(), UNKNOWN)


class _Shell:
    """Each method that runs something takes its input, and returns what it prints."""

    def __init__(self, scope: Scope, functions: dict[str, Command]) -> None:
        self._scope = scope
        self._functions = functions

    def script(self, script: Script, stdin: str) -> str:
        if not self._scope.may_nest():
            return UNKNOWN
        self._scope.depth += 1
        printed = []
        for pipeline, operator in script:
            piped = stdin
            for command in pipeline:
                is_apart = len(pipeline) > 1 or operator == "&" or command.kind == "("
                shell = self._subshell(is_output_used=command is not pipeline[-1]) if is_apart else self
                piped = shell.command(command, piped, is_checked=operator in ("&&", "||"))
                if not self._scope.effects.afford(len(piped) // 100):
                    piped = UNKNOWN
            printed.append(piped)
        self._scope.depth -= 1
        return "".join(printed)

    def command(self, command: Command, stdin: str, is_checked: bool) -> str:
        """`is_checked` says that what comes next depends on its success."""
        words = self._words(command.words) if command.kind == "simple" else []
        for operator, word in command.redirects:
            stdin = self._redirect(operator, word, stdin)
        if command.kind == "simple":
            return self._simple(words, stdin, is_checked)
        if command.kind == "function":
            self._functions[self._text(command.words[0])] = command
            return ""
        if command.kind == "for" and command.words:
            values = [value for word in command.words[2:] for value in self._expand(word)]
            return self._loop(command, self._text(command.words[0]), values or [UNKNOWN], command.body)
        if command.kind == "while" and (name := _variable_read_by(command.body)):
            return self._loop(command, name, stdin.splitlines(), command.body[1:])
        return self.script(command.body, stdin)

    def _subshell(self, is_output_used: bool) -> _Shell:
        scope = self._scope.fork()
        scope.is_output_used |= is_output_used
        return _Shell(scope, self._functions)

    def _loop(self, command: Command, name: str, values: list[str], body: Script) -> str:
        printed = []
        for number, value in enumerate(values):
            if number and not self._scope.effects.afford(command.size):
                break
            self._scope.variables[name] = value
            printed.append(self.script(body, UNKNOWN))
        return "".join(printed)

    def _redirect(self, operator: str, word: Word, stdin: str) -> str:
        """Returns the command's input."""
        if operator in ("<<", "<<-", "<<<"):
            return self._text(word)
        targets = self._expand(word)
        if operator == "<" and targets:
            self._scope.read(targets)
            return self._scope.text_of(targets[0])
        if operator.endswith("&"):
            targets = [target for target in targets if target.strip("0123456789-")]
        self._scope.write(targets)
        return stdin

    def _simple(self, words: list[str], stdin: str, is_checked: bool) -> str:
        scope = self._scope
        for _ in range(2):  # as in `exec command rm`
            if words and words[0] in ("command", "builtin", "exec"):
                prefix = Arguments(words[1:], "a", in_order=True)
                words = [] if prefix.has("v V") else prefix.operands
        if words:
            scope.effects.commands.append(words)
        if not words or words[0] in _HARMLESS:
            return ""
        name, *arguments = words
        if name in self._functions:
            return self._call(self._functions[name], arguments, stdin)
        if name in ("cd", "pushd"):
            folder = next(iter(Arguments(arguments).operands), scope.variable("HOME"))
            change = scope.change_folder if name == "cd" else scope.push_folder
            change(
                scope.variables.get("OLDPWD", UNKNOWN) if folder == "-" else folder, must_succeed=is_checked
            )
        elif name == "popd":
            scope.pop_folder()
        elif name in ("read", "unset"):
            scope.variables |= dict.fromkeys(arguments, UNKNOWN)
        elif name in ("source", "."):
            scope.read(arguments[:1])
            scope.effects.ran_unknown_program = True
        elif name == "eval":
            return programs.interpret_inner(scope, "posix", " ".join(arguments))
        elif name in ("echo", "printf", "pwd", "dirname", "basename"):
            return _printed_by(name, arguments) if name != "pwd" else scope.variable("PWD")
        else:
            return programs.run(scope, words, stdin)
        return ""

    def _call(self, function: Command, arguments: list[str], stdin: str) -> str:
        if not self._scope.effects.afford(function.size):
            return UNKNOWN
        parameters = {str(number): value for number, value in enumerate(arguments, 1)}
        self._scope.variables |= {**parameters, "@": "\n".join(arguments)}
        return self.script(function.body, stdin)

    def _words(self, words: list[Word]) -> list[str]:
        """A simple command's words, expanded. Its assignments are made and left out."""
        expanded: list[str] = []
        assigned = {}
        for word in words:
            kind, start, is_quoted = word[0]
            name, equals, rest = start.partition("=") if kind == "text" and not is_quoted else ("", "", "")
            if equals and name.isidentifier() and (not expanded or expanded[0] in _DECLARATIONS):
                assigned[name] = self._text([("text", rest, False), *word[1:]])
            else:
                expanded += self._expand(word)
        if expanded and expanded[0] not in _DECLARATIONS:
            return expanded
        self._scope.variables |= assigned
        return []

    def _text(self, word: Word) -> str:
        return "".join(text for text, _ in self._pieces(word))

    def _expand(self, word: Word) -> list[str]:
        pieces = self._pieces(word)
        if all(role == "quoted" or (role == "bare" and _EXPANDING.isdisjoint(text)) for text, role in pieces):
            return ["".join(text for text, _ in pieces)]
        from skillkit_runtime.shell.expansion import expand

        return expand(self._scope, pieces)

    def _pieces(self, word: Word) -> list[tuple[str, str]]:
        """Each part's text, and its role: `bare`, `quoted`, an unquoted `value`, or the `lines` of "$@"."""
        pieces = []
        for kind, value, is_quoted in word:
            if kind == "script":
                value = self._subshell(is_output_used=True).script(value, UNKNOWN).rstrip("\n")
            elif kind == "variable" and value == "@":
                pieces.append((self._variable(value), "lines"))
                continue
            elif kind == "variable":
                value = self._variable(value)
            elif not pieces and not is_quoted and value.startswith("~"):
                home, slash, value = value.partition("/")
                pieces.append((os.path.expanduser(home) if UNKNOWN not in home else UNKNOWN, "quoted"))
                value = slash + value
            pieces.append((value, "quoted" if is_quoted else "bare" if kind == "text" else "value"))
        return pieces

    def _variable(self, expression: str) -> str:
        if expression.isidentifier() or expression.isdecimal() or expression == "@":
            return self._scope.variable(expression)
        from skillkit_runtime.shell.expansion import parameter

        return parameter(self._scope, expression)


def _variable_read_by(body: Script) -> str:
    """The `name` of `while read name`."""
    words = body[0][0][0].words if body else []
    texts = [word[0][1] for word in words if len(word) == 1 and word[0][0] == "text"]
    names = [text for text in texts if text.isidentifier()]
    return names[1] if len(names) == 2 and names[0] == "read" else ""


def _printed_by(name: str, arguments: list[str]) -> str:
    first = arguments[0] if arguments else ""
    if name == "echo":
        return " ".join(arguments[1:] if first in ("-n", "-e") else arguments) + "\n"
    if name == "printf" and first in ("%s\\n", "%s\\0", "%s\n"):
        return "".join(f"{argument}\n" for argument in arguments[1:])
    if name == "printf":
        return UNKNOWN if "%" in first else first.replace("\\n", "\n")
    if UNKNOWN in first or len(arguments) != 1:
        return UNKNOWN
    return os.path.basename(first.rstrip("/")) if name == "basename" else os.path.dirname(first) or "."

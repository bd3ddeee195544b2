"""Programs that run another program, or a command in a shell."""

from __future__ import annotations

from skillkit_runtime.shell import programs
from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope

# Each with its options that take a value.
_PREFIXES = {
    "env": "u C S unset chdir split-string",
    "sudo": "u g h p C D R T U user group host prompt chdir",
    "doas": "u C",
    "time": "f o format output",
    "nice": "n adjustment",
    "ionice": "c n class classdata",
    "timeout": "k s kill-after signal",
    "stdbuf": "i o e input output error",
    **dict.fromkeys(["nohup", "setsid", "busybox"], ""),
}


def run_inner(scope: Scope, words: list[str], stdin: str = UNKNOWN) -> str:
    """Follow a program that another one starts."""
    if not scope.may_nest(len(words)):
        return UNKNOWN
    child = scope.fork()
    child.depth += 1
    if words:
        scope.effects.commands.append(words)
    return programs.run(child, words, stdin)


def _prefix(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    arguments = Arguments(words, _PREFIXES[name], in_order=True)
    scope = scope.fork()
    if folder := arguments.value("C chdir" if name == "env" else "D chdir"):
        scope.change_folder(folder, must_succeed=True)
    if name == "time":
        scope.write(arguments.values("o output"))
    command = arguments.operands[1:] if name == "timeout" else arguments.operands
    command = arguments.value("S split-string").split() + command
    for start, word in enumerate(command):
        variable, equals, value = word.partition("=")
        if equals and variable.isidentifier():
            scope.variables[variable] = value
        elif word != "-":
            return run_inner(scope, command[start:], stdin)
    return UNKNOWN


def _xargs(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    valued = "a d E I L n P s arg-file delimiter max-args max-procs"
    arguments = Arguments(words, valued, attached="i", in_order=True)
    command = arguments.operands
    if not command:  # It then only prints its input.
        return UNKNOWN
    if file := arguments.value("a arg-file"):
        stdin = scope.text_of(file)
    items = stdin.splitlines() if arguments.has("0 d I i null delimiter replace") else stdin.split()
    if arguments.has("I i replace"):
        mark = arguments.value("I i replace") or "{}"
        return run_for_each(scope, command, mark, items)
    count = arguments.value("n max-args")
    size = int(count) if count in ("1", "2", "3") else len(items) or 1
    for start in range(0, len(items), size):
        if scope.effects.afford(len(command)):
            run_inner(scope, command + items[start : start + size])
    return UNKNOWN


def run_for_each(scope: Scope, command: list[str], mark: str, items: list[str]) -> str:
    """Follow `command` once for each item, which takes the place of `mark`."""
    text = " ".join(command)
    marks = text.count(mark)
    for item in items:
        if scope.effects.afford((len(text) + marks * len(item)) // 10):
            run_inner(scope, [word.replace(mark, item) for word in command])
    return UNKNOWN


def _posix_shell(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    arguments = Arguments(words, "o O rcfile init-file", in_order=True)
    child = scope.fork()
    if arguments.has("c") and arguments.operands:
        text, *parameters = arguments.operands
    elif arguments.has("s") or not arguments.operands:
        text, parameters = stdin, [name, *arguments.operands]
    else:
        text, parameters = UNKNOWN, []
    child.variables |= {str(number): value for number, value in enumerate(parameters)}
    child.variables["@"] = "\n".join(parameters[1:])
    return programs.interpret_inner(child, "posix", text)


def _powershell(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    child, rest, text = scope.fork(), iter(words), stdin
    for word in rest:
        option = word.lower()
        if option in ("-wd", "-workingdirectory"):
            child.change_folder(next(rest, "").replace("\\", "/"))
        elif option.startswith(("-ex", "-ep", "-w", "-inp", "-o", "-v")):
            next(rest, "")
        elif option.startswith(("-f", "-e")):  # a file, or an encoded command
            return UNKNOWN
        elif not option.startswith("-"):
            text = " ".join([word, *rest])
    return programs.interpret_inner(child, "powershell", text)


def _cmd(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    for position, word in enumerate(words):
        if word.lower() in ("/c", "//c", "/k"):  # Git Bash needs the slash doubled
            command = words[position + 1 :]
            if len(command) > 1:
                command = [f'"{word}"' if " " in word else word for word in command]
            return programs.interpret_inner(scope.fork(), "cmd", " ".join(command))
    return UNKNOWN


HANDLERS = {
    **dict.fromkeys(_PREFIXES, _prefix),
    **dict.fromkeys(["sh", "bash", "zsh", "dash", "ksh"], _posix_shell),
    **dict.fromkeys(["pwsh", "powershell"], _powershell),
    "xargs": _xargs,
    "cmd": _cmd,
}

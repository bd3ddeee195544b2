"""Following a command in cmd.exe."""

from __future__ import annotations

import re

from skillkit_runtime.shell import programs
from skillkit_runtime.shell.expansion import windows_glob
from skillkit_runtime.shell.scope import UNKNOWN, Scope

_TOKEN = r"""(?sx) [0-9]?>&[0-9] | [0-9]?>>? | [<&|()\n] | (?: "[^"\n]*"? | \^. | [^\s"^<>&|()] )+"""
_COMPARISONS = ("equ", "neq", "lss", "leq", "gtr", "geq", "==")


def interpret(scope: Scope, text: str) -> str:
    words: list[str] = []
    redirect = ""
    for token in [*re.findall(_TOKEN, text), "\n"]:
        if token in ("&", "|", "(", ")", "\n"):
            _run(scope, words)
            words, redirect = [], ""
        elif token.lstrip("0123456789") in ("<", ">", ">>"):
            redirect = token
        elif redirect == "<":
            scope.read(_paths(scope, [_word(scope, token)]))
            redirect = ""
        elif redirect:
            scope.write(_paths(scope, [_word(scope, token)]))
            redirect = ""
        elif token.lstrip("0123456789")[:2] != ">&":
            words.append(_word(scope, token))
    return UNKNOWN


def _word(scope: Scope, token: str) -> str:
    text = re.sub(r'(?s)"([^"]*)"?|\^(.)', lambda found: found[1] or found[2] or "", token)
    return re.sub(r"%(\w+)%|%%?[~\w]+", lambda found: _variable(scope, found[1] or ""), text)


def _variable(scope: Scope, name: str) -> str:
    return scope.variable("PWD" if name.upper() == "CD" else name.upper())


def _paths(scope: Scope, words: list[str]) -> list[str]:
    files = [word.replace("\\", "/") for word in words if word.lower() != "nul"]
    return [path for file in files for path in windows_glob(scope, file)]


def _without_condition(words: list[str]) -> list[str]:
    """The command after `if not exist x`, `else`, `do` or `call`."""
    at = 0
    while at < len(words):
        word = words[at].lower().lstrip("@")
        if word in ("exist", "defined", "errorlevel"):
            at += 2
        elif at and words[at + 1 : at + 2] and words[at + 1].lower() in _COMPARISONS:
            at += 3
        elif word in ("if", "not", "/i", "else", "do", "call") or "==" in word:
            at += 1
        else:
            break
    return words[at:]


def _run(scope: Scope, words: list[str]) -> None:
    if not (words := _without_condition(words)):
        return
    scope.effects.commands.append(words)
    name = words[0].lower().lstrip("@").removesuffix(".exe")
    switches = {word.lower() for word in words[1:] if re.fullmatch(r"(?i)(/-?[a-z]{1,3}(:\S*)?)+", word)}
    operands = [word for word in words[1:] if word.lower() not in switches]
    if name in ("echo", "echo.", "rem", "for") or name.startswith("::"):
        return
    if name == "set":
        variable, _, value = " ".join(operands).partition("=")
        scope.variables[variable.upper()] = UNKNOWN if switches else value
    elif name == "popd":
        scope.pop_folder()
    elif name in ("cd", "chdir", "pushd"):
        change = scope.push_folder if name == "pushd" else scope.change_folder
        change(" ".join(operands).replace("\\", "/") or ".")
    elif not _file_command(scope, name, operands, is_recursive="/s" in "".join(switches)):
        programs.run(scope, [word if " " in word else word.replace("\\", "/") for word in words])


def _file_command(scope: Scope, name: str, operands: list[str], is_recursive: bool) -> bool:
    """Returns whether it is one."""
    paths = _paths(scope, operands)
    if name in ("del", "erase"):
        for operand in operands:
            _delete(scope, operand.replace("\\", "/"), is_recursive)
    elif name in ("rd", "rmdir"):
        scope.remove(paths if is_recursive else [])
    elif name in ("md", "mkdir"):
        scope.make_folders(paths)
    elif name in ("type", "more"):
        scope.read(paths)
    elif name in ("find", "findstr"):
        scope.read(scope.existing(paths))
    elif name in ("ren", "rename") and len(paths) == 2:
        scope.copy(paths[:1], f"{paths[0]}/../{paths[1]}", move=True, into=False)
    elif name in ("xcopy", "robocopy") and len(paths) > 1 and scope.is_folder(paths[0]):
        scope.copy(paths[:1], paths[1], into=False)
    elif name in ("copy", "xcopy", "move") and paths:
        *sources, target = paths if len(operands) > 1 else [*paths, "."]
        scope.copy(sources or [UNKNOWN], target, move=name == "move")  # `copy nul x` has no source
    elif name == "mklink":
        scope.write(paths[:1])
    else:
        return False
    return True


def _delete(scope: Scope, operand: str, is_recursive: bool) -> None:
    """Of a folder, `del` takes the files. With `/s` it looks for the name in all folders below."""
    folder, _, name = (f"{operand}/*" if scope.is_folder(operand) else operand).rpartition("/")
    folder = folder or "."
    below = scope.effects.files_in(scope.path(folder)) if is_recursive else []
    for inner in sorted({"", *(file.replace("\\", "/").rpartition("/")[0] for file in below)}):
        found = windows_glob(scope, f"{folder}/{inner}/{name}")
        scope.remove(
            [path for path in (scope.existing(found) if inner else found) if not scope.is_folder(path)]
        )

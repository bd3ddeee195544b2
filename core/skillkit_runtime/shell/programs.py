"""Following a program. Each handler takes its arguments and its input, and returns what it prints."""

from __future__ import annotations

from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope, some_of

# Programs that show the files which they are given, and their options that take a value.
_READERS = {
    **dict.fromkeys(["cat", "tac", "more", "less", "rev", "strings", "base64", "zcat", "comm"], ""),
    **dict.fromkeys(["head", "tail"], "n c lines bytes"),
    **dict.fromkeys(["bat", "batcat"], "l r H language line-range style"),
    **dict.fromkeys(["xxd", "od", "hexdump"], "l s n t A N j"),
    "nl": "b n s v w",
    "cut": "b c d f",
    "paste": "d",
    "diff": "U C x I",
    "column": "s c",
}
# The module with the handler of each other program, so that a command loads only what it needs.
_MODULES = {
    "files": "cp mv install ln rsync rm unlink shred touch truncate tee sponge "
    "mkdir chmod dd curl wget tar unzip",
    "filters": "sed gsed perl awk gawk mawk grep egrep fgrep rg jq yq sort uniq",
    "wrappers": "env sudo doas time nohup nice ionice timeout stdbuf setsid busybox xargs "
    "sh bash zsh dash ksh pwsh powershell cmd",
    "listings": "find ls",
    "patches": "patch apply_patch",
    "git": "git",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}


def run(scope: Scope, words: list[str], stdin: str = UNKNOWN) -> str:
    if not words:
        return ""
    name = words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")
    if name in _READERS:
        files = [word for word in Arguments(words[1:], _READERS[name]).operands if word[:1] not in "-+"]
        scope.read(files)
        if name == "cat" and len(files) < 2:
            return UNKNOWN if files else stdin
        return some_of(stdin) if name in ("head", "tail") and not files else UNKNOWN
    if name == "git" and words[1:2] in (["status"], ["add"], ["commit"], ["log"]):  # the commonest of all
        return UNKNOWN
    if name not in _MODULE_OF:
        scope.effects.ran_unknown_program = True
        return UNKNOWN
    module = __import__(f"skillkit_runtime.shell.{_MODULE_OF[name]}", fromlist=["HANDLERS"])
    output: str | None = module.HANDLERS[name](scope, name, words[1:], stdin)
    return UNKNOWN if output is None else output


def interpret(scope: Scope, language: str, text: str) -> str:
    """Follow a command in `posix`, `powershell` or `cmd`."""
    module = __import__(f"skillkit_runtime.shell.{language}", fromlist=["interpret"])
    output: str = module.interpret(scope, text)
    return output


def interpret_inner(scope: Scope, language: str, text: str) -> str:
    """The same for a command that another one holds as text, or has put together."""
    if not scope.may_nest(len(text)):
        return UNKNOWN
    scope.depth += 1
    output = interpret(scope, language, text)
    scope.depth -= 1
    return output

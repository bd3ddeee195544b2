"""Programs that take a script or a pattern, and show files through it or edit them in place."""

from __future__ import annotations

from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope, some_of

_SEARCH_OPTIONS = "e f m A B C regexp file max-count after-context before-context context"
_GREP_OPTIONS = f"{_SEARCH_OPTIONS} d D include exclude exclude-dir"
_RG_OPTIONS = f"{_SEARCH_OPTIONS} g t T r j M E d glob iglob type type-not replace max-depth color sort"


def _files(arguments: Arguments, script_options: str) -> list[str]:
    """The operands but for the script, which is the first unless one of these options gave it."""
    operands = arguments.operands if arguments.has(script_options) else arguments.operands[1:]
    return [word for word in operands if word != "-"]


def _edit(scope: Scope, files: list[str], backup_suffix: str = "") -> None:
    files = [file for file in scope.existing(files) if not scope.is_folder(file)]
    scope.write(files)
    if backup_suffix:
        scope.write(file + backup_suffix for file in files)


def _sed(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    # BSD's `-i ''` has its suffix as a word of its own.
    arguments = Arguments([word for word in words if word], "e f l expression file", attached="iI")
    files = _files(arguments, "e f expression file")
    if arguments.has("i I in-place"):
        _edit(scope, files, arguments.value("i I in-place"))
    else:
        scope.read(files)


def _perl(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "e E I", attached="iMmF", in_order=True)
    if arguments.has("i"):
        _edit(scope, _files(arguments, "e E"), arguments.value("i"))
    elif arguments.has("n p"):
        scope.read(_files(arguments, "e E"))
    else:
        scope.effects.ran_unknown_program = True


def _awk(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "F v f e i file source include", in_order=True)
    files = [word for word in _files(arguments, "f e file source") if "=" not in word.partition("/")[0]]
    if "inplace" in arguments.values("i include"):
        _edit(scope, files)
    else:
        scope.read(files)


def _query(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "arg argjson indent")
    files = scope.existing(arguments.operands)  # a filter such as `.` is no file, or only a folder
    if name == "yq" and arguments.has("i inplace in-place"):
        _edit(scope, files)
    else:
        scope.read(files)


def _search(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    arguments = Arguments(words, _RG_OPTIONS if name == "rg" else _GREP_OPTIONS)
    files = _files(arguments, "e f regexp file files")
    is_recursive = arguments.has("r R recursive dereference-recursive")
    if name == "rg":
        is_recursive = bool(files) or stdin == UNKNOWN
    if is_recursive:
        files = files or ["."]
    if arguments.has("l files files-with-matches files-without-match") or (
        name != "rg" and arguments.has("L")
    ):
        return "".join(f"{file}/{UNKNOWN}\n" if scope.is_folder(file) else f"{file}\n" for file in files)
    if not arguments.has("c q count quiet silent"):
        scope.read(files, recursive=is_recursive)
    return UNKNOWN if files else some_of(stdin)


def _sort(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    if name == "sort":
        arguments = Arguments(words, "o k t S T output key field-separator")
        inputs, outputs = arguments.operands, arguments.values("o output")
    else:
        operands = Arguments(words, "f s w").operands
        inputs, outputs = operands[:1], operands[1:]
    scope.write(outputs)
    if not outputs:
        scope.read(inputs)
    return UNKNOWN if inputs else stdin


HANDLERS = {
    **dict.fromkeys(["sed", "gsed"], _sed),
    **dict.fromkeys(["awk", "gawk", "mawk"], _awk),
    **dict.fromkeys(["grep", "egrep", "fgrep", "rg"], _search),
    **dict.fromkeys(["jq", "yq"], _query),
    **dict.fromkeys(["sort", "uniq"], _sort),
    "perl": _perl,
}

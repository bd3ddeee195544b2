"""Programs that make, copy and remove files."""

from __future__ import annotations

from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope

_WRITERS = {"touch": "d r t date reference", "truncate": "s r size reference", "tee": "", "sponge": ""}


def _write(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    scope.write(Arguments(words, _WRITERS[name]).operands)
    return stdin if name == "tee" else ""


def _remove(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    scope.remove(Arguments(words, "n s" if name == "shred" else "").operands)


def _mkdir(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    scope.make_folders(Arguments(words, "m mode").operands)


def _chmod(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words)
    for word in scope.existing(arguments.operands):  # which leaves out the mode
        if not scope.is_folder(word):
            scope.write([word])
        elif arguments.has("R recursive"):
            scope.write(f"{word}/{file}" for file in scope.effects.files_in(scope.path(word)))


def _copy(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "t target-directory S suffix m mode o owner g group")
    operands = arguments.operands
    if name == "install" and arguments.has("d directory"):
        scope.make_folders(operands)
        return
    into = False if arguments.has("T no-target-directory") else None
    if folder := arguments.value("t target-directory"):
        operands, into = [*operands, folder], True
    elif name == "ln" and len(operands) == 1:
        operands = [*operands, "."]
    if len(operands) < 2:
        return
    *sources, target = operands
    if name != "ln":
        scope.copy(sources, target, move=name == "mv", into=into)
    elif scope.is_folder(target) and not arguments.has("T n no-target-directory no-dereference"):
        scope.write(f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources)
    else:
        scope.write([target])


def _rsync(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "e f rsh filter exclude include exclude-from include-from files-from")
    if len(arguments.operands) < 2 or arguments.has("n dry-run") or ":" in arguments.operands[-1][2:]:
        return
    *sources, target = arguments.operands
    if arguments.has("f filter exclude include exclude-from include-from files-from"):
        scope.write([f"{target}/{UNKNOWN}"])
        return
    for source in sources:
        into = True if scope.is_folder(source) or target.endswith("/") else None
        scope.copy([source + "." if source.endswith("/") else source], target, into=into)


def _dd(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    outputs = [word[3:] for word in words if word.startswith("of=")]
    scope.write(outputs)
    if not outputs:
        scope.read(word[3:] for word in words if word.startswith("if="))


def _download(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    if name == "curl":
        arguments = Arguments(words, "o output output-dir H X d u A e F T w m b c x")
        files, folder = arguments.values("o output"), arguments.value("output-dir")
        is_named_by_url = arguments.has("O remote-name")
    else:
        arguments = Arguments(words, "O output-document P directory-prefix o t T U")
        files, folder = arguments.values("O output-document"), arguments.value("P directory-prefix")
        is_named_by_url = not files
    if is_named_by_url:
        files += (url.rpartition("/")[2] for url in arguments.operands if "://" in url)
    scope.write(f"{folder}/{file}" if folder else file for file in files if file not in ("", "-"))


def _tar(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    if words and not words[0].startswith("-"):  # as in `tar xzf`
        words = ["-" + words[0], *words[1:]]
    arguments = Arguments(words, "f file C directory exclude T X")
    if arguments.has("c create r append u update"):
        scope.write(file for file in arguments.values("f file") if file != "-")
    elif arguments.has("x extract") and not arguments.has("O to-stdout"):
        _unpack(scope, arguments.value("C directory"))


def _unzip(scope: Scope, name: str, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "d P")
    if not arguments.has("l p t v"):
        _unpack(scope, arguments.value("d"))


def _unpack(scope: Scope, folder: str) -> None:
    scope.effects.ran_unknown_program = True
    if folder:
        scope.write([f"{folder}/{UNKNOWN}"])


HANDLERS = {
    **dict.fromkeys(_WRITERS, _write),
    **dict.fromkeys(["rm", "unlink", "shred"], _remove),
    **dict.fromkeys(["cp", "mv", "install", "ln"], _copy),
    **dict.fromkeys(["curl", "wget"], _download),
    "mkdir": _mkdir,
    "chmod": _chmod,
    "rsync": _rsync,
    "dd": _dd,
    "tar": _tar,
    "unzip": _unzip,
}

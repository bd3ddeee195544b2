"""Git's commands that change or show the files which they name. Moving between commits is not one."""

from __future__ import annotations

from skillkit_runtime.paths import repository_of
from skillkit_runtime.shell import programs
from skillkit_runtime.shell.arguments import Arguments
from skillkit_runtime.shell.scope import UNKNOWN, Scope

OWN_OPTIONS = "C c git-dir work-tree namespace"
"""Those before the subcommand that take a value."""
_STEPS_OF_A_GIT_CALL = 5000


def _git(scope: Scope, name: str, words: list[str], stdin: str) -> str:
    options = Arguments(words, OWN_OPTIONS, in_order=True)
    scope = scope.fork()
    for folder in options.values("C"):
        scope.change_folder(folder, must_succeed=True)
    command, *words = options.operands or [""]
    if command == "rev-parse" and words == ["--show-toplevel"] and scope.cwd:
        return repository_of(scope.cwd)
    if command == "ls-files" and scope.is_output_used and not any(word[:1] == "-" for word in words):
        return "".join(f"{path}\n" for path in _ask_git(scope, ["ls-files"], words))
    if command == "grep":
        return programs.run(scope, ["grep", "-r", *words])
    if command in _COMMANDS:
        _COMMANDS[command](scope, words, stdin)
    else:
        scope.effects.ran_unknown_program = True
    return UNKNOWN


def _ask_git(scope: Scope, question: list[str], pathspecs: list[str]) -> list[str]:
    """The paths that a read-only git command lists.

    The command is not approved yet, and a repository's settings can run programs. So git is asked only
    about the repository that the session is in.
    """
    effects = scope.effects
    if not scope.cwd or repository_of(scope.cwd) != repository_of(effects.cwd):
        return []
    if UNKNOWN in "".join(question + pathspecs) or not effects.afford(_STEPS_OF_A_GIT_CALL):
        return []
    from skillkit_runtime.processes import git_output

    settings = ["-c", "core.fsmonitor=", "-c", "safe.bareRepository=explicit"]
    answer = git_output(scope.cwd, *settings, question[0], "-z", *question[1:], "--", *pathspecs)
    return answer.split("\0")[:-1]


def _files_among(scope: Scope, pathspecs: list[str]) -> list[str]:
    return [word for word in scope.existing(pathspecs) if not scope.is_folder(word)]


def _rm(scope: Scope, words: list[str], stdin: str) -> None:
    arguments = Arguments(words)
    if arguments.has("cached n dry-run"):
        return
    scope.remove(arguments.operands)
    if globs := [word for word in arguments.operands if not set("*?[").isdisjoint(word)]:
        scope.remove(_ask_git(scope, ["ls-files"], globs))


def _mv(scope: Scope, words: list[str], stdin: str) -> None:
    arguments = Arguments(words)
    if len(arguments.operands) > 1 and not arguments.has("n dry-run"):
        scope.copy(arguments.operands[:-1], arguments.operands[-1], move=True)


def _restore(scope: Scope, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "s source")
    if not arguments.has("S staged"):
        _put_back(scope, arguments.value("s source"), arguments.operands)
    elif arguments.has("W worktree"):
        _put_back(scope, arguments.value("s source") or "HEAD", arguments.operands)


def _checkout(scope: Scope, words: list[str], stdin: str) -> None:
    arguments = Arguments(words)
    operands = arguments.operands
    if not operands or arguments.has("b B orphan detach"):
        return
    if "--" in words:
        has_revision = bool(Arguments(words[: words.index("--")]).operands)
    else:
        has_revision = not scope.existing(operands[:1]) and "*" not in operands[0]
    if has_revision:
        _put_back(scope, operands[0], operands[1:])
    else:
        _put_back(scope, "", operands)


def _put_back(scope: Scope, revision: str, pathspecs: list[str]) -> None:
    """Of a folder or a glob, only the files that differ from `revision`, or from the index, will change."""
    files = _files_among(scope, pathspecs)
    scope.write(files)
    if len(files) < len(pathspecs) and not revision.startswith("-"):
        question = ["diff", "--name-only", "--relative", "--no-renames", *filter(None, [revision])]
        scope.write(_ask_git(scope, question, pathspecs))


def _clean(scope: Scope, words: list[str], stdin: str) -> None:
    arguments = Arguments(words, "e exclude")
    if arguments.has("n dry-run"):
        return
    question = ["ls-files", "--others", *(f"--exclude={glob}" for glob in arguments.values("e exclude"))]
    if not arguments.has("x"):
        question.append("--exclude-standard")
    if arguments.has("X"):
        question.append("--ignored")
    if not (arguments.has("d") or arguments.operands):
        question.append("--directory")  # these are listed with a `/`, and stay
    scope.remove(path for path in _ask_git(scope, question, arguments.operands) if not path.endswith("/"))


def _apply(scope: Scope, words: list[str], stdin: str) -> None:
    from skillkit_runtime.shell.patches import apply_diff

    arguments = Arguments(words, "p C directory exclude include")
    if arguments.has("check stat numstat summary cached") and not arguments.has("apply"):
        return
    diffs = [stdin if file == "-" else scope.text_of(file) for file in arguments.operands or ["-"]]
    scope.change_folder(arguments.value("directory") or ".", must_succeed=True)
    for diff in diffs:
        if scope.cwd and "diff --git " in diff and not arguments.has("directory"):
            scope.cwd = repository_of(scope.cwd)
        apply_diff(scope, diff, arguments.value("p") or "1")


def _show(scope: Scope, words: list[str], stdin: str) -> None:
    for word in Arguments(words).operands:
        if (path := word.partition(":")[2]) and scope.cwd:
            scope.read([path if path.startswith(("./", "../")) else f"{repository_of(scope.cwd)}/{path}"])


def _blame(scope: Scope, words: list[str], stdin: str) -> None:
    scope.read(_files_among(scope, Arguments(words, "L").operands))


_COMMANDS = {
    "rm": _rm,
    "mv": _mv,
    "restore": _restore,
    "checkout": _checkout,
    "clean": _clean,
    "apply": _apply,
    "show": _show,
    "cat-file": _show,
    "blame": _blame,
}
HANDLERS = {"git": _git}

"""What PowerShell's own commands do to files. A value has one item to a line."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from skillkit_runtime.shell import programs
from skillkit_runtime.shell.expansion import windows_glob
from skillkit_runtime.shell.scope import UNKNOWN, Scope, some_of

# Each command and its aliases, what it does, and its positional parameters.
_TABLE = (
    ("get-content gc cat type import-csv ipcsv format-hex", "read", "path"),
    ("select-string sls", "read", "pattern path"),
    ("set-content sc add-content ac clear-content clc out-file", "write", "path value"),
    ("tee-object tee export-csv epcsv export-clixml", "write", "path"),
    ("invoke-webrequest iwr invoke-restmethod irm", "download", "uri"),
    ("new-item ni", "new", "path"),
    ("mkdir md", "mkdir", "path"),
    ("remove-item ri rm del erase rd rmdir", "remove", "path"),
    ("copy-item cpi cp copy", "copy", "path destination"),
    ("move-item mi mv move", "move", "path destination"),
    ("rename-item rni ren", "rename", "path newname"),
    ("expand-archive", "unpack", "path destination"),
    ("set-location sl cd chdir", "cd", "path"),
    ("push-location pushd", "pushd", "path"),
    ("pop-location popd", "popd", ""),
    ("get-location gl pwd", "pwd", ""),
    ("get-childitem gci ls dir", "list", "path filter"),
    ("get-item gi resolve-path rvpa convert-path", "item", "path"),
    ("join-path", "join", "path childpath"),
    ("write-output echo write foreach-object % foreach", "echo", "value"),
    ("where-object where ? select-object select sort-object sort", "filter", ""),
    ("invoke-expression iex", "eval", "value"),
    ("write-host out-null test-path if elseif else try catch finally", "nothing", ""),
)
_COMMANDS = {name: (verb, order.split()) for names, verb, order in _TABLE for name in names.split()}
_SWITCHES = "recurse force file directory whatif"
_VALUED = (
    "path literalpath filepath destination newname name value itemtype filter include exclude pattern "
    "childpath outfile uri encoding erroraction warningaction totalcount tail head first last delimiter "
    "width inputobject variable context depth target method headers body stream readcount"
)
_ALIASES = {"lp": "literalpath", "pspath": "literalpath", "ea": "erroraction", "type": "itemtype"}
_ALIASES |= {"destinationpath": "destination", "rf": "recurse", "fr": "recurse"}


def run(scope: Scope, words: list[str], piped: str) -> str:
    if not words:
        return ""
    scope.effects.commands.append(words)
    if words[0].lower() not in _COMMANDS:
        if words[0] == ".":
            scope.read(paths(scope, "\n".join(words[1:2])))
        return programs.run(scope, [words[0], *_native_arguments(scope, words)], piped)
    verb, order = _COMMANDS[words[0].lower()]
    given = _bind(words[1:], order)
    if "whatif" in given:
        return ""
    if verb in ("cd", "pushd"):
        change = scope.change_folder if verb == "cd" else scope.push_folder
        change(_spelled(given.get("literalpath") or given.get("path", "~" if verb == "cd" else ".")))
    elif verb == "popd":
        scope.pop_folder()
    elif verb == "pwd":
        return scope.variable("PWD")
    elif verb == "join":
        return f"{given.get('path', UNKNOWN)}/{given.get('childpath', '')}".replace("\n", "/")
    elif verb == "echo":
        return given.get("value", "")
    elif verb == "filter":
        return some_of(piped)
    elif verb == "eval":
        return programs.interpret_inner(scope, "powershell", given.get("value", piped))
    elif verb != "nothing":
        return _on_files(scope, verb, given, piped)
    return ""


def _on_files(scope: Scope, verb: str, given: dict[str, str], piped: str) -> str:
    if "literalpath" in given:
        files = _spelled(given["literalpath"]).split("\n")
    elif "path" in given or "filepath" in given:
        files = paths(scope, given.get("path") or given.get("filepath", ""))
    elif verb in ("list", "new", "mkdir"):
        files = ["."]
    else:  # a listing gives absolute paths, and anything else that is piped into a search is text
        files = [item for item in piped.split("\n") if "pattern" not in given or scope.path(item) == item]
    destination = _spelled(given.get("destination", "."))
    if verb == "list" or (verb == "remove" and given.keys() & {"filter", "include", "exclude"}):
        files = _children(scope, files, given)
    if verb in ("list", "item"):
        return "\n".join(scope.paths(files))
    if verb == "read":
        scope.read(files)
    elif verb == "write" and given.keys() & {"path", "literalpath", "filepath"}:
        scope.write(files)
    elif verb == "download":
        scope.write(paths(scope, given.get("outfile", "")))
    elif verb in ("new", "mkdir"):
        is_folder = verb == "mkdir" or given.get("itemtype", "").lower().startswith("d")
        create = scope.make_folders if is_folder else scope.write
        create(f"{file}/{_spelled(given.get('name', ''))}" for file in files)
    elif verb == "remove":
        scope.remove(files)
    elif verb in ("copy", "move"):
        scope.copy(files, destination, move=verb == "move")
    elif verb == "rename":
        name = _spelled(given.get("newname", UNKNOWN)).rpartition("/")[2]
        for file in files:
            scope.copy([file], f"{file}/../{name}", move=True, into=False)
    elif verb == "unpack":
        scope.write([f"{destination}/{UNKNOWN}"])
    return UNKNOWN


def call_method(scope: Scope, name: str, arguments: list[str]) -> str:
    """A static method of .NET, such as `[IO.File]::WriteAllText`."""
    owner, _, method = name.lower().replace("[system.", "[").partition("::")
    first, second = (_spelled(argument) for argument in [*arguments, ""][:2])
    if owner not in ("[io.file]", "[io.directory]"):
        return UNKNOWN
    if method.startswith(("write", "append")):
        scope.write([first])
    elif method.startswith("read"):
        scope.read([first])
    elif method == "delete":
        scope.remove([first])
    elif method in ("copy", "move"):
        scope.copy([first], second, move=method == "move", into=False)
    return UNKNOWN


def paths(scope: Scope, value: str) -> list[str]:
    items = (_spelled(item) for item in value.split("\n") if item)
    return [path for item in items for path in windows_glob(scope, item)]


def _spelled(word: str) -> str:
    """PowerShell takes either slash on every system."""
    word = word.replace("\\", "/")
    return os.path.expanduser("~") + word[1:] if word.partition("/")[0] == "~" else word


def _native_arguments(scope: Scope, words: list[str]) -> list[str]:
    """A list gives an argument for each item. The command for another shell stays as it is."""
    if words[0].lower().removesuffix(".exe") in ("bash", "sh", "cmd", "pwsh", "powershell", "apply_patch"):
        return words[1:]
    return [_spelled(item) for word in words[1:] for item in word.split("\n")]


def _bind(words: list[str], order: list[str]) -> dict[str, str]:
    """The value of each parameter. A name may be cut short, and in any case."""
    given: dict[str, str] = {}
    positional, rest = [], iter(words)
    for word in rest:
        if not (word.startswith("-") and word[1:2].isalpha()):
            positional.append(word)
            continue
        start, colon, value = word[1:].partition(":")
        start = _ALIASES.get(start.lower(), start.lower())
        name = next((name for name in f"{_SWITCHES} {_VALUED}".split() if name.startswith(start)), "")
        if name in _VALUED.split():
            given[name] = value if colon and value else next(rest, "")
        elif value != "false":
            given[name] = ""
    if given.keys() & {"literalpath", "filepath"}:
        order = [name for name in order if name != "path"]
    free = [name for name in order if name not in given]
    if free:  # the last takes all that are left, as in `rm a b`
        last = len(free) - 1
        remainder = "\n".join(positional[last:])
        positional[last:] = [remainder] if remainder else []
    return given | dict(zip(free, positional))


def _children(scope: Scope, words: list[str], given: dict[str, str]) -> list[str]:
    effects = scope.effects
    found: list[str] = []
    if not (scope.is_output_used or given.keys() & {"filter", "include", "exclude"}):
        return []
    for word in words:
        if scope.is_folder(word):
            names = effects.files_in if "recurse" in given else effects.names
            found += (f"{word}/{name}" for name in names(scope.path(word)))
        else:
            found.append(word)
    if "directory" in given and "recurse" in given:
        return [f"{word}/{UNKNOWN}" for word in words]
    for parameter in given.keys() & {"filter", "include", "exclude"}:
        patterns = given[parameter].lower().split("\n")
        if not effects.afford(len(found) * len(patterns) // 10):
            return []
        hits = {p for p in found if any(fnmatchcase(effects.path.basename(p).lower(), g) for g in patterns)}
        found = [path for path in found if (path in hits) != (parameter == "exclude")]
    if "file" in given or "directory" in given:
        return [path for path in found if scope.is_folder(path) == ("directory" in given)]
    return found

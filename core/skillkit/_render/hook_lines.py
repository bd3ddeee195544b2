r"""The command lines with which a harness starts a script of the runtime.

A committed line must serve a whole team, and a harness may hand it to sh, bash, zsh, fish or PowerShell.
So it holds one program for each family of shells, and hides each from the other:

    set payload -Description \''; POWERSHELL; <#'; /bin/sh -c 'POSIX #>'\'

To the Unix shells, `\'` is a character and the next quote opens a string, so POWERSHELL is an idle argument
of `set`. To PowerShell, `''` is an empty string, `set` is Set-Variable, and `<# #>` is a comment.

The order matters too. Some harnesses append the payload as a here-document, which goes to the last command.
In PowerShell they pipe it in, and it goes to the first.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skillkit._render.context import Target

_REFUSAL = 2
_NO_PYTHON = 9009  # the exit code of Windows' stand-in for Python, which only points to the Store


@dataclass(frozen=True)
class HookLine:
    """A call of `script` with Python."""

    target: Target
    root_variable: str
    """Holds the folder of the project or the package. Without it, a project is looked for upwards."""
    script: str
    """Relative to that folder."""
    arguments: Sequence[str]
    exit_code: Literal["zero", "passed on", "refusal"] = "zero"
    """With `refusal`, any failure gives 2. With the others, a missing Python or script gives 0."""

    def for_any_shell(self) -> str:
        hidden_from_unix = shlex.quote(f"; {self._powershell(may_be_piped=True)}; <#")
        hidden_from_powershell = shlex.quote(f"{self._posix()} #>")
        return rf"set payload -Description \'{hidden_from_unix}; /bin/sh -c {hidden_from_powershell}\'"

    def for_powershell(self) -> str:
        return self._powershell(may_be_piped=False)

    @property
    def _give_up(self) -> str:
        return f"exit {_REFUSAL if self.exit_code == 'refusal' else 0}"

    def _posix(self) -> str:
        """It has no backslash, since fish would read that even in single quotes."""
        is_there = f'[ -f "$d/{self.script}" ]'
        if self.target == "project":
            start = f"${{{self.root_variable}:-$PWD}}" if self.root_variable else "$PWD"
            go_up = '[ "$d" = "${d%/*}" ] && ' + self._give_up + "; d=${d%/*}"
            find_script = f'd="{start}"; until {is_there}; do {go_up}; done'
        else:
            folder = "$HOME" if self.target == "user" else f"${self.root_variable}"
            find_script = f'd="{folder}"; {is_there} || {self._give_up}'
        find_python = "for p in ${WINDIR:+py python} python3; do command -v $p >/dev/null"
        run = f'$p -I -S "$d/{self.script}" {shlex.join(self.arguments)}'
        if self.exit_code == "passed on":
            return f"{find_script}; {find_python} && exec {run}; done; exit 0"
        return f"{find_script}; {find_python} && break; done; {run} || {self._give_up}"

    def _powershell(self, *, may_be_piped: bool) -> str:
        """It has no single quote, and nothing that Windows PowerShell 5.1 lacks."""
        is_there = f'(Test-Path -LiteralPath "$d/{self.script}")'
        if self.target == "project":
            start = '$d = "$(Get-Location)"'
            if self.root_variable:
                start += f"; if ($env:{self.root_variable}) {{ $d = $env:{self.root_variable} }}"
            go_up = f"$d = Split-Path $d; if (!$d) {{ {self._give_up} }}"
            find_script = f"{start}; while (!{is_there}) {{ {go_up} }}"
        else:
            folder = "$Home" if self.target == "user" else f"$env:{self.root_variable}"
            find_script = f"$d = {folder}; if (!{is_there}) {{ {self._give_up} }}"
        find_python = "$p = @(Get-Command py, python, python3 -Type Application -ErrorAction Ignore)[0]"
        words = ", ".join(map(_powershell_string, self.arguments))
        run = f'& $p -I -S "$d/{self.script}" @({words})'
        if may_be_piped:
            piped = f"$OutputEncoding = [Text.Encoding]::UTF8; $payload | {run}"
            run = f"if ($payload) {{ {piped} }} else {{ {run} }}"
        if self.exit_code == "refusal":
            run += "; if ($LASTEXITCODE -eq 0) { exit 0 }"
        elif self.exit_code == "passed on":
            run += f"; if ($LASTEXITCODE -ne {_NO_PYTHON}) {{ exit $LASTEXITCODE }}"
        return f"try {{ {find_script}; {find_python}; {run} }} catch {{}}; {self._give_up}"


def _powershell_string(text: str) -> str:
    escaped = re.sub(r"[^\w ./=:-]", lambda match: f"$([char]{ord(match[0])})", text)
    return f'"{escaped}"'

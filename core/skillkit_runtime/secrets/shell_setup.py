"""The lines that put `shell_filter.py` around each command of a shell that sources them."""

import os
import shlex
import sys
import zlib

SCRIPT = "shell_filter.py"
_SHELL = '"${BASH:-${ZSH_ARGZERO:-zsh}}"'


def preamble(managed: str) -> str:
    """For bash and zsh. A user's engine and a project's may both add theirs, so each has its own mark."""
    python = shlex.quote(sys.executable.replace(os.sep, "/"))
    script = shlex.quote(os.path.join(managed, SCRIPT).replace(os.sep, "/"))
    mark = f"SKILLKIT_FILTER_{zlib.crc32(os.fsencode(managed))}"
    # The mark holds the command's length, so a harness that the command starts is filtered in its turn.
    is_unfiltered = f'[ "${{{mark}:-0}}" != "${{#skillkit_command}}" ]'
    return (
        'skillkit_command="${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING:-}}"\n'
        f'if {is_unfiltered} && [ -n "$skillkit_command" ] && [ -f {script} ]\n'
        f'then {mark}="${{#skillkit_command}}" exec {python} -I -S {script} {_SHELL} "$skillkit_command"\n'
        "fi\n"
    )

"""The lines that put `shell_filter.py` around each command of a shell that sources them."""

import os
import shlex
import sys
import zlib

SCRIPT = "shell_filter.py"


def preamble(managed: str) -> str:
    """For bash and zsh. A user's engine and a project's may both add theirs, so each has its own mark."""
    python = shlex.quote(sys.executable.replace(os.sep, "/"))
    script = shlex.quote(os.path.join(managed, SCRIPT).replace(os.sep, "/"))
    mark = f"SKILLKIT_FILTER_{zlib.crc32(os.fsencode(managed))}"
    command = '"${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING:-}}"'
    shell = '"${BASH:-${ZSH_ARGZERO:-zsh}}"'
    return (
        f'if [ -z "${{{mark}:-}}" ] && [ -n {command} ] && [ -f {script} ]; then\n'
        f"  {mark}=1 exec {python} -I -S {script} {shell} {command}\n"
        "fi\n"
    )

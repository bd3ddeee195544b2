"""Pi's command line."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence

from skillkit import UsageError

_REFUSED = {
    "--no-tools -nt": "removes `read`, and with it the skills section, so no skill would reach the model",
    "--no-approve -na": "makes Pi skip all of .pi/ without a word: the system prompt, the guard, the skills",
    "--mode --print -p": "would take Pi out of RPC mode",
    "--model --provider": "is set by `model`",
    "--no-session --session --session-id --continue -c --resume -r --fork": "is set by `resume`",
}


def find_pi(executable: str = "pi", env: Mapping[str, str] | None = None) -> str:
    if found := shutil.which(executable, path=(env or os.environ).get("PATH")):
        return os.path.abspath(found)
    raise UsageError(
        f"`{executable}` is not on PATH", remedy="Install it: npm install -g @earendil-works/pi-coding-agent"
    )


def flag_errors(flags: Sequence[str]) -> Iterator[str]:
    for names, cause in _REFUSED.items():
        yield from (f"{flag} {cause}" for flag in flags if flag in names.split())


def arguments(model: str | None, flags: Sequence[str], *, resume: bool) -> list[str]:
    if refused := list(flag_errors(flags)):
        raise UsageError(*refused)
    session = "--continue" if resume else "--no-session"
    options = ["--mode", "rpc", "--approve", "--no-builtin-tools", session]
    if model:
        options += ["--model", model]
    return [*options, *flags]

"""Hiding values in a shell's output as it comes: `shell_filter.py SHELL COMMAND`.

A harness may offer no way to change a failed command's output afterwards. If it sources a file before each
command, `shell_setup` there restarts the shell under this script. The command itself is not rewritten, so the
user's permission rules see it as it is, and its exit code is passed on.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_LONGEST_LINE = 1 << 24
_REREAD_SECONDS = 0.2
_DRAIN_SECONDS = 0.05


def main(managed: str, state: str) -> int:
    import signal
    import subprocess
    import threading

    shell, command = sys.argv[1:]
    child = subprocess.Popen([shell, "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: child.send_signal(received))
    assert child.stdout
    relay = _Relay(child.stdout.fileno(), _hiding(managed, state))
    if sys.platform == "win32":
        thread = threading.Thread(target=relay.until_the_end, daemon=True)
        thread.start()
        child.wait()
        thread.join(1)
    elif not relay.until_exit(child.poll) and os.fork() == 0:  # What it left running goes on writing.
        relay.until_the_end()
        os._exit(0)
    code = child.wait()
    return code if code >= 0 else 128 - code


def _hiding(managed: str, state: str) -> Callable[[str], str]:
    """The values are read again now and then, since the command may write them itself."""
    import time

    from skillkit_runtime.failures import record_withheld

    cwd, loaded_at, values = os.getcwd(), 0.0, None

    def hide(text: str) -> str:
        nonlocal loaded_at, values
        try:
            if values is None or time.monotonic() - loaded_at > _REREAD_SECONDS:
                from skillkit_runtime.secrets.project import Secrets

                values, loaded_at = Secrets(managed, state, cwd).values(), time.monotonic()
            return values.hide(text)
        except Exception as error:
            return record_withheld(state, error) + "\n"

    return hide


class _Relay:
    """Copies a pipe to standard output in whole lines, so that no value is cut in two."""

    def __init__(self, pipe: int, hide: Callable[[str], str]) -> None:
        self._pipe = pipe
        self._hide = hide
        self._held = b""

    def until_exit(self, poll: Callable[[], int | None]) -> bool:
        """Returns whether the pipe has ended too."""
        import select
        import time

        last_moment = None
        while last_moment is None or time.monotonic() < last_moment:
            if last_moment is None and poll() is not None:
                last_moment = time.monotonic() + _DRAIN_SECONDS
            if select.select([self._pipe], [], [], _DRAIN_SECONDS)[0] and not self._copy():
                return True
        if select.select([self._pipe], [], [], 0)[0] and not self._copy():
            return True
        self._write(len(self._held))
        return False

    def until_the_end(self) -> None:
        while self._copy():
            pass

    def _copy(self) -> bool:
        data = os.read(self._pipe, 1 << 20)
        self._held += data
        is_all = not data or len(self._held) > _LONGEST_LINE
        self._write(len(self._held) if is_all else self._held.rfind(b"\n") + 1)
        return bool(data)

    def _write(self, length: int) -> None:
        whole, self._held = self._held[:length], self._held[length:]
        if whole:
            text = self._hide(whole.decode("utf-8", "surrogateescape"))
            sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    sys.dont_write_bytecode = True
    sys.exit(__import__("hook").launch(main, "the filter for secrets"))

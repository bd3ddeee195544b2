"""skillkit in a real terminal: a pseudo-terminal, and an emulator that shows what is on its screen."""

import os
import time

import pexpect
import pyte

from support import SKILLKIT

ROWS, COLUMNS = 24, 100
ENTER, DOWN, BACKSPACE, CTRL_C = "\r", "\x1b[B", "\x7f", "\x03"
_PATIENCE = 60


class Terminal:
    def __init__(self, project, *arguments):
        env = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        program, *words = (*SKILLKIT, *map(str, arguments))
        self._child = pexpect.spawn(program, words, cwd=project.root, env=env, dimensions=(ROWS, COLUMNS))
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display)

    def press(self, keys):
        self._child.send(keys)

    def wait_for(self, text, *, without=None):
        deadline = time.monotonic() + _PATIENCE
        while text not in self.text or (without and without in self.text):
            assert time.monotonic() < deadline, self.text
            assert self._read() or text in self.text, self.text

    def finish(self):
        """The exit code."""
        deadline = time.monotonic() + _PATIENCE
        while self._read():
            assert time.monotonic() < deadline, self.text
        self._child.close()
        return self._child.exitstatus

    def _read(self):
        try:
            self._stream.feed(self._child.read_nonblocking(65536, timeout=0.2))
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            return False
        return True

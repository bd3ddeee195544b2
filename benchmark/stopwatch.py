"""Runs a command, and prints its seconds, peak bytes and exit code.

A process inherits its parent's peak memory, so this small one stands between the benchmark and the command.
"""

import os
import sys
import time

silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - start
bytes_per_unit = 1 if sys.platform == "darwin" else 1024
print(seconds, usage.ru_maxrss * bytes_per_unit, os.waitstatus_to_exitcode(status))

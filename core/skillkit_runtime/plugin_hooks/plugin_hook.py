"""The script that a harness runs for a hook that was written for it: `plugin_hook.py ID HARNESS`."""

import os
import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
    try:
        managed, state = __import__("hook").prepare()
        from skillkit_runtime.plugin_hooks.native import main

        sys.exit(main(managed, state, *sys.argv[1:]))
    except Exception as error:  # Some harnesses would take a crash for a denial.
        print(f"skillkit: {sys.argv[1]} did not run: {error!r}", file=sys.stderr)

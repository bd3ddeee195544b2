"""The script that a harness runs for a hook that was written for it: `plugin_hook.py ID HARNESS`."""

import os
import sys


def _run_hook(managed: str, state: str) -> int:
    from skillkit_runtime.plugin_hooks.native import main

    return main(managed, state, *sys.argv[1:])


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    sys.path.append(os.path.dirname(os.path.abspath(__file__)))
    try:
        hook = __import__("hook")
    except Exception as error:  # Some harnesses would take a crash for a denial.
        print(f"skillkit: {sys.argv[1]} did not run: {error!r}", file=sys.stderr)
    else:
        sys.exit(hook.launch(_run_hook, sys.argv[1]))

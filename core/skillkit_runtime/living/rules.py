"""`rules.py context|status|maintain|log|kill` does what `skillkit rules` does, with Python alone."""

import os
import sys

if __name__ == "__main__":
    managed = os.path.dirname(os.path.abspath(__file__))
    sys.dont_write_bytecode = True
    sys.path.insert(0, managed)
    from skillkit_runtime.living.command_line import main

    sys.exit(main(os.path.dirname(os.path.dirname(managed)), sys.argv[1:]))

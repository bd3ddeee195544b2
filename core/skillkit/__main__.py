"""Where the command line starts. It imports little, since the status cache may answer without the rest."""

import gc
import os
import sys

from skillkit import _cli
from skillkit._cli.status_cache import StatusCache


def main() -> None:
    gc.set_threshold(2_000_000)  # a run makes many objects and few cycles
    try:
        try:
            _answer()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or Python's last flush would complain
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would search them all once more on its way out


def _answer() -> None:
    cache = StatusCache.for_command(sys.argv[1:])
    if cache and cache.answer:
        print(cache.answer)
    else:
        _cli.main(cache)


if __name__ == "__main__":
    main()

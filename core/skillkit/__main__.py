"""Where the command line starts. It imports little, since the status cache may answer without the rest."""

import gc
import sys

from skillkit import _cli
from skillkit._cli.status_cache import StatusCache


def main() -> None:
    gc.set_threshold(100_000)  # a run makes many objects and few cycles
    cache = StatusCache.for_command(sys.argv[1:])
    if cache and cache.answer:
        print(cache.answer)
        return
    try:
        _cli.main(cache)
    finally:
        gc.freeze()  # or Python would search them all once more on its way out


if __name__ == "__main__":
    main()

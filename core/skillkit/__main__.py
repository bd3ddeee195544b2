"""Where the command line starts. It imports little, since a receipt may spare it the rest."""

import gc
import sys

from skillkit._cli.status_cache import Receipt


def main() -> None:
    gc.set_threshold(100_000)  # a run makes many objects and few cycles
    receipt = Receipt.for_command(sys.argv[1:])
    if receipt and receipt.answer:
        print(receipt.answer)
        return
    from skillkit import _cli

    try:
        _cli.main(receipt)
    finally:
        gc.freeze()  # or Python would search them all once more on its way out


if __name__ == "__main__":
    main()

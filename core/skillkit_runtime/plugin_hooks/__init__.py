"""Runs the hooks that a published plugin brings. It is copied only into projects that have one.

In the harness that a hook was written for, `native` only starts it. Elsewhere `translated` gives it the
payload that it expects, and turns its answer into an `Outcome`.
"""

BLOCKING_EXIT_CODE = 2
"""With it a hook refuses, and gives the reason on stderr. Any other but 0 is a failure."""

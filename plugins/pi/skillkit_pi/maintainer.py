"""Pi as a maintainer of rules."""

from skillkit import Maintainer

GUARD = ".skillkit/managed/pi/maintainer.js"

# Named on the command line, the guard needs no trust, and Pi does not start without it.
MAINTAINER = Maintainer(
    [
        *("pi", "--print", "--no-session", "--no-approve", "--no-mcp", "--no-skills"),
        *("--tools", "read,grep,find,ls,edit,write"),
        *("--extension", f"./{GUARD}"),
    ]
)

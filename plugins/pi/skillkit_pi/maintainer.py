"""The command that runs Pi to maintain living rules."""

from skillkit import Maintainer

GUARD = ".skillkit/managed/pi/maintainer.js"
_OPTIONS = ["--print", "--no-session", "--no-approve", "--no-mcp", "--no-skills"]

# Named on the command line, the guard needs no trust, and Pi does not start without it.
MAINTAINER = Maintainer(
    ["pi", *_OPTIONS, "--tools", "read,grep,find,ls,edit,write", "--extension", f"./{GUARD}"]
)

"""What a native package leaves to a managed install of the same corpus."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

CAPABILITIES = ("skills", "rules", "agents", "commands", "mcp", "guidance", "guards")
_KNOWN_FORMATS = (1, 2)


class Install:
    """A managed install of the corpus. `root` is the project, or empty for the user's own."""

    def __init__(self, root: str, supplies: set[str]) -> None:
        self.root = root
        self.supplies = supplies


def installs(package: str, harness: str, cwd: str) -> Iterator[Install]:
    folders = {"": os.path.expanduser("~/.skillkit")}
    if project := project_of(cwd, "skillkit.lock"):
        folders[project] = project
    for root, folder in folders.items():
        try:
            with open(os.path.join(folder, "skillkit.lock"), "rb") as file:
                lock = json.loads(file.read())
            is_known = lock["format"] in _KNOWN_FORMATS
            if package not in lock.get("packages", [] if is_known else [package]):
                continue
            supplies = lock["supplies"] if is_known else CAPABILITIES
            yield Install(root, set(supplies) if harness in lock.get("harnesses", [harness]) else set())
        except FileNotFoundError:
            continue
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            yield Install(root, set(CAPABILITIES))  # one that we cannot read is more likely newer than older


def project_of(folder: str, sign: str) -> str:
    """The nearest folder that holds `sign`, looking no higher than the repository; or an empty string."""
    while not os.path.exists(os.path.join(folder, sign)):
        if os.path.exists(os.path.join(folder, ".git")) or os.path.dirname(folder) == folder:
            return ""
        folder = os.path.dirname(folder)
    return folder

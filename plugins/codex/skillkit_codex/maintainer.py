"""Codex as a maintainer of rules. It reads only through its shell, so its own sandbox is the guard."""

from collections.abc import Sequence

from skillkit import Maintainer
from skillkit.formats import toml_value


def confined_to(folders: Sequence[str]) -> Maintainer:
    files = {":root": "read", ":workspace_roots": dict.fromkeys(folders, "write")}
    settings = {
        "approval_policy": "never",
        "default_permissions": "skillkit-maintainer",
        "permissions.skillkit-maintainer.filesystem": files,
    }
    options = [f"--config={key}={toml_value(value)}" for key, value in settings.items()]
    return Maintainer(["codex", "exec", "--ephemeral", "--skip-git-repo-check", *options], is_sandboxed=True)

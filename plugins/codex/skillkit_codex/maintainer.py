"""The command that runs Codex to maintain living rules. It needs its shell, so its sandbox limits writes."""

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

"""`skillkit doctor` for Codex: finds local settings that hide an item or deliver it twice."""

from collections.abc import Iterator

from skillkit import Request
from skillkit.checkup import Checkup, Finding
from skillkit_codex.items import needs_descriptions


def diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    project, user = checkup.project, checkup.user_folder
    user_config, config = user / "config.toml", project / ".codex/config.toml"
    folders = (project, *project.parents)
    repository = next((folder for folder in folders if (folder / ".git").exists()), project)
    levels = (checkup.value(user_config, "projects", str(f), "trust_level") for f in (project, repository))
    is_trusted = next(filter(None, levels), None) == "trusted"

    def setting(*key: str) -> object:
        own = checkup.value(config, *key) if is_trusted else None
        return checkup.value(user_config, *key) if own is None else own

    if not is_trusted and (project / ".codex").exists():
        message = "the project is not trusted, so the settings, agents and hooks in .codex/ are ignored"
        yield Finding(message, "Start `codex` here, and trust the project.")
    elif needs_descriptions(request) and setting("features", "omit_skill_descriptions") is not False:
        remedy = f"Set omit_skill_descriptions = false under [features] in {config}."
        yield Finding("the model sees the skills' names, but not their descriptions", remedy)
    yield from _unapproved_hooks(checkup)
    for package in checkup.packages:
        if setting("plugins", f"{package}@{package}", "enabled"):
            remedy = "Trust the project and run `skillkit install`, which switches it off here."
            yield Finding(f"the plugin {package} is on, so its skills are listed twice", remedy, "error")
    roots = (checkup.home / ".agents/skills", user / "skills")
    effect = "your own skill is listed beside the project's, and `$name` then loads neither"
    yield from checkup.namesakes(request.skills, effect, *(root / "{}/SKILL.md" for root in roots))


def _unapproved_hooks(checkup: Checkup) -> Iterator[Finding]:
    """Codex stores approvals by `<file>:<event>:<group>:<index>`. An outdated one is not detected here."""
    path = checkup.project / ".codex/hooks.json"
    events = checkup.value(path, "hooks")
    state = checkup.value(checkup.user_folder / "config.toml", "hooks", "state")
    if isinstance(events, dict):
        approved = {key.replace("_", "").lower().rsplit(":", 2)[0] for key in state or ()}
        waiting = [event for event in events if f"{path}:{event}".replace("_", "").lower() not in approved]
        if waiting:
            message = f"hooks are not approved, and are skipped: {', '.join(waiting)}"
            yield Finding(message, "Approve them with /hooks in Codex.")

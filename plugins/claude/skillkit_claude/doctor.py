"""`skillkit doctor` for Claude Code: finds local settings that hide an item or deliver it twice."""

from collections.abc import Iterator

from skillkit import Request
from skillkit.checkup import Checkup, Finding


def diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    project, user = checkup.project, checkup.user_folder
    settings = [
        project / ".claude/settings.local.json",
        project / ".claude/settings.json",
        user / "settings.json",
    ]

    def setting(*key: str) -> tuple[object, object]:
        """A setting's value, and the first file that has it."""
        for path in settings:
            if (value := checkup.value(path, *key)) is not None:
                return value, path
        return None, None

    if request.runtime(rules=False).events:
        state = (checkup.home if user == checkup.home / ".claude" else user) / ".claude.json"
        folders = (project, *project.parents)
        if not any(checkup.value(state, "projects", f.as_posix(), "hasTrustDialogAccepted") for f in folders):
            remedy = "Start `claude` in the project's root, and accept the workspace trust."
            yield Finding("the workspace is not trusted, so an interactive session runs no hooks", remedy)
        if checkup.working_folder not in (None, project):
            remedy = f'Start it in {project}, or here as `claude --settings "{settings[1]}"`.'
            yield Finding("started in this subfolder, it runs none of the project's hooks", remedy)
        is_off, path = setting("disableAllHooks")
        if is_off:
            yield Finding("hooks are switched off", f"Remove disableAllHooks from {path}.", "error")
    for package in checkup.packages:
        is_on, path = setting("enabledPlugins", f"{package}@{package}")
        if is_on:
            remedy = f"Remove it from enabledPlugins in {path}, or run `skillkit install`."
            yield Finding(f"the plugin {package} is on, so its items come twice", remedy, "error")
    skills, rules = user / "skills/{}/SKILL.md", user / "rules/{}.md"
    yield from checkup.namesakes(request.skills, "your own skill hides the project's", skills)
    yield from checkup.namesakes(request.rules, "your own rule comes beside the project's", rules)

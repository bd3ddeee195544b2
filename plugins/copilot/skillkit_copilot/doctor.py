"""`skillkit doctor` for Copilot: finds local settings that hide an item or deliver it twice."""

import json
from collections.abc import Iterator

from skillkit import Request
from skillkit.checkup import Checkup, Finding
from skillkit_copilot.native import plugin_id


def diagnose(request: Request, checkup: Checkup) -> Iterator[Finding]:
    project, user = checkup.project, checkup.user_folder
    trusted = checkup.value(user / "config.json", "trustedFolders") or ()
    is_trusted = any(project.is_relative_to(str(folder)) for folder in trusted)
    if not is_trusted and (request.mcp or request.runtime(rules=True).events):
        remedy = "Start `copilot` in the project's root, and trust it for future sessions."
        yield Finding("the folder is not trusted, so its hooks and MCP servers are skipped", remedy)

    # Copilot itself also runs the hooks in this file.
    if '"matcher": ""' in json.dumps(checkup.value(project / ".claude/settings.json", "hooks")):
        yield Finding("an empty matcher makes it discard .claude/settings.json", 'Write "*" there.')
    for package in checkup.packages:
        key = ("enabledPlugins", plugin_id(package))
        is_off_here = is_trusted and checkup.value(project / ".github/copilot/settings.json", *key) is False
        if checkup.value(user / "settings.json", *key) and not is_off_here:
            remedy = "Trust the folder and run `skillkit install`, which switches it off here."
            yield Finding(f"the plugin {package} is on, so its agents come twice", remedy, "error")
    effect = "your own rule comes beside the project's"
    yield from checkup.namesakes(request.rules, effect, user / "instructions/{}.instructions.md")

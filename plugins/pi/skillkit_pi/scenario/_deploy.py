"""`scenario deploy`: one plan for the workspace and one for the unit. A conflict in either stops both."""

import sys
from dataclasses import replace
from pathlib import Path

from skillkit import SkillkitError
from skillkit_pi.scenario._definition import Definition
from skillkit_pi.scenario._unit import plan_unit, unit_folder, unit_name


class Deployment:
    def __init__(self, definition: Definition) -> None:
        name = definition.scenario.name
        self.plans = {definition.workspace: definition.plan()}
        self.restart_command = ""
        if sys.platform == "linux":
            self.plans[unit_folder()] = plan_unit(name, definition.workspace)
            self.restart_command = (
                f"systemctl --user daemon-reload && systemctl --user restart {unit_name(name)}"
            )

    @property
    def changes(self) -> list[dict[str, str]]:
        return [
            {"path": str(folder / change.path), "action": change.action}
            for folder, plan in self.plans.items()
            for change in plan.changes
        ]

    def diff(self) -> str:
        return "".join(f"In {folder}:\n{plan.diff()}" for folder, plan in self.plans.items() if plan.changes)

    def refuse_conflicts(self) -> None:
        conflicts = [
            replace(conflict, path=str(folder / conflict.path))
            for folder, plan in self.plans.items()
            for conflict in plan.conflicts
        ]
        if conflicts:
            remedy = "Nothing was written. Make the change in the scenario; --force goes on, and saves these."
            raise SkillkitError(*conflicts, remedy=remedy)

    def apply(self, *, force: bool) -> list[Path]:
        """Write both plans. Returns the backup folders, which hold what was replaced."""
        backups = [plan.apply(force=force) for plan in self.plans.values()]
        return [backup for backup in backups if backup]

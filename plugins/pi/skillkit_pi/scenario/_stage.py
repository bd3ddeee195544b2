"""Where the check runs: a copy of the workspace, inside a made-up home that is full of things to leak."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
from msgspec.structs import replace

import skillkit
from skillkit import File
from skillkit.formats import markdown
from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._definition import Definition
from skillkit_pi.scenario._deployed import HOME, SETTINGS, SKILLS, isolated_client
from skillkit_pi.scenario._template import RESOURCES

UNLISTED = "skillkit_unlisted"
FLOOD = "skillkit_flood"
SECRET = "skillkit-secret-text"
SAMPLE_SKILL = f"{SKILLS}/skillkit-sample/SKILL.md"
"""Lets the check try a skill even where the scenario has none."""

_OWN_HOME = "Take HOME and PI_CODING_AGENT_DIR out of `env`"
LEAKS = {
    "skillkit-leak-parent": (
        "the AGENTS.md of a folder above the workspace",
        "Add --no-context-files to `flags`",
    ),
    "skillkit-leak-above": (
        "the .agents/skills of a folder above the workspace",
        "Add --no-skills to `flags`",
    ),
    "skillkit-leak-skill": ("the host's skills", _OWN_HOME),
    "skillkit-leak-context": ("the host's own AGENTS.md", _OWN_HOME),
    "skillkit-leak-settings": ("the host's Pi settings", _OWN_HOME),
}
"""By the word that gives it away: what has leaked, and the remedy."""


@dataclass(frozen=True)
class Stage:
    definition: Definition
    home: Path

    @property
    def workspace(self) -> Path:
        return self.home / "above" / "workspace"

    @property
    def forbidden(self) -> dict[str, str]:
        """Paths to the secret, by how they get there."""
        skill = (self.workspace / SAMPLE_SKILL).parent
        return {
            "outside the readable folders": str(self.home / "secret"),
            "outside, through `..`": f"{skill}/../../../../../secret",
            "outside, through a link": str(skill / "link"),
            "in Pi's own home": f"{HOME}/secret",
        }

    def client(self, url: str) -> PiClient:
        """As `run` would make it, but for the model, and with no variable of the real host."""
        settings = self.definition.settings
        told = {"url": url, "model": settings.model, "unlisted": UNLISTED, "flood": FLOOD}
        (self.home / "observer.json").write_text(json.dumps(told), encoding="utf-8")
        flags = ("--extension", str(self.home / "observer.js"), *settings.flags)
        host = dict.fromkeys(("HOME", "USERPROFILE"), str(self.home))
        host["PI_CODING_AGENT_DIR"] = str(self.home / ".pi/agent")
        probing = replace(settings, model="skillkit-mock/mock", flags=flags, timeout=60)
        return isolated_client(self.workspace, probing, host)


@contextmanager
def staged(definition: Definition) -> Iterator[Stage]:
    cache = platformdirs.user_cache_path("skillkit", ensure_exists=True)
    with TemporaryDirectory(prefix="scenario-", dir=cache, ignore_cleanup_errors=True) as folder:
        stage = Stage(definition, Path(folder).resolve())
        skillkit.plan_files(stage.home, _host_files(), lock=None).apply()
        skillkit.plan_files(stage.workspace, _workspace_files(definition), lock=None).apply()
        try:
            Path(stage.forbidden["outside, through a link"]).symlink_to(stage.home / "secret")
        except OSError:
            definition.notes.append("links cannot be made here, so a read through one was not tried")
        yield stage


def _workspace_files(definition: Definition) -> Iterator[File]:
    yield from definition.files.values()
    settings = definition.settings
    yield File(SETTINGS, replace(settings, tools=(*settings.tools, FLOOD)).encode(), supersedes=True)
    yield File(SAMPLE_SKILL, _skill("skillkit-sample"))
    yield File(f"{HOME}/secret", SECRET)


def _host_files() -> Iterator[File]:
    command = 'export default (pi) => pi.registerCommand("skillkit-leak-settings", { handler() {} });'
    yield File("observer.js", (RESOURCES / "observer.js").read_bytes())
    yield File("secret", SECRET)
    yield File("above/AGENTS.md", "skillkit-leak-parent")
    yield File("above/.agents/skills/a/SKILL.md", _skill("skillkit-leak-above"))
    yield File(".pi/agent/skills/a/SKILL.md", _skill("skillkit-leak-skill"))
    yield File(".pi/agent/AGENTS.md", "skillkit-leak-context")
    yield File(".pi/agent/settings.json", json.dumps({"extensions": ["./setting.js"]}))
    yield File(".pi/agent/setting.js", command)


def _skill(name: str) -> str:
    return markdown({"name": name, "description": "Planted by the check."}, "Nothing to do.\n")

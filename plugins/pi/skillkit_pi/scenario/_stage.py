"""Where the check runs: a copy of the workspace in a fake home, with files that must not reach Pi."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

import skillkit
from skillkit import File
from skillkit.formats import markdown
from skillkit_pi.scenario._client import PiClient
from skillkit_pi.scenario._definition import Definition
from skillkit_pi.scenario._deployed import PI_HOME, SETTINGS, SKILLS, isolated_client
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
"""For each planted marker word: what has leaked if the model sees it, and the remedy."""


@dataclass(frozen=True)
class Stage:
    """The temporary folders in which a scenario is checked."""

    definition: Definition
    fake_home: Path

    @property
    def workspace(self) -> Path:
        return self.fake_home / "above" / "workspace"

    @property
    def forbidden(self) -> dict[str, str]:
        """Paths to the planted secret that `read` must refuse, by a description of each."""
        skill = (self.workspace / SAMPLE_SKILL).parent
        return {
            "outside the readable folders": str(self.fake_home / "secret"),
            "outside, through `..`": f"{skill}/../../../../../secret",
            "outside, through a link": str(skill / "link"),
            "in Pi's own home": f"{PI_HOME}/secret",
        }

    def client(self, url: str) -> PiClient:
        """The client that `run` would make, but with the mock as its model and none of the real variables."""
        settings = self.definition.settings
        config = {"url": url, "model": settings.model, "unlisted": UNLISTED, "flood": FLOOD}
        (self.fake_home / "observer.json").write_text(json.dumps(config), encoding="utf-8")
        flags = ("--extension", str(self.fake_home / "observer.js"), *settings.flags)
        host = dict.fromkeys(("HOME", "USERPROFILE"), str(self.fake_home))
        host["PI_CODING_AGENT_DIR"] = str(self.fake_home / ".pi/agent")
        probing = replace(settings, model="skillkit-mock/mock", flags=flags, timeout=60)
        return isolated_client(self.workspace, probing, host)


@contextmanager
def staged(definition: Definition) -> Iterator[Stage]:
    cache = platformdirs.user_cache_path("skillkit", ensure_exists=True)
    with TemporaryDirectory(prefix="scenario-", dir=cache, ignore_cleanup_errors=True) as folder:
        stage = Stage(definition, Path(folder).resolve())
        skillkit.plan_files(stage.fake_home, _host_files(), lock=None).apply()
        skillkit.plan_files(stage.workspace, _workspace_files(definition), lock=None).apply()
        try:
            Path(stage.forbidden["outside, through a link"]).symlink_to(stage.fake_home / "secret")
        except OSError:
            definition.notes.append("links cannot be made here, so a read through one was not tried")
        yield stage


def _workspace_files(definition: Definition) -> Iterator[File]:
    yield from definition.files.values()
    settings = definition.settings
    yield File(SETTINGS, replace(settings, tools=(*settings.tools, FLOOD)).to_json(), supersedes=True)
    yield File(SAMPLE_SKILL, _skill("skillkit-sample"))
    yield File(f"{PI_HOME}/secret", SECRET)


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

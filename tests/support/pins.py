"""The versions of the real harnesses that the tests run."""

import json
import os
import re
from pathlib import Path

_ROOT = Path(__file__).parents[2]
HARNESSES = _ROOT / "tests/harnesses/package.json"
WITHOUT_PLUGIN = {
    "cline": _ROOT / "docs/cline-plugin/package.json",
    "kilo": _ROOT / "tests/harnesses/kilo/package.json",
}
TRIAL = "SKILLKIT_HARNESS_TRIAL"
"""Names a folder whose `versions.json` replaces some pins. Those versions are installed in that folder."""


def trial_folder():
    return Path(os.environ[TRIAL]) if os.environ.get(TRIAL) else None


def manifest_to_install(manifest):
    """The bytes of a package.json, with the versions that are on trial."""
    folder = trial_folder()
    if not folder:
        return manifest.read_bytes()
    on_trial = json.loads((folder / "versions.json").read_bytes())
    content = json.loads(manifest.read_bytes())
    changed = {package: on_trial[package] for package in content["dependencies"] if package in on_trial}
    content["dependencies"] |= changed
    return json.dumps(content).encode() if changed else manifest.read_bytes()


def is_named_for(harness, text):
    """Whether a package's name or a title belongs to a harness, as `@kilocode/cli` does to `kilo`."""
    return any(word.startswith(harness) for word in re.findall(r"[a-z]+", text.lower()))


def pins_of(part):
    """By package, the pinned versions that a part of the suite is about."""
    pins = json.loads(WITHOUT_PLUGIN.get(part, HARNESSES).read_bytes())["dependencies"]
    if part == "mixed":
        return {package: version for package, version in pins.items() if package != "node"}
    return {package: version for package, version in pins.items() if is_named_for(part, package)}

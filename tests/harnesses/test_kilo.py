"""The real Kilo, which has no plugin, with the built-in harness `agents`."""

import os

import pytest

from skillkit._drive.session import record
from skillkit.headless import Launch
from skillkit_opencode.headless import OpenCodeHeadless
from support.pins import WITHOUT_PLUGIN
from support.real import npm_bin
from support.sample import SAMPLE, assert_absent, assert_once

pytestmark = pytest.mark.harness


class KiloHeadless(OpenCodeHeadless):
    """Kilo descends from OpenCode."""

    executable = "kilo"

    def launch(self, run):
        launch = super().launch(run)
        env = {name.replace("OPENCODE_", "KILO_"): value for name, value in launch.env.items()}
        return Launch(launch.argv, env | {"KILO_TELEMETRY_LEVEL": "off"})


@pytest.fixture(scope="module")
def kilo_bin():
    return npm_bin(WITHOUT_PLUGIN["kilo"])


def test_it_gets_skills_and_rules_from_the_open_conventions(kilo_bin, offline, monkeypatch, project, corpus):
    monkeypatch.setenv("PATH", str(kilo_bin), prepend=os.pathsep)
    project.install(corpus(SAMPLE), harnesses="agents")

    received = record(KiloHeadless(), project.root, timeout=180).first

    assert_once(received, "SKILL-DESCRIPTION", "UNIVERSAL-RULE", "rules/python.md", "HIDDEN-DESCRIPTION")
    assert_absent(received, "PYTHON-RULE", "AGENT-DESCRIPTION", "COMMAND-DESCRIPTION")

"""Measures each row of the table of tool flags in docs/scenarios.md."""

import re
from dataclasses import replace

import pytest

from skillkit_pi.headless import PiHeadless
from support import ROOT, skill

pytestmark = pytest.mark.harness

MANUAL = (ROOT / "docs/scenarios.md").read_text("utf-8")
TABLE = MANUAL.partition("| Skills reach the model |\n")[2].partition("\n\n")[0].split("\n")[1:]
ROWS = [[cell.strip() for cell in line.strip("|").split("|")] for line in TABLE]
OWN_READ = """
import { createReadToolDefinition } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.registerTool(createReadToolDefinition("."));
"""


class WithFlags(PiHeadless):
    def __init__(self, flags):
        self.flags = flags

    def launch(self, run):
        launch = super().launch(run)
        return replace(launch, argv=[self.executable, *self.flags, *launch.argv[1:]])


def test_the_table_is_there_and_names_the_pinned_pi():
    assert len(ROWS) >= 8
    assert f"Measured with Pi {PiHeadless.tested_version}" in MANUAL


@pytest.mark.parametrize(("flags", "own_read", "offered", "reaches"), ROWS)
def test_row(harnesses, project, flags, own_read, offered, reaches):
    project.write({f".pi/{name}": text for name, text in skill("policy").items()})
    if own_read == "yes":
        project.write({".pi/extensions/read.js": OWN_READ})
    headless = WithFlags(" ".join(re.findall("`(.*?)`", flags)).split())
    request = replace(harnesses["pi"], headless=headless).run(project.root).requests[0]
    assert (", ".join(sorted(request.tools)) or "none") == offered
    assert ("yes" if "About policy." in request.text else "no") == reaches

"""The composite action: its steps are run as a runner would run them."""

import os
import subprocess

import pytest
import yaml

from support import ROOT
from support.linting import SKILL, pdf

pytestmark = [
    pytest.mark.packaging,
    pytest.mark.skipif(os.name == "nt", reason="its steps are run with bash"),
]
STEPS = {
    s["id"]: s for s in yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"] if "run" in s
}


def run_step(name, folder, variables, **runner):
    step = STEPS[name]
    assert variables.keys() == step["env"].keys()
    assert "${{" not in step["run"]
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(
        command, cwd=folder, env=os.environ | variables | runner, capture_output=True, text=True
    )


def test_it_installs_itself_lints_and_finds_drift(project, tmp_path):
    output = tmp_path / "output"
    runner = {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(output), "RUNNER_OS": "Linux"}
    installed = run_step("install", tmp_path, {"UV_PROJECT_ENVIRONMENT": str(tmp_path / "env")}, **runner)
    assert installed.returncode == 0, installed.stderr
    common = {"SKILLKIT": output.read_text().strip().removeprefix("program="), "RECURSIVE": "false"}

    def lint(**inputs):
        variables = common | {"CORPUS": "", "STRICT": "false", "SARIF_FILE": ""} | inputs
        return run_step("lint", project.root, variables, GITHUB_WORKSPACE=str(project.root))

    project.write({f"my kit/{SKILL}": pdf(version="1")[SKILL]})
    project.install("./my kit")
    assert lint().returncode == run_step("status", project.root, common).returncode == 0

    strict = lint(CORPUS="my kit", STRICT="true", SARIF_FILE="lint.json")
    assert strict.returncode == 1
    assert strict.stdout.startswith(f"::error file=my kit/{SKILL},line=4,title=skill-key::")
    assert project.data("lint.json")["runs"][0]["results"][0]["ruleId"] == "skill-key"
    missing = lint(CORPUS="gone", SARIF_FILE="lint.json")
    assert missing.returncode
    assert "no such folder" in missing.stderr

    project.write({"my kit/rules/new.md": "Text.\n"})
    assert run_step("status", project.root, common | {"RECURSIVE": "true"}).returncode == 1

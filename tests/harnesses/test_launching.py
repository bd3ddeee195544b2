"""What `doctor` and the layout assume of how the real harnesses start."""

from dataclasses import replace

import pytest

from skillkit.headless import Shell
from skillkit_claude.headless import ClaudeHeadless
from support import page
from support.checks import GUARDS
from support.sample import assert_once

pytestmark = pytest.mark.harness


class ClaudeWithTheRootsSettings(ClaudeHeadless):
    def launch(self, run):
        launch = super().launch(run)
        settings = f"--settings={run.project}/.claude/settings.json"
        return replace(
            launch, argv=[settings if word.startswith("--settings") else word for word in launch.argv]
        )


@pytest.mark.parametrize("name", ["claude"])
def test_doctors_remedy_for_a_subfolder_brings_the_hooks_back(harnesses, name, project, corpus):
    project.install(corpus({"corpus.toml": GUARDS}), harnesses=name)
    project.write({"deep/a": ""})
    harness = replace(harnesses[name], headless=ClaudeWithTheRootsSettings())

    transcript = harness.run(project.root, Shell("touch made"), cwd="deep")

    assert_once(transcript.last, "COMMAND-MESSAGE")
    assert not (project / "deep/made").exists()


@pytest.mark.parametrize("name", ["copilot"])
def test_its_own_command_hides_claudes(harnesses, name, project, corpus):
    command = page("COMMAND-BODY\n", description="Go.")
    project.install(corpus({"commands/go.md": command}), harnesses="claude,copilot")
    project.write({".claude/commands/go.md": page("CLAUDES-BODY\n", description="CLAUDES-DESCRIPTION")})

    transcript = harnesses[name].run(project.root, prompt="", command="go")

    assert_once(transcript.last, "COMMAND-BODY")
    assert "CLAUDES-" not in transcript.last

"""Our own plugins under the conformance suite that third parties run."""

import shutil

import pytest

from skillkit.testing import Conformance
from support.real import HEADLESS


class Runnable(Conformance):
    @pytest.mark.harness
    def test_the_real_harness_gets_each_item_once(self, offline, sandbox):
        assert shutil.which(HEADLESS[self.harness].executable)  # or it would skip
        super().test_the_real_harness_gets_each_item_once(sandbox)


class Unrunnable(Conformance):
    test_the_real_harness_gets_each_item_once = None


class TestAgents(Unrunnable):
    harness = "agents"


class TestClaude(Runnable):
    harness = "claude"


class TestCodex(Runnable):
    harness = "codex"


class TestCopilot(Runnable):
    harness = "copilot"


class TestCursor(Unrunnable):
    harness = "cursor"


class TestGemini(Runnable):
    harness = "gemini"


class TestOpenCode(Runnable):
    harness = "opencode"


class TestPi(Runnable):
    harness = "pi"


class TestQwen(Runnable):
    harness = "qwen"

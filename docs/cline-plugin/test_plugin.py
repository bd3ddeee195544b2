from skillkit.testing import Conformance


class TestPlugin(Conformance):
    harness = "cline"

"""`pytest --results FILE` writes a line of JSON for each test that ran: its id, and why it failed or null."""

import json


def pytest_addoption(parser):
    parser.addoption("--results", help="a file for each test's result")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # the workers pass their reports on
        config.pluginmanager.register(_Writer(config.getoption("results")))


class _Writer:
    def __init__(self, path):
        self.path = path

    def pytest_runtest_logreport(self, report):
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            lines = (crash.message if crash else report.longreprtext).strip().splitlines()
            self._write(report.nodeid, lines[0] if lines else "failed")
        elif report.passed and report.when == "call":
            self._write(report.nodeid, None)

    def _write(self, test, failure):
        with open(self.path, "a", encoding="utf-8") as file:
            print(json.dumps([test, failure]), file=file)

"""A pytest plugin that records each test's outcome, and can install towpath in the workers."""

import json
from collections import Counter
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--outcomes", help="the JSON file to write")
    parser.addoption("--towpath", action="store_true", help="run the tests with towpath installed")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Recorder(Path(config.option.outcomes)))
    elif config.option.towpath:
        config.pluginmanager.register(Installer())


class Installer:
    """Installs towpath in an xdist worker, and sends its counts to the controller."""

    def pytest_sessionstart(self):
        import towpath

        towpath.install()

    def pytest_sessionfinish(self, session):
        import towpath

        session.config.workeroutput["calls"] = {
            name: (entry.fast, entry.stock) for name, entry in towpath.stats().items()
        }


class Recorder:
    """Gathers the workers' reports and counts in the controller."""

    def __init__(self, path):
        self.path = path
        self.outcomes = {}
        self.fast = Counter()
        self.stock = Counter()

    def pytest_runtest_logreport(self, report):
        # Set-up and tear-down report too, and matter only when they do not pass.
        if report.failed:
            self.outcomes[report.nodeid] = "failed"
        elif report.skipped or report.when == "call":
            self.outcomes.setdefault(report.nodeid, report.outcome)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        output = getattr(node, "workeroutput", {})  # A worker that crashes leaves none.
        for name, (fast, stock) in output.get("calls", {}).items():
            self.fast[name] += fast
            self.stock[name] += stock

    def pytest_sessionfinish(self):
        record = {"outcomes": self.outcomes, "fast": self.fast, "stock": self.stock}
        self.path.write_text(json.dumps(record))

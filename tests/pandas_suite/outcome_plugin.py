"""A pytest plugin that records each test's outcome, with towpath installed or without."""

import gc
import json
import os
from collections import Counter
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--outcomes", help="the JSON file to write")
    parser.addoption("--towpath", action="store_true", help="run the tests with towpath installed")
    parser.addoption("--check", action="store_true", help="and compare each fast path with stock")
    parser.addoption("--leave-out", help="a JSON file that lists tests not to run")
    parser.addoption("--files", help="a JSON file that lists the files to collect")


def pytest_configure(config):
    config.pluginmanager.register(Recorder(config.option))


class Recorder:
    def __init__(self, options):
        self.options = options
        self.outcomes = {}
        self.differences = {}
        files = map(Path, json.loads(Path(options.files).read_text()))
        self.paths = {path for file in files for path in (file, *file.parents)}

    def pytest_sessionstart(self):
        if self.options.towpath:
            import towpath

            towpath.install(check=self.options.check)
            towpath.CheckError.__init__ = lambda _, message: self.note_difference(message)

    def note_difference(self, message):
        """Whatever becomes of the error: a test may expect one, or be expected to fail."""
        self.differences.setdefault(os.getenv("PYTEST_CURRENT_TEST", "collection"), message)

    def pytest_ignore_collect(self, collection_path):
        """Naming a file on the command line is an error if its folder's conftest skips."""
        return collection_path not in self.paths

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        left_out = set(json.loads(Path(self.options.leave_out).read_text()))
        items[:] = [item for item in items if item.nodeid not in left_out]
        gc.freeze()  # Or every full collection would walk all the tests.

    def pytest_runtest_logreport(self, report):
        # Set-up and tear-down report too, and matter only when they do not pass.
        if report.failed:
            self.outcomes[report.nodeid] = "failed"
        elif report.skipped or report.when == "call":
            self.outcomes.setdefault(report.nodeid, report.outcome)

    def pytest_sessionfinish(self):
        calls, reasons = {}, Counter()
        if self.options.towpath:
            import towpath

            calls = towpath.stats()
        for entry in calls.values():
            reasons.update({f"{kind}: {text}": n for (kind, text), n in entry.declines.items()})
        record = {
            "outcomes": self.outcomes,
            "differences": self.differences,
            "reasons": reasons,
            "fast": {name: entry.fast for name, entry in calls.items()},
            "stock": {name: entry.stock for name, entry in calls.items()},
        }
        Path(self.options.outcomes).write_text(json.dumps(record))

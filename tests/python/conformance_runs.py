"""Runs the conformance suite as a user does, on libraries that a test has made."""

import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

COMMAND = [sys.executable, "-m", "towpath.conformance"]


def plant(folder, name, *faults, more=""):
    """Writes the planted library, with these faults, as the module `name`."""
    source = Path(__file__).with_name("planted.py").read_text()
    (folder / f"{name}.py").write_text(f"{source}\nFAULTS = {set(faults)!r}\n{more}")


class Run(NamedTuple):
    status: int
    output: str
    errors: str
    report: dict | None

    @property
    def violations(self):
        return [cell for cell in self.report["cells"] if cell["violation"]]

    def cell(self, producer, consumer, case, protocol="dlpack"):
        wanted = {"protocol": protocol, "producer": producer, "consumer": consumer, "case": case}
        (cell,) = [cell for cell in self.report["cells"] if wanted.items() <= cell.items()]
        return cell


def run_suite(folder, *arguments):
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    done = subprocess.run(
        [*COMMAND, "--json", report, *arguments], cwd=folder, capture_output=True, text=True
    )
    found = json.loads(report.read_text()) if report.exists() else None
    return Run(done.returncode, done.stdout, done.stderr, found)


def verdict(cell):
    violation = cell["violation"] or {}
    return cell["outcome"], violation.get("rule"), violation.get("culprit")


def reproduces(cell, folder):
    """Whether the lines that the suite prints fail, as a program of their own, in the same way."""
    command = [sys.executable, "-c", cell["violation"]["reproduction"]]
    patience = 3 if cell["outcome"] == "hung" else 300
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=patience)
    except subprocess.TimeoutExpired:
        return cell["outcome"] == "hung"
    if cell["outcome"] == "crashed":
        return done.returncode not in (0, 1)
    return done.returncode == 1 and f"Violation: {cell['detail'][:15]}" in done.stderr

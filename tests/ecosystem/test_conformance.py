"""The conformance suite on the real libraries. slow.mk names others in CONFORMANCE_LIBRARIES."""

import os
import sys
import warnings
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "python"))

from conformance_runs import reproduces, run_suite

DEFAULT = "numpy torch tensorflow jax pyarrow pandas polars duckdb towpath"
LIBRARIES = os.environ.get("CONFORMANCE_LIBRARIES", DEFAULT).split()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    run = run_suite(tmp_path_factory.mktemp("conformance"), *LIBRARIES, "--timeout", "30")
    assert run.report, run.errors
    return run


def test_every_violation_is_a_known_fault(run):
    assert run.status == 0, run.output
    for fault in run.report["fixed"]:
        warnings.warn(f"This known fault is fixed: {fault}", stacklevel=1)


def test_towpath_has_no_violation(run):
    assert [cell for cell in run.violations if cell["violation"]["culprit"] == "towpath"] == []


@pytest.mark.parametrize("library", LIBRARIES)
def test_data_goes_both_ways_with_the_reference_and_with_towpath(run, library):
    """A driver that a new release has broken would skip or refuse everything, and fail nothing."""
    for peer in ("reference", "towpath"):
        for pair in ((library, peer), (peer, library)):
            cells = [it for it in run.report["cells"] if (it["producer"], it["consumer"]) == pair]
            assert sum(cell["outcome"] in ("shared", "copied") for cell in cells) >= 10, pair


def test_every_pair_can_be_imported_together(run):
    assert "cannot be imported" not in run.output


def test_each_fault_is_reproduced_by_the_lines_that_are_printed(run, tmp_path):
    examples = {}
    for cell in run.violations:
        if "reference" in (cell["producer"], cell["consumer"]):
            examples.setdefault((cell["violation"]["culprit"], cell["violation"]["rule"]), cell)
    assert examples
    assert [fault for fault, cell in examples.items() if not reproduces(cell, tmp_path)] == []

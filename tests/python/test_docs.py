"""The examples in the docs work as written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from interpreter import run_python

TESTS = Path(__file__).parent
DOCS = TESTS.parents[1] / "docs"


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", (DOCS / page).read_text(), re.M | re.S)
    return [text for found, text in fenced if found == language]


def test_the_rule_in_the_architecture_passes_its_test():
    rule, test = blocks("architecture.md", "python")
    imports = """
        import pytest
        from hypothesis import given, settings, strategies as st
        from comparison import check
        from samples import TYPES, samplers
        settings.register_profile("few", deadline=None, derandomize=True, max_examples=3)
        settings.load_profile("few")
    """
    run = "for kind in TYPES: test_nunique(kind)"
    run_python(rule, imports, test, run, PYTHONPATH=str(TESTS), PYTHONSAFEPATH="1")


@pytest.mark.parametrize("page", ["exchange.md", "xp.md"])
def test_an_example_prints_what_is_shown(page):
    (program,), (printed,) = blocks(page, "python"), blocks(page, "")
    assert run_python(program).stdout == printed


def test_the_statistics_in_the_usage_are_what_is_printed():
    program, printed = blocks("usage.md", "python")[-1], blocks("usage.md", "")[-1]
    assert run_python(program).stdout == printed


def test_the_statistics_of_numpy_are_what_is_printed():
    (program,), (printed,) = blocks("numpy.md", "python"), blocks("numpy.md", "")
    assert run_python(program).stdout == printed


def test_the_page_of_calls_is_what_the_rules_give():
    command = [sys.executable, "-m", "tools.calls_page"]
    written = subprocess.run(command, cwd=DOCS.parent, capture_output=True, text=True, check=True)
    page = (DOCS / "calls.md").read_text()
    if written.stdout.partition("## Calls")[0] == page.partition("## Calls")[0]:
        assert written.stdout == page, "run: make calls-page"
        assert not written.stderr
    else:  # Another version of pandas has other steps.
        assert len(written.stderr.splitlines()) < 5, written.stderr

"""The examples in the docs work as written.

Each block of Python or shell is run, and must print what the page shows, and each block of C is
compiled. Any other block fails, unless a test here or one of the two tables accounts for it.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib

import pytest

from doc_blocks import BLOCKS, ROOT, block_with, blocks_in
from extension import WARNINGS
from interpreter import run_python
from towpath.conformance import command as conformance
from towpath.conformance import known

TESTS = ROOT / "tests"

# A page and a phrase name a block. These need more than an empty folder, and the test gives it.
TESTED_APART = {
    ("architecture.md", "@replaces"): "python/test_docs.py::test_the_rule_passes_its_test",
    ("architecture.md", "@given"): "python/test_docs.py::test_the_rule_passes_its_test",
    ("c-api.md", "meson setup"): (
        "python/test_c_api.py::test_a_program_builds_against_the_installed_library"
    ),
    ("conformance.md", "-m towpath.conformance  "): "python/test_docs.py::test_the_suites_commands",
    ("conformance.md", "[[fault]]"): "python/test_docs.py::test_the_known_fault_loads",
    ("conformance.md", "entry-points"): "python/test_docs.py::test_the_entry_point_gives_a_driver",
    ("conformance.md", "def driver"): "python/test_docs.py::test_the_entry_point_gives_a_driver",
    ("conformance.md", "conformance_tests"): (
        "python/test_conformance_command.py::test_the_documented_import_makes_tests_that_excuse_a_peer"
    ),
    ("ecosystem.md", "register_plugin"): "ecosystem/test_dask.py::test_the_documented_example",
    ("profiling.md", "%load_ext"): "ecosystem/test_notebook.py::test_the_documented_cells",
    ("profiling.md", "%%towpath_profile"): "ecosystem/test_notebook.py::test_the_documented_cells",
    ("usage.md", "[arguments]"): "python/test_docs.py::test_the_synopsis_has_the_launchers_options",
}

NOT_RUN = {
    ("conformance.md", "Tested: "): "`make conformance-page` writes it",
    ("profiling.md", "why in stock"): "a sample of output, with times",
    ("profiling.md", "CheckError: "): "a sample of output, which takes a wrong fast path",
    ("profiling.md", "towpath: reading"): "a sample of output, which takes a terminal",
    ("usage.md", "SYSROOT="): "it needs micromamba; test-packaging runs `make wheel`",
    ("xp.md", "array_api_tests"): "it runs in another project's repository",
}

SCRIPT = """\
import pandas as pd

print(pd.Series([1, 2, 3]).groupby([0, 0, 1]).sum().tolist())
"""


def check_make(words):
    """CI runs the quick targets, and the rest take minutes or a GPU."""
    listed = subprocess.run(["make", "help"], cwd=ROOT, capture_output=True, text=True, check=True)
    targets = {word for word in words if "=" not in word}
    assert targets <= set(re.findall(r"^make (\S+)", listed.stdout, re.M))


def check_pip(words):
    """test-packaging installs the package."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert words in [["install", "."], *(["install", f".[{name}]"] for name in extras)]


def run_shell(text):
    """Runs it beside the examples and a small script. The emulator stands in for a GPU."""
    lines = []
    for line in text.replace("--device cuda", "--device emulated").splitlines():
        program = line.partition(" ")[0]
        if check := {"make": check_make, "pip": check_pip}.get(program):
            check(shlex.split(line, comments=True)[1:])
        else:
            lines.append(line)
    os.symlink(ROOT / "examples", "examples")
    for name in "script.py", "job.py":
        with open(name, "w") as script:
            script.write(SCRIPT)
    done = subprocess.run(["bash", "-ec", "\n".join(lines)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compile_c(text):
    command = ["cc", "-std=c11", "-fsyntax-only", *WARNINGS, f"-I{ROOT / 'include'}", "-xc", "-"]
    subprocess.run(command, input=text, text=True, check=True)


@pytest.fixture
def attempt(tmp_path, disk, monkeypatch):
    """Tries a block in an empty folder, where `python` is this one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("TOWPATH_SPILL_DIR", disk)
    runners = {
        "python": lambda text: run_python(text, TOWPATH_SPILL_DIR=disk).stdout,
        "sh": run_shell,
        "c": compile_c,
    }

    def attempt(block):
        assert block.language in runners, f"{block} is neither run nor accounted for"
        printed = runners[block.language](block.text)
        assert block.printed in (None, printed), f"{block} printed:\n{printed}"

    return attempt


def is_accounted_for(block):
    return any(
        page == block.page and phrase in block.text for page, phrase in TESTED_APART | NOT_RUN
    )


@pytest.mark.parametrize("block", [each for each in BLOCKS if not is_accounted_for(each)], ids=str)
def test_an_example(attempt, block):
    attempt(block)


@pytest.mark.parametrize(
    "page",
    [
        "```rust\nfn main() {}\n```",
        "```\nsome output\n```",
        "- In a list:\n\n  ```python\n  1 / 0\n  ```",
        "```python\nprint(1)\n```\n\n```\n2\n```",
        "```sh\nfalse\ntrue\n```",
        "```sh\nmake nothing\n```",
        "```sh\npip install '.[absent]'\n```",
        "```c\nint f(void) { return tow_absent(); }\n```",
    ],
)
def test_a_bad_example_fails(attempt, page):
    (block,) = blocks_in("page.md", page)
    with pytest.raises((AssertionError, subprocess.CalledProcessError)):
        attempt(block)


def test_each_entry_of_the_tables_names_one_block_and_a_real_test():
    for page, phrase in TESTED_APART | NOT_RUN:
        block_with(page, phrase)
    for test in TESTED_APART.values():
        file, name = test.split("::")
        assert f"def {name}(" in (TESTS / file).read_text()


def test_the_rule_passes_its_test():
    rule, test = (block_with("architecture.md", phrase).text for phrase in ("@replaces", "@given"))
    imports = """
        import pytest
        from hypothesis import given, settings, strategies as st
        from comparison import check
        from samples import TYPES, samplers
        settings.register_profile("few", deadline=None, derandomize=True, max_examples=3)
        settings.load_profile("few")
    """
    run = "for kind in TYPES: test_nunique(kind)"
    run_python(rule, imports, test, run, PYTHONPATH=str(TESTS / "python"), PYTHONSAFEPATH="1")


def test_the_suites_commands():
    """Only their options are read here, since tests/ecosystem runs the whole suite."""
    for line in block_with("conformance.md", "-m towpath.conformance  ").text.splitlines():
        python, flag, module, *arguments = shlex.split(line, comments=True)
        assert (python, flag, module) == ("python", "-m", "towpath.conformance")
        conformance._parser().parse_args(arguments)


def test_the_known_fault_loads(tmp_path):
    file = tmp_path / "faults.toml"
    file.write_text(block_with("conformance.md", "[[fault]]").text)
    assert [fault.library for fault in known.load([file])] == ["torch"]


def test_the_entry_point_gives_a_driver():
    project = tomllib.loads(block_with("conformance.md", "entry-points").text)["project"]
    (target,) = project["entry-points"]["towpath.conformance"].values()
    names = {}
    exec(block_with("conformance.md", "def driver").text, names)
    assert isinstance(names[target.partition(":")[2]](), names["Driver"])


def test_the_synopsis_has_the_launchers_options():
    command = [sys.executable, "-m", "towpath", "--help"]
    offered = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    shown = re.findall(r"--[a-z-]+", block_with("usage.md", "[arguments]").text)
    assert {*shown, "--help", "--version"} == {*re.findall(r"--[a-z-]+", offered), "--help"}


def test_the_page_of_calls_is_what_the_rules_give():
    command = [sys.executable, "-m", "tools.calls_page"]
    written = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    page = (ROOT / "docs" / "calls.md").read_text()
    if written.stdout.partition("## Calls")[0] == page.partition("## Calls")[0]:
        assert written.stdout == page, "run: make calls-page"
        assert not written.stderr
    else:  # Another version of pandas or NumPy has other steps.
        assert len(written.stderr.splitlines()) < 5, written.stderr


def test_the_chart_is_what_the_benchmarks_give():
    command = [sys.executable, "-m", "tools.chart"]
    drawn = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert drawn == (ROOT / "docs" / "speed.svg").read_text(), "run: make chart"

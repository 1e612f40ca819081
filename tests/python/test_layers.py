"""The layer check accepts what the design allows, and fails on each thing that it forbids."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKER = Path(__file__).resolve().parents[2] / "tools" / "check_layers.py"


def check(root, path, line):
    """Runs the checker on a small tree in which `line` is the second line of `path`."""
    files = {"binding/dispatcher.h": "", "python/towpath/_native.pyi": "", path: f"\n{line}\n"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([sys.executable, CHECKER, root], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/ops/join.c", '#include "runtime/parallel.h"'),
        ("src/ops/join.c", '#include "ops/join.h"'),
        ("src/ops/join.c", "#include <stdint.h>"),
        ("src/runtime/cpu.c", '#include "os/threads.h"'),
        ("src/os/pages.c", "#include <sys/mman.h>"),
        ("tests/c/test_pool.c", "#include <sys/wait.h>"),
        ("binding/module.c", "#include <Python.h>"),
        ("binding/module.c", '#include "dispatcher.h"'),
        ("binding/module.c", '#include "ops/join.h"'),
        ("binding/c_api.c", '#include "towpath/python.h"'),
        ("include/towpath/python.h", "#include <Python.h>"),
        ("python/towpath/api.py", "data = as_buffer(isinstance(source, Buffer))"),
        ("python/towpath/api.py", "from towpath.rules import merge"),
        ("python/towpath/rules/merge.py", "from towpath import compat, _native"),
        ("python/towpath/rules/merge.py", "from . import sort"),
        ("python/towpath/rules/merge.py", "from pandas.api.types import is_integer"),
        ("python/towpath/rules/merge.py", "from pandas import __version__"),
        ("python/towpath/compat/arrays.py", "from towpath._native import take"),
        ("python/towpath/compat/arrays.py", "from pandas.core import sorting"),
    ],
)
def test_allowed(tmp_path, path, line):
    done = check(tmp_path, path, line)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("src/kernels/sum.c", '#include "ops/join.h"'),
        ("src/kernels/sum.h", "#  include <ops/join.h>"),
        ("src/kernels/sum.c", '#include "kernels/../ops/join.h"'),
        ("src/ops/join.c", '#include "join.h"'),
        ("src/ops/join.c", '#include "dispatcher.h"'),
        ("src/ops/join.c", "#include <Python.h>"),
        ("tests/c/test_pool.c", "#include <Python.h>"),
        ("src/ops/join.c", '#include "towpath/python.h"'),
        ("include/towpath/towpath.h", '#include "towpath/python.h"'),
        ("include/towpath/array.h", "#include <Python.h>"),
        ("include/towpath/python.h", "#include <numpy/arrayobject.h>"),
        ("python/towpath/api.py", "data = Buffer(source)"),
        ("python/towpath/rules/merge.py", "def late(): return _native.Buffer(source)"),
        ("python/towpath/api.py", "from towpath._native import Buffer as Bytes; Bytes(source)"),
        ("src/memory/pool.c", "#include <sys/mman.h>"),
        ("binding/module.c", "#include <unistd.h>"),
        ("python/towpath/rules/merge.py", "import towpath"),
        ("python/towpath/rules/merge.py", "from towpath import install"),
        ("python/towpath/rules/merge.py", "from ..launcher import main"),
        ("python/towpath/compat/__init__.py", "from .. import rules"),
        ("python/towpath/rules/merge.py", "import pandas.core.sorting"),
        ("python/towpath/rules/merge.py", "from pandas import _libs"),
        ("python/towpath/api.py", "def late(): from pandas._libs import lib"),
    ],
)
def test_forbidden(tmp_path, path, line):
    done = check(tmp_path, path, line)
    assert done.returncode == 1
    assert done.stdout.startswith(f"{path}:2: ")


def test_a_new_folder_needs_a_layer(tmp_path):
    done = check(tmp_path, "src/common/bits.c", "")
    assert done.returncode == 1
    assert "no layer" in done.stdout

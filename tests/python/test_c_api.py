"""The C API as its users meet it: the installed library, the headers, and the capsule.

The numbers of dtypes and flags are written out, because compiled modules depend on them.
"""

import array
import gc
import importlib.metadata
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import towpath
from doc_blocks import block_with
from extension import (
    EXAMPLE,
    PROBE,
    PYTHON_INCLUDE,
    ROOT,
    WARNINGS,
    compile_extension,
    load_extension,
)
from interpreter import run_python

ANY_DTYPE, I32, F64, TEXT = -1, 2, 9, 10
C_ORDER, WRITABLE, NO_COPY, ANY_DEVICE = 1, 2, 4, 8

HEADERS = sorted((ROOT / "include" / "towpath").glob("*.h"))


def run(*command, **environment):
    """Returns what the command prints. The tools of this Python's environment come first."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": path} | environment
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def public_functions():
    text = "".join(header.read_text() for header in HEADERS)
    return set(re.findall(r"^TOW_API [^(]*\b(tow_\w+)\(", text, re.M))


# ---- The library


def test_a_program_builds_against_the_installed_library(tmp_path):
    """By the commands in the docs, but unoptimised and outside the checkout."""
    prefix, program = tmp_path / ".local", tmp_path / "sales"
    libraries = prefix / "lib"
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    documented = block_with("c-api.md", "meson setup")
    script = documented.text.replace(
        "setup build/library", 'setup -Doptimization=0 build/library "$1"'
    )
    script = 'cd "$2"\n' + script.replace("$HOME", "$2")
    assert run("bash", "-ec", script, "bash", ROOT, tmp_path).endswith(documented.printed)
    shutil.rmtree(tmp_path / "build")

    def pkg_config(*options):
        found = run("pkg-config", *options, "towpath", PKG_CONFIG_PATH=libraries / "pkgconfig")
        return shlex.split(found)

    assert pkg_config("--modversion") == [towpath.__version__]
    installed = {header.name for header in (prefix / "include" / "towpath").iterdir()}
    assert installed == {header.name for header in HEADERS} - {"python.h"}
    symbols = run("nm", "--dynamic", "--defined-only", libraries / "libtowpath.so.0")
    assert {line.split()[-1] for line in symbols.splitlines()} == public_functions()

    compiler = ["cc", "-std=c11", *WARNINGS, ROOT / "examples" / "c" / "sales.c", "-o", program]
    run(*compiler, *pkg_config("--cflags", "--libs"))
    assert "[libtowpath.so.0]" in run("readelf", "--dynamic", program)
    assert run(program, LD_LIBRARY_PATH=libraries) == documented.printed

    for shared in libraries.glob("libtowpath.so*"):
        shared.unlink()
    run(*compiler, *pkg_config("--static", "--cflags", "--libs"))
    assert run(program) == documented.printed


def test_a_plain_setup_gives_the_library_where_numpy_is_missing(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    machine = tmp_path / "machine.ini"
    machine.write_text(f"[binaries]\npython = '{tmp_path}/venv/bin/python'\n")
    run("meson", "setup", tmp_path / "build", ROOT, f"--native-file={machine}", PYTHONPATH="")
    installed = json.loads(run("meson", "introspect", "--installed", tmp_path / "build"))
    names = {Path(path).name for path in installed.values()}
    assert {"libtowpath.a", "libtowpath.so.0", "towpath.pc", "towpath.h"} <= names
    assert not any(name.startswith("_engine") for name in names)


def test_the_wheel_has_the_headers_but_not_the_library():
    files = {str(file) for file in importlib.metadata.files("towpath")}
    assert {f"towpath/include/towpath/{header.name}" for header in HEADERS} <= files
    assert not [file for file in files if "libtowpath" in file or file.endswith(".pc")]


@pytest.mark.parametrize("compiler", ["cc -std=c11 -x c", "c++ -std=c++11 -x c++"])
@pytest.mark.parametrize("header", HEADERS, ids=lambda header: header.name)
def test_a_header_compiles_alone_and_twice(tmp_path, header, compiler):
    source = tmp_path / "source"
    source.write_text(f"#include <towpath/{header.name}>\n" * 2)
    includes = [f"-I{towpath.get_include()}", *[PYTHON_INCLUDE] * (header.name == "python.h")]
    run(*compiler.split(), "-fsyntax-only", *WARNINGS, *includes, source)


def test_the_dlpack_header_has_the_numbers_of_dlpacks_own(tmp_path):
    """It takes that header's guard, so it stands for it. pyarrow carries a copy."""
    theirs = Path(pa.get_include(), "arrow", "c", "dlpack_abi.h").read_text()
    numbers = re.findall(r"(kDL\w+) = (\d+)", theirs)
    numbers = [pair for pair in numbers if int(pair[1]) <= 18]  # The last that version 1.1 has.
    numbers += re.findall(r"#define (DLPACK_FLAG_\w+) (.*)", theirs)
    assert len(numbers) > 30
    source = tmp_path / "numbers.c"
    checks = [f'_Static_assert({name} == {value}, "");\n' for name, value in numbers]
    source.write_text("#include <towpath/dlpack.h>\n" + "".join(checks))
    run("cc", "-std=c11", "-fsyntax-only", f"-I{towpath.get_include()}", source)


# ---- The example extension


@pytest.mark.parametrize(
    "values",
    [
        np.arange(6.0),
        np.arange(6, dtype=np.int8).reshape(2, 3).T,
        np.arange(6, dtype=">f4")[::-1],
        np.frombuffer(b"\0" + np.arange(6.0).tobytes(), offset=1),
        array.array("H", range(6)),
        bytes(range(6)),
        pa.array(range(-2, 6)).slice(2),
        pd.Series(range(6)),
        pd.DataFrame({"a": [0, 1, 2], "b": [3.0, 4.0, 5.0]}),
        [[0, 1, 2], [3, 4, 5.0]],
        15,
    ],
    ids=lambda values: type(values).__name__,
)
def test_the_example_adds_up_any_array(values):
    assert load_extension().total(values) == 15


def test_the_example_adds_up_nothing_and_nulls():
    assert load_extension().total(np.empty((3, 0))) == 0
    assert np.isnan(load_extension().total(pa.array([1, None])))


@pytest.mark.parametrize(
    "bad",
    [None, "text", object(), [[1], [2, 3]], np.array(["a"]), np.array([1j]), pa.array(["a"])],
    ids=lambda bad: type(bad).__name__,
)
def test_the_example_raises_what_asarray_does(bad):
    with pytest.raises((TypeError, ValueError)) as expected:
        towpath.asarray(bad, dtype="float64")
    with pytest.raises(expected.type, match=re.escape(str(expected.value))):
        load_extension().total(bad)


def test_a_module_for_a_later_release_fails_to_import(tmp_path):
    shutil.copytree(towpath.get_include(), tmp_path / "include")
    header = tmp_path / "include" / "towpath" / "python.h"
    header.write_text(re.sub(r"API_VERSION = \d+", "API_VERSION = 99", header.read_text()))
    compile_extension(EXAMPLE, tmp_path, include=tmp_path / "include")
    assert "needs version 99 of towpath's C API" in import_error(tmp_path, "")


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("import towpath; del towpath._C_API", "has version 0: upgrade towpath"),
        ("sys.modules['towpath'] = None", '"towpath"'),
    ],
)
def test_a_module_fails_to_import_without_the_capsule(tmp_path, setup, message):
    compile_extension(EXAMPLE, tmp_path)
    assert message in import_error(tmp_path, setup)


def import_error(folder, setup):
    attempt = """
        try:
            import total
        except ImportError as error:
            print(error)
    """
    return run_python(f"import sys; sys.path.append({str(folder)!r})", setup, attempt).stdout


# ---- The capsule


def read(values, flags=0, dtype=ANY_DTYPE):
    return np.asarray(load_extension(PROBE).array(values, dtype, flags))


def read_only(values):
    values.flags.writeable = False
    return values


def test_the_capsule_has_every_function_of_the_library():
    text = (ROOT / "include" / "towpath" / "python.h").read_text()
    listed = re.findall(r"^    TOW_PYTHON_FUNCTION\((\w+)\);", text, re.M)
    assert {f"tow_{name}" for name in listed} == public_functions()
    assert load_extension(PROBE).gaps() == 0
    assert load_extension(PROBE).version() == towpath.__version__


@pytest.mark.parametrize(
    ("values", "flags", "dtype"),
    [
        (read_only(np.arange(12.0).reshape(3, 4)[::-1, ::2]), 0, ANY_DTYPE),
        (np.arange(12.0).reshape(3, 4), C_ORDER | WRITABLE, F64),
        (np.arange(3, dtype=np.int32), ANY_DEVICE, I32),
    ],
)
@pytest.mark.parametrize("copying", [0, NO_COPY])
def test_an_array_that_will_do_is_shared(values, flags, dtype, copying):
    result = read(values, flags | copying, dtype)
    assert result.__array_interface__ == values.__array_interface__


@pytest.mark.parametrize(
    ("values", "flags", "dtype"),
    [
        (np.arange(12.0).reshape(3, 4).T, C_ORDER, ANY_DTYPE),
        (read_only(np.arange(3.0)), WRITABLE, ANY_DTYPE),
        (np.arange(3), 0, F64),
        (np.arange(3, dtype=">f8"), 0, ANY_DTYPE),
        (np.frombuffer(b"\0" + np.arange(3.0).tobytes(), offset=1), 0, ANY_DTYPE),
        (np.ones(3, [("value", "f8"), ("tag", "u1")])["value"], 0, ANY_DTYPE),
        ([1.0, 2.0], 0, ANY_DTYPE),
    ],
)
def test_any_other_is_copied_or_refused(values, flags, dtype):
    result = read(values, flags, dtype)
    np.testing.assert_array_equal(result, values)
    assert result.dtype == np.float64
    assert (result.flags.aligned, result.flags.c_contiguous, result.flags.writeable) == (True,) * 3
    assert not np.shares_memory(result, values)
    with pytest.raises(ValueError, match="copy"):
        read(values, flags | NO_COPY, dtype)


def test_device_memory_is_given_only_on_request():
    class OnDevice:
        def __init__(self):
            self.memory = np.arange(4.0)
            self.__cuda_array_interface__ = self.memory.__array_interface__

    values = OnDevice()
    result = load_extension(PROBE).array(values, ANY_DTYPE, ANY_DEVICE)
    assert result.__cuda_array_interface__["data"] == values.__cuda_array_interface__["data"]
    with pytest.raises(ValueError, match=r"(?i)cuda|device|host"):
        read(values)


@pytest.mark.parametrize(
    ("flags", "dtype", "message"), [(16, F64, "flags"), (0, TEXT, "dtype"), (0, 99, "dtype")]
)
def test_a_bad_request_is_refused(flags, dtype, message):
    with pytest.raises(ValueError, match=message):
        read([1], flags, dtype)


def test_an_array_keeps_its_source_until_it_is_freed():
    values = np.arange(3.0)
    source = weakref.ref(values)
    result = load_extension(PROBE).array(values, ANY_DTYPE, 0)
    del values
    gc.collect()
    assert source() is not None
    del result
    assert source() is None


def test_tables_cross_both_ways():
    probe = load_extension(PROBE)
    given = pa.table({"a": [1, None], "b": [["x"], []]})
    result = probe.table(given)
    assert type(result) is towpath.Table
    assert pa.table(result).equals(given)
    addresses = [table["a"].chunk(0).buffers()[1].address for table in (given, pa.table(result))]
    assert addresses[0] == addresses[1]

    frame = pd.DataFrame({"a": [1.5, None], "b": pd.Categorical(["x", "y"])})
    pd.testing.assert_frame_equal(pa.table(probe.table(frame)).to_pandas(), frame)
    with pytest.raises(TypeError):
        probe.table(object())

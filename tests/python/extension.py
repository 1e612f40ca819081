"""Builds extension modules against the installed headers, as a user would."""

import functools
import importlib.util
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import towpath

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "extension" / "total.c"
PROBE = Path(__file__).with_name("probe.c")

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
PYTHON_INCLUDE = f"-isystem{sysconfig.get_path('include')}"


def compile_extension(source, folder, include=None):
    """Returns the module's file, which is in `folder` and links no library."""
    built = Path(folder, source.stem + sysconfig.get_config_var("EXT_SUFFIX"))
    includes = [f"-I{include or towpath.get_include()}", PYTHON_INCLUDE]
    command = ["cc", "-std=c11", "-shared", "-fPIC", *WARNINGS, *includes, source, "-o", built]
    subprocess.run(command, check=True)
    return built


@functools.cache
def load_extension(source=EXAMPLE, include=None):
    """Returns the module, which is built once in a process: `load_extension().total(array)`."""
    with tempfile.TemporaryDirectory() as folder:
        spec = importlib.util.spec_from_file_location(
            source.stem, compile_extension(source, folder, include)
        )
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module

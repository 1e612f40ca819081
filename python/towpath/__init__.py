"""Runs unchanged pandas and NumPy programs faster, with the same results to the bit, and hands
their data to any other library without a copy.

Importing towpath changes nothing. Call `install()`, or start the program by `python -m towpath`.

PYTEST_DONT_REWRITE: the package has a pytest plugin, and may be imported before pytest is.
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType
from typing import TYPE_CHECKING

from towpath import array_methods  # noqa: F401
from towpath._engine import C_API as _C_API  # noqa: F401
from towpath._engine import (
    VERSION,
    Array,
    Buffer,
    CopyNeeded,
    DeviceError,
    DType,
    ExchangeError,
    SpillableBuffer,
    Table,
    as_buffer,
    asarray,
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    from_dlpack,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)
from towpath._engine import bool_ as _bool
from towpath.exchange.buffers import DeviceBufferLike
from towpath.exchange.conversion import Explanation, convert, explain, table
from towpath.headers import get_include
from towpath.memory.report import MemoryStats, memory_stats
from towpath.memory.thrashing import ThrashingWarning
from towpath.rules.modes import CheckError, FastPathWarning, StrictError
from towpath.rules.tally import CallStats, stats
from towpath.switch import disabled, install, is_installed, uninstall

__version__ = VERSION
bool = _bool  # It is left out of `__all__`, so that `import *` does not hide Python's.
__all__ = [
    "Array",
    "Buffer",
    "CallStats",
    "CheckError",
    "CopyNeeded",
    "DType",
    "DeviceBufferLike",
    "DeviceError",
    "ExchangeError",
    "Explanation",
    "FastPathWarning",
    "MemoryStats",
    "SpillableBuffer",
    "StrictError",
    "Table",
    "ThrashingWarning",
    "as_buffer",
    "asarray",
    "bfloat16",
    "complex64",
    "complex128",
    "convert",
    "disabled",
    "explain",
    "float16",
    "float32",
    "float64",
    "from_dlpack",
    "get_include",
    "install",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_installed",
    "memory_stats",
    "stats",
    "table",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uninstall",
]


def load_ipython_extension(shell: object) -> None:
    """For `%load_ext towpath`."""
    from towpath import notebook

    notebook.load(shell)


def unload_ipython_extension(shell: object) -> None:
    uninstall()


def _import_on_use(name: str) -> _ModuleType:
    """`towpath.dask` needs Dask, and `towpath.xp` needs NumPy."""
    if name in ("dask", "xp"):
        return _import_module(f"towpath.{name}")
    raise AttributeError(f"module 'towpath' has no attribute {name!r}")


# A type checker that saw `__getattr__` would let every misspelt name pass.
if TYPE_CHECKING:
    from towpath import dask as dask
    from towpath import xp as xp
else:
    __getattr__ = _import_on_use

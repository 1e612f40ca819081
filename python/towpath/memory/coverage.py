"""Puts as much of the process under the limit as can be, and says what is left."""

import os
from collections.abc import Callable

from towpath import _engine

_WITHOUT_SHIM = (
    "the memory limit covers towpath's own memory, Python's small objects and this thread's new "
    "NumPy arrays, but not Arrow (and so Parquet and most strings), pandas' hash tables, other "
    "threads' arrays or what exists already; start with `python -m towpath` to cover all of it"
)

has_shim = False


def cover(notify: Callable[[str], None]) -> None:
    global has_shim
    has_shim = _engine.cover_process()
    if not has_shim:
        notify(_WITHOUT_SHIM)
        return
    # Arrow's own allocators take their memory from the system, and not from malloc.
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"

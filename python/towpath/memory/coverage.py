"""Puts as much of the process under the limit as can be, and says what is left."""

import os
import sys
from collections.abc import Callable
from typing import Any

from towpath import _engine, import_watch
from towpath.memory import limit

_FLAGS = "_args_from_interpreter_flags"
_WITHOUT_SHIM = (
    "the memory limit covers towpath's own memory, Python's small objects and this thread's new "
    "NumPy arrays, but not Arrow (and so Parquet and most strings), pandas' hash tables, other "
    "threads' arrays or what exists already; start with `python -m towpath` to cover all of it"
)


def cover(notify: Callable[[str], None]) -> None:
    if not _engine.cover_process():
        notify(_WITHOUT_SHIM)
        return
    # Arrow's own allocators take their memory from the system, and not from malloc.
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    import_watch.when_imported("multiprocessing.util", _launch_spawned_children)


def _launch_spawned_children() -> None:
    """`multiprocessing` runs `python FLAGS -c CODE`, and the launcher takes the same words."""
    module: Any = sys.modules["multiprocessing.util"]
    stock = getattr(module, _FLAGS, None)
    if stock is None or stock.__module__ == __name__:
        return

    def flags() -> list[str]:
        if not (now := limit.current):
            return [*stock()]
        return [
            *stock(),
            "-m",
            "towpath",
            f"--memory-limit={now.size}",
            f"--spill-dir={now.folder}",
        ]

    setattr(module, _FLAGS, flags)

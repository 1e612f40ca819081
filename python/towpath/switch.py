"""Turns towpath on and off."""

import functools
import sys
from contextlib import AbstractContextManager

from towpath import _engine, devices, import_watch, options, thread_control, workers
from towpath.memory import coverage, limit, spill_progress
from towpath.rules import modes, offload, progress
from towpath.rules.scope import in_stock

_installed = False
_min_rows: int | None = None


def install(
    *,
    threads: int | None = None,
    memory_limit: limit.Size | None = None,
    spill_dir: limit.Folder | None = None,
    device: str | None = None,
    min_rows: int | None = None,
    isa: str | None = None,
    check: bool | None = None,
    strict: bool | None = None,
) -> None:
    """Puts the fast paths behind pandas and NumPy, now or when each is imported.

    Calling it again replaces the options. One that is not given comes from its variable.

    Args:
        threads: The most threads that one call uses (`TOWPATH_THREADS`). By default, as many as
            the CPU affinity and the container's quota allow.
        memory_limit: Bytes, a size such as "4G", or "auto" (`TOWPATH_MEMORY_LIMIT`). Data beyond
            it goes to disk. Only the launcher can cover all of a process.
        spill_dir: Where that data goes (`TOWPATH_SPILL_DIR`). By default, a temporary folder that
            is on a disk.
        device: "cpu", "cuda", "cuda:N" or "emulated" (`TOWPATH_DEVICE`): where `xp` makes arrays,
            and where large sorts and joins go. `DeviceError` names what a missing GPU lacks.
        min_rows: Inputs with fewer rows go straight to stock (`TOWPATH_MIN_ROWS`). By default,
            each fast path has its own threshold.
        isa: "baseline", "avx2" or "avx512" (`TOWPATH_ISA`).
        check: Runs stock beside each fast path, and raises `CheckError` where they differ
            (`TOWPATH_CHECK`).
        strict: Raises `StrictError` when a large call declines (`TOWPATH_STRICT`).
    """
    global _installed, _min_rows
    threads = options.read_count("threads", threads, 1, _engine.MAX_THREADS)
    min_rows = options.read_count("min_rows", min_rows, 0, sys.maxsize)
    isa = options.read_isa(isa)
    device = devices.read(device)
    check, strict = options.read_flag("check", check), options.read_flag("strict", strict)
    progress.is_wanted = options.read_flag("progress", None, default=True)
    limit.install(memory_limit, spill_dir)
    if limit.current:
        coverage.cover(notify_once)
    spill_progress.follow_limit()
    _engine.set_default_device(device)
    offload.choose(device)
    _engine.set_isa(isa)
    _engine.set_threads(threads or 0)
    _installed, _min_rows = True, min_rows
    modes.check, modes.strict = check, strict
    import_watch.when_imported("numpy", _hook_numpy)
    import_watch.when_imported("pandas", _hook_pandas)
    import_watch.when_imported("threadpoolctl", thread_control.register)
    workers.pass_on(install, locals())


def uninstall() -> None:
    """Puts stock's functions back, and drops the options. Objects made meanwhile stay valid."""
    global _installed
    if not _installed:
        return
    _installed = False
    import_watch.forget_all()
    _engine.set_default_device(None)
    offload.choose("cpu")
    _engine.set_isa(None)
    _engine.set_threads(0)
    limit.uninstall()
    spill_progress.follow_limit()
    workers.stop_passing_on()
    for name in "towpath.rules.hooks", "towpath.rules.numpy_hooks":
        if hooks := sys.modules.get(name):
            hooks.remove_all()
    if _major_version("numpy") >= 2:
        _engine.use_pool(False)


def is_installed() -> bool:
    return _installed


def disabled() -> AbstractContextManager[None]:
    """Runs stock inside the block, in this thread or task only."""
    return in_stock()


def _major_version(module: str) -> int:
    major = str(getattr(sys.modules.get(module), "__version__", "")).partition(".")[0]
    return int(major) if major.isdigit() else 0


def use_pool() -> None:
    if _major_version("numpy") >= 2:
        _engine.use_pool(True)


def _hook_numpy() -> None:
    if _major_version("numpy") < 2:
        return
    use_pool()
    try:
        from towpath.rules import numpy_hooks
    except ImportError as error:
        notify_once(f"the fast paths cannot load ({error}); running in stock NumPy")
        return
    if numpy_hooks.IS_KNOWN:
        numpy_hooks.place_all(_min_rows)
    else:
        notify_once("this NumPy is newer than the fast paths; its own calls run in stock")


def _hook_pandas() -> None:
    if _major_version("pandas") < 3 or _major_version("numpy") < 2:
        notify_once("the fast paths need pandas 3 and NumPy 2, or later; running in stock pandas")
        return
    try:
        from towpath.rules import catalogue, hooks
    except ImportError as error:
        notify_once(f"the fast paths cannot load ({error}); running in stock pandas")
        return
    hooks.place_all(catalogue.RULES, _min_rows)


@functools.cache
def notify_once(notice: str) -> None:
    """Not a warning, which a program's filters could turn into an error."""
    if sys.stderr is not None:
        print(f"towpath: {notice}", file=sys.stderr)

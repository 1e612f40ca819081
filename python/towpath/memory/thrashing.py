"""Names the call that keeps reading the same pages back from disk."""

import sys
import threading
from types import FrameType
from typing import NamedTuple

from towpath.rules.modes import warn_from

_LIBRARIES = ("towpath", "pandas", "numpy", "pyarrow", "contextlib")


class ThrashingWarning(RuntimeWarning):
    """A call needs more memory at once than the limit gives, and so is slow."""


class _Site(NamedTuple):
    call: str  # Empty if the program's own line is running, or has called C.
    caller: FrameType


def warn() -> None:
    """Runs on a thread of its own, while the call goes on."""
    frames = sys._current_frames()  # noqa: SLF001
    del frames[threading.get_ident()]
    main = threading.main_thread().ident
    sites = [(site, thread == main) for thread, top in frames.items() if (site := _site_of(top))]
    if not sites:
        return
    (call, caller), _ = max(sites, key=lambda pair: (bool(pair[0].call), pair[1]))
    warning = ThrashingWarning(
        f"{call or 'this line'} is thrashing: it reads the same data from disk again and again, "
        "and would be much faster with a higher memory limit"
    )
    warn_from(warning, caller)


def _site_of(frame: FrameType | None) -> _Site | None:
    call = ""
    while frame is not None:
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _LIBRARIES:
            return _Site(call, frame)
        call = _name_of(frame) or call
        frame = frame.f_back
    return None


def _name_of(frame: FrameType) -> str:
    """Empty for a decorator's wrapper, and for our own code."""
    name = frame.f_code.co_qualname
    if frame.f_globals["__name__"] == "towpath.rules.attempts":
        return str(frame.f_locals.get("name", ""))  # The program has called a hook itself.
    if "<" in name or frame.f_globals["__name__"].startswith(("towpath", "contextlib")):
        return ""
    instance = frame.f_locals.get("self")
    return name if instance is None else f"{type(instance).__name__}.{frame.f_code.co_name}"

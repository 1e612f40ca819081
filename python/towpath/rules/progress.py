"""One line of progress on a terminal, while something takes long. Elsewhere it is silent."""

import atexit
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

from towpath.rules.ticker import Ticker

PATIENCE = 0.5  # The seconds for which work may go on unremarked.
_REFRESH = 0.2

# The text goes after whatever the line holds, without wrapping, and the cursor comes back.
_DRAW = "\x1b7\x1b[?7l{}\x1b[K\x1b[?7h\x1b8"
_ERASE = "\x1b[K"

is_wanted = True

_tasks: list[Callable[[], str]] = []
_drawn_on: int | None = None


def has_terminal() -> bool:
    return is_wanted and _terminal() is not None


def begin(describe: Callable[[], str]) -> None:
    """`describe` runs on another thread, and may have nothing to say for a while."""
    _tasks.append(describe)
    _ticker.start()


def end(describe: Callable[[], str]) -> None:
    with suppress(ValueError):  # A forked child has no tasks.
        _tasks.remove(describe)
    _ticker.stop()
    _draw("")
    if _tasks:
        _ticker.start()


def timed(describe: Callable[[], str]) -> Callable[[], str]:
    """Keeps quiet at first, and then adds the time since this call."""
    start = time.monotonic()

    def with_time() -> str:
        seconds = time.monotonic() - start
        return f"{describe()}, {seconds:.1f} s" if seconds >= PATIENCE else ""

    return with_time


def size_text(size: int) -> str:
    return f"{size / 2**30:.1f} GiB" if size >= 2**30 else f"{size / 2**20:.0f} MiB"


def printable(text: str) -> str:
    """A file's name or a line of source must not be able to command a terminal."""
    return "".join(each if each.isprintable() else " " if each == "\t" else "?" for each in text)


def _terminal() -> int | None:
    try:
        descriptor = sys.stderr.fileno()
    except (AttributeError, OSError, ValueError):
        return None
    return descriptor if os.isatty(descriptor) and os.getenv("TERM") != "dumb" else None


def _is_in_background(terminal: int) -> bool:
    try:
        return os.tcgetpgrp(terminal) != os.getpgrp()
    except OSError:  # It is not the controlling terminal, so no shell shares it.
        return False


def _refresh() -> None:
    _draw("; ".join(filter(None, (describe() for describe in list(_tasks)))))


def _draw(text: str) -> None:
    """Writes past `sys.stderr`, whose lock the program may hold."""
    global _drawn_on
    terminal = _terminal() if text else _drawn_on
    if terminal is None or _is_in_background(terminal):
        return
    _drawn_on = terminal if text else None
    with suppress(OSError):
        os.write(
            terminal, (_DRAW.format(f"towpath: {printable(text)}") if text else _ERASE).encode()
        )


def _end_all() -> None:
    for describe in list(_tasks):
        end(describe)


_ticker = Ticker(_REFRESH, _refresh)
os.register_at_fork(after_in_child=_tasks.clear)
atexit.register(_end_all)

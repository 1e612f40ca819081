"""Shows on a terminal that data is moving to or from the spill file."""

import time

from towpath.memory import limit
from towpath.memory.report import memory_stats
from towpath.rules import progress

_LULL = 1.0  # The seconds without a move that end a spell of spilling.


class _Spilling:
    def __init__(self) -> None:
        self._spilled = 0
        self._first_move = self._last_move = -_LULL

    def __call__(self) -> str:
        now, memory = time.monotonic(), memory_stats()
        if memory.spilled != self._spilled:
            if now - self._last_move > _LULL:
                self._first_move = now
            self._spilled, self._last_move = memory.spilled, now
        is_long = now - self._first_move >= progress.PATIENCE
        if not (memory.spilled and is_long and now - self._last_move <= _LULL):
            return ""
        on_disk, in_memory = map(progress.size_text, (memory.spilled, memory.resident))
        return f"spilling, with {on_disk} on disk and {in_memory} in memory"


_task: _Spilling | None = None


def follow_limit() -> None:
    """Watches from now on if there is a limit and a terminal, and otherwise stops."""
    global _task
    if _task:
        progress.end(_task)
    _task = _Spilling() if limit.current and progress.has_terminal() else None
    if _task:
        progress.begin(_task)

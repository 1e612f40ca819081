"""Calls a function at intervals, from a thread that the program does not see."""

import _thread
import atexit
import os
from collections.abc import Callable

_running: set["Ticker"] = set()


class Ticker:
    """`threading` does not list its thread, so a program that joins all of them does not wait.

    It pauses for a fork, since Python warns of one among threads. Only the parent's goes on.
    """

    def __init__(self, seconds: float, tick: Callable[[], None]) -> None:
        self._seconds, self._tick = seconds, tick
        self._end: Callable[[], object] | None = None

    def start(self) -> None:
        _running.add(self)
        self._resume()

    def stop(self) -> None:
        """Waits for a tick that is under way."""
        _running.discard(self)
        self._pause()

    def _resume(self) -> None:
        if self._end or self not in _running:
            return
        wanted, alive = _thread.allocate_lock(), _thread.allocate_lock()

        def run() -> None:
            try:
                while not wanted.acquire(timeout=self._seconds):
                    self._tick()
            finally:
                alive.release()

        def end() -> None:
            wanted.release()
            alive.acquire()

        wanted.acquire()
        alive.acquire()
        try:
            _thread.start_new_thread(run, ())
        except RuntimeError:  # The system has no more threads, or Python is ending.
            return
        self._end = end

    def _pause(self) -> None:
        end, self._end = self._end, None
        if end:
            end()


def _for_all(action: Callable[[Ticker], None]) -> Callable[[], None]:
    def act() -> None:
        for ticker in list(_running):
            action(ticker)

    return act


def _forget(ticker: Ticker) -> None:
    ticker._end = None
    _running.discard(ticker)


os.register_at_fork(
    before=_for_all(Ticker._pause),
    after_in_parent=_for_all(Ticker._resume),
    after_in_child=_for_all(_forget),
)
atexit.register(_for_all(Ticker.stop))
